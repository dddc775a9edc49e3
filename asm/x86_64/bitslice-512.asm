; @contract  1
; @technique Bit slice with a tower-field circuit
; @requires  ssse3
; @lanes     1
; @rank      22
; @consttime yes
;
; A register holds one bit of every byte, first of P and then of Q.

%define KERNEL    bitslice
%define BITS      512
%define VECTOR    16
%define REGISTERS 8

%include "bitslice/pq-serial.inc"
%include "entries.inc"
