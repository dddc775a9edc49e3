%include "round/vperm.inc"
%include "tower.inc"

%define MAKE_B FINISH_B
