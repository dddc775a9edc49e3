// cpuminer-opt's calls. The one-way digest is printed, and the other calls must agree with it.
#include "caller.h"
#include "hash-groestl.h"

typedef int one_way(hashState_groestl *, void *, const void *, int);
static int full_512(hashState_groestl *c, void *out, const void *in, int bits) {
    return groestl512_full(c, out, in, (uint64_t)bits);
}

// Each way has another message, and is hashed in place at an odd address.
#define WAYS(name, ways, full, size)                                                                                   \
    for (size_t length = 0; length <= 400; length += 16) {                                                             \
        unsigned char messages[ways][400], expected[ways][size], lanes[2][1 + ways * 400] = {{0}};                     \
        for (size_t way = 0; way < ways; way++) {                                                                      \
            for (size_t i = 0; i < length; i++)                                                                        \
                lanes[0][1 + (i / 16 * ways + way) * 16 + i % 16] = messages[way][i] = (unsigned char)(i * i + way);   \
            full(NULL, expected[way], messages[way], 8 * (int)length);                                                 \
        }                                                                                                              \
        name##_context context;                                                                                        \
        assert(name##_init(&context, size) == 0 && name##_full(&context, lanes[1] + 1, lanes[0] + 1, 17) != 0);        \
        assert(name##_update_close(&context, lanes[1] + 1, lanes[0] + 1, 8 * length) == 0);                            \
        assert(name##_full(&context, lanes[0] + 1, lanes[0] + 1, length) == 0 && lanes[1][1 + ways * size] == 0);      \
        for (size_t i = 0; i < ways * size; i++)                                                                       \
            assert(lanes[0][1 + i] == expected[i / 16 % ways][i / 16 / ways * 16 + i % 16] &&                          \
                   lanes[0][1 + i] == lanes[1][1 + i]);                                                                \
    }

static void digest_of(unsigned char *digest, unsigned bits, unsigned char *message, unsigned length) {
    const int big = bits == 512, first = (int)length / 24 * 8, rest = (int)length - first;
    one_way *const end = big ? update_and_final_groestl : update_and_final_groestl256;
    unsigned char other[64];
    hashState_groestl ready, copy;
    memset(&ready, 0xa5, sizeof ready);
    assert((big ? init_groestl : init_groestl256)(&ready, (int)bits / 8) == 0);
    copy = ready;
    assert(end(&copy, digest, message, 7) != 0 && end(&copy, digest, message, (int)length) == 0);

    (big ? reinit_groestl : reinit_groestl256)(&copy);
    (big ? update_groestl : update_groestl256)(&copy, message, first);
    ready = copy;
    end(&copy, other, message + first / 8, rest);
    assert(memcmp(other, digest, bits / 8) == 0);
    (big ? update_groestl : update_groestl256)(&ready, message + first / 8, rest);
    (big ? final_groestl : final_groestl256)(&ready, other);
    assert(memcmp(other, digest, bits / 8) == 0);
    (big ? full_512 : groestl256_full)(&copy, message, message, (int)length);
    assert(memcmp(message, digest, bits / 8) == 0);

    if (length) return;
    WAYS(groestl512_2way, 2, full_512, 64)
    WAYS(groestl512_4way, 4, full_512, 64)
    WAYS(groestl256_2way, 2, groestl256_full, 32)
    WAYS(groestl256_4way, 4, groestl256_full, 32)
}
