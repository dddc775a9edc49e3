; P and Q one after the other, each filling all eight registers. A register holds one row of LANES
; messages. The round defines ALL_ROUNDS and ROUND_FRAME.

%include "lanes.inc"
%include "schedule.inc"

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
