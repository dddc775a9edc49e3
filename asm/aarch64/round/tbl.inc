// Rounds with the S-box held in registers, a quarter at a time: TBL for the first quarter, and
// TBX, which keeps the bytes whose index is out of range, for the other three.
//
// Needs     BITS and LANES, as in layout/byte-slice.inc
// Provides  begin_rounds, one_round and kernel_tables, for entries.inc; sub_bytes

#ifndef ROUND_TBL_INC
#define ROUND_TBL_INC

#include "mix48.inc"

        .arch   armv8-a

        name_bank index, 8, 9, 10, 11, 12, 13, 14, 15
        name_vector quarter_size, 24
        name_vector quarter0, 28
        name_vector quarter1, 29
        name_vector quarter2, 30
        name_vector quarter3, 31

.set QUARTER_SIZE, MIX_TABLES_END
.set SBOX, QUARTER_SIZE + 16

        define_layout_tables 1
        read_only kernel_tables
        mix_tables
        .fill   16, 1, 64
    .set input, 0
    .rept 256
        sbox    value, input
        .byte   value
        .set input, input + 1
    .endr

.macro load_quarter number
    .irp part, 0, 1, 2, 3
        load    quarter\part, tables, SBOX, (4*\number)+\part
    .endr
.endm

.macro search_row op, d, index
        \op     \d\().16b, {quarter0.16b, quarter1.16b, quarter2.16b, quarter3.16b}, \index\().16b
.endm

.macro search_quarter op
    .irp i, MIX_ORDER
        search_row \op, row\i, index\i
    .endr
.endm

// The rows come in as index[i], and leave as row[i].
.macro sub_bytes
        load    quarter_size, tables, QUARTER_SIZE
        search_quarter tbl
    .irp number, 1, 2, 3
        load_quarter \number
        .irp row_number, MIX_ORDER
            v sub,  index\row_number, index\row_number, quarter_size
        .endr
        search_quarter tbx
    .endr
.endm

.macro add_owed_as_index ROW
        v eor,  index\i, row\i, owed\i
.endm

.macro begin_rounds perm
        first_constant \perm
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        v mov,  index\i, row\i
    .endr
        begin_mix \perm
        load_quarter 0
.endm

.macro one_round perm, last
        sub_bytes
        fetch_first_masks \perm
        shift_bytes \perm
        mix_bytes \perm, \last
    .if \last
        rows    add_owed, MIX_ORDER
    .else
        load_quarter 0
        rows    add_owed_as_index, MIX_ORDER
    .endif
.endm

#endif
