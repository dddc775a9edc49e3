// The tables of the vector-permute S-box (Hamburg, CHES 2009), derived by the assembler.
//
// GF(2^8) is a plane over its subfield GF(16). In the tower basis, the byte with nibbles (i, k) stands for
// k + i t, where t is a root of t^2 + a t + a. With j = i + k and the norm n = k^2 + a i j,
//
//   x = j + 1 / (1/i + a/k) = n / (k + a i)
//   y = i + 1 / (1/j + a/k) = n / (k + a j)
//   1 / (k + i t) = (1 + t/a + t/a^2) / x + (t/a^2) / y
//
// so inversion takes only functions of one nibble. 1/0 is INFINITY, which TBL in turn maps to 0.
//
// Needs     nothing
// Provides  encode, decode; for vector_of, the formulas quotient, sbox_share, product_share and basis_share, with
//           X_WEIGHT, Y_WEIGHT and tower_a

#ifndef SBOX_VPERM_INC
#define SBOX_VPERM_INC

#include "../../common/gas/groestl.inc"

.set GENERATOR, 3
.set INFINITY, 0x80

// Trace and norm of t must agree, which holds when t + 1 has norm 1.
        gf_power tower_t, GENERATOR, 15
        .set    tower_t, tower_t ^ 1
        gf_power tower_a, tower_t, 17

// tower_bit_N is the field element that bit N stands for. GENERATOR^17 generates the subfield.
.macro define_tower_bits low, high
        gf_power tower_bit_\low, GENERATOR, (17*\low)
        gf_multiply tower_bit_\high, tower_bit_\low, tower_t
.endm
        define_tower_bits 0, 4
        define_tower_bits 1, 5
        define_tower_bits 2, 6
        define_tower_bits 3, 7

// result = the sum of images_N over the bits N of a
.macro linear_map result, images, a
    .set map_sum, 0
    .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        .set map_sum, map_sum ^ ((((\a) >> \bit) & 1) * \images\()_\bit)
    .endr
    .set \result, map_sum
.endm

.macro decode result, a
        linear_map \result, tower_bit, \a
.endm

// The way back, by search: standard_bit_N is the tower form of 1 << N.
    .set candidate, 0
    .rept 256
        decode  decoded, candidate
        .irp place, 0, 1, 2, 3, 4, 5, 6, 7
            .if decoded == (1 << \place)
                .set standard_bit_\place, candidate
            .endif
        .endr
        .set candidate, candidate + 1
    .endr

.macro encode result, a
        linear_map \result, standard_bit, \a
.endm

        gf_invert tower_1_a, tower_a
        gf_multiply tower_t_a, tower_t, tower_1_a
        gf_multiply Y_WEIGHT, tower_t_a, tower_1_a
        .set    X_WEIGHT, 1 ^ tower_t_a ^ Y_WEIGHT

// The formulas below set `value` from the nibble `byte`, for vector_of.

.macro divide_by_nibble numerator
        decode  value, byte
        gf_invert value, value
        gf_multiply value, value, \numerator
.endm

.macro quotient numerator
        divide_by_nibble \numerator
        encode  value, value
    .if byte == 0
        .set value, INFINITY
    .endif
.endm

// The share of x or of y in factor * S, without the S-box's offset.
.macro sbox_share weight, factor
        divide_by_nibble \weight
        sbox_linear value, value
        gf_multiply value, value, \factor
        encode  value, value
.endm

// The share of the nibble at bit `place` in factor * byte + offset.
.macro product_share place, factor, offset
        decode  value, (byte<<\place)
        gf_multiply value, value, \factor
        encode  value, (value^\offset)
.endm

.macro basis_share convert, place
        \convert value, (byte<<\place)
.endm

#endif
