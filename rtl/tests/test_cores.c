// What `groestl-lab check` cannot reach: the clock counts, AES, stalls, reset and switching.
// test-cores GLOB [AES VECTOR FILE...] prints a line for each test that a core of that name fails.
#include "../simulator/adapter.h"
#include "base/support.h"

#include <fnmatch.h>
#include <string.h>

static uint64_t seed = 1;

static bool runs_both_at_once(const struct core *core) { return core->aes_clocks == core->clocks && core->lanes == 4; }

static bool test_clocks(const struct hasher *hasher) {
    struct driver *driver = hasher->device;
    const struct core *core = driver->core;
    return clocks_per_request(driver, true, false) == core->clocks &&
           (!core->lanes || clocks_per_request(driver, false, true) == core->aes_clocks) &&
           (!runs_both_at_once(core) || clocks_per_request(driver, true, true) == core->clocks);
}

// A run of requests, and the responses that the references give for it.
struct script {
    struct request requests[64];
    struct response responses[128];
    size_t request_count, response_count;
};

// The fields that do not count are noise.
static struct request *add_request(struct script *script) {
    struct request *request = &script->requests[script->request_count++];
    *request = (struct request){.last = random_below(&seed, 2), .digest_bits = (unsigned)random_below(&seed, 1024)};
    random_fill(&seed, request->block, sizeof request->block);
    random_fill(&seed, request->plain, sizeof request->plain);
    random_fill(&seed, request->key, sizeof request->key);
    return request;
}

static void make_encrypt(struct script *script, const struct core *core, struct request *request) {
    struct response *response = &script->responses[script->response_count++];
    request->encrypt = response->encrypted = true;
    for (size_t at = 0; at < (size_t)core->lanes * AES_BYTES; at += AES_BYTES)
        aes_encrypt(response->bytes + at, request->plain + at, request->key);
}

// A random message that ends where its padding is shortest, with encryptions between and beside its blocks.
static void add_message(struct script *script, const struct hasher *hasher, bool encrypt) {
    const struct core *core = ((const struct driver *)hasher->device)->core;
    const bool is_fugue = core->algorithm == FUGUE256;
    const size_t block = block_size(core), blocks = 1 + is_fugue + random_below(&seed, 3);
    const size_t size = blocks * block, length = size - 9 + is_fugue;
    const uint64_t count = is_fugue ? 8 * length : blocks;
    uint8_t padded[3 * GROESTL_MAX_BLOCK];
    random_fill(&seed, padded, length);
    padded[length] = 0x80; // Fugue's count covers it
    for (size_t i = 0; i < 8; i++) padded[size - 1 - i] = (uint8_t)(count >> 8 * i);

    for (size_t i = 0; i < blocks; i++) {
        for (size_t n = encrypt ? random_below(&seed, 3) : 0; n; n--) make_encrypt(script, core, add_request(script));
        struct request *request = add_request(script);
        request->hash = true;
        request->last = i == blocks - 1;
        if (i == 0) request->digest_bits = core->bits;
        memcpy(request->block, padded + i * block, block);
        if (encrypt && runs_both_at_once(core) && random_below(&seed, 2)) make_encrypt(script, core, request);
    }
    const struct hasher reference = is_fugue ? *hasher->reference : reference_hasher(core->bits, core->algorithm);
    reference.hash(&reference, core->bits, script->responses[script->response_count++].bytes, padded, length);
}

static struct script make_script(const struct hasher *hasher, bool encrypt) {
    struct script script = {0};
    for (int i = 0; i < 3; i++) add_message(&script, hasher, encrypt);
    return script;
}

// It does not wait for a response before the next request, so they overlap as far as the core lets them.
static bool play(struct driver *driver, const struct script *script) {
    for (size_t sent = 0, received = 0; received < script->response_count;) {
        if (sent < script->request_count && driver->responses_in == driver->responses_out) {
            driver_send(driver, &script->requests[sent++]);
            continue;
        }
        const struct response response = driver_receive(driver);
        if (memcmp(&response, &script->responses[received++], sizeof response) != 0) return false;
    }
    return true;
}

static bool play_with_stalls(const struct hasher *hasher, bool encrypt) {
    static const unsigned percentages[] = {0, 10, 50, 90, 98};
    struct driver *driver = hasher->device;
    bool passed = true;
    for (size_t i = 0; passed && i < 4 * LENGTH_OF(percentages); i++) {
        driver->stalls = percentages[i % LENGTH_OF(percentages)];
        const struct script script = make_script(hasher, encrypt);
        passed = play(driver, &script);
    }
    return passed;
}

static bool test_stalls(const struct hasher *hasher) { return play_with_stalls(hasher, false); }

static bool test_switching(const struct hasher *hasher) {
    return !((const struct driver *)hasher->device)->core->lanes || play_with_stalls(hasher, true);
}

