.macro groestl_page register, address
        adrp    \register, \address@PAGE
.endm

.macro groestl_add_page_offset register, page, address
        add     \register, \page, \address@PAGEOFF
.endm

.macro groestl_call name
        bl      _\name
.endm
