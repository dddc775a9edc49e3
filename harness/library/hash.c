// One message, whole or streamed.
#include "kernel.h"
#include "padding.h"

#if defined(__GNUC__)
#define MAY_ALIAS __attribute__((may_alias))
#else
#define MAY_ALIAS
#endif

// What a groestl_context holds.
struct MAY_ALIAS stream {
    uint8_t h[GROESTL_MAX_BLOCK], buffer[GROESTL_MAX_BLOCK];
    const struct groestl_kernel *kernel;
    uint64_t blocks_done;
    size_t buffered;
    unsigned digest_bits; // 0 once the digest is out
    uint8_t end_byte;     // a partial byte, if any, and the padding's first bit
};
_Static_assert(sizeof(struct stream) <= sizeof(groestl_context), "the context's size is fixed");

const char *groestl_strerror(int error) {
    switch (error) {
    case 0: return "success";
    case GROESTL_ERROR_DIGEST_BITS: return "the digest size must be a multiple of 8 from 8 to 512 bits";
    case GROESTL_ERROR_NULL: return "a pointer is NULL";
    case GROESTL_ERROR_ENDED: return "the message has already ended";
    case GROESTL_ERROR_UNKNOWN_KERNEL: return "no such kernel";
    case GROESTL_ERROR_UNSUPPORTED_KERNEL: return "this CPU cannot run the kernel";
    case GROESTL_ERROR_UNINITIALIZED: return "the context was never initialised";
    case GROESTL_ERROR_FAMILY: return "the family must be 256 or 512";
    default: return "unknown error";
    }
}

static void hash(const struct groestl_kernel *kernel, unsigned digest_bits, uint8_t *digest, const void *message,
                 size_t length, uint8_t end_byte) {
    _Alignas(32) uint8_t h[GROESTL_MAX_BLOCK], tail[2 * GROESTL_MAX_BLOCK];
    if (kernel->bits == 256)
        hash_message(64, kernel, digest_bits, digest, message, length, end_byte, h, tail);
    else
        hash_message(128, kernel, digest_bits, digest, message, length, end_byte, h, tail);
}

void groestl_hash_with(const struct groestl_kernel *kernel, unsigned digest_bits, uint8_t *digest, const void *message,
                       size_t length) {
    hash(kernel, digest_bits, digest, message, length, FIRST_PAD_BYTE);
}

int groestl_hash(unsigned digest_bits, uint8_t *digest, const void *message, size_t length) {
    if (!groestl_valid_bits(digest_bits)) return GROESTL_ERROR_DIGEST_BITS;
    if (!digest || (!message && length)) return GROESTL_ERROR_NULL;
    groestl_hash_with(groestl_default_one(groestl_family(digest_bits)), digest_bits, digest, message, length);
    return 0;
}

int groestl_hash_bits(unsigned digest_bits, uint8_t *digest, const void *message, uint64_t bit_length) {
    if (!groestl_valid_bits(digest_bits)) return GROESTL_ERROR_DIGEST_BITS;
    if (!digest || (!message && bit_length)) return GROESTL_ERROR_NULL;
    hash(groestl_default_one(groestl_family(digest_bits)), digest_bits, digest, message, (size_t)(bit_length / 8),
         end_byte_of(message, bit_length));
    return 0;
}

void groestl_init_with(groestl_context *context, const struct groestl_kernel *kernel, unsigned digest_bits,
                       uint64_t blocks_done) {
    struct stream *stream = (struct stream *)context;
    *stream = (struct stream){
        .kernel = kernel, .blocks_done = blocks_done, .digest_bits = digest_bits, .end_byte = FIRST_PAD_BYTE};
    set_initial_value(groestl_block_size(kernel), stream->h, digest_bits);
}

int groestl_init_kernel(groestl_context *context, unsigned digest_bits, const char *kernel) {
    if (!groestl_valid_bits(digest_bits)) return GROESTL_ERROR_DIGEST_BITS;
    if (!context) return GROESTL_ERROR_NULL;
    const unsigned family = groestl_family(digest_bits);
    const struct groestl_kernel *chosen = groestl_default_one(family);
    const int error = kernel ? groestl_find_in(&chosen, groestl_one_message_list(family), family, kernel) : 0;
    if (error) return error;
    groestl_init_with(context, chosen, digest_bits, 0);
    return 0;
}

int groestl_init(groestl_context *context, unsigned digest_bits) {
    return groestl_init_kernel(context, digest_bits, NULL);
}

int groestl_update(groestl_context *context, const void *data, size_t length) {
    struct stream *stream = (struct stream *)context;
    if (!stream || (!data && length)) return GROESTL_ERROR_NULL;
    if (!stream->kernel) return GROESTL_ERROR_UNINITIALIZED;
    if (stream->end_byte != FIRST_PAD_BYTE) return GROESTL_ERROR_ENDED;
    stream->blocks_done += absorb(groestl_block_size(stream->kernel), stream->kernel, stream->h, stream->buffer,
                                  &stream->buffered, data, length);
    return 0;
}

int groestl_update_bits(groestl_context *context, const void *data, uint64_t bit_length) {
    if (!data && bit_length) return GROESTL_ERROR_NULL;
    const int error = groestl_update(context, data, (size_t)(bit_length / 8));
    if (!error) ((struct stream *)context)->end_byte = end_byte_of(data, bit_length);
    return error;
}

int groestl_final(groestl_context *context, uint8_t *digest) {
    struct stream *stream = (struct stream *)context;
    if (!stream || !digest) return GROESTL_ERROR_NULL;
    if (!stream->kernel) return GROESTL_ERROR_UNINITIALIZED;
    if (!stream->digest_bits) return GROESTL_ERROR_ENDED;
    const struct groestl_kernel *kernel = stream->kernel;
    const size_t block = groestl_block_size(kernel);
    _Alignas(32) uint8_t tail[2 * GROESTL_MAX_BLOCK];
    finish_message(block, kernel, stream->h, stream->blocks_done, stream->buffer, stream->buffered, stream->end_byte,
                   tail);
    copy_digest(block, digest, stream->h, stream->digest_bits);
    *stream = (struct stream){.kernel = kernel};
    erase_block(block, stream->buffer);
    return 0;
}

const char *groestl_kernel_name(const groestl_context *context) {
    const struct stream *stream = (const struct stream *)context;
    return stream && stream->kernel ? stream->kernel->name : NULL;
}

int groestl_is_constant_time(const groestl_context *context) {
    const struct stream *stream = (const struct stream *)context;
    return stream && stream->kernel && stream->kernel->constant_time;
}
