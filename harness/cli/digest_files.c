#include "digest_files.h"

#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// A chunk stays in the second-level cache between being read and being hashed. A file within one is small.
enum { CHUNK = 128 << 10, MEMORY = 1 << 20, PAGE = 4096 };

// Returns fewer than CHUNK bytes only at the end, or -1.
static ssize_t read_chunk(int file, uint8_t *chunk) {
    ssize_t size = 0;
    while (size < CHUNK) {
        const ssize_t got = read(file, chunk + size, (size_t)(CHUNK - size));
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return -1;
        if (got > 0) size += got;
    }
    return size;
}

static void insist(int error) {
    if (error) quit(FAILURE, "%s", groestl_strerror(error));
}

void flush_files(struct file_queue *queue) {
    if (!queue->count) return;
    uint8_t digests[BATCH_FILES * GROESTL_MAX_DIGEST_BYTES];
    const unsigned bits = queue->jobs[0].bits;
    insist(groestl_hash_many_kernel(queue->kernel, bits, digests, queue->contents, queue->lengths, queue->count));
    for (size_t i = 0; i < queue->count; i++) {
        queue->listener(queue->context, &queue->jobs[i], digests + i * bits / 8, 0);
        free((char *)queue->jobs[i].name);
    }
    queue->count = queue->used = 0;
}

// Goes on with a file whose first chunk has been read. Returns an errno value.
static int stream_file(const struct file_queue *queue, int file, uint8_t *chunk, unsigned bits, uint8_t *digest) {
    groestl_context context;
    insist(groestl_init_kernel(&context, bits, queue->kernel));
    for (ssize_t size = CHUNK; size >= 0; size = read_chunk(file, chunk)) {
        groestl_update(&context, chunk, (size_t)size);
        if (size < CHUNK) return groestl_final(&context, digest);
    }
    return errno;
}

void queue_file(struct file_queue *queue, const struct file_job *job) {
    const bool is_stdin = strcmp(job->name, "-") == 0;
    // On some CPUs the system copies five times slower into a buffer that is not aligned.
    if (!queue->memory) queue->memory = present(aligned_alloc(PAGE, MEMORY));
    if (is_stdin || queue->count == BATCH_FILES || queue->used + CHUNK > MEMORY || job->bits != queue->jobs[0].bits)
        flush_files(queue);

    uint8_t *chunk = queue->memory + queue->used;
    const int file = is_stdin ? STDIN_FILENO : open(job->name, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? -1 : read_chunk(file, chunk);
    if (size >= 0 && size < CHUNK) {
        queue->jobs[queue->count] = *job;
        queue->jobs[queue->count].name = present(strdup(job->name));
        queue->contents[queue->count] = chunk;
        queue->lengths[queue->count++] = (size_t)size;
        queue->used += ((size_t)size + 63) / 64 * 64;
    } else {
        int error = errno;
        uint8_t digest[GROESTL_MAX_DIGEST_BYTES] = {0};
        flush_files(queue);
        if (size == CHUNK) error = stream_file(queue, file, chunk, job->bits, digest);
        queue->listener(queue->context, job, digest, error);
    }
    if (file >= 0 && !is_stdin) close(file);
}

void close_queue(struct file_queue *queue) {
    flush_files(queue);
    free(queue->memory);
    queue->memory = NULL;
}
