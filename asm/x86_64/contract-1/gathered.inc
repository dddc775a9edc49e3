%include "transpose/vpermi2b.inc"

%define TO_COLUMNS    GATHER_COLUMNS
%define LANES_IN_HALF SEGMENTS_IN_HALF
