// A core as a hasher. The cores take whole blocks, as the kernels do, so the padding is here.
#ifndef RTL_ADAPTER_H
#define RTL_ADAPTER_H

#include "driver.h"

// Its `device` is a `struct driver`. The model is built when it is first needed.
struct hasher core_hasher(const struct core *core);

// Counts how many clocks one more of these requests adds to a run of them.
double clocks_per_request(struct driver *driver, bool hash, bool encrypt);

extern const struct simulator VERILATOR;

#endif
