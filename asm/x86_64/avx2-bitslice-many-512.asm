; @contract  1
; @technique Many messages, bit-sliced
; @requires  avx2
; @lanes     2
; @rank      25
; @consttime yes
;
; A register holds one bit of every byte of two messages, first of P and then of Q.

%define KERNEL    avx2_bitslice_many
%define BITS      512
%define VECTOR    32
%define REGISTERS 8
%define LANES     2
%define VEX

%include "bitslice/pq-serial.inc"
%include "entries.inc"
