; A round of Grøstl-256 on four 256-bit registers. A lane holds row i beside row i + 4, and is named for
; the first of them. Swapping its halves turns it into row i + 4.
;
; MixBytes is that of round-rows.inc. Four rows in steps of 3 (0, 3, 6, 1) cover all eight and need only
; five of the z. With the S-box giving rows 2 to 5, six swaps suffice, the fewest for any such circuit.

%assign UNROLL      1
%assign ROUND_FRAME 0

%define b0 row(0)
%define b1 row(1)
%define b6 row(2)
%define b3 row(3)

; Each line is one register, and the values that it holds in turn.
%define x3 b0                           ; x[i+3] becomes y[i], then b[i]
%define x4 b1
%define x1 b6
%define x6 b3
%define s2 spare(0)                     ; s[i+6] becomes z[i]
%define s3 spare(1)
%define s4 spare(2)
%define s0 s4
%define s5 spare(3)
%define z4 s2
%define z5 s3
%define z2 s0
%define z7 s5
%define s1 ymm8
%define x2 ymm9
%define x5 ymm10
%define x7 ymm11
%define z0 ymm12
%define scratch0 ymm13
%define scratch1 ymm14
%define scratch2 ymm15

%macro SWAP_HALVES 2
    vpshufd %1, %2, 0b01_00_11_10
%endmacro

%macro ROUND 0
    SUB_SHIFT 1, s5, b1, x5
    SUB_SHIFT 0, s4, b0, x2
    SUB_SHIFT 3, s3, b3, x7
    SUB_SHIFT 2, s2, b6, z0

    SWAP_HALVES s1, s5
    vpxor   x4, s4, s5
    vpxor   x3, s3, s4
    vpxor   x2, s2, s3
    SWAP_HALVES s0, s4
    vpxor   x1, s1, s2
    SWAP_HALVES x7, x3
    SWAP_HALVES x6, x2

    vpxor   z4, s2, x4
    vpxor   z2, s0, x2
    vpxor   z7, s5, x1
    SWAP_HALVES x5, x1
    vpxor   z5, s3, x7
    vpxor   z4, z4, x6
    vpxor   z2, z2, x4
    vpxor   z7, z7, x7
    vpxor   z5, z5, x5
    SWAP_HALVES z0, z4

    vpxor   b0, x3, x6
    vpxor   b3, x6, x1
    vpxor   b6, x1, x4
    vpxor   b1, x4, x7

    START_COMBINING z4
    COMBINE b0, z7, z4
    COMBINE b3, z2, z7
    COMBINE b6, z5, z2
    COMBINE b1, z0, z5
%endmacro
