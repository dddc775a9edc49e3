// @technique A kernel with one of the Implementation Guide's forms of MixBytes in place of round/mix44.inc.
// @consttime yes
//
//   x(i) = a(i) + a(i+1)
//   y(i) = x(i) + x(i+3)
//   z(i) = x(i) + x(i+2) + a(i+6)
//   b(i) = 2 (2 y(i+3) + z(i+7)) + z(i+4)     with DOUBLINGS = 16 (section 4.4.4)
//   b(i) = 4 y(i+3) + 2 z(i+7) + z(i+4)       with DOUBLINGS = 24 (section 4.4.6)

#define BITS    256
#define COMPACT 0

#include "abi.inc"

// A bank holds its rows in the order 0 3 6 1 4 7 2 5, so each register and the next sum to a y.
#define a(i) (BANK_A + ((3 * (i)) & 7))
#define x(i) (BANK_U + ((3 * (i)) & 7))
#define y(i) x(i)
#define z(i) a((i) + 6)
#define b(i) y((i) + 3)

.set SBOX_FACTOR, 1
.set REDUCTION, POLYNOMIAL & 0xff

.macro scale value
        lsl     \value
        brcc    . + 2
        eor     \value, reduction
.endm

.macro copy_pair pair
        movw    BANK_U + 2 * \pair, BANK_A + 2 * \pair
.endm

.macro make_x i
        eor     x(\i), a(\i + 1)
.endm

.macro make_z i
        eor     z(\i), x(\i)
        eor     z(\i), x(\i + 2)
.endm

.macro make_y place
        eor     BANK_U + \place, BANK_U + \place + 1
.endm

// Doubles one of six y, or two times over.
.macro scale_y place
    .rept DOUBLINGS / 8 - 1
        scale   (BANK_U+\place)
    .endr
.endm

.macro first_step i
#if TABLES_IN_RAM
        mov     XL, b(\i)
        ld      XL, X
    .if DOUBLINGS == 16
        eor     XL, z(\i + 7)
    .endif
        ld      b(\i), X
#elif DOUBLINGS == 16
        eor     b(\i), z(\i + 7)
        scale   (b(\i))
#endif
        eor     b(\i), z(\i + 4)
.endm

.macro add_twice_z i
#if TABLES_IN_RAM
        mov     XL, z(\i + 7)
        ld      XL, X
        eor     b(\i), XL
#else
        scale   (z(\i+7))
        eor     b(\i), z(\i + 7)
#endif
.endm

.macro mix_column
        for     4, copy_pair
        for     8, make_x
        for     8, make_z
#if TABLES_IN_RAM
        mov     XL, x(0)
        for     7, make_y
        eor     y(5), XL
#else
        for     6, make_y               // the even y sum to 0, and so do the odd, which gives the last two
        for     6, scale_y
        movw    y(2), y(0)
        eor     y(2), y(4)
        eor     y(2), y(6)
        eor     y(5), y(1)
        eor     y(5), y(7)
#endif
        for     8, first_step
    .if DOUBLINGS == 24
        for     8, add_twice_z
    .endif
.endm

#include "entries.inc"
