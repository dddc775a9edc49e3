%ifdef TOGETHER
    %define PQ_PARALLEL
%endif
%include "bitslice/round.inc"
%include "planes-schedule.inc"
%include "sbox-gates.inc"

%define SHIFT_BYTES SHIFT_PLANE
%define MAKE_X      PLANE_X
%define MAKE_U      PLANE_U
%define MAKE_Y_Z    PLANE_Y_Z
%define MAKE_W      PLANE_W
%define MAKE_NEXT   PLANE_NEXT
%define ROUND       PLANES_ROUND
