; A whole kernel of 64-bit T-table lookups (Implementation Guide, section 5.1). The lookups depend on the
; data, so this is not constant-time.
;
; Each old column is loaded once, and MOVZX takes its bytes from AL and AH. The new columns add up in the
; MMX registers, which every x86-64 CPU has: that leaves the integer units to the extraction alone.
;
;   rax, and sum(c)   | row 0 | row 1 | ... | row 7 |     one column, from byte 0 up
;
; Needs     BITS
; Provides  LOAD_CHAIN, COMPRESS_BLOCK, STORE_CHAIN, OUTPUT and PERMUTE; FRAME, SAVED

%ifndef ROUND_TTABLE_INC
%define ROUND_TTABLE_INC

%include "layout/arguments.inc"
%include "round/loop.inc"
%include "../common/nasm/ttables.inc"

NEEDS_ONE_LANE
IS_THE_LAYOUT

%define tables        r9
%define round         r10
%define SAVED         rbx, r12
%define MMX(=n)       mm %+ n
%define sum(c)        MMX((c) & 7)      ; new column c
%define T(row, index) [tables + 2048 * (row) + 8 * index]

; The frame: P's state and Q's, a second copy of both for odd rounds, and the chaining value.
%define state(perm, copy) rsp + BLOCK * (2 * (copy) + (perm))
%define saved_chain       rsp + 4 * BLOCK
%define FRAME             5 * BLOCK
%define old               old_states + BLOCK * perm - 128 ; biased, for one-byte displacements
%define new               new_states + BLOCK * perm - 128
%define old_states        r11
%define new_states        r12

; Old column c feeds new columns c - 7 to c, which fit in the eight registers. The exception is the row
; that Grøstl-512 shifts by 11: there each new column fetches its own byte.
%define WRAP(c)     ((c) & COLUMNS - 1)
%define IS_FAR(row) (SHIFT(perm, row) > 7)
%define FAR_ROW     (perm == P ? 7 : 3)

%define TERMS(=c) terms_of_ %+ c        ; how many of its eight a new column has so far
%macro RESET_COLUMN 1
    %assign terms_of_%1 0
%endmacro

%macro ADD_TERM 2                       ; new column, table entry
    %assign %%c WRAP(%1)
    %if TERMS(%%c)
        pxor    sum(%%c), %2
    %else
        movq    sum(%%c), %2
    %endif
    %assign terms_of_%[%%c] TERMS(%%c) + 1
    %if TERMS(%%c) == 8
        movq    [new + 8 * %%c], sum(%%c)
    %endif
%endmacro

%macro SCATTER_BYTE 2                   ; row, the register that has it
    %if !IS_FAR(%1)
        %if %1 == COUNTER_ROW(perm)
            lea     ebx, [round + 16 * source]
            xor     bl, %2
        %else
            movzx   ebx, %2
        %endif
        ADD_TERM source - SHIFT(perm, %1), T(%1, rbx)
    %endif
%endmacro

%macro SCATTER_PAIR 1                   ; the first of two rows
    %if %1
        shr     rax, 16
    %endif
    SCATTER_BYTE %1, al
    SCATTER_BYTE %1 + 1, ah
%endmacro

%macro OPEN_COLUMN 1                    ; of 16. The last six have had terms from the first old columns.
    %if TERMS(%1 ^ 8) % 8
        movq    [new + 8 * (%1 ^ 8)], sum(%1)
    %endif
    %if TERMS(%1)
        movq    sum(%1), [new + 8 * %1]
    %endif
    movzx   ebx, byte [old + 8 * WRAP(%1 + 11) + FAR_ROW]
    %if perm == Q
        not     bl
    %endif
    ADD_TERM %1, T(FAR_ROW, rbx)
%endmacro

%macro SCATTER_COLUMN 1
    %if COLUMNS == 16
        OPEN_COLUMN %1
    %endif
    mov     rax, [old + 8 * %1]
    %if perm == Q
        not     rax
    %endif
    %assign source %1
    EACH SCATTER_PAIR, 0, 2, 4, 6
%endmacro

%macro TTABLE_ROUND 1                   ; permutation
    %assign perm %1
    COUNT RESET_COLUMN, COLUMNS
    COUNT SCATTER_COLUMN, COLUMNS
%endmacro

; P and Q take turns, so that one runs while the other's stores land.
%macro TTABLE_ROUNDS 1-2                ; the permutations
    lea     tables, [t_tables]
    xor     round, round
    lea     old_states, [state(P, 0) + 128]
    lea     new_states, [state(P, 1) + 128]
    ROUND_LOOP %0 * COLUMNS, %%rounds
    %rep %0
        TTABLE_ROUND %1
        %rotate 1
    %endrep
    xchg    old_states, new_states
    inc     round
    cmp     round, ROUNDS
    jne     %%rounds
%endmacro

%macro SET_COLUMN 3-*                   ; which; the result's address, then the terms'
    %xdefine %%at 8 * %1
    %xdefine %%result %2
    mov     rax, [%3 + %%at]
    %rep %0 - 3
        xor     rax, [%4 + %%at]
        %rotate 1
    %endrep
    mov     [%%result + %%at], rax
%endmacro

%macro SET_STATE 2+                     ; the first address gets the sum of the states at the others
    COUNT SET_COLUMN, COLUMNS, %1, %2
%endmacro

%macro LOAD_CHAIN 0
    SET_STATE saved_chain, chain
%endmacro

%macro COMPRESS_BLOCK 0
    SET_STATE state(Q, 0), blocks + offset
    SET_STATE state(P, 0), blocks + offset, saved_chain
    TTABLE_ROUNDS Q, P
    SET_STATE saved_chain, saved_chain, state(P, 0), state(Q, 0)
%endmacro

%macro STORE_CHAIN 0
    SET_STATE chain, saved_chain
    emms
%endmacro

%macro OUTPUT 0
    SET_STATE state(P, 0), saved_chain
    TTABLE_ROUNDS P
    SET_STATE chain, saved_chain, state(P, 0)
    emms
%endmacro

%macro PERMUTE 0
    SET_STATE state(P, 0), p_state
    SET_STATE state(Q, 0), q_state
    TTABLE_ROUNDS Q, P
    SET_STATE p_state, state(P, 0)
    SET_STATE q_state, state(Q, 0)
    emms
%endmacro

DEFINE_TABLES 8

%endif
