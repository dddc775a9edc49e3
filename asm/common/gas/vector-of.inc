// Tables that the assembler works out from a formula.
//
// Needs     nothing
// Provides  vector_of

#ifndef COMMON_VECTOR_OF_INC
#define COMMON_VECTOR_OF_INC

// Sixteen bytes. `formula` sets `value` from `byte`.
.macro vector_of formula, arguments:vararg
    .set byte, 0
    .rept 16
        \formula \arguments
        .byte   value
        .set byte, byte + 1
    .endr
.endm

#endif
