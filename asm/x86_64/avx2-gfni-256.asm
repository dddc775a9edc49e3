; @contract  1
; @technique Byte slice with GFNI multiplications
; @requires  avx2 vaes gfni
; @lanes     1
; @rank      70
; @consttime yes
;
; A register holds two rows of P in its low lane, and the same two of Q in its high lane.
; The S-box stays AESENCLAST: every CPU with GFNI and AVX2 has it, and unlike GFNI's it adds the round
; constant for free.

%define KERNEL    avx2_gfni
%define BITS      256
%define VECTOR    32
%define VEX
%define REGISTERS 4
%define DOUBLING  gfni

%include "abi.inc"
%include "groestl.inc"
%include "slice.inc"
%include "aes.inc"
%include "round-pairs.inc"
%include "together.inc"
%include "entries.inc"
