%include "bitslice/pq-parallel.inc"

%define ADD_Q_TO_P ADD_Q_TO_P_PLANE
