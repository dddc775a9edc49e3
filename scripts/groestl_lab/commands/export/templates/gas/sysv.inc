// A frame marked by rbp, with the `count` registers of `saved` below it. Only Win64 needs `move`.
.macro groestl_prologue name, move, count, saved:vararg
        .cfi_startproc
        endbr64
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
    .if \count
        groestl_each groestl_save, 1, \saved
    .endif
.endm

.macro groestl_epilogue move, count, saved:vararg
    .if \count
        groestl_each groestl_restore, 1, \saved
    .endif
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
.endm

// Around a subroutine that leaves the stack alone.
.macro groestl_leaf
        .cfi_startproc
.endm

.macro groestl_end_leaf
        .cfi_endproc
.endm

.macro groestl_save register, slot
        push    \register
        .cfi_offset \register, -16-8*(\slot)
.endm

.macro groestl_restore register, slot
        mov     -8*(\slot)(%rbp), \register
.endm

.macro groestl_each step, slot, register, rest:vararg
        \step   \register, \slot
    .ifnb \rest
        groestl_each \step, \slot+1, \rest
    .endif
.endm
