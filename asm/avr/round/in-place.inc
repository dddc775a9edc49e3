// P and Q, in place on the context's work state.
//
// ShiftBytes moves nothing. A column's results overwrite the eight bytes that it has just read, and the state is
// back in its natural order after every second round:
//
//   An even round reads a diagonal. The result for row i has to reach column j - shift(i), and the diagonal has
//   one slot in that column: the one in the row that mirrors i, whose shift is -shift(i).
//   An odd round finds all its input in its own column, with the rows mirrored, and writes them straight.
//
//   Y + WORK     | column 0: rows 0 to 7 | column 1 | ... | column 7 |     the first RESIDENTS bytes are in r2 to r7
//   r18 to r25   a(0) to a(7), the column in hand            r8 to r15   MixBytes' other bank
//
// Needs     mix_column, a(i) and b(i), from a MixBytes such as round/mix44.inc
// Provides  permutation, column_subroutines

#ifndef ROUND_IN_PLACE_INC
#define ROUND_IN_PLACE_INC

#include "../sbox/tables.inc"

.set EVEN, 0
.set ODD, 1

.macro find_mirror row, perm
        shift_of mirror_shift, \perm, \row
    .if ((shift + mirror_shift) & 7) == 0
        .set mirror, \row
    .endif
.endm

// Sets `source` and `target` to the slots that a row of `column` is read from and written to.
.macro find_slots row, perm, parity
        shift_of shift, \perm, \row
        for     8, find_mirror, \perm
    .if \parity == EVEN
        .set source, 8 * ((column + shift) & 7) + \row
        .set target, 8 * ((column - shift) & 7) + mirror
    .else
        .set source, 8 * column + mirror
        .set target, 8 * column + \row
    .endif
.endm

// The first few slots stay in registers for the whole permutation.
.macro load_resident slot
        ldd     RESIDENT + \slot, Y + WORK + \slot
.endm

.macro store_resident slot
        std     Y + WORK + \slot, RESIDENT + \slot
.endm

.macro read_row row, perm, parity
        find_slots \row, \perm, \parity
    .if COMPACT
        .set input, a(\row)
    .else
        .set input, ZL
    .endif
    .if source < RESIDENTS
        mov     input, RESIDENT + source
    .else
        ldd     input, Y + WORK + source
    .endif
    .if \row == constant_row
        eor     input, constant
    .endif
    .if !COMPACT
        look_up (a(\row))
    .endif
.endm

.macro write_row row, perm, parity
        find_slots \row, \perm, \parity
    .if target < RESIDENTS
        mov     RESIDENT + target, b(\row)
    .else
        std     Y + WORK + target, b(\row)
    .endif
.endm

// Columns go in the order of the round constants that they meet, so `constant` only counts up.
.macro one_column turn, perm, parity
        shift_of shift, \perm, constant_row
        .set    column, (\turn - shift) & 7
        for     8, read_row, \perm, \parity
    .if TABLES_IN_RAM
        mix_column
    .elseif !COMPACT
        rcall   mix_bytes
    .elseif \perm == PERM_P
        rcall   sub_bytes
    .else
        rcall   complement
    .endif
        for     8, write_row, \perm, \parity
    .if \turn < 7
        subi    constant, -0x10
    .else
        subi    constant, 0x70 - 1      // column 0 of the next round
    .endif
.endm

// Keeps X, Y, `length` and `marker`.
.macro permutation name, row_with_constant
        .set    constant_row, \row_with_constant
        subroutine permute_\name
    .if TABLES_IN_RAM
        push    XL
        push    XH
        ldi     XH, hi8(scaled)
    .else
        load_reduction
    .endif
        ldi     ZH, hi8(sbox_\name)
        for     RESIDENTS, load_resident
        clr     constant
1:      for     8, one_column, PERM_\name, EVEN
        for     8, one_column, PERM_\name, ODD
        cpi     constant, ROUNDS
        breq    2f
        rjmp    1b
2:      for     RESIDENTS, store_resident
    .if TABLES_IN_RAM
        pop     XH
        pop     XL
    .else
        clr     zero
    .endif
        ret
        end     permute_\name
.endm

.macro complement_row row
        com     a(\row)
.endm

.macro substitute_row row
        mov     ZL, a(\row)
        look_up (a(\row))
.endm

// From a(0..7) to b(0..7). Each entry runs on into the next.
.macro column_subroutines
    .if COMPACT
        subroutine complement
        for     8, complement_row
        subroutine sub_bytes
        for     8, substitute_row
    .endif
    .if !TABLES_IN_RAM
        subroutine mix_bytes
        mix_column
        ret
        end     mix_bytes
    .endif
.endm

#endif
