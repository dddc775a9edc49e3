// Uses all of the released header. Each argument is BITS:KERNEL, a kernel that must agree with the default.
#include "groestl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { MESSAGES = 9 };
static uint8_t message[1000], digest[GROESTL_MAX_DIGEST_BYTES], other[GROESTL_MAX_DIGEST_BYTES];

static void hash_whole_and_streamed(unsigned bits) {
    struct {
        groestl_context context;
        char after[8];
    } first = {.after = "intact"};
    groestl_context copy;
    EXPECT(groestl_hash(bits, digest, message, sizeof message) == 0);
    EXPECT(groestl_init(&first.context, bits) == 0 && groestl_update(&first.context, message, 100) == 0);
    memcpy(&copy, &first.context, sizeof copy);
    EXPECT(groestl_kernel_name(&copy) && (unsigned)groestl_is_constant_time(&copy) <= 1);
    EXPECT(groestl_update(&copy, message + 100, sizeof message - 100) == 0 && groestl_final(&copy, other) == 0);
    EXPECT(memcmp(digest, other, bits / 8) == 0 && strcmp(first.after, "intact") == 0);
    EXPECT(groestl_update(&copy, message, 1) == GROESTL_ERROR_ENDED);

    EXPECT(groestl_hash_bits(bits, digest, message, 803) == 0);
    EXPECT(groestl_update_bits(&first.context, message + 100, 3) == 0 && groestl_final(&first.context, other) == 0);
    EXPECT(memcmp(digest, other, bits / 8) == 0);
}

// Returns 0 if this CPU cannot run the kernel.
static int hash_batch(unsigned bits, const char *kernel) {
    const void *messages[MESSAGES];
    size_t lengths[MESSAGES];
    uint8_t digests[MESSAGES * GROESTL_MAX_DIGEST_BYTES];
    for (size_t i = 0; i < MESSAGES; i++) messages[i] = message + i, lengths[i] = 200 + i;
    const int error = kernel ? groestl_hash_many_kernel(kernel, bits, digests, messages, lengths, MESSAGES)
                             : groestl_hash_many(bits, digests, messages, lengths, MESSAGES);
    if (error == GROESTL_ERROR_UNSUPPORTED_KERNEL) return 0;
    EXPECT(error == 0);
    for (size_t i = 0; i < MESSAGES; i++) {
        groestl_context context;
        EXPECT(groestl_init_kernel(&context, bits, "portable") == 0);
        EXPECT(groestl_update(&context, messages[i], lengths[i]) == 0 && groestl_final(&context, digest) == 0);
        EXPECT(memcmp(digest, digests + i * (bits / 8), bits / 8) == 0);
    }
    return 1;
}

int main(int argc, char **argv) {
    for (size_t i = 0; i < sizeof message; i++) message[i] = (uint8_t)(i * i >> 3);
    for (unsigned bits = 8; bits <= 512; bits += 8) {
        hash_whole_and_streamed(bits);
        hash_batch(bits, NULL);
    }
    groestl_context context;
    EXPECT(groestl_hash(250, digest, "", 0) == GROESTL_ERROR_DIGEST_BITS);
    EXPECT(groestl_hash(256, NULL, "", 0) == GROESTL_ERROR_NULL);
    EXPECT(groestl_init_kernel(&context, 256, "absent") == GROESTL_ERROR_UNKNOWN_KERNEL);
    EXPECT(strcmp(groestl_strerror(GROESTL_ERROR_ENDED), groestl_strerror(0)) != 0);

    EXPECT(groestl_hash(256, digest, NULL, 0) == 0);
    for (size_t i = 0; i < 32; i++) printf("%02x", digest[i]);
    for (int i = 1; i < argc; i++) {
        char *rest = NULL;
        const unsigned bits = (unsigned)strtoul(argv[i], &rest, 10);
        if (hash_batch(bits, rest + 1)) printf(" %s", argv[i]);
    }
    return puts("") < 0;
}
