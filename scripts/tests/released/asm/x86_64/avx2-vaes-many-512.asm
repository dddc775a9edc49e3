; @contract  1
; @technique Many messages, with full-width AESENCLAST
; @requires  avx2 vaes
; @lanes     2
; @rank      60
; @consttime yes
;
; A register holds one row of two messages, first of Q and then of P.

%define KERNEL    avx2_vaes_many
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
%include "in-turn.inc"
%include "entries.inc"
