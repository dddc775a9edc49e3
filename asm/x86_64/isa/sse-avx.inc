; One spelling for SSE, VEX and EVEX code.
;
; Needs     VECTOR and VEX, as in isa/vectors.inc
; Provides  V, VXOR, VMOVE

%ifndef ISA_SSE_AVX_INC
%define ISA_SSE_AVX_INC

%include "isa/vectors.inc"

%if VECTOR == 64
    %define VXOR  vpxorq
    %define VMOVE vmovdqu64
%else
    cpu noevex
    %define VXOR  V pxor,
    %ifdef VEX
        %define VMOVE vmovdqu
    %else
        %define VMOVE movdqu
    %endif
%endif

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

%endif
