; P and Q of many messages at once, each in eight 512-bit registers of one row.
;
;   row(i)     | P row i of message 0 | of message 1 | ... |     8 messages of Grøstl-256, or 4 of Grøstl-512
;   spare(i)   | Q row i of message 0 | of message 1 | ... |
;
; Q stays complemented, as its round constant would leave it: that rides in the S-box's offset.
; The two states leave only eight registers, so 2s is multiplied into 7s where it stands.
;
; Needs     VECTOR 64; LANES, as in transpose/messages.inc
; Provides  LOAD_CHAIN, INITIAL_CHAIN, COMPRESS_BLOCK, STORE_CHAIN, OUTPUT, OUTPUT_KNOWN, PERMUTE and SUBROUTINES

%ifndef ROUND_GFNI_MANY_INC
%define ROUND_GFNI_MANY_INC

%include "transpose/messages.inc"
%include "round/gfni-mix-8reg.inc"
%include "round/loop.inc"
%include "sbox/gfni.inc"

NEEDS "VECTOR", 64
IS_THE_LAYOUT

%define twice(i)     vector(16 + ((i) & 7)) ; first the shifted row
%define waiting_p(i) twice(i)               ; P's input, while a known Q is transposed
%define matrix2      vector(29)
%define matrix3      vector(30)
%define seven_halves vector(31)

%define saved_chain  chain              ; holds rows while the kernel runs, which spares it a frame
%define counters     rax                ; walks the round constants' one row that changes
%define counters_end r10

%macro MANY_SHIFT 1
    %if SHIFT(perm, %1) == 0
        vmovdqa64 twice(%1), row(%1)
    %else
        vpshufb twice(%1), row(%1), [shifts + VECTOR * (8 * perm + %1)]
    %endif
%endmacro

%macro MANY_SUB 1                       ; 3s overwrites the row five further down, so that is shifted first
    %if %1 != 3
        MANY_SHIFT (%1 + 5) % 8
    %endif
    vgf2p8affineinvqb thrice(%1), twice(%1), matrix3, MIXED_OFFSET ^ 0xff * perm
    vgf2p8affineinvqb twice(%1), twice(%1), matrix2, 0
%endmacro

%macro ROW_TIMES_7 1
    vgf2p8mulb v(%1), twice(%1), seven_halves
%endmacro

%macro MANY_ROUND 2                     ; permutation, whose state is in the bank in hand; whether Q runs too
    %assign perm %1
    vpxorq  row(COUNTER_ROW(perm)), row(COUNTER_ROW(perm)), [counters]
    MANY_SHIFT 0
    EACH MANY_SUB, 0, 5, 2, 7, 4, 1, 6, 3
    %if %2
        %define v(i) twice(i)
        COUNT ROW_U, 8
        COUNT ROW_TIMES_7, 8
    %else                               ; nothing else fills the wait for 7s, but Q's registers are free
        %define v(i) spare(i)
        COUNT ROW_TIMES_7, 8
        COUNT ROW_U, 8
    %endif
    ALL_V
    COUNT ROW_B, 8
%endmacro

%macro MANY_ROUNDS 1                    ; whether Q, in the spare bank, runs too
    vpbroadcastq matrix2, [matrices]
    vpbroadcastq matrix3, [matrices + 8]
    vpbroadcastd seven_halves, [seven_over_two]
    lea     counters, [round_counters]
    lea     counters_end, [counters + VECTOR * ROUNDS]
    ROUND_LOOP (1 + %1) * VECTOR, %%rounds
    MANY_ROUND P, %1
    %if %1
        SWAP_BANKS
        MANY_ROUND Q, 1
        SWAP_BANKS
    %endif
    add     counters, VECTOR
    cmp     counters, counters_end
    jne     %%rounds
%endmacro

%macro SUBROUTINES 0
    %assign bank 0
    %define has_rounds
    SUBROUTINE p_rounds
        MANY_ROUNDS 0
    END_SUBROUTINE
    %define in_compress
    SUBROUTINE rounds
        MANY_ROUNDS 1
    END_SUBROUTINE
    %undef in_compress
%endmacro

%macro RUN_MANY_ROUNDS 1                ; on P in bank 0
    %ifndef has_rounds
        MANY_ROUNDS %1
    %elif %1
        CALL_SUBROUTINE rounds
    %else
        CALL_SUBROUTINE p_rounds
    %endif
