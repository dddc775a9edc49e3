%include "sbox/aesni.inc"

%define PREPARE_FOR_SECOND_STEP PREPARE_FOR_OUTER
%define REDUCE                  END_DOUBLING

%macro FIRST_STEP 4
    DOUBLE  INNER, %1, %2, %3, %4
    VXOR    %1, %1, addend
    END_DOUBLING %1, %4
%endmacro

%macro SECOND_STEP 4
    DOUBLE  OUTER, %1, %2, %3, %4
    VXOR    %1, %1, addend
    END_DOUBLING %1, %4
%endmacro
