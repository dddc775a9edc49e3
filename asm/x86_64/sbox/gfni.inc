; SubBytes with GFNI.
;
; GF2P8AFFINEINVQB inverts each byte and applies a bit matrix, so it gives any multiple of the S-box's linear
; part in one step. The S-box's offset joins the round constant.
;
; Needs     nothing
; Provides  FIND_MATRIX, SBOX_MATRIX

%ifndef SBOX_GFNI_INC
%define SBOX_GFNI_INC

%include "groestl.inc"

%macro MATRIX_BIT 3                     ; bit of the inverse, factor, scale
    %assign %%inverse TIMES(1 << %1, %3)
    MULTIPLY SBOX_LINEAR(%%inverse), %2
    %assign %%out 0
    %rep 8
        %assign matrix matrix | (product >> %%out & 1) << (8 * (7 - %%out) + %1)
        %assign %%out %%out + 1
    %endrep
%endmacro

%macro FIND_MATRIX 2                    ; sets `matrix`, for a factor and for input that was multiplied by a scale
    %assign matrix 0
    %assign %%bit 0
    %rep 8
        MATRIX_BIT %%bit, %1, %2
        %assign %%bit %%bit + 1
    %endrep
%endmacro

%macro SBOX_MATRIX 1                    ; factor
    FIND_MATRIX %1, 1
    dq matrix
%endmacro

%endif
