// The tables of the vector-permute S-box (Hamburg, CHES 2009), in a basis where doubling is cheap.
//
// GF(2^8) is a plane over its subfield GF(16). Here the byte with nibbles (i, k) stands for k + 2 i, so its
// double is k moved to the high nibble, plus a function of i alone.
//
// With j = i + k, the norm of that byte is n = A i j + B j k + C i k, where A, B and C are the norms of 2, 1 and 3.
//
//   x = j + C / (A/k + B/i) = n / (A i + B k)
//   y = i + B / (A/k + C/j) = n / (A j + C k)
//
// The inverse is the conjugate over n, and so a sum of multiples of 1/x and 1/y. It takes only functions of one
// nibble. 1/0 is INFINITY, which VTBL in turn maps to 0.
//
// Needs     nothing
// Provides  convert; for vector_of, the formulas quotient, sbox_share, nibble_image and doubled_high_nibble, with
//           NORM_A, NORM_B, NORM_C, X_WEIGHT and Y_WEIGHT

#ifndef SBOX_VPERM_INC
#define SBOX_VPERM_INC

#include "../../common/gas/groestl.inc"

.set GENERATOR, 3
.set INFINITY, 0x80

        gf_power NORM_A, 2, 17
        .set    NORM_B, 1
        gf_power NORM_C, 3, 17

// The weights solve X (A i + B k) + Y (A j + C k) = k + 2^16 i.
        gf_power conjugate, 2, 16
        gf_invert weight_sum, NORM_A
        gf_multiply weight_sum, weight_sum, conjugate
        gf_invert Y_WEIGHT, (NORM_A^NORM_B^NORM_C)
        gf_multiply Y_WEIGHT, Y_WEIGHT, (weight_sum^1)
        .set    X_WEIGHT, weight_sum ^ Y_WEIGHT

// meaning_N is the field element that bit N stands for. GENERATOR^17 generates the subfield.
.macro define_meanings low, high
        gf_power meaning_\low, GENERATOR, (17*\low)
        gf_multiply meaning_\high, meaning_\low, 2
.endm
        define_meanings 0, 4
        define_meanings 1, 5
        define_meanings 2, 6
        define_meanings 3, 7

// Maps `value` by the images of its bits: `meaning` leaves our basis, and `code` enters it.
.macro convert images
    .set converted, 0
    .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        .set converted, converted ^ (((value >> \bit) & 1) * \images\()_\bit)
    .endr
    .set value, converted
.endm

    .set candidate, 0
    .rept 256
        .set value, candidate
        convert meaning
        .irp place, 0, 1, 2, 3, 4, 5, 6, 7
            .if value == (1 << \place)
                .set code_\place, candidate
            .endif
        .endr
        .set candidate, candidate + 1
    .endr

// The formulas below set `value` from the nibble `byte`, for vector_of.

.macro nibble_image images, place
    .set value, byte << \place
        convert \images
.endm

.macro over_nibble numerator
        nibble_image meaning, 0
        gf_invert value, value
        gf_multiply value, value, \numerator
.endm

.macro quotient numerator
        over_nibble \numerator
        convert code
    .if byte == 0
        .set value, INFINITY
    .endif
.endm

// The share of x or of y in the S-box, without its offset.
.macro sbox_share weight
        over_nibble \weight
        sbox_linear value, value
        convert code
.endm

.macro doubled_high_nibble
        nibble_image meaning, 4
        gf_multiply value, value, 2
        convert code
.endm

#endif
