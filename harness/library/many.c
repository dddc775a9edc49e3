// Many messages: keeps a kernel's lanes filled, and hands what cannot fill them to a one-message kernel.
#include "kernel.h"
#include "padding.h"

// What a lane does after its whole blocks.
enum stage { IDLE, PAD, COUNT_ONLY, OUTPUT };

struct lane {
    size_t message; // its index
    size_t whole;   // blocks left in the caller's memory
    enum stage stage;
};

struct batch {
    const struct groestl_kernel *many, *one;
    unsigned digest_bits;
    uint8_t *digests;
    const void *const *messages;
    const size_t *lengths;
    size_t count, started;
    struct lane lanes[GROESTL_MAX_LANES];
    const uint8_t *next[GROESTL_MAX_LANES], *last[GROESTL_MAX_LANES];
    uint8_t *h, *tails; // a block for each lane
};

// Compressing a zero block gives P(h) ^ h ^ Q(0). So a lane can do its output transformation while the
// others go on with their messages, and only needs the second half of Q(0) taken off afterwards.
static const uint64_t Q_OF_ZERO_256[] = {0x2c9726fe50ead1d0, 0x1a1484339a7b1831, 0xbbcca90efd38ab9e,
                                         0x880ded4f3e03f5f3};
static const uint64_t Q_OF_ZERO_512[] = {0x867a41a92605d123, 0xfb02f382bd3555e9, 0xf470e3f0e2341a98,
                                         0xd3ce28eb4f3e2dc5, 0xc7bb3be33ad52225, 0x0c6b31f4b238fe7e,
                                         0x3a4065fc97be8bd4, 0xa2830a36a2c87a10};

INLINE void remove_q_of_zero(size_t block, uint8_t *h) {
    uint8_t q[GROESTL_MAX_BLOCK / 2] = {0};
    for (size_t j = 0; j < block / 16; j++)
        store_big_endian(q + 8 * j, (block == 64 ? Q_OF_ZERO_256 : Q_OF_ZERO_512)[j]);
    for (size_t i = 0; i < block / 2; i++) h[block / 2 + i] ^= q[i];
}

INLINE void start(size_t block, struct batch *batch, size_t i) {
    const size_t message = batch->started++;
    batch->lanes[i] = (struct lane){.message = message, .whole = batch->lengths[message] / block, .stage = PAD};
    batch->next[i] = batch->messages[message];
    set_initial_value(block, batch->h + i * block, batch->digest_bits);
}

INLINE void end(size_t block, struct batch *batch, size_t i) {
    uint8_t *digest = batch->digests + batch->lanes[i].message * (batch->digest_bits / 8);
    copy_digest(block, digest, batch->h + i * block, batch->digest_bits);
    batch->lanes[i].stage = IDLE;
}

INLINE bool has_one_tail_left(size_t block, const struct batch *batch, const struct lane *lane) {
    return lane->stage == COUNT_ONLY ||
           (lane->stage == PAD && count_fits(block, batch->lengths[lane->message] % block));
}

// Writes the block that follows a lane's whole blocks, and moves the lane on to the stage after it.
INLINE const uint8_t *next_tail(size_t block, struct batch *batch, size_t i) {
    struct lane *lane = &batch->lanes[i];
    uint8_t *tail = batch->tails + i * block;
    const size_t length = batch->lengths[lane->message], rest = length % block;
    const bool is_last = has_one_tail_left(block, batch, lane);
    if (lane->stage == PAD)
        pad_block(block, tail, rest ? batch->next[i] + lane->whole * block : NULL, rest, FIRST_PAD_BYTE);
    else
        clear_block(block, tail);
    if (is_last) set_count(block, tail, length / block + (lane->stage == PAD ? 1 : 2));
    lane->stage = is_last ? OUTPUT : lane->stage == PAD ? COUNT_ONLY : IDLE;
    return tail;
}

// When all messages end together, one call takes them to their digests.
INLINE void finish_together(size_t block, struct batch *batch, size_t leader) {
    for (size_t i = leader; i < batch->many->lanes; i++)
        if (batch->lanes[i].stage != IDLE) batch->last[i] = next_tail(block, batch, i);
    for (size_t i = 0; i < batch->many->lanes; i++)
        if (batch->lanes[i].stage == IDLE) batch->last[i] = batch->last[leader];
    batch->many->finish(batch->h, batch->next, batch->lanes[leader].whole, batch->last);
    for (size_t i = leader; i < batch->many->lanes; i++)
        if (batch->lanes[i].stage != IDLE) end(block, batch, i);
}

