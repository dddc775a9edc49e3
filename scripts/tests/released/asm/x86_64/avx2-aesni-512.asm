; @contract  1
; @technique Byte slice in 256-bit registers, AESENCLAST on each half
; @requires  avx2 aes
; @lanes     1
; @rank      50
; @consttime yes
;
; A register holds one row of P in its low lane, and the same row of Q in its high lane.

%define KERNEL    avx2_aesni
%define BITS      512
%define VECTOR    32
%define VEX
%define REGISTERS 8
%define DOUBLING  shuffle
%define SPLIT_AES

%include "abi.inc"
%include "groestl.inc"
%include "slice.inc"
%include "aes.inc"
%include "round-rows.inc"
%include "together.inc"
%include "output-pairs.inc"
%include "entries.inc"
