; P and Q of many messages at once, each in eight 512-bit registers of one row.
;
; With three-way XOR, this MixBytes takes the fewest operations. For rows s after the S-box:
;
;   t[i] = s[i+2] + s[i+3] + s[i+5]
;   y[i] = t[i+1] + s[i+7] + (3/4)(the sum of all s)
;   b[i] = 4 y[i] + 2 t[i+1] + t[i+6]
;
; The even y add up to 0, and so do the odd ones, which turns two of the multiplications into XORs.
; Q stays complemented, as its round constant would leave it: that rides in the S-box's offset.

%include "lanes.inc"

%define s(i)   vector(16 + ((i) & 7))
%define t(i)   vector(24 + ((i) & 7))
%define y(i)   s((i) + 7)
%define all    row(0)                   ; until b[0] is made

%define saved_chain  chain              ; holds rows while the kernel runs, which spares it a frame
%define counters     rax                ; walks the round constants' one row that changes
%define counters_end r10

%macro SHIFT_SUB_ROW 1
    %if %1 == COUNTER_ROW(perm)
        vpxorq  row(%1), row(%1), [counters]
    %endif
    %if SHIFT(perm, %1)
        vpshufb row(%1), row(%1), [shifts + VECTOR * (8 * perm + %1)]
    %endif
    vgf2p8affineinvqb s(%1), row(%1), [matrix_of_sbox]{1to8}, SBOX_OFFSET ^ OVER(0xff * perm, 3)
%endmacro

%macro MAKE_T 1
    vmovdqa64 t(%1), s(%1 + 2)
    XOR3    t(%1), s(%1 + 3), s(%1 + 5)
%endmacro

%macro MAKE_4Y 1
    XOR3    y(%1), t(%1 + 1), all
    vgf2p8mulb y(%1), y(%1), [fours]
%endmacro

%macro DERIVE_4Y 1
    vmovdqa64 y(%1), y(%1 + 2)
    XOR3    y(%1), y(%1 + 4), y(%1 + 6)
%endmacro

%macro MAKE_B 1
    vgf2p8mulb row(%1), t(%1 + 1), [twos]
    XOR3    row(%1), y(%1), t(%1 + 6)
%endmacro

%macro ROUND 1                          ; permutation; its state is in the bank in hand
    %assign perm %1
    COUNT SHIFT_SUB_ROW, 8
    EACH MAKE_T, 0, 4, 1, 2, 3, 5, 6, 7
    vpxorq  all, s(0), s(4)
    XOR3    all, t(0), t(4)
    vgf2p8mulb all, all, [three_quarters]
    COUNT MAKE_4Y, 6
    EACH DERIVE_4Y, 6, 7
    COUNT MAKE_B, 8
%endmacro

%macro ALL_ROUNDS 1                     ; whether Q, in the spare bank, runs too
    lea     counters, [round_counters]
    lea     counters_end, [counters + VECTOR * ROUNDS]
    ROUND_LOOP (1 + %1) * VECTOR, %%rounds
    ROUND P
    %if %1
        SWAP_BANKS
        ROUND Q
        SWAP_BANKS
    %endif
    add     counters, VECTOR
    cmp     counters, counters_end
    jne     %%rounds
%endmacro

%macro COMPLEMENT 2
    vpternlogq %1, %2, %2, 0x55
%endmacro

%macro START_P_AND_Q 1
    vpxorq  spare(%1), row(%1), [saved_chain + VECTOR * %1]
    COMPLEMENT row(%1), row(%1)
%endmacro

%macro END_P_AND_Q 1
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

%macro COMPRESS_BLOCK 0
    LOAD_BLOCKS
    COUNT START_P_AND_Q, 8
    SWAP_BANKS
    ALL_ROUNDS 1
    COUNT END_P_AND_Q, 8
%endmacro

%macro STORE_CHAIN 0
    COUNT LOAD_ROW, 8, saved_chain
    STORE_STATES chain
%endmacro

%macro OUTPUT 0
    COUNT LOAD_ROW, 8, saved_chain
    ALL_ROUNDS 0
    COUNT ADD_ROW, 8, saved_chain
    STORE_OUTPUT
%endmacro

%macro PERMUTE 0                        ; a transposition takes both banks, so Q waits in memory
    LOAD_STATES q_state
    COUNT STORE_ROW, 8, q_state
    LOAD_STATES p_state
    COUNT LOAD_SPARE, 8
    COUNT COMPLEMENT_SPARE, 8
    ALL_ROUNDS 1
    COUNT COMPLEMENT_SPARE, 8
    COUNT STORE_SPARE, 8
    STORE_STATES p_state
    COUNT LOAD_ROW, 8, q_state
    STORE_STATES q_state
%endmacro

%macro SHIFT_BYTE 1                     ; by permutation, then row
    db %1 % 16 - %1 % COLUMNS + (%1 + SHIFT(%1 / STATE, %1 / VECTOR % 8)) % COLUMNS
%endmacro

%macro COUNTER_BYTE 1
    db ROUND_CONSTANT(P, %1 / VECTOR, 0, %1 % COLUMNS)
%endmacro

RODATA
shifts:         COUNT SHIFT_BYTE, 2 * STATE
round_counters: COUNT COUNTER_BYTE, ROUNDS * VECTOR
twos:           times VECTOR db 2
fours:          times VECTOR db 4
three_quarters: times VECTOR db OVER(3, 4)
matrix_of_sbox: SBOX_MATRIX 1
