/* Grøstl-256 behind Monero's interface. MIT licence. Both functions write 32 bytes. */
#ifndef GROESTL_MONERO_H
#define GROESTL_MONERO_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned char BitSequence;
typedef unsigned long long DataLength;

#ifdef GROESTL_PREFIX_FRONT
#define groestl groestl_monero
#define hash_extra_groestl groestl_monero_hash_extra
#endif

/* The length is in bits. */
void groestl(const BitSequence *data, DataLength databitlen, BitSequence *hashval);

/* The length is in bytes. */
void hash_extra_groestl(const void *data, size_t length, char *hash);

#ifdef __cplusplus
}
#endif

#endif
