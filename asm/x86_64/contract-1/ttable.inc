%include "round/ttable.inc"

%define ROUND      TTABLE_ROUND
%define ALL_ROUNDS TTABLE_ROUNDS
