// @contract  1
// @technique 64-bit T-table of 2 KiB, rotated for each row.
// @requires  none
// @lanes     1
// @rank      10
// @consttime no

#define KERNEL groestl512_ttable
#define BITS   512

#include "abi.inc"
#if GROESTL_AARCH64
#include "round/ttable.inc"
#include "layout/ttable-entries.inc"
#endif
