; @contract  1
; @technique 64-bit T-tables, summed in the MMX registers
; @requires  mmx
; @lanes     1
; @rank      20
; @consttime no
;
; An MMX register holds one column.

%define KERNEL mmx
%define BITS   512

%include "round/ttable-mmx.inc"
%include "entries.inc"
