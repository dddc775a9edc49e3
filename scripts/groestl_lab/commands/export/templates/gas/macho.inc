.macro groestl_read_only
        .const
.endm

.macro groestl_global name
        .globl  _\name
        .private_extern _\name
.endm

.macro groestl_function name
_\name:
.endm

.macro groestl_end_function name
.endm
