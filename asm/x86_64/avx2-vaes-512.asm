; @contract  1
; @technique Byte slice with full-width AESENCLAST
; @requires  avx2 vaes
; @lanes     1
; @rank      60
; @consttime yes
;
; A register holds one row of P in its low lane, and the same row of Q in its high lane.

%define KERNEL    avx2_vaes
%define BITS      512
%define VECTOR    32
%define VEX
%define REGISTERS 8
%define DOUBLING  blend

%include "abi.inc"
%include "groestl.inc"
%include "slice.inc"
%include "aes.inc"
%include "round-rows.inc"
%include "together.inc"
%include "output-pairs.inc"
%include "entries.inc"
