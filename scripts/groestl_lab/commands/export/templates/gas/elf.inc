.macro groestl_read_only
        .section .rodata
.endm

.macro groestl_global name
        .globl  \name
        .hidden \name
.endm

.macro groestl_function name
        .type   \name, %function
\name:
.endm

.macro groestl_end_function name
        .size   \name, . - \name
.endm
