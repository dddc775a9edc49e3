; @contract  1
; @technique 64-bit T-tables
; @requires  none
; @lanes     1
; @rank      10
; @consttime no
;
; A register holds one column.

%define KERNEL ttable
%define BITS   512

%include "round/ttable.inc"
%include "entries.inc"
