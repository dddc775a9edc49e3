// @contract  1
// @technique 64-bit T-tables of 8 KiB, summed by NEON.
// @requires  neon
// @lanes     1
// @rank      10
// @consttime no

#define KERNEL groestl512_neon_ttable
#define BITS   512

#include "abi.inc"
#if GROESTL_ARMV7
#include "round/ttable.inc"
#include "layout/ttable.inc"
#include "entries.inc"
#endif
