; A round as 64-bit table lookups. T[row][x] is what byte x in that row adds to a column after SubBytes
; and MixBytes. The lookups depend on the data, so this is not constant-time.
;
; Each old column is loaded once and scattered over the new ones. Six of its bytes come out by MOVZX from
; AL and AH. The other two are read as single bytes when their new column starts: that evens out the
; work of the load and the integer units, and it takes care of the row that shifts by 11, so that the
; unfinished columns always fit in registers.

%define SAVED rbx, r12, r13, r14, r15

%define tables    rbx
%define constants rcx                   ; walks the next rounds' constants
%define sum(c)    SUM((c) & 7)          ; new column c
%define SUM(=n)   SUM_ %+ n
%macro NAME_SUM 1
    %assign %%number 8 + %1
    %xdefine SUM_%1 r%[%%number]
%endmacro
COUNT NAME_SUM, 8

; The frame: P's state and Q's, a second copy of both for odd rounds, and the chaining value.
%define state(perm, copy) rsp + BLOCK * (2 * (copy) + (perm))
%define saved_chain       rsp + 4 * BLOCK
%define saved_argument(n) [rsp + 5 * BLOCK + 8 * (n)]
%define FRAME             5 * BLOCK + 5 * 8

%define T(row, index)     [tables + 2048 * (row) + 8 * index]
%define GATHERED(perm)    ((perm) == P ? 6 : 2) ; this row and the next are read as bytes
%assign REACH             6                     ; no other row shifts further
%define WRAP(c)           ((c) & COLUMNS - 1)
%define old               state(perm, copy)
%define new               state(perm, 1 - copy)

%macro START_COLUMN 1
    %assign %%row GATHERED(perm)
    movzx   esi, byte [old + 8 * WRAP(%1 + SHIFT(perm, %%row)) + %%row]
    movzx   edi, byte [old + 8 * WRAP(%1 + SHIFT(perm, %%row + 1)) + %%row + 1]
    mov     sum(%1), [constants + BLOCK * perm + 8 * WRAP(%1)]
    xor     sum(%1), T(%%row, rsi)
    xor     sum(%1), T(%%row + 1, rdi)
%endmacro

%macro SCATTER_PAIR 1                   ; the first of two rows
    %if %1 != GATHERED(perm)
        %if %1 > shifted_to
            shr     rax, 8 * (%1 - shifted_to)
            %assign shifted_to %1
        %endif
        movzx   esi, al
        movzx   edi, ah
        xor     sum(source - SHIFT(perm, %1)), T(%1, rsi)
        xor     sum(source - SHIFT(perm, %1 + 1)), T(%1 + 1, rdi)
    %endif
%endmacro

; Old column c feeds new columns c - 6 to c. So the last six start first, and where there are more
; columns than registers they are put aside until the end.
%macro SCATTER_COLUMN 1
    %if %1 < COLUMNS - REACH
        START_COLUMN %1
    %elif COLUMNS > 8
        mov     sum(%1), [new + 8 * %1]
    %endif
    mov     rax, [old + 8 * %1]
    %assign shifted_to 0
    %assign source %1
    EACH SCATTER_PAIR, 0, 2, 4, 6
    %if %1 >= REACH || COLUMNS > 8
        STORE_COLUMN %1 - REACH
    %endif
%endmacro

%macro STORE_COLUMN 1
    mov     [new + 8 * WRAP(%1)], sum(%1)
%endmacro

%macro ROUND 2                          ; permutation, the copy of its state to read
    %assign perm %1
    %assign copy %2
    EACH START_COLUMN, -6, -5, -4, -3, -2, -1
    COUNT SCATTER_COLUMN, COLUMNS
    EACH STORE_COLUMN, -6, -5, -4, -3, -2, -1
%endmacro

; P and Q take turns, so that one runs while the other's stores land.
%macro ALL_ROUNDS 1-2                   ; the permutations
    lea     tables, [t_tables]
    lea     constants, [round_constants + 2 * BLOCK]
    lea     rdx, [constants + 2 * BLOCK * ROUNDS]
    ROUND_LOOP 2 * %0 * COLUMNS
%%rounds:
    %assign %%copy 0
    %rep 2
        %rep %0
            ROUND %1, %%copy
            %rotate 1
        %endrep
        add     constants, 2 * BLOCK
        %assign %%copy 1
    %endrep
    cmp     constants, rdx
    jne     %%rounds
%endmacro

%macro SUM_16_BYTES 3-*                 ; which 16; the result's address, then the terms'
    %xdefine %%at 16 * %1
    %xdefine %%result %2
    movups  xmm0, [%3 + %%at]
    %rep %0 - 3
        movups  xmm1, [%4 + %%at]
        xorps   xmm0, xmm1
        %rotate 1
    %endrep
    movups  [%%result + %%at], xmm0
%endmacro

%macro SET_STATE 2+                     ; address = the sum of the states at the other addresses
    COUNT SUM_16_BYTES, BLOCK / 16, %1, %2
%endmacro

%define first_constant(perm) round_constants + BLOCK * (perm)

%macro SAVE_ARGUMENT 1
    mov     saved_argument(slot), %1
    %assign slot slot + 1
%endmacro

%macro RESTORE_ARGUMENT 1
    mov     %1, saved_argument(slot)
    %assign slot slot + 1
%endmacro

%macro RUN 1+                           ; the rounds need nearly every register
    %assign slot 0
    EACH SAVE_ARGUMENT, chain, blocks, count, last, offset
    ALL_ROUNDS %1
    %assign slot 0
    EACH RESTORE_ARGUMENT, chain, blocks, count, last, offset
%endmacro

%macro LOAD_CHAIN 0
    SET_STATE saved_chain, chain
%endmacro

%macro COMPRESS_BLOCK 0
    SET_STATE state(Q, 0), blocks + offset, first_constant(Q)
    SET_STATE state(P, 0), blocks + offset, first_constant(P), saved_chain
    RUN Q, P
    SET_STATE saved_chain, saved_chain, state(P, 0), state(Q, 0)
%endmacro

%macro STORE_CHAIN 0
    SET_STATE chain, saved_chain
%endmacro

%macro OUTPUT 0
    SET_STATE state(P, 0), saved_chain, first_constant(P)
    RUN P
    SET_STATE chain, saved_chain, state(P, 0)
%endmacro

%macro PERMUTE 0
    SET_STATE state(P, 0), p_state, first_constant(P)
    SET_STATE state(Q, 0), q_state, first_constant(Q)
    RUN Q, P
    SET_STATE p_state, state(P, 0)
    SET_STATE q_state, state(Q, 0)
%endmacro

%macro DEFINE_COLUMN 1                  ; T[0][x]
    %assign %%inverse INVERSE(%1)
    MULTIPLY mix_column, SBOX_LINEAR(%%inverse) ^ SBOX_OFFSET
    %assign COLUMN_%1 product
%endmacro

%macro ADD_FACTOR 1
    %assign mix_column mix_column | MIX(-%1) << 8 * %1
%endmacro

%assign mix_column 0
COUNT ADD_FACTOR, 8
COUNT DEFINE_COLUMN, 256

%macro TABLE_ENTRY 1
    %assign %%x %1 % 256
    dq ROTATE_BYTES(COLUMN_%[%%x], %1 / 256)
%endmacro

RODATA
t_tables:        COUNT TABLE_ENTRY, 8 * 256
round_constants: COLUMN_CONSTANTS 0
