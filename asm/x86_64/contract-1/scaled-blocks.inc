%include "layout/gfni-pq-parallel.inc"

%define KEEP_P DROP_Q
