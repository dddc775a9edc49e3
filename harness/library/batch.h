// A batch of messages on its way through a many-message kernel.
#ifndef GROESTL_BATCH_H
#define GROESTL_BATCH_H

#include "padding.h"

struct batch {
    const struct groestl_kernel *many, *one;
    unsigned digest_bits;
    uint8_t *digests;
    const void *const *messages;
    const size_t *lengths;
    size_t count;
    uint8_t *h, *tails; // a block for each lane
};

// Short messages are sorted into groups that end together. The long ones share the lanes as they come.
enum { SHORT_BLOCKS = 6 };
INLINE bool is_short(size_t block, size_t length) { return length < SHORT_BLOCKS * block; }

INLINE void write_digest(size_t block, const struct batch *batch, size_t message, size_t lane) {
    const unsigned bits = batch->digest_bits;
    copy_digest(block, batch->digests + message * (bits / 8), batch->h + lane * block, bits);
}

void groestl_hash_long_messages(const struct batch *batch);

#endif
