#include "layout/pq-parallel.inc"
