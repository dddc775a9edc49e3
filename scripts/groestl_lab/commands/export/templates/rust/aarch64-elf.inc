.macro groestl_page register, address
        adrp    \register, \address
.endm

.macro groestl_add_page_offset register, page, address
        add     \register, \page, :lo12:\address
.endm

.macro groestl_call name
        bl      \name
.endm
