%include "round/ttable32.inc"

%define ADD_TERM ADD_HALVES
