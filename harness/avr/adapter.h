// Firmware as a hasher.
#ifndef LAB_AVR_ADAPTER_H
#define LAB_AVR_ADAPTER_H

#include "chip.h"
#include "hasher/hasher.h"

// The build lists them. The last is NULL.
extern const struct firmware *const FIRMWARES[];

struct hasher firmware_hasher(const struct firmware *firmware);

extern const struct simulator SIMAVR;

#endif
