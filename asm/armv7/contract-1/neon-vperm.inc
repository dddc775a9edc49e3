#include "round/vperm.inc"
#include "layout/byte-slice.inc"
#include "entries.inc"
