// Entering and leaving a kernel: symbols, sections, frames and unwind data for ELF on 32-bit Arm.
// A kernel includes this first, and keeps its body under `#if GROESTL_ARMV7`.
//
// The code is A32. Symbols are typed and every return interworks, so Thumb code may call it.
//
// Needs     nothing
// Provides  GROESTL_ARMV7; function and end_function; subroutine and end_subroutine; read_only and address_of

#ifndef ARMV7_ABI_INC
#define ARMV7_ABI_INC

#include "../common/gas/notes.inc"
#include "../common/gas/symbols.inc"

#if defined(__ARMEL__) && defined(__ELF__) && defined(__ARM_ARCH_ISA_ARM)
#define GROESTL_ARMV7 1
#else
#define GROESTL_ARMV7 0
#endif

#if GROESTL_ARMV7

        .syntax unified
        .arch   armv7-a
        .fpu    neon
        .arm
        .eabi_attribute Tag_ABI_align_preserved, 1

// A program for older cores picks its kernel at run time, so this object must not raise its baseline.
#if __ARM_ARCH < 7
        .object_arch armv4t
#endif

// As compilers do for C. An entry in .ARM.exidx would make every user link libgcc's unwinder.
        .cfi_sections .debug_frame

.macro read_only name
        .section .rodata
        .balign 64
\name:
.endm

.macro address_of reg, name
        movw    \reg, #:lower16:(\name - (.Lpc\@ + 8))
        movt    \reg, #:upper16:(\name - (.Lpc\@ + 8))
.Lpc\@: add     \reg, pc, \reg
.endm

// A local leaf, reached by BL. It leaves sp and lr alone.
.macro subroutine name
        .text
        .balign 16
        .type   \name, %function
\name:
        .cfi_startproc
.endm

.macro end_subroutine name
        bx      lr
        .cfi_endproc
        .size   \name, . - \name
.endm

.macro describe_saves size, registers:vararg
    .set save_at, 0
    .irp register, \registers
        .cfi_adjust_cfa_offset \size
    .endr
    .irp register, \registers
        .cfi_rel_offset \register, save_at
        .set save_at, save_at + \size
    .endr
.endm

.macro describe_restores size, registers:vararg
    .irp register, \registers
        .cfi_adjust_cfa_offset -\size
        .cfi_restore \register
    .endr
.endm

#define SAVED_INTEGERS r4, r5, r6, r7, r8, r9, r10, r11, lr
#define SAVED_VECTORS  d8, d9, d10, d11, d12, d13, d14, d15

// An entry point that may use every register. `frame` gets the address of `size` bytes, aligned to 16.
.macro function name, frame, size
        .set    frame_size, (\size) + 12
        .globl  \name
        .hidden \name
        subroutine \name
        push    {SAVED_INTEGERS}
        describe_saves 4, SAVED_INTEGERS
        vpush   {SAVED_VECTORS}
        describe_saves 8, SAVED_VECTORS
        sub     sp, sp, #frame_size
        .cfi_adjust_cfa_offset frame_size
        add     \frame, sp, #8
        bic     \frame, \frame, #15
.endm

.macro end_function name
        add     sp, sp, #frame_size
        .cfi_adjust_cfa_offset -frame_size
        vpop    {SAVED_VECTORS}
        describe_restores 8, SAVED_VECTORS
        pop     {SAVED_INTEGERS}
        describe_restores 4, SAVED_INTEGERS
        end_subroutine \name
.endm

#endif

#endif