%endmacro

%macro COMPLEMENT 2
    vpternlogq %1, %2, %2, 0x55
%endmacro

%macro MANY_START 1
    vpxorq  spare(%1), row(%1), [saved_chain + VECTOR * %1]
    COMPLEMENT row(%1), row(%1)
%endmacro

%macro MANY_END 1
    vpternlogq row(%1), spare(%1), [saved_chain + VECTOR * %1], 0x69 ; the complement of their sum
    STORE_ROW %1, saved_chain
%endmacro

%macro COMPLEMENT_SPARE 1
    COMPLEMENT spare(%1), spare(%1)
%endmacro

%macro STORE_SPARE 1
    vmovdqu64 [q_state + VECTOR * %1], spare(%1)
%endmacro

%macro LOAD_SPARE 1
    vmovdqu64 spare(%1), [q_state + VECTOR * %1]
%endmacro

%macro LOAD_CHAIN 0
    LOAD_STATES chain
    COUNT STORE_ROW, 8, saved_chain
%endmacro

%macro INITIAL_CHAIN 0
    COUNT LOAD_ROW, 8, initial_rows
    COUNT STORE_ROW, 8, saved_chain
%endmacro

%macro COMPRESS_BLOCK 0
    %assign bank 0
    LOAD_BLOCKS
    COUNT MANY_START, 8
    SWAP_BANKS
    RUN_MANY_ROUNDS 1
    COUNT MANY_END, 8
%endmacro

%macro STORE_CHAIN 0
    COUNT LOAD_ROW, 8, saved_chain
    STORE_STATES chain
%endmacro

%macro OUTPUT 0
    %assign bank 0
    COUNT LOAD_ROW, 8, saved_chain
    RUN_MANY_ROUNDS 0
    COUNT ADD_ROW, 8, saved_chain
    STORE_OUTPUT
%endmacro

%macro ADD_CHAIN_FOR_P 1
    vpxorq  waiting_p(%1), row(%1), [saved_chain + VECTOR * %1]
%endmacro

%macro ADD_KNOWN_Q 1
    ADD_ROW %1, saved_chain
    STORE_ROW %1, saved_chain
    vmovdqa64 row(%1), waiting_p(%1)
%endmacro

%macro OUTPUT_KNOWN 0
    %assign bank 0
    LOAD_IN_ALL_LANES known
    COUNT ADD_CHAIN_FOR_P, 8
    LOAD_IN_ALL_LANES known + BLOCK
    COUNT ADD_KNOWN_Q, 8
    RUN_MANY_ROUNDS 0
    COUNT ADD_ROW, 8, saved_chain
    COUNT STORE_ROW, 8, saved_chain
    OUTPUT
%endmacro

%macro PERMUTE 0                        ; a transposition takes both banks, so Q waits in memory
    %assign bank 0
    LOAD_STATES q_state
    COUNT STORE_ROW, 8, q_state
    LOAD_STATES p_state
    COUNT LOAD_SPARE, 8
    COUNT COMPLEMENT_SPARE, 8
    RUN_MANY_ROUNDS 1
    COUNT COMPLEMENT_SPARE, 8
    COUNT STORE_SPARE, 8
    STORE_STATES p_state
    COUNT LOAD_ROW, 8, q_state
    STORE_STATES q_state
%endmacro

%macro MANY_SHIFT_BYTE 1                ; by permutation, then row
    db %1 % 16 - %1 % COLUMNS + (%1 + SHIFT(%1 / STATE, %1 / VECTOR % 8)) % COLUMNS
%endmacro

%macro MANY_COUNTER_BYTE 1
    db ROUND_CONSTANT(P, %1 / VECTOR, 0, %1 % COLUMNS)
%endmacro

%macro MANY_INITIAL_BYTE 1
    db INITIAL_VALUE(%1 / VECTOR, %1 % COLUMNS)
%endmacro

RODATA
initial_rows:   COUNT MANY_INITIAL_BYTE, STATE
shifts:         COUNT MANY_SHIFT_BYTE, 2 * STATE
round_counters: COUNT MANY_COUNTER_BYTE, ROUNDS * VECTOR
matrices:       EACH SBOX_MATRIX, 2, 3
seven_over_two: times 4 db OVER(7, 2)

%endif
