%include "layout/gfni-state.inc"

%define ALL_ROUNDS    GFNI_ROUNDS
%define SHIFT_BYTE    GFNI_SHIFT_BYTE
%define LANE_MATRIX   SEGMENT_MATRIX
%define WIDTH         ROW_BYTES
%define low(register) xmm_of(register)
