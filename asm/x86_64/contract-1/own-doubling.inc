; For a kernel that brings its own FIRST_STEP and SECOND_STEP. Those add as well as double, so the round's
; addition is left out.

%ifnmacro DOUBLE
    %assign INNER 0
    %assign OUTER 1
    %define PREPARE_FOR_OUTER PREPARE_FOR_SECOND_STEP

    %macro NO_ADDITION 3
    %endmacro

    %macro DOUBLE 5
        %if %1 == INNER
            FIRST_STEP %2, %3, %4, %5
        %else
            SECOND_STEP %2, %3, %4, %5
        %endif
        %xdefine usual_xor VXOR
        %define  VXOR      NO_ADDITION
    %endmacro

    %macro END_DOUBLING 2
        %xdefine VXOR usual_xor
    %endmacro
%endif
