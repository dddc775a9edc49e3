; P and Q one after the other, each filling all eight registers. A register holds one row of LANES
; messages. The kernel has defined ROUND.

%assign LANES VECTOR / COLUMNS

%define PERM_AT(at) table_perm
RODATA
%assign table_perm P
p_table: SCHEDULE_TABLE
%assign table_perm Q
q_table: SCHEDULE_TABLE

%define saved_chain rsp + ROUND_FRAME
%define waiting     saved_chain + STATE     ; the state that is not in the registers
%define FRAME       ROUND_FRAME + 2 * STATE
%define lane_block  r11

; The states of all lanes lie in a row in memory as they do in the registers' 16-byte lanes: piece n of
; 16 bytes goes to register n mod 8, lane n div 8.
%macro LOAD_PIECE 2
    %if %1 < 8
        VMOVE   low_lane(row(%1)), %2
    %elif VECTOR == 32
        vinserti128 row(%1), row(%1), %2, 1
    %else
        vinserti32x4 row(%1), row(%1), %2, %1 / 8
    %endif
%endmacro

%macro LOAD_STATE_PIECE 2
    LOAD_PIECE %1, [%2 + 16 * %1]
%endmacro

%macro LOAD_BLOCK_PIECE 1
    %if LANES == 1
        LOAD_PIECE %1, [blocks + offset + 16 * %1]
    %else
        %if 16 * %1 % BLOCK == 0
            mov     lane_block, [blocks + 8 * (16 * %1 / BLOCK)]
        %endif
        LOAD_PIECE %1, [lane_block + offset + 16 * %1 % BLOCK]
    %endif
%endmacro

%macro STORE_PIECE 2
    %if %1 < 8
        VMOVE   [%2 + 16 * %1], low_lane(row(%1))
    %elif VECTOR == 32
        vextracti128 [%2 + 16 * %1], row(%1), 1
    %else
        vextracti32x4 [%2 + 16 * %1], row(%1), %1 / 8
    %endif
%endmacro

%macro STORE_OUTPUT_PIECE 1
    %if 16 * %1 % BLOCK >= BLOCK / 2
        STORE_PIECE %1, chain
    %endif
%endmacro

%macro LOAD_STATES 1
    COUNT LOAD_STATE_PIECE, STATE / 16, %1
    TO_ROWS
%endmacro

%macro STORE_STATES 1
    TO_COLUMNS
    COUNT STORE_PIECE, STATE / 16, %1
%endmacro

%macro ALL_ROUNDS 1                     ; the permutation's table
    COUNT ADD_ROW, 8, %1 + FIRST
    START_ROUNDS %1
    ROUND_LOOP UNROLL * VECTOR
%%rounds:
    %rep UNROLL
        ROUND
        add     keys, STATE
    %endrep
    cmp     keys, keys_end
    jne     %%rounds
%endmacro

%macro LOAD_CHAIN 0
    LOAD_STATES chain
    COUNT STORE_ROW, 8, saved_chain
%endmacro

%macro COMPRESS_BLOCK 0
    COUNT LOAD_BLOCK_PIECE, STATE / 16
    TO_ROWS
    COUNT STORE_ROW, 8, waiting
%ifdef ALTERNATE
    COUNT ADD_ROW, 8, q_table + FIRST
    COUNT STORE_ROW, 8, waiting + STATE
    COUNT LOAD_ROW, 8, waiting
    COUNT ADD_ROW, 8, saved_chain
    COUNT ADD_ROW, 8, p_table + FIRST
    COUNT STORE_ROW, 8, waiting
    START_ROUNDS p_table
    ROUND_LOOP 2 * VECTOR
%%rounds:
    COUNT LOAD_ROW, 8, waiting
    ROUND
    COUNT STORE_ROW, 8, waiting
    add keys, SCHEDULE
    add schedule, SCHEDULE
    COUNT LOAD_ROW, 8, waiting + STATE
    ROUND
    COUNT STORE_ROW, 8, waiting + STATE
    sub keys, SCHEDULE - STATE
    sub schedule, SCHEDULE
    cmp keys, keys_end
    jne %%rounds
    COUNT ADD_ROW, 8, waiting
    %define FRAME ROUND_FRAME + 3 * STATE
%else
    ALL_ROUNDS q_table
    COUNT TRADE_Q_FOR_P, 8
    SWAP_BANKS
    ALL_ROUNDS p_table
%endif
    COUNT ADD_ROW, 8, saved_chain
    COUNT STORE_ROW, 8, saved_chain
%endmacro
%ifdef ALTERNATE
    %define FRAME ROUND_FRAME + 3 * STATE
%endif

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
    ALL_ROUNDS p_table
    COUNT ADD_ROW, 8, saved_chain
    TO_COLUMNS
    COUNT STORE_OUTPUT_PIECE, STATE / 16
%endmacro

%macro PERMUTE 0
    LOAD_STATES p_state
    ALL_ROUNDS p_table
    STORE_STATES p_state
    LOAD_STATES q_state
    ALL_ROUNDS q_table
    STORE_STATES q_state
%endmacro
