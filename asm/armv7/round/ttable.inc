// Rounds as 64-bit T-table lookups, summed by NEON. The lookups depend on the data, so this is not constant-time.
//
// A NEON load takes no index, so each lookup needs an address from the integer side. NEON leaves the state in
// the frame with every byte widened to its 16-bit offset in the table, and one UXTAH makes an address of that.
//
// A vector holds a pair of columns, c and c + COLUMNS / 2. A table entry serves rows 0 to 3. Rows 4 to 7 use
// the same entries and are summed first; then the halves of each column trade places.
//
//   sum0, sum1, ...   | column c, rows 0 to 7 | column c + COLUMNS / 2, rows 0 to 7 |
//
// Needs     BITS
// Provides  the subroutines pq_rounds and p_rounds; next_constant, publish, each_pair; FRAME, WIDE_STATE,
//           CONSTANTS_SIZE, ENTRY_SHIFT

#ifndef ROUND_TTABLE_INC
#define ROUND_TTABLE_INC

#include "../abi.inc"
#include "../isa/neon.inc"
#include "../../common/gas/groestl.inc"
#include "../../common/gas/vector-of.inc"

.set PAIRS, COLUMNS / 2
.set STEPS, 4 * PAIRS                   // a step is two rows of one pair
.set ENTRY_SHIFT, 5                     // an entry has 32 bytes
.set WIDE_STATE, 2 * BLOCK
.set FRAME, 2 * WIDE_STATE              // Q's offsets, then P's
.set CONSTANTS_SIZE, 64 * (ROUNDS + 1)

tables          .req r4
frame           .req r5                 // walks through both states, and back
constants       .req r6                 // walks up to `tables`
offsets_0       .req r7                 // two rows of a pair's first column,
offsets_1       .req r8                 // and of its second
upper_entry_0   .req r9
upper_entry_1   .req r10
lower_entry_0   .req r11
lower_entry_1   .req r12
cursor_0        .req r9                 // outside the rounds: a pair's columns in the caller's memory
cursor_1        .req r10

        name_bank sum, 0, PAIRS
.set UPPER_TERMS, 8                     // two vectors each, for even and odd steps
.set LOWER_TERMS, 10
        name_vector wide_first0, 8      // the offsets of two pairs, on their way to the frame
        name_vector wide_second0, 9
        name_vector wide_first1, 10
        name_vector wide_second1, 11
        name_vector constant, 12
        name_vector constant_step, 13   // from one pair to the next
        name_bank temp, 14, 2

// The constant after the last round is zero.
.macro pair_constant row, complement
    .set value, 0
    .if round < ROUNDS
        .set value, \complement
        .if (byte % 8) == \row
            .set value, value ^ ((byte / 8) * PAIRS * 16) ^ round
        .endif
    .endif
.endm

.macro pair_step row, step
    .set value, 0
    .if (round < ROUNDS) && ((byte % 8) == \row)
        .set value, \step
    .endif
.endm

.macro rotations a, b, c, d, e, f, g, h
        .byte   \a, \b, \c, \d, \e, \f, \g, \h
        .byte   \h, \a, \b, \c, \d, \e, \f, \g
        .byte   \g, \h, \a, \b, \c, \d, \e, \f
        .byte   \f, \g, \h, \a, \b, \c, \d, \e
.endm

        read_only round_constants
    .set round, 0
    .rept ROUNDS + 1
        vector_of pair_constant, 7, 0xff
        vector_of pair_step, 7, -16
        vector_of pair_constant, 0, 0
        vector_of pair_step, 0, 16
        .set round, round + 1
    .endr
kernel_tables:
    .set entry, 0
    .rept 256
        sbox    substituted, entry
        .irp factor, 2, 3, 4, 5, 7
            gf_multiply times\factor, substituted, \factor
        .endr
        rotations times2, times7, times5, times3, times5, times4, times3, times2
        .set entry, entry + 1
    .endr

// Sets `row`, the upper of a step's two, and its old `pair`.
.macro locate step
    .set row, (4 + (2 * ((\step) / PAIRS))) % 8
    .set pair, (\step) % PAIRS
.endm

