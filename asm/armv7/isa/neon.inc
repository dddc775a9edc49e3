// Notation: named NEON registers, and registers chosen by a number that the assembler computes.
//
// Needs     nothing
// Provides  with_number, name_vector, name_bank; move_one, move_two

#ifndef ISA_NEON_INC
#define ISA_NEON_INC

// Runs `step N, arguments`, where N is `number` in digits, so that it can be part of a name.
.macro with_number number, step, arguments:vararg
    .irp digits, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        .if \digits == (\number)
            \step \digits, \arguments
        .endif
    .endr
.endm

.macro name_register number, file, name
\name   .req \file\number
.endm

// The halves of a named vector get the suffixes _0 and _1.
.macro name_vector name, number
        with_number \number, name_register, q, \name
        with_number (2*\number), name_register, d, \name\()_0
        with_number (2*\number+1), name_register, d, \name\()_1
.endm

// Names bank0, bank1 and so on.
.macro name_bank bank, first, count
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        .if \index < \count
            name_vector \bank\index, (\first+\index)
        .endif
    .endr
.endm

// Loads (vld1) or stores (vst1) two adjacent vectors, at an address that is aligned to 16.
.macro move_two op, first, second, pointer, advance
        \op\().8 {\first\()_0, \first\()_1, \second\()_0, \second\()_1}, [\pointer:128]\advance
.endm

.macro move_one op, vector, pointer, advance
        \op\().8 {\vector\()_0, \vector\()_1}, [\pointer:128]\advance
.endm

#endif
