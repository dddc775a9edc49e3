// Rounds by T-table lookup (Implementation Guide, section 5.1), so they are not constant-time.
// Entry x of the table is the column that MixBytes makes of S(x) in row 0.
// The other rows need that column rotated, which EOR does for nothing, so 2 KiB serve all eight.
//
// Sixteen registers hold 16 columns: a Groestl-512 state, or P's and Q's states of Groestl-256.
// A round writes them to the frame, reads them back one by one, and sums the new columns in their place.
//
//   column0 to column15   | row 0 | row 1 | ... | row 7 |     from the lowest byte up
//
// Needs     BITS
// Provides  define_column_rounds; column_pairs, with_number; FRAME, PARKED

#ifndef ROUND_TTABLE_INC
#define ROUND_TTABLE_INC

#include "../abi.inc"
#include "../../common/gas/groestl.inc"

#if defined(LANES) && (LANES + 0) != 1
#error "LANES must be 1 for this kernel"
#endif

        .arch   armv8-a

.macro name_integers name, numbers:vararg
    .set position, 0
    .irp number, \numbers
        with_number position, name_integer, \name, \number
        .set position, position + 1
    .endr
.endm

.macro name_integer position, name, number
\name\position  .req x\number
.endm

// Calls `action` with the value of an expression, 0 to 15, as digits that can end a register's name.
.macro with_number expression, action, arguments:vararg
    .irp digits, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        .if (\expression) == \digits
            \action \digits, \arguments
        .endif
    .endr
.endm

        name_integers column, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20
        name_integers slot, 0, 1, 2, 3, 21, 22, 23, 24  // a byte of row i, then its table entry
        name_integers source, 25, 26                    // old columns, even and odd
table           .req x27
round           .req x28
// Between permutations
word0           .req x21
word1           .req x22

.set ARGUMENTS, LOCALS                  // the rounds need x0 to x3
.set OLD_COLUMNS, ARGUMENTS + 32
.set PARKED, OLD_COLUMNS + 128          // Groestl-512: P's result, while Q runs
.set FRAME, PARKED + 128

        read_only mixed_sbox
    .set input, 0
    .rept 256
        sbox    output, input
        .irp factor, 2, 7, 5, 3, 5, 4, 3, 2             // the first column of the matrix
            gf_multiply value, output, \factor
            .byte   value
        .endr
        .set input, input + 1
    .endr

// perm = the permutation that a column belongs to, in rounds that compute `which`
.macro owner_of_column index, which
    .set perm, \which
    .if \which == PERM_BOTH
        .set perm, PERM_P + ((\index) / COLUMNS)
    .endif
.endm

// Runs a step on pairs of columns. The step receives their two numbers.
.macro column_pairs from, to, step, arguments:vararg
    .macro one_pair even, odd
        .if (\even >= \from) && (\even < \to)
            \step \even, \odd, \arguments
        .endif
    .endm
        one_pair 0, 1
        one_pair 2, 3
        one_pair 4, 5
        one_pair 6, 7
        one_pair 8, 9
        one_pair 10, 11
        one_pair 12, 13
        one_pair 14, 15
    .purgem one_pair
.endm

.macro make_constant slot_number, index
        add     slot\slot_number, round, 16 * (\index)
.endm

.macro add_constant index, slot_number, which
        owner_of_column \index, \which
    .if perm == PERM_P
        eor     column\index, column\index, slot\slot_number
    .else
        eon     column\index, column\index, slot\slot_number, lsl 56
    .endif
.endm

// Eight columns at a time. P and Q of Groestl-256 use the same eight constants.
.macro add_round_constant which, columns
    .irp first, 0, 8
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7
            .if \first < COLUMNS
                make_constant \number, (\first+\number)
            .endif
        .endr
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7
            .if \first < \columns
                with_number (\first+\number), add_constant, \number, \which
            .endif
        .endr
    .endr
.endm

.macro store_old even, odd, unused
        stp     column\even, column\odd, [sp, OLD_COLUMNS + (8 * \even)]
.endm

.macro fetch_source parity, index
        ldr     source\parity, [sp, OLD_COLUMNS + (8 * (\index))]
.endm

.macro extract_bytes parity, list:vararg
    .irp row, \list
        ubfx    slot\row, source\parity, 8 * \row, 8
    .endr
.endm

.macro look_up row
        ldr     slot\row, [table, slot\row, lsl 3]
.endm

.macro add_entry target, row
    .if (started >> \target) & 1
        eor     column\target, column\target, slot\row, ror #((64 - (8 * \row)) % 64)
    .else
        ror     column\target, slot\row, #((64 - (8 * \row)) % 64)
    .endif
    .set started, started | (1 << \target)
.endm

// Adds the entry for a byte of an old column to the new column that ShiftBytes sends it to.
.macro accumulate row, old, which
    .if \old >= 0
        owner_of_column \old, \which
        shift_of amount, perm, \row
        .set    destination, (\old & -COLUMNS) + ((\old + COLUMNS - amount) % COLUMNS)
        with_number destination, add_entry, \row
    .endif
.endm

// SubBytes, ShiftBytes and MixBytes. Half a column is looked up while the half before it is summed,
// so that an in-order core pairs every load with an XOR and never waits for one.
.macro sub_shift_mix which, columns
    .set started, 0
    .set current, 0
        fetch_source 0, 0
    .rept \columns
        with_number (current%2), extract_bytes, 0, 1, 2, 3
        .irp upper, 0, 1, 2, 3
            with_number (\upper+4), accumulate, (current-1), \which
            look_up \upper
        .endr
        .if (current + 1) < \columns
            with_number ((current+1)%2), fetch_source, (current+1)
        .endif
        with_number (current%2), extract_bytes, 4, 5, 6, 7
        .irp lower, 4, 5, 6, 7
            with_number (\lower-4), accumulate, current, \which
            look_up \lower
        .endr
        .set current, current + 1
    .endr
    .irp lower, 4, 5, 6, 7
        accumulate \lower, (current-1), \which
    .endr
.endm

.macro define_column_rounds name, which, columns, loop
        subroutine \name
        stp     x0, x1, [sp, ARGUMENTS]
        stp     x2, x3, [sp, ARGUMENTS + 16]
        address_of table, mixed_sbox
        mov     round, 0
\loop:
1:      add_round_constant \which, \columns
        column_pairs 0, \columns, store_old
        add     round, round, 1
        cmp     round, ROUNDS
        sub_shift_mix \which, \columns
        b.ne    1b
        ldp     x0, x1, [sp, ARGUMENTS]
        ldp     x2, x3, [sp, ARGUMENTS + 16]
        end_subroutine \name
.endm

#endif
