#include "layout/ttable.inc"
