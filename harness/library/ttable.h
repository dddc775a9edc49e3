// Grøstl's permutations as table lookups in plain C, for any CPU and byte order. Not constant-time.
// The flag `tweaked` is false for Grøstl-0, which only the lab computes.
#ifndef GROESTL_TTABLE_H
#define GROESTL_TTABLE_H

#include "padding.h"

// [row][x]: what byte x in that row adds to a column after SubBytes and MixBytes. Row 0 is the low byte.
// A lean export has only the first table, and rotates its entries for the other rows.
enum { TABLES = 1 GROESTL_UNLESS_LEAN(+7) };
extern const uint64_t groestl_ttables[TABLES][256];

INLINE uint64_t table_entry(unsigned row, uint64_t x) {
    const uint64_t entry = groestl_ttables[row % TABLES][x & 0xff];
    return row < TABLES ? entry : entry << 8 * row | entry >> (64 - 8 * row);
}

enum permutation { P, Q };
enum { MAX_COLUMNS = 16 };

struct variant {
    unsigned columns;
    bool tweaked;
};

#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define UNROLLED
#endif

INLINE void load_columns(struct variant variant, uint64_t *columns, const uint8_t *bytes) {
    for (unsigned j = 0; j < variant.columns; j++, bytes += 8) {
        uint64_t column = 0;
        UNROLLED for (unsigned i = 0; i < 8; i++)
            column |= (uint64_t)bytes[i] << 8 * i;
        columns[j] = column;
    }
}

INLINE void store_columns(struct variant variant, uint8_t *bytes, const uint64_t *columns) {
    for (unsigned j = 0; j < variant.columns; j++, bytes += 8) {
        const uint64_t column = columns[j];
        UNROLLED for (unsigned i = 0; i < 8; i++)
            bytes[i] = (uint8_t)(column >> 8 * i);
    }
}

INLINE uint64_t round_constant(struct variant variant, enum permutation which, unsigned round, unsigned column) {
    const uint64_t counter = column << 4 ^ round;
    if (variant.tweaked) return which == P ? counter : ~(counter << 56);
    return column ? 0 : which == P ? counter : (counter ^ 0xff) << 56;
}

INLINE unsigned shift(struct variant variant, enum permutation which, unsigned row) {
    if (which == Q && variant.tweaked) row = row < 4 ? 2 * row + 1 : 2 * row - 8;
    return row == 7 && variant.columns == 16 ? 11 : row;
}

INLINE void permute_columns(struct variant variant, enum permutation which, uint64_t *state) {
    for (unsigned round = 0; round < (variant.columns == 8 ? 10U : 14U); round++) {
        uint64_t old[MAX_COLUMNS];
        UNROLLED for (unsigned j = 0; j < variant.columns; j++) {
            old[j] = state[j] ^ round_constant(variant, which, round, j);
        }
        GROESTL_UNLESS_LEAN(UNROLLED) for (unsigned j = 0; j < variant.columns; j++) {
            uint64_t sum = 0;
            UNROLLED for (unsigned i = 0; i < 8; i++) {
                sum ^= table_entry(i, old[(j + shift(variant, which, i)) % variant.columns] >> 8 * i);
            }
            state[j] = sum;
        }
    }
}

typedef void column_permutation(uint64_t *state);

INLINE void compress_columns(struct variant variant, column_permutation *permute_p, column_permutation *permute_q,
                             uint8_t *chain, const uint8_t *blocks, size_t count) {
    uint64_t h[MAX_COLUMNS], p[MAX_COLUMNS], q[MAX_COLUMNS];
    load_columns(variant, h, chain);
    for (; count; count--, blocks += (size_t)8 * variant.columns) {
        load_columns(variant, q, blocks);
        for (unsigned j = 0; j < variant.columns; j++) p[j] = h[j] ^ q[j];
        permute_p(p);
        permute_q(q);
        for (unsigned j = 0; j < variant.columns; j++) h[j] ^= p[j] ^ q[j];
    }
    store_columns(variant, chain, h);
}

INLINE void permute_bytes(struct variant variant, column_permutation *permute, uint8_t *bytes, bool feed_forward) {
    uint64_t input[MAX_COLUMNS], state[MAX_COLUMNS];
    load_columns(variant, input, bytes);
    memcpy(state, input, sizeof *state * variant.columns);
    permute(state);
    for (unsigned j = 0; feed_forward && j < variant.columns; j++) state[j] ^= input[j];
    store_columns(variant, bytes, state);
}

// Defines the entry points of a kernel that has been declared.
#define TTABLE_KERNEL(symbol, ...)                                                                                     \
    static void symbol##_p(uint64_t *state) { permute_columns((struct variant){__VA_ARGS__}, P, state); }              \
    static void symbol##_q(uint64_t *state) { permute_columns((struct variant){__VA_ARGS__}, Q, state); }              \
    void symbol##_compress(uint8_t *h, const void *blocks, size_t count) {                                             \
        compress_columns((struct variant){__VA_ARGS__}, symbol##_p, symbol##_q, h, blocks, count);                     \
    }                                                                                                                  \
    void symbol##_finish(uint8_t *h, const void *blocks, size_t count, const void *last) {                             \
        if (count) symbol##_compress(h, blocks, count);                                                                \
        if (last) symbol##_compress(h, last, 1);                                                                       \
        permute_bytes((struct variant){__VA_ARGS__}, symbol##_p, h, true);                                             \
    }                                                                                                                  \
    GROESTL_UNLESS_LEAN(void symbol##_permute(uint8_t *p, uint8_t *q) {                                                \
        permute_bytes((struct variant){__VA_ARGS__}, symbol##_p, p, false);                                            \
        permute_bytes((struct variant){__VA_ARGS__}, symbol##_q, q, false);                                            \
    })

#endif
