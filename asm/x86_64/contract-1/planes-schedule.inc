%ifdef TOGETHER
    %define PQ_PARALLEL
%endif
%include "bitslice/shifts-and-keys.inc"

%define SCHEDULE_TABLE PLANES_TABLE
%define KEYS           PLANE_KEYS
%define NOTE_HALF_LANE NOTE_HALF_SEGMENT
