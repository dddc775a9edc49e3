%include "sbox/vperm.inc"

%define T TOWER_T
%define A TOWER_A
