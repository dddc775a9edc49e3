; @contract  1
; @technique Byte slice with AESENCLAST and three-way XOR
; @requires  avx512 aes
; @lanes     1
; @rank      55
; @consttime yes
; @optional  hash
;
; A register holds one row of P in bytes 0 to 7, and the same row of Q in bytes 8 to 15.

%define KERNEL    avx512vl_aesni
%define BITS      256
%define VECTOR    16
%define VEX
%define REGISTERS 8
%define DOUBLING  shuffle
%define OPTIONAL  hash

%include "sbox/aesni.inc"
%include "round/mix44-xor3.inc"
%include "layout/pq-parallel.inc"
%include "entries.inc"
