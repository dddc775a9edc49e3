// Monero's interface.
#include "monero.h"

#include "groestl.h"

void groestl(const BitSequence *data, DataLength databitlen, BitSequence *hashval) {
    groestl_hash_bits(256, hashval, data, databitlen);
}

void hash_extra_groestl(const void *data, size_t length, char *hash) {
    groestl_hash(256, (uint8_t *)hash, data, length);
}
