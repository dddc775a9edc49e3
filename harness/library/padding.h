// What surrounds a kernel: the initial value, buffering, the padding and the digest.
// Callers pass a constant block size where they can, so that the copies become a few moves.
#ifndef GROESTL_PADDING_H
#define GROESTL_PADDING_H

#include "kernel.h"

#include <string.h>

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define NOT_INLINE __attribute__((noinline))
#elif defined(_MSC_VER)
#define INLINE static __forceinline
#define NOT_INLINE __declspec(noinline)
#else
#define INLINE static inline
#define NOT_INLINE
#endif

enum { COUNT_BYTES = 8, FIRST_PAD_BYTE = 0x80 };

INLINE void store_big_endian(uint8_t out[8], uint64_t value) {
    const uint8_t bytes[8] = {(uint8_t)(value >> 56), (uint8_t)(value >> 48), (uint8_t)(value >> 40),
                              (uint8_t)(value >> 32), (uint8_t)(value >> 24), (uint8_t)(value >> 16),
                              (uint8_t)(value >> 8),  (uint8_t)value};
    memcpy(out, bytes, 8);
}

// In pieces, because compilers turn a memset of 128 bytes into a string instruction that is slow to start.
INLINE void clear_block(size_t block, uint8_t *out) {
    memset(out, 0, 64);
    if (block > 64) memset(out + 64, 0, 64);
}

// A clearing that the compiler may not drop, although nothing reads the block again.
INLINE void erase_block(size_t block, uint8_t *bytes) {
#if defined(__GNUC__)
    clear_block(block, bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
#else
    static void *(*const volatile unknown_to_the_compiler)(void *, int, size_t) = memset;
    unknown_to_the_compiler(bytes, 0, block);
#endif
}

INLINE void set_initial_value(size_t block, uint8_t *h, unsigned digest_bits) {
    clear_block(block, h);
#if defined(__GNUC__) && defined(__SSE2__)
    // A kernel's first load of 16 bytes would stall if they had been stored in pieces.
    typedef uint64_t two_words __attribute__((vector_size(16)));
    const two_words end = {0, __builtin_bswap64(digest_bits)};
    memcpy(h + block - sizeof end, &end, sizeof end);
#else
    store_big_endian(h + block - 8, digest_bits);
#endif
}

INLINE bool count_fits(size_t block, size_t rest) { return rest < block - COUNT_BYTES; }

// The block in which a message ends: its last `rest` bytes, `end_byte`, and zeros.
INLINE void pad_block(size_t block, uint8_t *out, const uint8_t *bytes, size_t rest, uint8_t end_byte) {
    clear_block(block, out);
    if (rest) memcpy(out, bytes, rest);
    out[rest] = end_byte;
}

INLINE void set_count(size_t block, uint8_t *last, uint64_t blocks) {
    store_big_endian(last + block - COUNT_BYTES, blocks);
}

INLINE void copy_digest(size_t block, uint8_t *digest, const uint8_t *h, unsigned digest_bits) {
    if (digest_bits == 4 * block)
        memcpy(digest, h + block / 2, block / 2);
    else
        memcpy(digest, h + block - digest_bits / 8, digest_bits / 8);
}

// The byte after a message's whole ones: its last bits, if any, and the padding's first.
INLINE uint8_t end_byte_of(const uint8_t *bytes, uint64_t bit_length) {
    const unsigned marker = (unsigned)FIRST_PAD_BYTE >> bit_length % 8;
    return (uint8_t)(bit_length % 8 ? (bytes[bit_length / 8] & ~(2 * marker - 1)) | marker : marker);
}

// Compresses the blocks that `bytes` completes, and returns how many. The rest waits in `buffer`.
INLINE size_t absorb(size_t block, const struct groestl_kernel *kernel, uint8_t *h, uint8_t *buffer, size_t *buffered,
                     const uint8_t *bytes, size_t length) {
    if (!length) return 0;
    const bool tops_up = *buffered || length < block;
    if (tops_up) {
        const size_t room = block - *buffered, taken = length < room ? length : room;
        memcpy(buffer + *buffered, bytes, taken);
        *buffered += taken;
        if (taken < room) return 0;
        kernel->compress(h, buffer, 1);
        bytes += taken;
        length -= taken;
    }
    const size_t whole = length / block;
    if (whole) kernel->compress(h, bytes, whole);
    *buffered = length % block;
    memcpy(buffer, bytes + whole * block, *buffered);
    return whole + tops_up;
}

// Hashes what is left of a message after `blocks_done` blocks. `end_byte` has the padding's first bit,
// and `tail` is scratch for two blocks.
INLINE void finish_message(size_t block, const struct groestl_kernel *kernel, uint8_t *h, uint64_t blocks_done,
                           const uint8_t *bytes, size_t length, uint8_t end_byte, uint8_t *tail) {
    const size_t whole = length / block, rest = length % block;
    pad_block(block, tail, rest ? bytes + length - rest : NULL, rest, end_byte);
    if (count_fits(block, rest)) {
        set_count(block, tail, blocks_done + whole + 1);
        kernel->finish(h, bytes, whole, tail);
    } else {
        clear_block(block, tail + block);
        set_count(block, tail + block, blocks_done + whole + 2);
        if (whole) kernel->compress(h, bytes, whole);
        kernel->finish(h, tail, 1, tail + block);
    }
    erase_block(block, tail);
}

// A whole message. `h` is scratch for one block.
INLINE void hash_message(size_t block, const struct groestl_kernel *kernel, unsigned digest_bits, uint8_t *digest,
                         const uint8_t *bytes, size_t length, uint8_t end_byte, uint8_t *h, uint8_t *tail) {
    set_initial_value(block, h, digest_bits);
    finish_message(block, kernel, h, 0, bytes, length, end_byte, tail);
    copy_digest(block, digest, h, digest_bits);
}

#endif
