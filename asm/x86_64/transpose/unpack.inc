; Between the specification's columns and one row in each register (Implementation Guide, section 6.1).
;
; Each segment is transposed by itself. It starts as two columns in every register. A shuffle puts their bytes
; side by side, which leaves a matrix of 16-bit words; each ZIP turns the index (register, word) by one bit.
;
; Needs     optionally ENCODE_ROW and DECODE_ROW, from an S-box that keeps the state in a basis of its own
; Provides  TO_ROWS, TO_COLUMNS, TO_LAST_COLUMNS, SHUFFLE_ROW

%ifndef TRANSPOSE_UNPACK_INC
%define TRANSPOSE_UNPACK_INC

%include "layout/banks.inc"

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

%macro ZIP_IF_WANTED 2                  ; a result, and the bit that the wanted ones have in their number, or 0
    %if %1 & %2 || %2 == 0
        %if %1 % 2
            V punpckhwd, spare(%1), row(%1 / 2), row(%1 / 2 + 4)
        %else
            V punpcklwd, spare(%1), row(%1 / 2), row(%1 / 2 + 4)
        %endif
    %endif
%endmacro

%macro UNPAIR_IF_WANTED 2
    %if %1 & %2
        SHUFFLE_ROW %1, spare(0)
    %endif
%endmacro

%macro TO_LAST_COLUMNS 1                ; TO_COLUMNS of eight registers, for those whose number has this bit
    %ifmacro DECODE_ROW
        COUNT DECODE_ROW, 8
    %endif
    %assign %%turns 3
    %rep 3
        %assign %%turns %%turns - 1
        COUNT ZIP_IF_WANTED, 8, (%1 >> %%turns)
        SWAP_BANKS
    %endrep
    VMOVE   spare(0), [unpair_columns]
    COUNT UNPAIR_IF_WANTED, 8, (%1)
%endmacro

%define BYTE_IN_WORDS(i) ((i) % 2 * 8 + (REGISTERS == 8 ? (i) / 2 : ROW_AT((i) / 4, (i) * 4)))

%macro PAIR_BYTE 1
    db BYTE_IN_WORDS(%1 % 16)
%endmacro

%macro UNPAIR_BYTE 1
    %assign %%from 0
    %rep 16
        times BYTE_IN_WORDS(%%from) == %1 % 16 db %%from
        %assign %%from %%from + 1
    %endrep
%endmacro

RODATA
pair_columns:   COUNT PAIR_BYTE, VECTOR
unpair_columns: COUNT UNPAIR_BYTE, VECTOR

%endif
