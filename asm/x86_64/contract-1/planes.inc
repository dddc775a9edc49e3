%ifdef TOGETHER
    %define PQ_PARALLEL
%endif
%include "bitslice/planes.inc"
