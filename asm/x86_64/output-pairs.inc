; The output transformation of Grøstl-512 for together.inc. It has no Q, so P spreads over both lanes of
; four registers instead: even columns low, odd columns high. That is nearly half the work, and for a
; one-block message it is half of all rounds.

%include "round-pairs.inc"

%macro SPLIT_BYTE 1
    db %1 % 8 * 2 + %1 / 8 % 2
%endmacro

%macro MERGE_BYTE 1
    db %1 % 2 * 8 + %1 % 16 / 2
%endmacro

RODATA
split_columns: COUNT SPLIT_BYTE, VECTOR
merge_columns: COUNT MERGE_BYTE, VECTOR
%assign REGISTERS 4
%define PERM_AT(at) P
output_table:  SCHEDULE_TABLE
%assign REGISTERS 8

%define chain_lane(i) [saved_chain + VECTOR * ((i) % 8)]
%assign MIDDLE_SWAPPED 0b11_01_10_00

%macro TO_PAIR 1
    vmovdqa low_lane(b(%1)), chain_lane(%1)
    vinserti128 b(%1), b(%1), chain_lane(%1 + 4), 1
    vpshufb b(%1), b(%1), [split_columns]
    vpermq  b(%1), b(%1), MIDDLE_SWAPPED
%endmacro

%macro FROM_PAIR 1
    vpermq  b(%1), b(%1), MIDDLE_SWAPPED
    vpshufb spare(%1), b(%1), [merge_columns]
    vextracti128 low_lane(spare(%1 + 4)), spare(%1), 1
%endmacro

%macro PERMUTE_CHAIN 0
    %assign bank 0
    EACH TO_PAIR, 0, 3, 6, 1
    %assign REGISTERS 4
    ALL_PAIRS_ROUNDS output_table
    %assign REGISTERS 8
    EACH FROM_PAIR, 0, 3, 6, 1
    SWAP_BANKS
%endmacro
