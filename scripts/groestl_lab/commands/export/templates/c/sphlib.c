// sphlib's interface. Its contexts have no room for a kernel or a digest size, so each call supplies them.
#include "sphlib.h"

#include "padding.h"

// A context of either size.
struct parts {
    size_t block;
    uint8_t *h, *buffer;
    size_t *buffered;
    uint64_t *blocks_done;
};

#define PARTS(c) ((struct parts){sizeof c->h, c->h, c->buffer, &c->buffered, &c->blocks_done})

INLINE struct parts parts_of(void *context, unsigned bits) {
    sph_groestl_small_context *small = context;
    sph_groestl_big_context *big = context;
    return bits <= 256 ? PARTS(small) : PARTS(big);
}

INLINE void start(void *context, unsigned bits) {
    const struct parts parts = parts_of(context, bits);
    set_initial_value(parts.block, parts.h, bits);
    clear_block(parts.block, parts.buffer);
    *parts.buffered = 0;
    *parts.blocks_done = 0;
}

INLINE void add(void *context, unsigned bits, const void *data, size_t length) {
    const struct parts parts = parts_of(context, bits);
    const struct groestl_kernel *kernel = groestl_default_one(groestl_family(bits));
    *parts.blocks_done += absorb(parts.block, kernel, parts.h, parts.buffer, parts.buffered, data, length);
}

INLINE void end(void *context, unsigned bits, uint8_t last_byte, unsigned last_bits, void *digest) {
    const struct parts parts = parts_of(context, bits);
    const struct groestl_kernel *kernel = groestl_default_one(groestl_family(bits));
    _Alignas(32) uint8_t tail[2 * GROESTL_MAX_BLOCK];
    finish_message(parts.block, kernel, parts.h, *parts.blocks_done, parts.buffer, *parts.buffered,
                   end_byte_of(&last_byte, last_bits % 8), tail);
    copy_digest(parts.block, digest, parts.h, bits);
    start(context, bits);
}

#define FUNCTIONS(N)                                                                                                   \
    void sph_groestl##N##_init(void *cc) { start(cc, N); }                                                             \
    void sph_groestl##N(void *cc, const void *data, size_t len) { add(cc, N, data, len); }                             \
    void sph_groestl##N##_close(void *cc, void *dst) { sph_groestl##N##_addbits_and_close(cc, 0, 0, dst); }            \
    void sph_groestl##N##_addbits_and_close(void *cc, unsigned ub, unsigned n, void *dst) {                            \
        end(cc, N, (uint8_t)ub, n, dst);                                                                               \
    }

FUNCTIONS(224)
FUNCTIONS(256)
FUNCTIONS(384)
FUNCTIONS(512)
