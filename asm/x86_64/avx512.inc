; What the AVX-512 kernels share. GF2P8AFFINEINVQB inverts each byte and applies a bit matrix, so it gives
; any multiple of the S-box's linear part in one step. The S-box's offset joins the round constant.

%macro XOR3 3                           ; the first operand becomes the sum of all three
    vpternlogq %1, %2, %3, 0x96
%endmacro

%macro MATRIX_BIT 2                     ; bit of the input, factor
    MULTIPLY SBOX_LINEAR(1 << %1), %2
    %assign %%out 0
    %rep 8
        %assign matrix matrix | (product >> %%out & 1) << (8 * (7 - %%out) + %1)
        %assign %%out %%out + 1
    %endrep
%endmacro

%macro SBOX_MATRIX 1                    ; factor
    %assign matrix 0
    COUNT MATRIX_BIT, 8, %1
    dq matrix
%endmacro
