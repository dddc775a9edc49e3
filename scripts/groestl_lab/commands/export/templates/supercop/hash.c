// SUPERCOP's crypto_hash on one kernel. There is no dispatch: SUPERCOP tries each implementation itself.
#include "crypto_hash.h"

#include "api.h"
#include "padding.h"

groestl_compress_function CRYPTO_NAMESPACE(compress);
groestl_finish_function CRYPTO_NAMESPACE(finish);

int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long inlen) {
    static const struct groestl_kernel kernel = {.compress = CRYPTO_NAMESPACE(compress),
                                                 .finish = CRYPTO_NAMESPACE(finish)};
    enum { BLOCK = 2 * CRYPTO_BYTES };
    _Alignas(32) uint8_t h[BLOCK], tail[2 * BLOCK];
    hash_message(BLOCK, &kernel, 8 * CRYPTO_BYTES, out, in, (size_t)inlen, FIRST_PAD_BYTE, h, tail);
    return 0;
}
