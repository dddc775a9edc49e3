%include "transpose/unpack.inc"

%define PAIRED   BYTE_IN_WORDS
%define low_lane xmm_of
