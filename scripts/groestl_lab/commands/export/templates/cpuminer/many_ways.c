// cpuminer-opt's calls for two or four interleaved messages.
#include "hash-groestl.h"

#include "cpu.h"
#include "padding.h"

enum { RUN = 16 /* bytes of one message in a row */, MOST_WAYS = 4 };

// The best kernel whose lanes the messages fill. Four of them gain from AVX2's lanes even on a CPU with AVX-512, so
// there the rival is the one-message kernel of the same width.
static const struct groestl_kernel *choose_for_ways(unsigned family, unsigned ways) {
    const uint32_t features = groestl_cached_features();
    const uint32_t narrow = ways == MOST_WAYS ? features & ~GROESTL_FEATURE(avx512) : features;
    const struct groestl_kernel *many = groestl_best_kernel(groestl_kernels_many, family, ways, features);
    const struct groestl_kernel *rival = groestl_best_kernel(groestl_one_message_list(family), family, 1, narrow);
    return many && ways % many->lanes == 0 && !groestl_is_better(rival, many, 0) ? many : groestl_default_one(family);
}

INLINE const struct groestl_kernel *kernel_for_ways(size_t block, size_t ways) {
    static groestl_kernel_cache caches[2][2];
    groestl_kernel_cache *cache = &caches[block == 128][ways == MOST_WAYS];
    const struct groestl_kernel *kernel = GROESTL_LOAD(cache);
    if (!kernel) {
        kernel = choose_for_ways(4 * (unsigned)block, (unsigned)ways);
        GROESTL_STORE(cache, kernel);
    }
    return kernel;
}

// Copies a block of each message, of which `length` bytes are left. Where they end, the padding of `count` blocks
// follows.
INLINE void gather(size_t block, size_t ways, uint8_t *blocks, const uint8_t *input, size_t length, uint64_t count) {
    static const uint8_t padding[GROESTL_MAX_BLOCK] = {FIRST_PAD_BYTE};
    for (size_t at = 0; at < block; at += RUN) {
        for (size_t way = 0; way < ways; way++)
            memcpy(blocks + way * block + at, at < length ? input + at * ways + way * RUN : padding + (at - length),
                   RUN);
    }
    for (size_t way = 0; length < block && way < ways; way++) store_big_endian(blocks + (way + 1) * block - 8, count);
}

// A many-message kernel takes an array of pointers where a one-message kernel takes a pointer.
INLINE const void *for_kernel(const struct groestl_kernel *kernel, const uint8_t *const *pointers) {
    return kernel->lanes > 1 ? (const void *)pointers : pointers[0];
}

INLINE int hash_ways(size_t block, size_t ways, uint8_t *output, const uint8_t *input, uint64_t length) {
    if (length % RUN) return 1; // so the padding always fits into one block
    const struct groestl_kernel *kernel = kernel_for_ways(block, ways);
    const size_t count = (size_t)length / block, rest = (size_t)length % block;
    const uint8_t *const known = known_padding(block, kernel, count, rest);
    const bool is_direct = count < 2 && suits_hash(block, kernel, 4 * (unsigned)block, (size_t)length);
    _Alignas(64) uint8_t h[MOST_WAYS * GROESTL_MAX_BLOCK], whole[sizeof h], last[sizeof h];
    const uint8_t *wholes[MOST_WAYS], *lasts[MOST_WAYS];
    for (size_t way = 0; way < ways; way++) {
        if (!is_direct) set_initial_value(block, h + way * block, 4 * (unsigned)block);
        wholes[way] = whole + way * block;
        lasts[way] = last + way * block;
    }
    for (size_t i = 0; i < count; i++, input += ways * block) {
        for (size_t way = 0; i && way < ways; way += kernel->lanes)
            kernel->compress(h + way * block, for_kernel(kernel, wholes + way), 1);
        gather(block, ways, whole, input, block, 0);
    }
    if (!known) gather(block, ways, last, input, rest, count + 1);
    for (size_t way = 0; way < ways; way += kernel->lanes) {
        uint8_t *const states = h + way * block;
        const void *const blocks = for_kernel(kernel, wholes + way);
        if (known)
            kernel->finish_known(states, blocks, count > 0, known);
        else
            (is_direct ? kernel->hash : kernel->finish)(states, blocks, count > 0, for_kernel(kernel, lasts + way));
    }
    for (size_t at = 0; at < block / 2; at += RUN) {
        for (size_t way = 0; way < ways; way++)
            memcpy(output + at * ways + way * RUN, h + way * block + block / 2 + at, RUN);
    }
    return 0;
}

#define WAYS(name, block, ways)                                                                                        \
    int name##_init(name##_context *context, uint64_t digest_bytes) {                                                  \
        context->unused = 0;                                                                                           \
        return digest_bytes != block / 2;                                                                              \
    }                                                                                                                  \
    int name##_update_close(name##_context *context, void *output, const void *input, uint64_t bits) {                 \
        return bits % 8 || name##_full(context, output, input, bits / 8);                                              \
    }                                                                                                                  \
    int name##_full(name##_context *context, void *output, const void *input, uint64_t bytes) {                        \
        (void)context;                                                                                                 \
        return hash_ways(block, ways, output, input, bytes);                                                           \
    }

WAYS(groestl512_2way, 128, 2)
WAYS(groestl512_4way, 128, 4)
WAYS(groestl256_2way, 64, 2)
WAYS(groestl256_4way, 64, 4)
