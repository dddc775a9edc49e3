; The three entry points of contract 1. h stays in the caller's memory, and the arguments in the caller's stack.
; A kernel includes this last.
;
; Needs     from a round:
;           state(perm, copy)  where the frame holds P's state and Q's; a round reads one copy and writes the
;           other
;           ROUND perm, copy   one round from that copy. Its number is `round` + copy
;           UNIT               the bytes that `unit` holds, and MOVE and ADD_TO, which work on it
;           START, FINISH      what comes first and last in a call
; Provides  the functions compress, finish and permute

%ifndef ENTRIES_INC
%define ENTRIES_INC

%include "abi.inc"
%include "../common/nasm/groestl.inc"

NEEDS_ONE_LANE
NEEDS_MACRO "ROUND", "a round"
NEEDS_MACRO "state", "a round"
NEEDS_MACRO "UNIT", "a round"
NEEDS_MACRO "MOVE", "a round"
NEEDS_MACRO "ADD_TO", "a round"
NEEDS_MACRO "START", "a round"
NEEDS_MACRO "FINISH", "a round"

%define chain   argument(0)
%define blocks  argument(1)
%define count   argument(2)
%define last    argument(3)
%define p_state argument(0)
%define q_state argument(1)

; Outside the rounds these point to the caller's data.
%define first  ecx
%define second edx

%macro SET_STATE 2-*                    ; the first address gets the sum of the states at the others
    %xdefine %%result %1
    %assign %%at 0
    %rep BLOCK / UNIT
        MOVE    unit, [%2 + %%at]
        %rep %0 - 2
            ADD_TO  unit, [%3 + %%at]
            %rotate 1
        %endrep
        %rotate 2
        MOVE    [%%result + %%at], unit
        %assign %%at %%at + UNIT
    %endrep
%endmacro

; P and Q take turns, so that one runs while the other's stores land. The estimator looks for compress's loop.
%macro ALL_ROUNDS 1-2                   ; the permutations
    mov     round, 0
    %ifdef in_compress
        %assign %%columns 2 * %0 * COLUMNS
.round_loop_%[%%columns]:
    %endif
%%rounds:
    %assign %%copy 0
    %rep 2
        %rep %0
            ROUND %1, %%copy
            %rotate 1
        %endrep
        %assign %%copy 1
    %endrep
    add     round, 2
    cmp     round, ROUNDS
    jne     %%rounds
%endmacro

%macro COMPRESS_BLOCKS 0
    cmp     count, 0
    je      %%done
%%block:
    mov     first, chain
    mov     second, blocks
    SET_STATE state(Q, 0), second
    SET_STATE state(P, 0), second, first
    ALL_ROUNDS Q, P
    mov     first, chain
    SET_STATE first, first, state(Q, 0), state(P, 0)
    add     blocks, BLOCK
    dec     count
    jnz     %%block
%%done:
%endmacro

%define in_compress
ENTRY compress, tables, t_tables
    START
    COMPRESS_BLOCKS
    FINISH
RETURN
%undef in_compress

ENTRY finish, tables, t_tables
    START
.blocks:
    COMPRESS_BLOCKS
    mov     second, last                ; once more for the last block, if there is one
    mov     blocks, second
    mov     count, 1
    mov     last, 0
    test    second, second
    jnz     .blocks
    mov     first, chain
    SET_STATE state(P, 0), first
    ALL_ROUNDS P
    mov     first, chain
    SET_STATE first, first, state(P, 0)
    FINISH
RETURN

ENTRY permute, tables, t_tables
    START
    mov     first, p_state
    mov     second, q_state
    SET_STATE state(Q, 0), second
    SET_STATE state(P, 0), first
    ALL_ROUNDS Q, P
    mov     first, p_state
    mov     second, q_state
    SET_STATE second, state(Q, 0)
    SET_STATE first, state(P, 0)
    FINISH
RETURN

%endif
