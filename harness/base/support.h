// Small things that every part of the lab needs: seeded random bytes, hex, and memory that is there or ends the run.
#ifndef LAB_SUPPORT_H
#define LAB_SUPPORT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define NO_RETURN __attribute__((noreturn))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

static inline uint64_t random_next(uint64_t *state) { // Vigna's SplitMix64
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline size_t random_below(uint64_t *state, size_t limit) { return (size_t)(random_next(state) % limit); }

static inline void random_fill(uint64_t *state, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_next(state);
}

#define HEX_DIGITS "0123456789abcdefABCDEF"

static inline void decode_hex(uint8_t *bytes, const char *digits, size_t size) {
    for (size_t i = 0; i < 2 * size; i++) {
        const int digit = digits[i] <= '9' ? digits[i] - '0' : (digits[i] | ' ') - 'a' + 10;
        bytes[i / 2] = (uint8_t)(i % 2 ? bytes[i / 2] | digit : digit << 4);
    }
}

static inline void *present(void *memory) {
    if (memory) return memory;
    fputs("groestl-lab: out of memory\n", stderr);
    exit(1);
}

static inline void *allocate(size_t count, size_t size) { return present(calloc(count ? count : 1, size)); }

// Makes room for one more in an array of `count` items that only this function has allocated.
static inline void *grow(void *array, size_t count, size_t size) {
    return count & (count - 1) ? array : present(realloc(array, (count ? 2 * count : 1) * size));
}

#endif
