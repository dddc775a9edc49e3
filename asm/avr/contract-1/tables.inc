#include "sbox/tables.inc"
