; P and Q of one message side by side: every register holds rows of P in its low half and the same rows
; of Q in its high half. The round defines ALL_ROUNDS and ROUND_FRAME.

%include "schedule.inc"

%define PERM_AT(at) (2 * (at) / VECTOR)

RODATA
rounds_table: SCHEDULE_TABLE

; The chaining value has the first round's constant added once and for all. Its Q half is only that constant.
%define saved_chain rsp + ROUND_FRAME
%define FRAME       ROUND_FRAME + STATE

; A state of four registers leaves room for a copy between blocks, which spares waiting for the store.
%if REGISTERS == 4
    %define chain_row(i) vector(12 + (i))
%else
    %define chain_row(i) [saved_chain + VECTOR * (i)]
%endif

%macro SAVE_CHAIN_ROW 1
    STORE_ROW %1, saved_chain
    %if REGISTERS == 4
        VMOVE   chain_row(%1), row(%1)
    %endif
%endmacro

%macro LOAD_CHAIN_ROW 1
    VMOVE   row(%1), chain_row(%1)
%endmacro

%macro ADD_CHAIN_ROW 1
    VXOR    row(%1), row(%1), chain_row(%1)
%endmacro

%macro LOAD_COLUMNS 3                   ; register, P's block, Q's block
    %if VECTOR == 16
        %if %1 < 4
            VMOVE   row(%1), [%2 + 16 * %1]
        %else
            VMOVE   row(%1), [%3 + 16 * (%1 - 4)]
        %endif
    %elifidn %2, %3
        vbroadcasti128 row(%1), [%2 + 16 * %1]
    %else
        vmovdqu low_lane(row(%1)), [%2 + 16 * %1]
        vinserti128 row(%1), row(%1), [%3 + 16 * %1], 1
    %endif
%endmacro

%macro STORE_P_COLUMNS 2                ; which 16 bytes of the state, its address
    VMOVE   [%2 + 16 * (%1)], low_lane(row(%1))
%endmacro

%macro STORE_Q_COLUMNS 2
    %if VECTOR == 16
        VMOVE   [%2 + 16 * %1], row(%1 + 4)
    %else
        vextracti128 [%2 + 16 * %1], row(%1), 1
    %endif
%endmacro

%macro STORE_OUTPUT_COLUMNS 1
    STORE_P_COLUMNS BLOCK / 32 + %1, chain
%endmacro

%macro KEEP_P 1
    %if VECTOR == 32
        vmovdqa low_lane(row(%1)), low_lane(row(%1))
    %elifdef VEX
        vmovq   row(%1), row(%1)
    %else
        movq    row(%1), row(%1)
    %endif
%endmacro

%macro ADD_Q_TO_P 1                     ; and clear Q
    %if VECTOR == 32
        vextracti128 low_lane(spare(%1)), row(%1), 1
        vpxor   low_lane(row(%1)), low_lane(row(%1)), low_lane(spare(%1))
    %else
        V punpckhqdq, spare(%1), row(%1), row(%1)
        VXOR    row(%1), row(%1), spare(%1)
        KEEP_P %1
    %endif
%endmacro

%macro LOAD_CHAIN 0
    COUNT LOAD_COLUMNS, REGISTERS, chain, chain
    TO_ROWS
    COUNT KEEP_P, REGISTERS
    COUNT ADD_ROW, REGISTERS, rounds_table + FIRST
    COUNT SAVE_CHAIN_ROW, REGISTERS
%endmacro

%macro COMPRESS_BLOCK 0
    COUNT LOAD_COLUMNS, REGISTERS, blocks + offset, blocks + offset
    TO_ROWS
    COUNT ADD_CHAIN_ROW, REGISTERS
    ALL_ROUNDS rounds_table
    COUNT ADD_Q_TO_P, REGISTERS
    COUNT ADD_ROW, REGISTERS, saved_chain
    COUNT SAVE_CHAIN_ROW, REGISTERS
%endmacro

%macro STORE_CHAIN 0
    COUNT LOAD_CHAIN_ROW, REGISTERS
    COUNT ADD_ROW, REGISTERS, rounds_table + FIRST
    TO_COLUMNS
    COUNT STORE_P_COLUMNS, BLOCK / 16, chain
%endmacro

%macro OUTPUT 0
    %ifmacro PERMUTE_CHAIN
        PERMUTE_CHAIN
    %else
        COUNT LOAD_CHAIN_ROW, REGISTERS
        ALL_ROUNDS rounds_table
    %endif
    COUNT ADD_ROW, REGISTERS, saved_chain
    COUNT ADD_ROW, REGISTERS, rounds_table + FIRST
    TO_COLUMNS
    COUNT STORE_OUTPUT_COLUMNS, BLOCK / 32
%endmacro

%macro PERMUTE 0
    COUNT LOAD_COLUMNS, REGISTERS, p_state, q_state
    TO_ROWS
    COUNT ADD_ROW, REGISTERS, rounds_table + FIRST
    ALL_ROUNDS rounds_table
    TO_COLUMNS
    COUNT STORE_P_COLUMNS, BLOCK / 16, p_state
    COUNT STORE_Q_COLUMNS, BLOCK / 16, q_state
%endmacro
