// A user's shared object as a hasher: one that exports crypto_hash, or one that commands/load has made from sources.
#include "base/isolate.h"
#include "base/shared_object.h"
#include "hasher.h"

#include <string.h>

typedef int crypto_hash_function(unsigned char *out, const unsigned char *in, unsigned long long length);

static void hash(const struct hasher *self, unsigned bits, uint8_t *digest, const uint8_t *message, size_t length) {
    (void)bits;
    const int result = ((crypto_hash_function *)self->device)(digest, message, length);
    if (result != 0) abandon("crypto_hash returned %d", result);
}

// For code that needs aligned input. What is timed is aligned already, so only the checks pay for the copy.
static void hash_aligned(const struct hasher *self, unsigned bits, uint8_t *digest, const uint8_t *message,
                         size_t length) {
    uint8_t *copy = (uintptr_t)message % 64 ? present(aligned_alloc(64, length / 64 * 64 + 64)) : NULL;
    hash(self, bits, digest, copy ? memcpy(copy, message, length) : message, length);
    if (copy) free(copy);
}

const char *describe_restrictions(unsigned restrictions) {
    static const char *const texts[] = {"", "needs aligned input", "needs a fixed address",
                                        "needs aligned input; needs a fixed address"};
    return texts[restrictions];
}

static struct hasher whole_hash(void *function, unsigned bits, enum algorithm algorithm) {
    return (struct hasher){.technique = "crypto_hash",
                           .algorithm = algorithm,
                           .family = groestl_family(bits),
                           .only_bits = bits,
                           .lanes = 1,
                           .min_lanes = 1,
                           .hash = hash,
                           .hash_many = hash_in_turn,
                           .device = function};
}

// The size of the right digest that it writes. Failing that, the likeliest size, so that `check` shows what is wrong.
static unsigned try_digest_size(void *function, enum algorithm algorithm, unsigned given) {
    enum { ROOM = 1024 };
    _Alignas(64) uint8_t message[64] = "How long is its digest?", outputs[2][ROOM];
    const struct hasher hasher = whole_hash(function, 512, algorithm);
    for (size_t i = 0; i < 2; i++) hash(&hasher, 0, memset(outputs[i], i ? 0xff : 0, ROOM), message, sizeof message);
    unsigned written = 8 * ROOM;
    while (written && outputs[0][written / 8 - 1] == 0 && outputs[1][written / 8 - 1] == 0xff) written -= 8;

    const unsigned sizes[] = {given, written, 512, 384, 256, 224};
    for (size_t i = 0; i < LENGTH_OF(sizes); i++) {
        if (!groestl_valid_bits(sizes[i])) continue;
        uint8_t expected[GROESTL_MAX_DIGEST_BYTES];
        const struct hasher reference = reference_hasher(groestl_family(sizes[i]), algorithm);
        reference.hash(&reference, sizes[i], expected, message, sizeof message);
        if (memcmp(expected, outputs[0], sizes[i] / 8) == 0) return sizes[i];
    }
    return given ? given : written == 224 || written == 384 ? written : written > 384 ? 512 : 256;
}

static void *find_crypto_hash(void *object) {
    void *const *built = find_symbol(object, "groestl_lab_hash");
    return built ? *built : find_symbol(object, "crypto_hash");
}

struct visit {
    const char *path;
    enum algorithm algorithm;
    unsigned bits;
};

// Constructors and the first call run apart, before the object is let into this process.
static void try_out(void *argument) {
    struct visit *visit = argument;
    const char *error = NULL;
    void *object = open_shared_object(visit->path, &error);
    const size_t path_length = strlen(visit->path);
    if (!object && strncmp(error, visit->path, path_length) == 0)
        error += path_length + strspn(error + path_length, ": ");
    if (!object) abandon("it does not load as a shared object: %s", error);
    void *const *home = find_symbol(object, "groestl_lab_home");
    if (home && *home != home) abandon("it has absolute addresses, and the place that it was linked for is taken");
    if (find_symbol(object, "groestl_lab_kernel")) return;
    void *function = find_crypto_hash(object);
    if (!function) abandon("it does not export crypto_hash");
    const unsigned *declared = find_symbol(object, "groestl_lab_bits");
    const unsigned given = visit->bits;
    visit->bits = declared ? *declared : try_digest_size(function, visit->algorithm, given);
    if (!groestl_valid_bits(visit->bits)) abandon("its CRYPTO_BYTES is not from 1 to 64");
    if (given && visit->bits != given) abandon("it gives %u-bit digests, and --bits asks for %u", visit->bits, given);
}

struct probe {
    const struct hasher *hasher;
    size_t offset; // of the message in hand
};

static void try_offsets(void *argument) {
    static _Alignas(64) uint8_t message[1024 + 64], digest[1024];
    struct probe *probe = argument;
    for (; probe->offset < 64; probe->offset += probe->offset ? probe->offset : 1)
        for (size_t length = 1; length <= 1024; length *= 4)
            hash(probe->hasher, 0, digest, message + probe->offset, length);
}

// The sign is a crash that aligned messages do not cause. Any other fault is left for the checks to find.
static bool needs_alignment(const struct hasher *hasher, unsigned timeout) {
    struct probe *probe = allocate_shared(sizeof *probe);
    probe->hasher = hasher;
    char cause[CAUSE_TEXT];
    const bool needs = !run_apart(try_offsets, probe, timeout, cause) && probe->offset && strstr(cause, "it crashed");
    free_shared(probe, sizeof *probe);
    return needs;
}

bool loaded_hasher(struct hasher *hasher, const char *path, enum algorithm algorithm, unsigned bits, unsigned timeout,
                   char cause[CAUSE_TEXT]) {
    struct visit *visit = allocate_shared(sizeof *visit);
    *visit = (struct visit){path, algorithm, bits};
    const bool survived = run_apart(try_out, visit, timeout, cause);
    bits = visit->bits;
    free_shared(visit, sizeof *visit);
    if (!survived) return false;

    const char *error = NULL;
    void *object = open_shared_object(path, &error);
    if (!object) {
        snprintf(cause, CAUSE_TEXT, "it does not load a second time: %s", error);
        return false;
    }
    const struct groestl_kernel *kernel = find_symbol(object, "groestl_lab_kernel");
    *hasher = kernel ? native_hasher(kernel, algorithm) : whole_hash(find_crypto_hash(object), bits, algorithm);
    hasher->constant_time |= find_symbol(object, "groestl_lab_constant_time") != NULL;
    if (find_symbol(object, "groestl_lab_home")) hasher->restrictions |= FIXED_ADDRESS;
    if (!kernel && needs_alignment(hasher, timeout)) {
        hasher->restrictions |= ALIGNED_INPUT;
        hasher->hash = hash_aligned;
    }
    return true;
}
