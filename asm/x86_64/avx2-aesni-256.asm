; @contract  1
; @technique Byte slice in 256-bit registers, AESENCLAST on each half
; @requires  avx2 aes
; @lanes     1
; @rank      50
; @consttime yes
;
; A register holds two rows of P in its low lane, and the same two of Q in its high lane.

%define KERNEL    avx2_aesni
%define BITS      256
%define VECTOR    32
%define VEX
%define REGISTERS 4
%define DOUBLING  shuffle
%define SPLIT_AES

%include "abi.inc"
%include "groestl.inc"
%include "slice.inc"
%include "aes.inc"
%include "round-pairs.inc"
%include "together.inc"
%include "entries.inc"
