%include "layout/output-512.inc"
%include "round-pairs.inc"

%define chain_lane chain_p_row
