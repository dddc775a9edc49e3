#include "round/in-place.inc"
