%include "groestl.inc"
%include "isa/vectors.inc"
%ifndef LANES
    %assign LANES VECTOR / COLUMNS
%endif
%include "transpose/messages.inc"
