#include "base/support.h"
#include "measure.h"

const char *const ENTRY_NAMES[] = {"hash", "compress", "permute", "array"};

static size_t stride_of(size_t length) { return (length + 63) / 64 * 64; }

static size_t bytes_of(size_t length) { return length == LENGTH_LONG ? SLOPE_TO : length; }

size_t workload_size(size_t length, size_t messages) { return messages * stride_of(bytes_of(length)); }

uint8_t *random_data(size_t size) {
    uint8_t *data = present(aligned_alloc(64, size + 64));
    random_fill(&(uint64_t){1}, data, size);
    return data;
}

struct workload workload_of(const struct hasher *hasher, unsigned bits, size_t length, size_t messages,
                            const uint8_t *data) {
    length = bytes_of(length);
    const struct workload workload = {.hasher = hasher,
                                      .bits = bits,
                                      .length = length,
                                      .messages = messages,
                                      .pointers = allocate(messages + GROESTL_MAX_LANES, sizeof(void *)),
                                      .lengths = allocate(messages, sizeof(size_t)),
                                      .digests = allocate(messages, bits / 8)};
    for (size_t i = 0; i < messages; i++) {
        workload.pointers[i] = data + i * stride_of(length);
        workload.lengths[i] = length;
    }
    for (size_t i = 0; i < GROESTL_MAX_LANES; i++) workload.pointers[messages + i] = data; // for idle lanes
    return workload;
}

// Each call starts from the states that the last one left, as it would within a hash.
static void run_entry_point(const struct workload *workload, size_t times) {
    static _Alignas(64) uint8_t p[GROESTL_MAX_STATES], q[GROESTL_MAX_STATES];
    const struct groestl_kernel *kernel = workload->hasher->kernel;
    const size_t blocks = workload->length / groestl_block_size(kernel);
    while (times--)
        for (size_t i = 0; i < workload->messages; i += kernel->lanes)
            if (workload->entry == ENTRY_PERMUTE)
                kernel->permute(p, q);
            else
                kernel->compress(p, kernel->lanes > 1 ? (const void *)&workload->pointers[i] : workload->pointers[i],
                                 blocks);
}

void workload_run(const struct workload *workload, size_t times) {
    if (is_bare(workload->entry)) {
        run_entry_point(workload, times);
        return;
    }
    const struct hasher *hasher = workload->hasher;
    const unsigned bits = workload->bits;
    while (times--) {
        if (workload->entry == ENTRY_ARRAY)
            hasher->hash_array(hasher, bits, workload->digests, workload->pointers[0], workload->length,
                               stride_of(workload->length), workload->messages);
        else if (workload->messages > 1)
            hasher->hash_many(hasher, bits, workload->digests, workload->pointers, workload->lengths,
                              workload->messages);
        else
            hasher->hash(hasher, bits, workload->digests, workload->pointers[0], workload->length);
    }
}

double workload_time(const struct workload *workload, size_t times, const struct clock *clock) {
    const uint64_t start = clock_read(clock);
    workload_run(workload, times);
    return (double)(clock_read(clock) - start) - clock->read_cost;
}

void workload_free(struct workload *workload) {
    free(workload->pointers);
    free(workload->lengths);
    free(workload->digests);
}
