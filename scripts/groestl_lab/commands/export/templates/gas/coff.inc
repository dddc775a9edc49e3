.macro groestl_read_only
        .section .rdata, "dr"
.endm

.macro groestl_global name
        .globl  \name
        .def    \name
        .scl    2                               // external
        .type   32                              // function
        .endef
.endm

.macro groestl_function name
\name:
.endm

.macro groestl_end_function name
.endm
