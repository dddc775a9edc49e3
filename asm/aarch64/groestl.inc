// Groestl's definition, under the name that kernels include.

#include "../common/gas/groestl.inc"
