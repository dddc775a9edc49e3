// Whole blocks for round/ttable.inc, which has the picture. h stays in the caller's memory.
//
// Needs     BITS
// Provides  load_chain, compress_block, store_chain, output_transformation and permute_states

#ifndef LAYOUT_TTABLE_INC
#define LAYOUT_TTABLE_INC

#include "../round/ttable.inc"

.macro move_pair number, op
        \op\().8 {sum\number\()_0}, [cursor_0]!
        \op\().8 {sum\number\()_1}, [cursor_1]!
.endm

.macro add_pair number, unused
        vld1.8  {temp0_0}, [cursor_0]!
        vld1.8  {temp0_1}, [cursor_1]!
        veor    sum\number, sum\number, temp0
.endm

// Runs an action on every pair of the state at `pointer`.
.macro with_state pointer, action, op
        mov     cursor_0, \pointer
        add     cursor_1, \pointer, #BLOCK / 2
        each_pair \action, \op
.endm

// Q's result, from its offsets, is added to (veor) or replaces (vmov) the sums.
.macro take_q_pair number, op
        move_two vld1, wide_first0, wide_second0, cursor_0, !
        vshrn.i16 temp0_0, wide_first0, #ENTRY_SHIFT
        vshrn.i16 temp0_1, wide_second0, #ENTRY_SHIFT
        \op     sum\number, temp0
.endm

.macro take_q op
        mov     cursor_0, frame
        each_pair take_q_pair, \op
.endm

// The sums become Q's input.
.macro begin_q
        sub     constants, tables, #CONSTANTS_SIZE
        next_constant
        publish
.endm

// The sums become P's input, and both permutations run.
.macro run_both
        next_constant
        publish
        sub     frame, frame, #FRAME
        bl      pq_rounds
.endm

.macro feed_forward
        with_state chain, add_pair
        with_state chain, move_pair, vst1
.endm

.macro load_chain
.endm

.macro store_chain
.endm

.macro compress_block
        with_state blocks, move_pair, vld1
        add     blocks, blocks, #BLOCK
        begin_q
        with_state chain, add_pair
        run_both
        take_q  veor
        feed_forward
.endm

.macro output_transformation
        with_state chain, move_pair, vld1
        sub     constants, tables, #CONSTANTS_SIZE - 32
        next_constant
        publish
        sub     frame, frame, #WIDE_STATE
        bl      p_rounds
        feed_forward
.endm

.macro permute_states
        with_state q_state, move_pair, vld1
        begin_q
        with_state p_state, move_pair, vld1
        run_both
        with_state p_state, move_pair, vst1
        take_q  vmov
        with_state q_state, move_pair, vst1
.endm

#endif
