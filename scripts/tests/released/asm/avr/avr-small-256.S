// @technique One S-box in flash, and one subroutine for SubBytes and MixBytes.
// @consttime yes

#define KERNEL groestl256_avr_small

#define TABLES_IN_RAM 0
#define COMPACT       1

#include "kernel.inc"