INLINE void compress_whole_blocks(size_t block, struct batch *batch, size_t blocks) {
    batch->many->compress(batch->h, batch->next, blocks);
    for (size_t i = 0; i < batch->many->lanes; i++) {
        batch->next[i] += blocks * block;
        batch->lanes[i].whole -= blocks;
    }
}

// One block for each lane, whatever its stage.
INLINE void step(size_t block, struct batch *batch) {
    unsigned ending = 0;
    for (size_t i = 0; i < batch->many->lanes; i++) {
        struct lane *lane = &batch->lanes[i];
        if (lane->stage == IDLE) {
            batch->last[i] = batch->h; // any block will do
        } else if (lane->whole) {
            batch->last[i] = batch->next[i];
            batch->next[i] += block;
            lane->whole--;
        } else {
            ending |= (unsigned)(lane->stage == OUTPUT) << i;
            batch->last[i] = next_tail(block, batch, i);
        }
    }
    batch->many->compress(batch->h, batch->last, 1);
    for (size_t i = 0; ending; i++, ending >>= 1) {
        if (!(ending & 1)) continue;
        remove_q_of_zero(block, batch->h + i * block);
        end(block, batch, i);
    }
}

INLINE void finish_alone(size_t block, struct batch *batch, size_t i) {
    struct lane *lane = &batch->lanes[i];
    uint8_t *h = batch->h + i * block;
    const size_t length = batch->lengths[lane->message];
    if (lane->stage == PAD)
        finish_message(block, batch->one, h, length / block - lane->whole, batch->next[i],
                       lane->whole * block + length % block, FIRST_PAD_BYTE, batch->tails);
    else
        batch->one->finish(h, NULL, 0, lane->stage == OUTPUT ? NULL : next_tail(block, batch, i));
    end(block, batch, i);
}

// The commonest case needs no bookkeeping: the next messages fill the lanes and have as many blocks each.
INLINE bool hash_in_step(size_t block, struct batch *batch) {
    const size_t lanes = batch->many->lanes, first = batch->started, *lengths = batch->lengths + first;
    if (batch->count - first < lanes) return false;
    const size_t whole = lengths[0] / block;
    for (size_t i = 0; i < lanes; i++)
        if (lengths[i] / block != whole || !count_fits(block, lengths[i] % block)) return false;

    for (size_t i = 0; i < lanes; i++) {
        const size_t rest = lengths[i] % block;
        const bool same_tail = i && !rest && lengths[0] % block == 0; // nothing but padding
        uint8_t *tail = batch->tails + (same_tail ? 0 : i * block);
        batch->last[i] = tail;
        set_initial_value(block, batch->h + i * block, batch->digest_bits);
        if (same_tail) continue;
        pad_block(block, tail, rest ? (const uint8_t *)batch->messages[first + i] + whole * block : NULL, rest,
                  FIRST_PAD_BYTE);
        set_count(block, tail, whole + 1);
    }
    batch->many->finish(batch->h, batch->messages + first, whole, batch->last);
    const unsigned bits = batch->digest_bits;
    uint8_t *digests = batch->digests + first * (bits / 8);
    for (size_t i = 0; i < lanes; i++) copy_digest(block, digests + i * (bits / 8), batch->h + i * block, bits);
    batch->started += lanes;
    return true;
}

// Fills the idle lanes and runs the kernel once. Returns false when too few messages are left for that.
INLINE bool advance(size_t block, struct batch *batch) {
    size_t busy = 0, leader = 0, fewest = SIZE_MAX;
    bool together = true;
    for (size_t i = 0; i < batch->many->lanes; i++) {
        const struct lane *lane = &batch->lanes[i];
        if (lane->stage == IDLE && batch->started < batch->count) start(block, batch, i);
        if (lane->stage == IDLE) continue;
        if (!busy++) leader = i;
        together = together && lane->whole == batch->lanes[leader].whole && has_one_tail_left(block, batch, lane);
        if (lane->whole < fewest) fewest = lane->whole;
    }
    if (busy < batch->many->min_lanes) return false;
    for (size_t i = 0; busy < batch->many->lanes && i < batch->many->lanes; i++)
        if (batch->lanes[i].stage == IDLE) batch->next[i] = batch->next[leader];

    if (together)
        finish_together(block, batch, leader);
    else if (fewest)
        compress_whole_blocks(block, batch, fewest);
    else
        step(block, batch);
    return true;
}

