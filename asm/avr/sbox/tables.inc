// The tables. Each starts at a multiple of 256, so the low byte of a pointer is the index.
//
// Needs     TABLES_IN_RAM and COMPACT; SBOX_FACTOR and scale, from a MixBytes such as round/mix44.inc
// Provides  look_up; the tables sbox_P, sbox_Q and scaled

#ifndef SBOX_TABLES_INC
#define SBOX_TABLES_INC

#include "../abi.inc"

#if !defined(TABLES_IN_RAM) || !IS_FLAG(TABLES_IN_RAM)
#error "TABLES_IN_RAM must be defined as 0 or 1"
#undef TABLES_IN_RAM
#define TABLES_IN_RAM 0
#endif
#if TABLES_IN_RAM && COMPACT
#error "TABLES_IN_RAM and COMPACT cannot both be 1"
#endif

.macro sbox_table complement
    .set entry, 0
    .rept 256
        sbox    value, (entry^\complement)
        gf_multiply value, value, SBOX_FACTOR
        .byte   value
        .set entry, entry + 1
    .endr
.endm

        .section .progmem.data, "a", @progbits
#if TABLES_IN_RAM
stored_sbox:
        sbox_table 0

// The linker puts .noinit after the program's variables, so these fill the gap that the alignment leaves.
        .section .noinit, "aw", @nobits
        .balign 256
sbox_P: .skip   256
sbox_Q: .skip   256                     // Q's round constant complements every byte
scaled: .skip   256                     // what `scale` makes of each byte

// Part of the program's start-up code, which runs through .init8 on its way to main.
        .section .init8, "ax", @progbits
        ldi     ZL, lo8(stored_sbox)
        ldi     ZH, hi8(stored_sbox)
        load_reduction
        clr     XL
1:      lpm     byte, Z+
        ldi     XH, hi8(sbox_P)
        st      X, byte
        com     XL
        ldi     XH, hi8(sbox_Q)
        st      X, byte
        com     XL
        mov     byte, XL
        scale   byte
        ldi     XH, hi8(scaled)
        st      X, byte
        inc     XL
        brne    1b
        clr     zero

.macro look_up result
        ld      \result, Z
.endm
#else
        .balign 256
sbox_P: sbox_table 0
#if COMPACT
.set sbox_Q, sbox_P
#else
sbox_Q: sbox_table 0xff                 // Q's round constant complements every byte
#endif

.macro look_up result
        lpm     \result, Z
.endm
#endif

#endif
