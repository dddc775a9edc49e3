#include "round/ttable.inc"
#include "layout/ttable.inc"
#include "entries.inc"

#define look_up look_up_term
