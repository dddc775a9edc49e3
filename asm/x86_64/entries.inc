; The three entry points of contract 1, built from five macros that the kernel defines:
;   LOAD_CHAIN       takes the chaining value at `chain` into the kernel's own layout
;   COMPRESS_BLOCK   compresses the block at `blocks` + `offset`
;   STORE_CHAIN      puts the chaining value back
;   OUTPUT           stores the second half of P(h) ^ h in the second half of `chain`
;   PERMUTE          replaces the states at `p_state` and `q_state` by P and Q of them
; With several lanes, `blocks` is an array of pointers and `offset` applies to each.

%define chain   argument0
%define blocks  argument1
%define count   argument2
%define last    argument3
%define offset  r8
%define p_state argument0
%define q_state argument1

; Starts the loop %2, whose every pass does one round of %1 columns. The estimator looks for compress's.
%macro ROUND_LOOP 2
    ALIGN_CODE 32
    %ifdef in_compress
        %assign %%columns %1
        MARK .round_loop_%[%%columns]_%[loops]
        %assign loops loops + 1
    %endif
    TARGET %2
%endmacro
%assign loops 0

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
