// Monero's interface.
#include "groestl.h"

#include "padding.h"

static void hash_256(uint8_t *digest, const void *message, size_t length, uint8_t end_byte) {
    _Alignas(32) uint8_t h[GROESTL_MAX_BLOCK], tail[2 * GROESTL_MAX_BLOCK];
    hash_message(64, groestl_default_256(), 256, digest, message, length, end_byte, h, tail);
}

void groestl(const BitSequence *data, DataLength databitlen, BitSequence *hashval) {
    hash_256(hashval, data, (size_t)(databitlen / 8), end_byte_of(data, databitlen));
}

void hash_extra_groestl(const void *data, size_t length, char *hash) {
    hash_256((uint8_t *)hash, data, length, FIRST_PAD_BYTE);
}
