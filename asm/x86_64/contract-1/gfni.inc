%include "sbox/gfni.inc"
