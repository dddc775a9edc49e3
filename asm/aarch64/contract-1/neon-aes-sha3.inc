#include "round/aese-sha3.inc"
#include "entries.inc"

#define reduction              pmul_reduction
#define look_up_owed           look_up_reduction
#define add_owed_and_sub_bytes finish_and_sub_bytes
#define REDUCTIONS             PMUL_REDUCTIONS
#define MIX_ORDER              ROW_ORDER
