; Twice the S-box, without its constant, as a circuit: from the bits `in` of a byte to the bits `out`.
;
; In the tower field a byte is x = a U + b V, with a and b in GF(16), and
;
;   N = x^17 = C a b + U^17 a^2 + V^17 b^2          1/x = (a / N) U^16 + (b / N) V^16
;
; A product in GF(16) is nine ANDs, each of one "tap", a sum of bits, of both factors. docs/bit-slicing.md has the
; derivation. The order of the gates keeps the signals in 16 registers, with few copies.
;
; Needs     nothing
; Provides  SBOX_CIRCUIT

%ifndef BITSLICE_SBOX_CIRCUIT_INC
%define BITSLICE_SBOX_CIRCUIT_INC

%include "bitslice/allocator.inc"

; a0 to a8 and b0 to b8 are the taps of a and b, by way of t. a5 is in7 and b1 is in0.
; Their products ab add up, by way of m, to n, the four bits of N / C.
; NOT_AND is a b + b, and EITHER is a b + a + b, which adds most of the squares for nothing.
%macro TAKE_NORM 0
    SUM     t1, in0, in6
    SUM     b4, in5, in6
    SUM     t0, in1, in3
    SUM     a7, t0, b4
    SUM     a8, in4, in5
    SUM     t3, in4, in7
    SUM     t2, in2, t1
    SUM     b3, t2, t3
    SUM     b6, t2, a7
    SUM     a3, in3, t2
    SUM     a6, a8, a7
    SUM     a1, in3, b6
    PARK    a1
    NOT_AND ab1, a1, in0
    SUM     a4, a3, in7
    EITHER  ab4, a4, b4
    SUM     a0, a6, in7
    SUM     b2, t1, a0
    SUM     m0, a8, ab1
    PARK    a6
    EITHER  ab6, a6, b6
    SUM     b0, in6, a0
    SUM     m3, ab4, m0
    SUM     a2, a8, a4
    PARK    in0
    SUM     b7, in0, b3
    PARK    a2
    PARK    b2
    NOT_AND ab2, a2, b2
    PARK    b4
    SUM     b5, b4, b3
    NOT_AND ab7, a7, b7
    PARK    b7
    SUM     b8, b6, b7
    PARK    b3
    EITHER  ab3, a3, b3
    PARK    in7
    EITHER  ab5, in7, b5
    SUM     m10, ab7, m0
    SUM     m5, a7, ab5
    NOT_AND ab8, a8, b8
    PARK    a0
    NOT_AND ab0, a0, b0
    SUM     m8, ab6, ab0
    SUM     m2, ab3, ab0
    SUM     n0, m3, m2
    SUM     m1, ab8, ab2
    SUM     m6, m5, ab2
    SUM     n2, m8, m1
    SUM     n3, m10, m1
    SUM     n1, m6, m2
%endmacro

; Four independent taps e of the norm's inverse, by way of i.
%macro INVERT_NORM 0
    BOTH    i5, n2, n1
    BOTH    i3, n2, n0
    NOT_AND i6, i5, n0
    BOTH    i0, n3, n1
    BOTH    i1, n3, n0
    SUM     i8, i5, i0
    EITHER  i4, i3, n1
    SUM     i2, i0, i1
    EITHER  i9, i3, n3
    SUM     e7, i2, i4
    EITHER  e8, i6, i2
    NOT_AND i7, i1, n2
    EITHER  e5, i7, i8
    SUM     e4, i9, i8
%endmacro

; The other five taps e, and the products ae and be. Their sums, by way of o, end the two multiplications,
; leave the tower field, apply the S-box's matrix and double, all in one linear map.
%macro DIVIDE_BY_NORM 0
    BOTH    ae8, e8, a8
    SUM     e3, e4, e5
    BOTH    ae4, e4, a4
    SUM     e6, e7, e8
    BOTH    ae3, e3, a3
    BOTH    be5, e5, b5
    BOTH    be8, e8, b8
    SUM     e0, e6, e5
    BOTH    be6, e6, b6
    BOTH    ae5, e5, in7
    SUM     e1, e3, e7
    SUM     o0, ae4, ae3
    SUM     o14, ae5, ae3
    BOTH    ae6, e6, a6
    SUM     o1, ae8, ae6
    BOTH    be3, e3, b3
    SUM     e2, e4, e8
    SUM     out2, o14, o1
    BOTH    be4, e4, b4
    BOTH    be0, e0, b0
    BOTH    ae0, e0, a0
    BOTH    ae7, e7, a7
    BOTH    be7, e7, b7
    SUM     o11, be8, be6
    SUM     o22, be5, be3
    SUM     o2, be7, be5
    SUM     o3, be8, be4
    BOTH    ae2, e2, a2
    SUM     o5, ae2, o1
    SUM     o6, ae7, ae6
    SUM     o7, o6, o0
    SUM     o4, o3, o2
    SUM     out4, o22, o11
    SUM     out6, o4, o7
    BOTH    be1, e1, in0
    BOTH    ae1, e1, a1
    SUM     o19, ae1, o0
    SUM     o9, ae0, o5
    SUM     o12, be0, o11
    BOTH    be2, e2, b2
    SUM     o24, be5, be4
    SUM     o25, o24, be1
    SUM     out5, o9, out6
    SUM     o13, o12, out5
    SUM     out0, be2, o13
    SUM     out7, o25, o13
    SUM     o17, out2, out0
    SUM     o20, o19, o5
    SUM     out3, o20, o17
    SUM     out1, o4, o17
%endmacro

%macro SBOX_CIRCUIT 0
    TAKE_NORM
    INVERT_NORM
    DIVIDE_BY_NORM
%endmacro

%endif
