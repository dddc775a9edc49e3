%include "layout/output-512.inc"
%include "round-pairs.inc"

%define chain_lane(i) [saved_chain + VECTOR * ((i) % 8)]
