#include "round/mix44.inc"
