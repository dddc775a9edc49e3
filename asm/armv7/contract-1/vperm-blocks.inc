#include "layout/byte-slice.inc"
