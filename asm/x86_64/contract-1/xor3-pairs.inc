%include "round/gfni-4reg.inc"

%define SHIFT_PAIR  SHIFT_FOR_GFNI
%define PAIRS_ROUND GFNI_4REG_ROUND
%define SWAP        SWAP_HALVES
