// Defines the array LIST: the kernels for which LISTED(bits, lanes) holds, then one without a name.
// Each list has a source file of its own, so that a program links only the kernels that its calls can reach.
#include "cpu.h"
#include "kernel.h"

#define KERNEL GROESTL_DECLARE_KERNEL
#include "kernels.inc"
#undef KERNEL

#define KERNEL GROESTL_DESCRIBE_KERNEL
const struct groestl_kernel LIST[] = {
#include "kernels.inc"
    {.name = NULL}};
#undef KERNEL

#undef LIST
#undef LISTED
