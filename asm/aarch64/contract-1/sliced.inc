#include "layout/byte-slice.inc"

#define PAIRED PQ_PARALLEL
