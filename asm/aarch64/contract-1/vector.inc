#include "isa/neon.inc"