// One clock of reset, at every clock of a message from its first block to its refused digest.
static bool test_reset(const struct hasher *hasher) {
    struct driver *driver = hasher->device;
    struct script cut = {0}, whole = {0};
    add_message(&cut, hasher, driver->core->lanes);
    add_message(&whole, hasher, driver->core->lanes);
    for (size_t clocks = 1, answered = 0; answered < cut.response_count; clocks++) {
        driver_reset(driver);
        for (size_t clock = 0, sent = 0; clock < clocks; clock++) {
            driver->stalls = clock == clocks - 1 ? 100 : 0;
            sent += driver_tick(driver, sent < cut.request_count ? &cut.requests[sent] : NULL);
        }
        answered = driver->responses_in;
        driver->stalls = 0;
        driver_reset(driver);
        if (!play(driver, &whole) || clocks > 1000) return false;
    }
    return true;
}

static struct aes_vector {
    uint8_t key[AES_BYTES], plain[AES_BYTES], cipher[AES_BYTES];
} aes_vectors[1024];
static size_t aes_vector_count;

static void add_aes_vector(const char *key, const char *plain, const char *cipher) {
    struct aes_vector *vector = &aes_vectors[aes_vector_count++];
    decode_hex(vector->key, key, AES_BYTES);
    decode_hex(vector->plain, plain, AES_BYTES);
    decode_hex(vector->cipher, cipher, AES_BYTES);
}

// Reads the [ENCRYPT] section of one of NIST's AESAVS files.
static bool read_aes_vectors(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) return false;
    const size_t before = aes_vector_count;
    char line[256], key[33] = "", plain[33] = "", cipher[33];
    while (fgets(line, sizeof line, file) && !strstr(line, "[DECRYPT]") && aes_vector_count < LENGTH_OF(aes_vectors)) {
        if (sscanf(line, "KEY = %32s", key) == 1 || sscanf(line, "PLAINTEXT = %32s", plain) == 1) continue;
        if (sscanf(line, "CIPHERTEXT = %32s", cipher) == 1) add_aes_vector(key, plain, cipher);
    }
    fclose(file);
    return aes_vector_count > before;
}

// Every vector goes through the reference and through every lane.
static bool test_aes(const struct hasher *hasher) {
    struct driver *driver = hasher->device;
    const size_t lanes = driver->core->lanes;
    for (size_t i = 0; i < aes_vector_count * lanes; i++) {
        const struct aes_vector *vector = &aes_vectors[i / lanes];
        const size_t at = i % lanes * AES_BYTES;
        struct script script = {0};
        struct request *request = add_request(&script);
        memcpy(request->key, vector->key, AES_BYTES);
        memcpy(request->plain + at, vector->plain, AES_BYTES);
        make_encrypt(&script, driver->core, request);
        if (memcmp(script.responses[0].bytes + at, vector->cipher, AES_BYTES) != 0 || !play(driver, &script))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        bool (*passes)(const struct hasher *);
    } tests[] = {{"clocks", test_clocks},
                 {"aes", test_aes},
                 {"stalls", test_stalls},
                 {"switching", test_switching},
                 {"reset", test_reset}};

    // From appendices B and C.1 of FIPS 197.
    add_aes_vector("2b7e151628aed2a6abf7158809cf4f3c", "3243f6a8885a308d313198a2e0370734",
                   "3925841d02dc09fbdc118597196a0b32");
    add_aes_vector("000102030405060708090a0b0c0d0e0f", "00112233445566778899aabbccddeeff",
                   "69c4e0d86a7b0430d8cdb78070b4c55a");
    if (argc < 2) return fputs("Usage: test-cores GLOB [AES VECTOR FILE...]\n", stderr), 2;
    for (int i = 2; i < argc; i++)
        if (!read_aes_vectors(argv[i])) return fprintf(stderr, "%s: no AES vectors\n", argv[i]), 1;

    setvbuf(stdout, NULL, _IOLBF, 0);
    size_t cores = 0, failures = 0;
    for (const struct core *core = CORES; core < CORES + CORE_COUNT; core++) {
        if (fnmatch(argv[1], core->name, 0) != 0) continue;
        cores++;
        const struct hasher hasher = core_hasher(core);
        struct driver *driver = hasher.device;
        for (size_t i = 0; i < LENGTH_OF(tests); i++) {
            driver->stalls = 0;
            driver_reset(driver);
            if (tests[i].passes(&hasher)) continue;
            printf("%s (%s, %u) FAILED %s\n", core->name, ALGORITHM_NAMES[core->algorithm], core->bits, tests[i].name);
            failures++;
        }
    }
    printf("%zu cores, %zu AES vectors, %zu failures\n", cores, aes_vector_count, failures);
    return failures || !cores;
}
