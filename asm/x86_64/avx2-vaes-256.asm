; @contract  1
; @technique Byte slice with full-width AESENCLAST
; @requires  avx2 vaes
; @lanes     1
; @rank      60
; @consttime yes
;
; A register holds two rows of P in its low lane, and the same two of Q in its high lane.

%define KERNEL    avx2_vaes
%define BITS      256
%define VECTOR    32
%define VEX
%define REGISTERS 4
%define DOUBLING  blend

%include "abi.inc"
%include "groestl.inc"
%include "slice.inc"
%include "aes.inc"
%include "round-pairs.inc"
%include "together.inc"
%include "entries.inc"
