%include "lanes.inc"
%include "round/gfni-many.inc"

%define SHIFT_ROW     MANY_SHIFT
%define SUB_ROW       MANY_SUB
%define ROUND         MANY_ROUND
%define ALL_ROUNDS    MANY_ROUNDS
%define START_P_AND_Q MANY_START
%define END_P_AND_Q   MANY_END
%define SHIFT_BYTE    MANY_SHIFT_BYTE
%define COUNTER_BYTE  MANY_COUNTER_BYTE
