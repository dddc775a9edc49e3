// Groestl-256 for an 8-bit AVR with MOVW and LPM Rd, Z. A kernel makes two choices and includes this.
//
// Needs     KERNEL, and these as 0 or 1, but not both as 1:
//           TABLES_IN_RAM  768 bytes of RAM buy faster look-ups, and halving by table
//           COMPACT        the least RAM and flash: no state in registers, one S-box, and no path for whole blocks
// Provides  BITS; the functions of entries.inc

#ifndef KERNEL_INC
#define KERNEL_INC

#ifndef BITS
#define BITS 256
#endif

#include "round/mix44.inc"
#include "entries.inc"

#endif
