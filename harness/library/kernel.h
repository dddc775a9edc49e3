// The library's inside: kernels, the choice among them, and hashing with a given one.
#ifndef GROESTL_KERNEL_H
#define GROESTL_KERNEL_H

#include "groestl.h"

#include <stdbool.h>

enum { GROESTL_MAX_BLOCK = 128, GROESTL_MAX_LANES = 8, GROESTL_MAX_STATES = 512 /* bytes in all lanes */ };

// Contract 1. With several lanes, `blocks` and `last` are arrays of pointers.
typedef void groestl_compress_function(uint8_t *h, const void *blocks, size_t count);
typedef void groestl_finish_function(uint8_t *h, const void *blocks, size_t count, const void *last);
typedef void groestl_permute_function(uint8_t *p, uint8_t *q);

struct groestl_kernel {
    const char *name, *technique;
    unsigned bits;      // the family: 256 or 512
    unsigned lanes;     // messages at a time
    unsigned min_lanes; // fewer messages than this go faster one by one
    int rank;
    bool constant_time;
    uint32_t features;
    uint32_t best_for; // cores on which it goes before any rank
    groestl_compress_function *compress;
    groestl_finish_function *finish;
    groestl_permute_function *permute;
};

// The two meanings of a KERNEL(...) line, which the build writes from a kernel's tags.
#define GROESTL_DECLARE_KERNEL(symbol, ...)                                                                            \
    groestl_compress_function symbol##_compress;                                                                       \
    groestl_finish_function symbol##_finish;                                                                           \
    groestl_permute_function symbol##_permute;
#define GROESTL_DESCRIBE_KERNEL(symbol, ...)                                                                           \
    {__VA_ARGS__, .compress = symbol##_compress, .finish = symbol##_finish, .permute = symbol##_permute},

extern const struct groestl_kernel groestl_kernels[];
extern const size_t groestl_kernel_count;

static inline bool groestl_valid_bits(unsigned bits) { return bits >= 8 && bits <= 512 && bits % 8 == 0; }
static inline unsigned groestl_family(unsigned digest_bits) { return digest_bits <= 256 ? 256 : 512; }
static inline size_t groestl_block_size(const struct groestl_kernel *kernel) { return kernel->bits / 4; }

// The best one-message or many-message kernel for a CPU. Only the latter can be NULL.
const struct groestl_kernel *groestl_choose_kernel(unsigned family, bool many, uint32_t features);
const struct groestl_kernel *groestl_default_kernel(unsigned family, bool many);
int groestl_find_kernel(const struct groestl_kernel **kernel, unsigned family, const char *name);

// These trust their arguments.
void groestl_hash_with(const struct groestl_kernel *kernel, unsigned digest_bits, uint8_t *digest, const void *message,
                       size_t length);
void groestl_init_with(groestl_context *context, const struct groestl_kernel *kernel, unsigned digest_bits,
                       uint64_t blocks_done);
void groestl_hash_many_with(const struct groestl_kernel *many, const struct groestl_kernel *one, unsigned digest_bits,
                            uint8_t *digests, const void *const *messages, const size_t *lengths, size_t count);

#endif
