#include "round/tbl.inc"
#include "entries.inc"
#include "mix.inc"
