// MixBytes of one column in 44 XORs and 16 halvings in GF(2^8). Indices wrap at 8.
//
// The S-box gives a(i), which is 4 times its usual value, so that halving can stand in for doubling.
//
//   u(i) = (a(i) / 2 + a(i+3)) / 2
//   v(i) = u(i) + a(i+1)
//   w(i) = v(i) + u(i+1)
//   f(i) = w(i) + w(i+4)                  of which only four differ
//   b(i) = v(i+5) + w(i+3) + f(i+2)
//
// Each value overwrites a term of its sum that is no longer needed, so two banks hold it all.
//
// Needs     TABLES_IN_RAM, with the table `scaled` at X
// Provides  mix_column, from a(i) to b(i); scale, SBOX_FACTOR, REDUCTION

#ifndef ROUND_MIX44_INC
#define ROUND_MIX44_INC

#include "../abi.inc"

#define a(i) (BANK_A + ((i) & 7))
#define u(i) (BANK_U + ((i) & 7))
#define v(i) a((i) + 1)
#define w(i) u((i) + 1)
#define f(i) w((i) & 3)
#define b(i) v((i) + 5)

.set SBOX_FACTOR, 4
.set REDUCTION, POLYNOMIAL >> 1

// Halves a register, in three cycles either way: a taken branch costs as much as the EOR that it skips.
.macro scale value
        lsr     \value
        brcc    . + 2
        eor     \value, reduction
.endm

.macro copy_pair pair
        movw    u(2 * \pair), a(2 * \pair)
.endm

.macro make_u_by_shifts i
        scale   (u(\i))
        eor     u(\i), a(\i + 3)
        scale   (u(\i))
.endm

.macro make_u_by_table i
        mov     XL, a(\i)
        ld      XL, X
        eor     XL, a(\i + 3)
        ld      u(\i), X
.endm

.macro make_v i
        eor     v(\i), u(\i)
.endm

.macro make_w i
        eor     w(\i), v(\i)
.endm

.macro add_w i
        eor     b(\i), w(\i + 3)
.endm

.macro make_f i
        eor     f(\i), w(\i + 4)
.endm

.macro add_f i
        eor     b(\i), f(\i + 2)
.endm

// From a(0..7) to b(0..7).
.macro mix_column
    .if TABLES_IN_RAM
        for     8, make_u_by_table
    .else
        for     4, copy_pair
        for     8, make_u_by_shifts
    .endif
        for     8, make_v
        for     8, make_w
        for     8, add_w
        for     4, make_f
        for     8, add_f
.endm

#endif
