// ShiftBytes and MixBytes in plain NEON, for the kernels neon and neon-aes. With a the shifted rows,
//
//   pair[i] = a[i] + a[i+1]
//   four[i] = pair[i+3] + pair[i+6]
//   base[i] = pair[i] + pair[i+2] + a[i+6]
//   new[i]  = 2 (2 four[i] + base[i+7]) + base[i+4]
//
// Both doublings are plain additions. The two bits that fall out index one table, which holds the
// reduction that they owe. A row is left in two terms, row[i] and owed[i], for the caller to add.

        name_bank shifted, 8, 9, 10, 11, 12, 13, 14, 15
        name_bank base, 14, 15, 8, 9, 10, 11, 12, 13    // base[i] replaces shifted[i+6]
        name_bank owed, 8, 9, 10, 11, 12, 13, 14, 15    // once every base is added
        name_bank pair, 5, 6, 7, 24, 1, 2, 3, 4         // pair[i+3] is in row[i], but for row 0
        name_bank mask, 28, 31, 10, 29, 12, 13, 30, 15  // those of FIRST_HALF outlive the round
        name_bank carry, 16, 17, 18, 19, 20, 21, 22, 23
        name_vector reductions, 25
        name_vector temp0, 26
        name_vector temp1, 27

// In steps of three, sum_four overwrites each pair just after its last use.
#define FIRST_HALF  0, 3, 6, 1
#define SECOND_HALF 4, 7, 2, 5
#define MIX_ORDER   FIRST_HALF, SECOND_HALF

// Offsets in kernel_tables
.set REDUCTIONS, 0
.set Q_CARRY, 16
.set MIX_TABLES_END, 32

// Bits 0 and 1 of an index are the carries. Bit 2 is set in the bytes of Q and never overwritten:
// it selects entries that also hold the ff of Q's next round constant.
.macro reduction
    gf_multiply value, (byte&3), (POLYNOMIAL&0xff)
    .set value, value ^ (((byte >> 2) & 1) * 0xff)
.endm

.macro mix_tables
        vector_of reduction
        vector_of only_in, PERM_Q, 4
.endm

.macro begin_mix perm
        load    reductions, tables, REDUCTIONS
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \perm & PERM_Q
            load    carry\i, tables, Q_CARRY
        .endif
    .endr
.endm

.macro fetch_mask ROW
        load_shift_mask mask\i, this_perm, \i
.endm

.macro shift_row ROW
        lookup  shifted\i, row\i, mask\i
.endm

.macro shift_row_and_fetch ROW
        rows    shift_row, \i
        rows    fetch_mask, \i4
.endm

.macro fetch_first_masks perm
        .set    this_perm, \perm
        rows    fetch_mask, FIRST_HALF
.endm

// The masks of the first four rows must be in place. The other loads pair up with their lookups.
.macro shift_bytes perm
        .set    this_perm, \perm
        rows    shift_row_and_fetch, FIRST_HALF
        rows    shift_row, SECOND_HALF
.endm

.macro sum_pair ROW
        v eor,  pair\i, shifted\i, shifted\i1
.endm

.macro start_base ROW
        v eor,  base\i, shifted\i6, pair\i
.endm

.macro finish_base ROW
        v eor,  base\i, base\i, pair\i2
.endm

.macro sum_four ROW
        v eor,  row\i, pair\i3, pair\i6
.endm

.macro first_carry ROW
        vi ushr, carry\i, row\i, 6
.endm

.macro first_carry_with_ff ROW
        vi sri, carry\i, row\i, 6
.endm

.macro second_carry ROW
        vi sri, carry\i, row\i, 7
.endm

.macro double_row ROW
        v add,  row\i, row\i, row\i
.endm

.macro add_inner_base ROW
        v eor,  row\i, row\i, base\i7
.endm

.macro add_outer_base ROW
        v eor,  row\i, row\i, base\i4
.endm

.macro look_up_owed ROW
        lookup  owed\i, reductions, carry\i
.endm

.macro add_owed ROW
        v eor,  row\i, row\i, owed\i
.endm

// Each step runs over all rows before the next starts, so that an in-order core never waits.
.macro mix_bytes perm, last
        rows    sum_pair, MIX_ORDER
    .if \last == 0
        load_column_constants \perm, temp0, temp1
    .endif
        rows    start_base, MIX_ORDER
        rows    finish_base, MIX_ORDER
        rows    sum_four, MIX_ORDER
    .if (\perm & PERM_Q) && (\last == 0)
        rows    first_carry_with_ff, MIX_ORDER
    .else
        rows    first_carry, MIX_ORDER
    .endif
        rows    double_row, MIX_ORDER
        rows    add_inner_base, MIX_ORDER
        rows    second_carry, MIX_ORDER
        rows    double_row, MIX_ORDER
        rows    add_outer_base, MIX_ORDER
        rows    look_up_owed, FIRST_HALF
    .if \last == 0
        add_column_constants \perm, row0, row7, temp0, temp1
    .endif
        rows    look_up_owed, SECOND_HALF
.endm
