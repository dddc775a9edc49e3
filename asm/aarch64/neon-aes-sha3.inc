// Rounds with AESE, EOR3 and PMUL. Adding 2 to each of MixBytes' factors (2 2 3 4 5 3 5 7) leaves
// (0 0 1 6 7 1 7 5), in which one pattern of three rows occurs twice. With a the shifted rows,
//
//   trio[i] = a[i+2] + a[i+3] + a[i+5]
//   total   = a[0] + ... + a[7]
//   new[i]  = 7 trio[i+1] + trio[i] + 5 a[i+7] + 2 total
//
// PMUL gives the low bytes of the two products. The top two bits of each multiplicand index one table,
// which holds the reduction that they owe. AESE's key operand does the last XOR, so the loop runs
// from one round's ShiftBytes to the next round's SubBytes.

        .arch   armv8.2-a+crypto+sha3

#include "sliced.inc"

#if !PAIRED
#define INTERLEAVED
#endif

        name_bank trio, 8, 9, 10, 11, 12, 13, 14, 15
        name_vector total, 25
        name_vector product, 26
        name_vector owed, 27
        name_vector reductions, 28
        name_vector sevens, 29
        name_vector fives, 30
        name_vector polynomial, 31

// shifted[i+7] is in state[i], where new[i] will replace it. Only shifted7 needs a spare register.
.macro work_on n0, n1, n2, n3, n4, n5, n6, n7
        name_bank state, \n0, \n1, \n2, \n3, \n4, \n5, \n6, \n7
        name_bank shifted, \n1, \n2, \n3, \n4, \n5, \n6, \n7, 24
.endm

#ifndef MIX_ORDER
#define TRIO_ORDER 0, 4, 1, 2, 3, 5, 6, 7
#define MIX_ORDER 0, 7, 6, 5, 4, 3, 2, 1
#endif

// Offsets in kernel_tables
.set REDUCTIONS, 0
.set HALF_FF, 16                        // added to the total, it becomes the ff of Q's next constant

// result = what PMUL loses of top_bits * 64 * factor
.macro lost_by_pmul result, top_bits, factor
    gf_multiply \result, (\top_bits<<6), \factor
    .set \result, \result ^ (((\top_bits << 6) ^ ((\top_bits << 6) * (\factor & 2))) & 0xff)
.endm

.macro reduction
    lost_by_pmul from_shifted, (byte>>2), 5
    lost_by_pmul from_trio, (byte&3), 7
    .set value, from_shifted ^ from_trio
.endm

        define_layout_tables 13
        read_only kernel_tables
        vector_of reduction
        vector_of only_in, PERM_Q, ((0xff^POLYNOMIAL)>>1)

.macro shift_row ROW
#if PAIRED
        lookup  shifted\i, state\i, far\i
#else
        load_shift_mask trio\i, this_perm, \i
        lookup  shifted\i, state\i, trio\i
#endif
.endm

.macro sum_trio ROW
        v eor3, trio\i, shifted\i2, shifted\i3, shifted\i5
.endm

.macro twice_total
    .if (this_perm & PERM_Q) && (this_is_last == 0)
        load    total, tables, HALF_FF
        v eor3, total, total, shifted0, shifted4
    .else
        v eor,  total, shifted0, shifted4
    .endif
        v eor3, total, total, trio0, trio4
        vi cmge, owed, total, 0
        v add,  total, total, total
        v bcax, total, total, polynomial, owed
.endm

.macro add_total_and_constant offset
        load    product, constants, \offset
        v eor3, owed, owed, total, product
.endm

.macro mix_row ROW
        vi ushr, owed, shifted\i7, 4
        v pmul, state\i, shifted\i7, fives
        vi sri, owed, trio\i1, 6
        v pmul, product, trio\i1, sevens
        lookup  owed, reductions, owed
        v eor3, state\i, state\i, product, trio\i
    .if this_is_last
        v eor3, state\i, state\i, owed, total
    .else
        .if (\i == 0) && (this_perm & PERM_P)
            add_total_and_constant 0
        .elseif (\i == 7) && (this_perm & PERM_Q)
            add_total_and_constant 16
        .else
            v eor,  owed, owed, total
        .endif
        v aese, state\i, owed
    .endif
.endm

.macro round_on perm, last, registers:vararg
        .set    this_perm, \perm
        .set    this_is_last, \last
        work_on \registers
        rows    shift_row, 7, 6, 5, 4, 3, 2, 1, 0
        rows    sum_trio, TRIO_ORDER
        twice_total
        rows    mix_row, MIX_ORDER
        forget_bank state
        forget_bank shifted
.endm

.macro begin_rounds perm
        first_constant \perm, row, aese
        load    reductions, tables, REDUCTIONS
        movi    sevens.16b, 7
        movi    fives.16b, 5
        movi    polynomial.16b, (POLYNOMIAL & 0xff)
#if PAIRED
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7      // no second state needs the far bank
        load_shift_mask far\i, \perm, \i
    .endr
#endif
.endm

.macro one_round perm, last
        round_on \perm, \last, 0, 1, 2, 3, 4, 5, 6, 7
.endm

.macro begin_both perm
        begin_rounds PERM_P
        first_constant PERM_Q, far, aese
.endm

// Two independent chains keep four vector pipes busy.
.macro both_rounds perm, last
        one_round PERM_P, \last
        round_on PERM_Q, \last, 16, 17, 18, 19, 20, 21, 22, 23
.endm

#include "entries.inc"
