; What all byte-sliced kernels share: one spelling for SSE, VEX and EVEX code, two banks of registers,
; and the transposition between the specification's columns and rows.
;
; The kernel defines VECTOR, VEX unless it is SSE code, and REGISTERS, the 8 or 4 that a state fills.

%if VECTOR == 64
    %define vector(=n) zmm %+ n
    %define VXOR  vpxorq
    %define VMOVE vmovdqu64
%else
    cpu noevex
    %if VECTOR == 32
        %define vector(=n) ymm %+ n
    %else
        %define vector(=n) xmm %+ n
    %endif
    %define VXOR  V pxor,
    %ifdef VEX
        %define VMOVE vmovdqu
    %else
        %define VMOVE movdqu
    %endif
%endif

%define low_lane(register) xmm_of_ %+ register
%macro NAME_LOW_LANE 1
    %xdefine xmm_of_%[vector(%1)] xmm%[%1]
%endmacro
COUNT NAME_LOW_LANE, 16

; V op, result, a, b. SSE has two operands, so it first copies a unless that is the result.
; With .nolist, a profile points at the line that uses it.
%macro V 4.nolist
    %ifdef VEX
        v%1     %2, %3, %4
    %else
        %ifnidn %2, %3
            movaps  %2, %3
        %endif
        %1      %2, %4
    %endif
%endmacro

; A step that cannot work in place writes to the spare bank. Then the banks trade names; nothing moves.
%assign bank 0
%define row(i)   vector(bank + ((i) & REGISTERS - 1))
%define spare(i) vector(REGISTERS - bank + ((i) & REGISTERS - 1))

%macro SWAP_BANKS 0
    %assign bank REGISTERS - bank
%endmacro

; The state to and from REGISTERS vectors in memory; use with COUNT.
%macro LOAD_ROW 2
    VMOVE   row(%1), [%2 + VECTOR * %1]
%endmacro

%macro STORE_ROW 2
    VMOVE   [%2 + VECTOR * %1], row(%1)
%endmacro

%macro ADD_ROW 2
    VXOR    row(%1), row(%1), [%2 + VECTOR * %1]
%endmacro

; Each 16-byte lane is transposed by itself. It starts as two columns in every register. A shuffle pairs
; their bytes, which leaves a matrix of 16-bit pairs; each ZIP turns the index (register, pair) by one bit.
%macro SHUFFLE_ROW 2
    V pshufb, row(%1), row(%1), %2
%endmacro

%macro ZIP_TWO 1
    V punpcklwd, spare(2 * %1),     row(%1), row(%1 + REGISTERS / 2)
    V punpckhwd, spare(2 * %1 + 1), row(%1), row(%1 + REGISTERS / 2)
%endmacro

%macro ZIP 1
    %rep %1
        COUNT ZIP_TWO, REGISTERS / 2
        SWAP_BANKS
    %endrep
%endmacro

%macro TO_ROWS 0
    VMOVE   spare(0), [pair_columns]
    COUNT SHUFFLE_ROW, REGISTERS, spare(0)
    ZIP REGISTERS == 8 ? 3 : 2
    %ifmacro ENCODE_ROW
        COUNT ENCODE_ROW, REGISTERS
    %endif
%endmacro

%macro TO_COLUMNS 0
    %ifmacro DECODE_ROW
        COUNT DECODE_ROW, REGISTERS
    %endif
    ZIP 3
    VMOVE   spare(0), [unpair_columns]
    COUNT SHUFFLE_ROW, REGISTERS, spare(0)
%endmacro

; What byte `at` of a register holds. With four registers, the second half of a lane is four rows on, and
; the first halves are the rows 0, 1, 6 and 3 that round-pairs.inc computes.
%define FIRST_ROW(register)  (REGISTERS == 4 && (register) == 2 ? 6 : (register))
%define ROW_FROM(first, at)  ((first) ^ (REGISTERS == 4 && (at) & 8 ? 4 : 0))
%define ROW_AT(register, at) ROW_FROM(FIRST_ROW(register), at)
%define PAIRED(i)            ((i) % 2 * 8 + (REGISTERS == 8 ? (i) / 2 : ROW_AT((i) / 4, (i) * 4)))

%macro PAIR_BYTE 1
    db PAIRED(%1 % 16)
%endmacro

%macro UNPAIR_BYTE 1
    %assign %%from 0
    %rep 16
        times PAIRED(%%from) == %1 % 16 db %%from
        %assign %%from %%from + 1
    %endrep
%endmacro

RODATA
pair_columns:   COUNT PAIR_BYTE, VECTOR
unpair_columns: COUNT UNPAIR_BYTE, VECTOR

%define STATE (REGISTERS * VECTOR)
