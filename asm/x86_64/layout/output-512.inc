; A faster output transformation of Grøstl-512 for layout/pq-parallel.inc. It has no Q, so P spreads over four
; registers instead. That is nearly half the work, and for a one-block message it is half of all rounds.
;
;   pair_b(i)   | row i, even columns | row i+4, even | row i, odd columns | row i+4, odd |
;
; Needs     BITS 512
; Provides  PERMUTE_CHAIN, PERM_AT

%ifndef LAYOUT_OUTPUT_512_INC
%define LAYOUT_OUTPUT_512_INC

%include "layout/pq-parallel.inc"
%include "round/mix48-4reg.inc"

NEEDS "BITS", 512

%macro SPLIT_BYTE 1
    db %1 % 8 * 2 + %1 / 8 % 2
%endmacro

%macro MERGE_BYTE 1
    db %1 % 2 * 8 + %1 % 16 / 2
%endmacro

RODATA
split_columns: COUNT SPLIT_BYTE, VECTOR
merge_columns: COUNT MERGE_BYTE, VECTOR
%define PERM_AT(at) P
output_table:  WITH_REGISTERS 4, SCHEDULE_TABLE

%define chain_p_row(i) [saved_chain + VECTOR * ((i) % 8)]
%assign MIDDLE_SWAPPED 0b11_01_10_00

%macro TO_PAIR 1
    vmovdqa xmm_of(pair_b(%1)), chain_p_row(%1)
    vinserti128 pair_b(%1), pair_b(%1), chain_p_row(%1 + 4), 1
    vpshufb pair_b(%1), pair_b(%1), [split_columns]
    vpermq  pair_b(%1), pair_b(%1), MIDDLE_SWAPPED
%endmacro

%macro FROM_PAIR 1
    vpermq  pair_b(%1), pair_b(%1), MIDDLE_SWAPPED
    vpshufb spare(%1), pair_b(%1), [merge_columns]
    vextracti128 xmm_of(spare(%1 + 4)), spare(%1), 1
%endmacro

%macro PERMUTE_CHAIN 0
    %assign bank 0
    EACH TO_PAIR, 0, 3, 6, 1
    WITH_REGISTERS 4, ALL_PAIRS_ROUNDS output_table
    EACH FROM_PAIR, 0, 3, 6, 1
    SWAP_BANKS
%endmacro

%endif