.macro fetch_offsets half, step
    .if (\step) < STEPS
        locate  \step
        ldr     offsets_\half, [frame, #(32 * pair) + (16 * \half) + (2 * row)]
    .endif
.endm

// Plans where the term `which`, upper or lower, of this step goes. The first of a sum is loaded straight into it.
.macro plan which, below, spare
    .set \which\()_pending, \which\()_vector
    .set \which\()_pending_sum, \which\()_sum
    .if (step >= 0) && (step < STEPS)
        locate  step
        shift_of amount, perm, (row+\below)
        .set column, (pair + COLUMNS - amount) % COLUMNS
        .set \which\()_sum, column % PAIRS
        .set \which\()_swap, column / PAIRS
        .set \which\()_vector, \which\()_sum
        .if (begun >> \which\()_sum) & 1
            .set \which\()_vector, \spare + (step % 2)
        .endif
        .set begun, begun | (1 << \which\()_sum)
    .endif
.endm

.macro load_term number, address, offset
        vldr    d\number, [\address, #\offset]
.endm

// Loads this step's term, and makes the address of the next step's.
.macro look_up_term which, below, half
    .if (step >= 0) && (step < STEPS)
        locate  step
        with_number (2*\which\()_vector+(\half^\which\()_swap)), load_term, \which\()_entry_\half, (8*((row+\below)%4))
    .endif
    .if step + 1 < STEPS
        uxtah   \which\()_entry_\half, tables, offsets_\half, ror #16 * \below
    .endif
.endm

.macro add_vector number, target
        veor    \target, \target, q\number
.endm

.macro add_to_sum number, vector
        with_number \vector, add_vector, sum\number
.endm

.macro add_pending which
    .if (step > 0) && (\which\()_pending != \which\()_pending_sum)
        with_number \which\()_pending_sum, add_to_sum, \which\()_pending
    .endif
.endm

.macro each_pair action, arguments:vararg
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
        .if \number < PAIRS
            \action \number, \arguments
        .endif
    .endr
.endm

.macro swap_halves number, unused
        vrev64.32 sum\number, sum\number
.endm

// SubBytes, ShiftBytes and MixBytes, from the offsets at `frame` to the sums. Four steps are in flight: one
// fetches offsets, one makes addresses, one loads terms and one adds them. Every other instruction is a load,
// which suits a core that issues two at a time.
.macro sum_columns permutation
    .set perm, \permutation
    .irp name, begun, upper_vector, upper_sum, lower_vector, lower_sum
        .set \name, 0
    .endr
        fetch_offsets 0, 0
        fetch_offsets 1, 0
    .set step, -1
    .rept STEPS + 2
        plan    upper, 0, UPPER_TERMS
        plan    lower, 1, LOWER_TERMS
        look_up_term upper, 0, 0
        look_up_term lower, 1, 0
        fetch_offsets 0, (step+2)
        add_pending upper
        look_up_term upper, 0, 1
        look_up_term lower, 1, 1
        fetch_offsets 1, (step+2)
        add_pending lower
        .if step == STEPS / 2
            each_pair swap_halves
        .endif
        .set step, step + 1
    .endr
.endm

.macro publish_step number, this, other
    .if \number < PAIRS
        veor    temp\this, sum\number, constant
    .endif
    .if \number + 1 < PAIRS
        vadd.i8 constant, constant, constant_step
    .endif
    .if (\number >= 2) && (\number - 2 < PAIRS)
        move_two vst1, wide_first\this, wide_second\this, frame, !
    .endif
    .if (\number >= 1) && (\number - 1 < PAIRS)
        vshll.u8 wide_first\other, temp\other\()_0, #ENTRY_SHIFT
        vshll.u8 wide_second\other, temp\other\()_1, #ENTRY_SHIFT
    .endif
.endm

// AddRoundConstant, from the sums to the offsets at `frame`, which moves past them. The sums stay as they are.
.macro publish
        publish_step 0, 0, 1
        publish_step 1, 1, 0
        publish_step 2, 0, 1
        publish_step 3, 1, 0
        publish_step 4, 0, 1
        publish_step 5, 1, 0
        publish_step 6, 0, 1
        publish_step 7, 1, 0
        publish_step 8, 0, 1
        publish_step 9, 1, 0
.endm

.macro next_constant
        move_two vld1, constant, constant_step, constants, !
.endm

.macro one_round permutation
        next_constant
        sum_columns \permutation
        publish
.endm

// P and Q take turns, because the integer side must wait for what NEON has just stored.
// P's result is left in the sums, and Q's in the frame.
        subroutine pq_rounds
#if BITS == 256
pq_round_loop_16:
#else
pq_round_loop_32:
#endif
1:      one_round PERM_Q
        one_round PERM_P
        cmp     constants, tables
        sub     frame, frame, #FRAME
        bne     1b
        end_subroutine pq_rounds

        subroutine p_rounds
1:      add     constants, constants, #32
        one_round PERM_P
        cmp     constants, tables
        sub     frame, frame, #WIDE_STATE
        bne     1b
        end_subroutine p_rounds

#endif
