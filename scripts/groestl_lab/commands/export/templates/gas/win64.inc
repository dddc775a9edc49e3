// Win64 also preserves rsi, rdi and xmm6 to xmm15. `move` is the instruction that saves those, or `none`.
// The arguments go to System V's registers, so the body is the same on every system.
.macro groestl_prologue name, move, count, saved:vararg
        .seh_proc \name
        endbr64
        groestl_save %rbp, %rsi, %rdi
    .if \count
        groestl_save \saved
    .endif
        sub     $(160+8*(\count&1)), %rsp
        .seh_stackalloc 160+8*(\count&1)
        mov     %rsp, %rbp
        .seh_setframe %rbp, 0
    .ifnc \move, none
        .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \move   %xmm\n, 16*(\n-6)(%rbp)
        .seh_savexmm %xmm\n, 16*(\n-6)
        .endr
    .endif
        mov     %rcx, %rdi
        mov     %rdx, %rsi
        mov     %r8, %rdx
        mov     %r9, %rcx
        .seh_endprologue
.endm

.macro groestl_epilogue move, count, saved:vararg
    .ifnc \move, none
        .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \move   16*(\n-6)(%rbp), %xmm\n
        .endr
    .endif
        lea     160+8*(\count&1)(%rbp), %rsp
    .if \count
        groestl_restore \saved
    .endif
        groestl_restore %rbp, %rsi, %rdi
        ret
        .seh_endproc
.endm

// A subroutine that leaves the stack alone needs no unwind data.
.macro groestl_leaf
.endm

.macro groestl_end_leaf
.endm

.macro groestl_save registers:vararg
    .irp register, \registers
        push    \register
        .seh_pushreg \register
    .endr
.endm

.macro groestl_restore register, rest:vararg    // last first
    .ifnb \rest
        groestl_restore \rest
    .endif
        pop     \register
.endm
