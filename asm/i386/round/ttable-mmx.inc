; A round as 64-bit T-table lookups (Implementation Guide, section 5.2). The lookups depend on the data, so
; this is not constant-time.
;
; Each old column is loaded once, in two halves, and MOVZX takes its bytes from AL and AH. The new columns
; add up in the eight MMX registers.
;
;   sum(c)   | row 0 | row 1 | ... | row 7 |     one column, from byte 0 up
;
; Needs     BITS
; Provides  ROUND, state, UNIT, MOVE, ADD_TO, START and FINISH, for entries.inc; FRAME

%ifndef ROUND_TTABLE_MMX_INC
%define ROUND_TTABLE_MMX_INC

%include "abi.inc"
%include "../common/nasm/ttables.inc"

%define tables        ebp
%define states        esi               ; the frame, aligned to 8 also where the stack is not
%define round         edi
%define index         ebx
%define MMX(=n)       mm %+ n
%define sum(c)        MMX((c) & 7)      ; new column c
%define T(row)        [tables + 2048 * (row) + 8 * index]

%define BIAS              128           ; for more one-byte displacements
%define state(perm, copy) states + BLOCK * (2 * (copy) + (perm)) - BIAS
%define FRAME             4 * BLOCK + 4
%define old(c)            state(perm, copy) + 8 * (c)
%define new(c)            state(perm, 1 - copy) + 8 * (c)

; Old column c feeds new columns c - 7 to c, which fit in the eight registers. The exception is the row
; that Grøstl-512 shifts by 11: there each new column fetches its own byte.
%define WRAP(c)     ((c) & COLUMNS - 1)
%define IS_FAR(row) (SHIFT(perm, row) > 7)
%define FAR_ROW     (perm == P ? 7 : 3)
%define TERMS(=c)   terms_of_ %+ c      ; how many of its eight a new column has so far

%macro ADD_TERM 2                       ; new column, row
    %assign %%c WRAP(%1)
    %if TERMS(%%c)
        pxor    sum(%%c), T(%2)
    %else
        movq    sum(%%c), T(%2)
    %endif
    %assign terms_of_%[%%c] TERMS(%%c) + 1
    %if TERMS(%%c) == 8
        movq    [new(%%c)], sum(%%c)
    %endif
%endmacro

%macro SCATTER_BYTE 2                   ; row, the register that has it
    %if !IS_FAR(%1)
        %if %1 == COUNTER_ROW(perm)
            lea     index, [round + 16 * source + copy]
            xor     bl, %2
        %else
            movzx   index, %2
        %endif
        ADD_TERM source - SHIFT(perm, %1), %1
    %endif
%endmacro

%macro SCATTER_HALF 1                   ; the first of four rows
    mov     eax, [old(source) + %1]
    %if perm == Q
        not     eax
    %endif
    SCATTER_BYTE %1, al
    SCATTER_BYTE %1 + 1, ah
    shr     eax, 16
    SCATTER_BYTE %1 + 2, al
    SCATTER_BYTE %1 + 3, ah
%endmacro

%macro OPEN_COLUMN 1                    ; of 16. The last six have had terms from the first old columns.
    %if TERMS(%1 ^ 8) % 8
        movq    [new(%1 ^ 8)], sum(%1)
    %endif
    %if TERMS(%1)
        movq    sum(%1), [new(%1)]
    %endif
    movzx   index, byte [old(WRAP(%1 + 11)) + FAR_ROW]
    %if perm == Q
        xor     index, 0xff
    %endif
    ADD_TERM %1, FAR_ROW
%endmacro

%macro ROUND 2
    %assign perm %1
    %assign copy %2
    %assign %%c 0
    %rep COLUMNS
        %assign terms_of_%[%%c] 0
        %assign %%c %%c + 1
    %endrep
    %assign source 0
    %rep COLUMNS
        %if COLUMNS == 16
            OPEN_COLUMN source
        %endif
        SCATTER_HALF 0
        SCATTER_HALF 4
        %assign source source + 1
    %endrep
%endmacro

%macro START 0
    lea     states, [esp + BIAS + 4]
    and     states, -8
%endmacro

%define UNIT   8
%define unit   mm0
%define MOVE   movq
%define ADD_TO pxor
%define FINISH emms

DEFINE_TABLES 8

%endif
