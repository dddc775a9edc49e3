#include "sbox/vperm.inc"
