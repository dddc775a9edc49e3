%include "layout/output-512.inc"
%include "round-pairs.inc"

%define chain_lane(i) [saved_chain + VECTOR * ((i) % 8)]

%macro FROM_PAIR 1
    vpermq  pair_b(%1), pair_b(%1), 0b11_01_10_00
    vpshufb spare(%1), pair_b(%1), [merge_columns]
    vextracti128 xmm_of(spare(%1 + 4)), spare(%1), 1
%endmacro

%macro MERGE_BYTE 1
    db %1 % 2 * 8 + %1 % 16 / 2
%endmacro

RODATA
align VECTOR, db 0
merge_columns: COUNT MERGE_BYTE, VECTOR

%macro PERMUTE_CHAIN 0                  ; P of the saved chaining value, as rows
    %assign bank 0
    COUNT LOAD_CHAIN_ROW, 8
    TO_PAIRS
    WITH_REGISTERS 4, ALL_PAIRS_ROUNDS output_table
    EACH FROM_PAIR, 0, 3, 6, 1
    SWAP_BANKS
%endmacro
