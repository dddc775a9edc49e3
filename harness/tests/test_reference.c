// The reference's permutations of the all-zero state, against values that were computed without it.
#include "base/support.h"
#include "expect.h"
#include "reference/reference.h"

#include <string.h>

static bool starts_and_ends(void (*permute)(struct reference_variant, uint8_t *), unsigned bits, const char *columns) {
    uint8_t state[REFERENCE_MAX_BLOCK] = {0}, expected[16];
    permute(reference_variant(bits, true), state);
    decode_hex(expected, columns, sizeof expected);
    return memcmp(state, expected, 8) == 0 && memcmp(state + bits / 4 - 8, expected + 8, 8) == 0;
}

int main(void) {
    EXPECT(starts_and_ends(reference_p, 256, "fe6b3ff6e1b1f8898f2a2ed0b0516ced"));
    EXPECT(starts_and_ends(reference_q, 256, "69a5292fde77ed9b880ded4f3e03f5f3"));
    EXPECT(starts_and_ends(reference_p, 512, "81d4faab784698480d9461e7f3727133"));
    EXPECT(starts_and_ends(reference_q, 512, "b0b14b15229cfc20a2830a36a2c87a10"));
    return TEST_STATUS;
}
