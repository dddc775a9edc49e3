// The bare permutations.
#include "kernel.h"

int groestl_permute(unsigned family_bits, uint8_t *p, uint8_t *q) {
    if (family_bits != 256 && family_bits != 512) return GROESTL_ERROR_FAMILY;
    groestl_permute_function *const permute = groestl_default_one(family_bits)->permute;
    if (p && q) {
        permute(p, q);
    } else if (p || q) {
        uint8_t unwanted[GROESTL_MAX_BLOCK] = {0};
        permute(p ? p : unwanted, q ? q : unwanted);
    }
    return 0;
}
