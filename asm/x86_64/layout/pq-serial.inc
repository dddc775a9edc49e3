; Q and then P, each filling all eight registers. A register holds one row of LANES messages.
;
;   BITS  VECTOR  LANES    row(i), from byte 0 up
;   512   16      1        | row i, 16 columns     |
;   512   32      2        | message 0             | message 1             |
;   256   32      4        | message 0 | message 1 | message 2 | message 3 |
;
; Needs     LANES, as in transpose/messages.inc; ALL_ROUNDS and ROUND_FRAME, from a round; KEY, from an S-box
; Provides  LOAD_CHAIN, COMPRESS_BLOCK, STORE_CHAIN, OUTPUT and PERMUTE; FRAME, PERM_AT

%ifndef LAYOUT_PQ_SERIAL_INC
%define LAYOUT_PQ_SERIAL_INC

%include "transpose/messages.inc"
%include "round/shifts-and-keys.inc"

NEEDS_MACRO "KEY", "an S-box, such as sbox/aesni.inc"
NEEDS_MACRO "ALL_ROUNDS", "a round that suits BITS and REGISTERS"
IS_THE_LAYOUT

%define PERM_AT(at) table_perm
RODATA
%assign table_perm P
p_table: SCHEDULE_TABLE
%assign table_perm Q
q_table: SCHEDULE_TABLE

%define waiting rsp + ROUND_FRAME       ; the message's rows, while Q runs
%if LANES == 1
    %define saved_chain waiting + STATE ; SSE needs it aligned
    %define FRAME       ROUND_FRAME + 2 * STATE
%else
    %define saved_chain chain           ; holds rows while the kernel runs, which keeps the frame small
    %define FRAME       ROUND_FRAME + STATE
%endif

%macro PERMUTE_ROWS 1                   ; the permutation's table
    COUNT ADD_ROW, 8, %1 + FIRST
    ALL_ROUNDS %1
%endmacro

%macro LOAD_CHAIN 0
    LOAD_STATES chain
    COUNT STORE_ROW, 8, saved_chain
%endmacro

%macro COMPRESS_BLOCK 0
    LOAD_BLOCKS
    COUNT STORE_ROW, 8, waiting
    PERMUTE_ROWS q_table
    COUNT TRADE_Q_FOR_P, 8
    SWAP_BANKS
    PERMUTE_ROWS p_table
    COUNT ADD_ROW, 8, saved_chain
    COUNT STORE_ROW, 8, saved_chain
%endmacro

%macro TRADE_Q_FOR_P 1                  ; adds Q's result to the chain, and sets up P's input
    VMOVE   spare(%1), [saved_chain + VECTOR * %1]
    VXOR    row(%1), row(%1), spare(%1)
    STORE_ROW %1, saved_chain
    VXOR    spare(%1), spare(%1), [waiting + VECTOR * %1]
%endmacro

%macro STORE_CHAIN 0
    COUNT LOAD_ROW, 8, saved_chain
    STORE_STATES chain
%endmacro

%macro OUTPUT 0
    COUNT LOAD_ROW, 8, saved_chain
    PERMUTE_ROWS p_table
    COUNT ADD_ROW, 8, saved_chain
    STORE_OUTPUT
%endmacro

%macro PERMUTE 0
    LOAD_STATES p_state
    PERMUTE_ROWS p_table
    STORE_STATES p_state
    LOAD_STATES q_state
    PERMUTE_ROWS q_table
    STORE_STATES q_state
%endmacro

%endif