INLINE void hash_with_refills(size_t block, struct batch *batch) {
    for (size_t i = 0; i < batch->many->lanes; i++) {
        batch->lanes[i] = (struct lane){.stage = IDLE};
        if (i >= batch->count - batch->started) clear_block(block, batch->h + i * block);
    }
    while (advance(block, batch)) {}
    for (size_t i = 0; i < batch->many->lanes; i++)
        if (batch->lanes[i].stage != IDLE) finish_alone(block, batch, i);
}

INLINE void run(size_t block, struct batch *batch) {
    while (batch->started < batch->count) {
        if (hash_in_step(block, batch)) continue;
        // Two lanes gain too little to pay for getting out of step.
        if (batch->many->lanes > 2 && batch->count - batch->started >= batch->many->min_lanes) {
            hash_with_refills(block, batch);
            return;
        }
        const size_t message = batch->started++;
        set_initial_value(block, batch->h, batch->digest_bits);
        finish_message(block, batch->one, batch->h, 0, batch->messages[message], batch->lengths[message],
                       FIRST_PAD_BYTE, batch->tails);
        copy_digest(block, batch->digests + message * (batch->digest_bits / 8), batch->h, batch->digest_bits);
    }
}

// The buffers are only as large as the kernel needs, and a plain loop has none: that keeps the stack under 2 KiB.
NOT_INLINE static void hash_in_lanes(const struct groestl_kernel *many, const struct groestl_kernel *one,
                                     unsigned digest_bits, uint8_t *digests, const void *const *messages,
                                     const size_t *lengths, size_t count) {
    enum { ALIGNMENT = 64 };
    const size_t states = many->lanes * groestl_block_size(many);
    uint8_t buffers[2 * states + ALIGNMENT];
    struct batch batch; // no initialiser, which would take the time to clear the lanes
    batch.many = many;
    batch.one = one;
    batch.digest_bits = digest_bits;
    batch.digests = digests;
    batch.messages = messages;
    batch.lengths = lengths;
    batch.count = count;
    batch.started = 0;
    batch.h = buffers + -(uintptr_t)buffers % ALIGNMENT;
    batch.tails = batch.h + states;
    if (many->bits == 256)
        run(64, &batch);
    else
        run(128, &batch);
}

void groestl_hash_many_with(const struct groestl_kernel *many, const struct groestl_kernel *one, unsigned digest_bits,
                            uint8_t *digests, const void *const *messages, const size_t *lengths, size_t count) {
    if (many && count >= many->min_lanes) {
        hash_in_lanes(many, one, digest_bits, digests, messages, lengths, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        groestl_hash_with(one, digest_bits, digests + i * (digest_bits / 8), messages[i], lengths[i]);
}

int groestl_hash_many_kernel(const char *kernel, unsigned digest_bits, uint8_t *digests, const void *const *messages,
                             const size_t *lengths, size_t count) {
    if (!groestl_valid_bits(digest_bits)) return GROESTL_ERROR_DIGEST_BITS;
    if (count && (!digests || !messages || !lengths)) return GROESTL_ERROR_NULL;
    for (size_t i = 0; i < count; i++)
        if (!messages[i] && lengths[i]) return GROESTL_ERROR_NULL;

    const unsigned family = groestl_family(digest_bits);
    const struct groestl_kernel *many = groestl_default_kernel(family, true);
    const struct groestl_kernel *one = groestl_default_kernel(family, false);
    const int error = kernel ? groestl_find_kernel(&many, family, kernel) : 0;
    if (error) return error;
    if (kernel && many->lanes == 1) {
        one = many;
        many = NULL;
    }
    groestl_hash_many_with(many, one, digest_bits, digests, messages, lengths, count);
    return 0;
}

int groestl_hash_many(unsigned digest_bits, uint8_t *digests, const void *const *messages, const size_t *lengths,
                      size_t count) {
    if (count == 1 && messages && lengths) return groestl_hash(digest_bits, digests, messages[0], lengths[0]);
    return groestl_hash_many_kernel(NULL, digest_bits, digests, messages, lengths, count);
}
