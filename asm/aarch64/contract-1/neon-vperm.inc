#include "round/vperm.inc"
#include "entries.inc"

#define add_total add_third_of_total

.macro table name, vectors
        name_table \name, \vectors
.endm
