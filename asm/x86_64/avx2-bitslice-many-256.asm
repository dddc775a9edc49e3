; @contract  1
; @technique Many messages, bit-sliced
; @requires  avx2
; @lanes     4
; @minlanes  2
; @rank      25
; @consttime yes
;
; A register holds one bit of every byte of four messages, first of P and then of Q.

%define KERNEL    avx2_bitslice_many
%define BITS      256
%define VECTOR    32
%define REGISTERS 8
%define LANES     4
%define VEX

%include "bitslice/pq-serial.inc"
%include "entries.inc"
