; Vector registers by number, at the width that the kernel chose. Most shuffles and AES instructions treat each
; 16 bytes of a register by themselves. We call those a segment, because a lane is one of several messages.
;
; Needs     VECTOR, 16, 32 or 64 bytes; VEX, unless the kernel is SSE code
; Provides  vector(n); xmm_of(register), its first segment

%ifndef ISA_VECTORS_INC
%define ISA_VECTORS_INC

%include "abi.inc"

NEEDS "VECTOR", 16, 32, 64
NEEDS_FLAG "VEX"
%ifndef VEX
    NEEDS_THAT VECTOR == 16, "VEX is not defined, but a VECTOR above 16 needs it"
%endif

%if VECTOR == 64
    %define vector(=n) zmm %+ n
%elif VECTOR == 32
    %define vector(=n) ymm %+ n
%else
    %define vector(=n) xmm %+ n
%endif

%define xmm_of(register) xmm_of_ %+ register
%macro NAME_XMM 1
    %xdefine xmm_of_%[vector(%1)] xmm%[%1]
%endmacro
COUNT NAME_XMM, 16

%endif
