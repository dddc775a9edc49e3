#include "base/support.h"
#include "measure.h"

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
                                      .pointers = allocate(messages, sizeof(void *)),
                                      .lengths = allocate(messages, sizeof(size_t)),
                                      .digests = allocate(messages, bits / 8)};
    for (size_t i = 0; i < messages; i++) {
        workload.pointers[i] = data + i * stride_of(length);
        workload.lengths[i] = length;
    }
    return workload;
}

void workload_run(const struct workload *workload, size_t times) {
    const struct hasher *hasher = workload->hasher;
    const unsigned bits = workload->bits;
    while (times--) {
        if (workload->messages > 1)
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
