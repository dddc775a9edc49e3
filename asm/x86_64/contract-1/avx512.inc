%include "isa/avx512.inc"
%include "sbox/gfni.inc"
