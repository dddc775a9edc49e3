// Checks every kernel that runs here: against known answers, then against the C kernel on batches of all shapes.
#include "kernel.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST = 1200, BATCH = 64, MAX_DIGEST = GROESTL_MAX_DIGEST_BYTES };

static const struct answer {
    unsigned bit_length;
    const char *message, *digest;
} answers[] = {
#include "answers.inc"
};

static size_t from_hex(uint8_t *bytes, size_t room, const char *digits) {
    size_t size = 0;
    for (; *digits && size < room; digits += 2) {
        const int high = digits[0] % 16 + 9 * (digits[0] > '9'), low = digits[1] % 16 + 9 * (digits[1] > '9');
        bytes[size++] = (uint8_t)(16 * high + low);
    }
    return size;
}

static bool gives_answer(const struct groestl_kernel *kernel, const struct answer *answer) {
    uint8_t message[LONGEST], expected[MAX_DIGEST], digest[MAX_DIGEST];
    if (from_hex(message, sizeof message, answer->message) < (answer->bit_length + 7) / 8) return false;
    const size_t size = from_hex(expected, sizeof expected, answer->digest), first = answer->bit_length / 24;
    const unsigned bits = 8 * (unsigned)size;
    if (groestl_family(bits) != kernel->bits) return true;
    groestl_context context;
    return !groestl_init_kernel(&context, bits, kernel->name) && !groestl_update(&context, message, first) &&
           !groestl_update_bits(&context, message + first, answer->bit_length - 8 * first) &&
           !groestl_final(&context, digest) && !memcmp(digest, expected, size) &&
           !groestl_hash_bits(bits, message, message, answer->bit_length) && !memcmp(message, expected, size);
}

// A step of 0 gives equal lengths. Each message has its own alignment.
static bool agrees_on_batch(const struct groestl_kernel *kernel, size_t first_length, size_t step) {
    static uint8_t data[BATCH + LONGEST], digests[2][BATCH * MAX_DIGEST];
    const void *messages[BATCH];
    size_t lengths[BATCH];
    for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)(i * i * 167 >> 3);
    for (size_t i = 0; i < BATCH; i++) {
        messages[i] = data + i;
        lengths[i] = (first_length + i * step) % LONGEST;
    }
    return !groestl_hash_many_kernel(kernel->name, kernel->bits, digests[0], messages, lengths, BATCH) &&
           !groestl_hash_many_kernel("portable", kernel->bits, digests[1], messages, lengths, BATCH) &&
           !memcmp(digests[0], digests[1], BATCH * kernel->bits / 8);
}

static bool passes(const struct groestl_kernel *kernel) {
    for (size_t i = 0; kernel->lanes == 1 && i < sizeof answers / sizeof *answers; i++)
        if (!gives_answer(kernel, &answers[i])) return false;
    return agrees_on_batch(kernel, 80, 0) && agrees_on_batch(kernel, 120, 0) && agrees_on_batch(kernel, 0, 59);
}

int main(void) {
    unsigned failures = 0;
    for (size_t i = 0; groestl_kernel_at(i); i++) {
        const struct groestl_kernel *kernel = groestl_kernel_at(i), *found = NULL;
        printf("%-20s %u  ", kernel->name, kernel->bits);
        fflush(stdout); // so that a crash names its kernel
        if (groestl_find_kernel(&found, kernel->bits, kernel->name)) {
            puts("skipped: this CPU cannot run it");
        } else if (passes(kernel)) {
            puts(kernel == groestl_default_kernel(kernel->bits, kernel->lanes > 1) ? "ok (default)" : "ok");
        } else {
            puts("FAILED");
            failures++;
        }
    }
    puts(failures ? "The self-test failed" : "The self-test passed");
    return failures != 0;
}
