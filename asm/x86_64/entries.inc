; The three entry points of contract 1. A kernel includes this last.
;
; Needs     five macros, from a layout or from the kernel itself:
;           LOAD_CHAIN      takes the chaining value at `chain` into the kernel's own layout
;           COMPRESS_BLOCK  compresses the block at `blocks` + `offset`
;           STORE_CHAIN     puts the chaining value back
;           OUTPUT          stores the second half of P(h) ^ h in the second half of `chain`
;           PERMUTE         replaces the states at `p_state` and `q_state` by P and Q of them
; Provides  the functions compress, finish and permute

%ifndef ENTRIES_INC
%define ENTRIES_INC

%include "abi.inc"
%include "groestl.inc"
%include "layout/arguments.inc"
%include "round/loop.inc"

NEEDS_MACRO "LOAD_CHAIN", "a layout"
NEEDS_MACRO "COMPRESS_BLOCK", "a layout"
NEEDS_MACRO "STORE_CHAIN", "a layout"
NEEDS_MACRO "OUTPUT", "a layout"
NEEDS_MACRO "PERMUTE", "a layout"

%macro COMPRESS_BLOCKS 0
    xor     offset, offset
    test    count, count
    jz      %%done
    TARGET %%block
    COMPRESS_BLOCK
    add     offset, BLOCK
    dec     count
    jnz     %%block
    TARGET %%done
%endmacro

%define in_compress
ENTRY compress
    LOAD_CHAIN
    COMPRESS_BLOCKS
    STORE_CHAIN
RETURN
%undef in_compress

ENTRY finish
    LOAD_CHAIN
    TARGET .blocks
    COMPRESS_BLOCKS
    mov     blocks, last                ; once more for the last block, if there is one
    mov     count, 1
    xor     last, last
    test    blocks, blocks
    jnz     .blocks
    OUTPUT
RETURN

ENTRY permute
    PERMUTE
RETURN

%endif
