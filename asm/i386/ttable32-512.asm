; @contract  1
; @technique 32-bit T-tables of 8 KiB, each used for two rows
; @requires  none
; @lanes     1
; @rank      10
; @consttime no
;
; Two integer registers hold one column.

%define KERNEL ttable32
%define BITS   512

%include "round/ttable32.inc"
%include "entries.inc"
