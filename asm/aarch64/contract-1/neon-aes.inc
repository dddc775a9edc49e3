#include "round/aese.inc"
#include "entries.inc"
#include "mix.inc"
