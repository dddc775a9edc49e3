#include "isa/neon.inc"
#include "../common/gas/vector-of.inc"
