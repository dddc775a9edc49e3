// Each thread takes the next file. It gathers small ones until it can hash a batch of them at once.
#include "digest_files.h"

#include "base/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A chunk stays in the second-level cache between being read and being hashed. A file within one is small.
enum { CHUNK = 128 << 10, MEMORY = 1 << 20, PAGE = 4096 };
enum { BATCH_FILES = 64, QUEUED_FILES = 4096, MOST_THREADS = 64 };

struct waiting_file {
    struct file_job job;
    uint8_t digest[GROESTL_MAX_DIGEST_BYTES];
    int error;
    bool is_done;
};

struct team {
    const struct file_queue *queue;
    pthread_mutex_t lock; // of the two counts, each file's is_done, and the listener
    pthread_cond_t progress;
    size_t taken, reported;
};

struct worker {
    struct team *team;
    uint8_t *memory;
    size_t used, count;
    struct waiting_file *files[BATCH_FILES];
    const void *contents[BATCH_FILES];
    size_t lengths[BATCH_FILES];
};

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

static void report(struct team *team, struct waiting_file *const *done, size_t count) {
    const struct file_queue *queue = team->queue;
    pthread_mutex_lock(&team->lock);
    for (size_t i = 0; i < count; i++) done[i]->is_done = true;
    for (; team->reported < queue->count && queue->files[team->reported].is_done; team->reported++) {
        const struct waiting_file *file = &queue->files[team->reported];
        queue->listener(queue->context, &file->job, file->digest, file->error);
    }
    pthread_cond_broadcast(&team->progress);
    pthread_mutex_unlock(&team->lock);
}

static void hash_batch(struct worker *worker) {
    if (!worker->count) return;
    uint8_t digests[BATCH_FILES * GROESTL_MAX_DIGEST_BYTES];
    const unsigned bits = worker->files[0]->job.bits;
    insist(groestl_hash_many_kernel(worker->team->queue->kernel, bits, digests, worker->contents, worker->lengths,
                                    worker->count));
    for (size_t i = 0; i < worker->count; i++) memcpy(worker->files[i]->digest, digests + i * bits / 8, bits / 8);
    report(worker->team, worker->files, worker->count);
    worker->count = worker->used = 0;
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

// A pipe or a terminal may be named twice, so it is read only when all files before it are done.
static void await_turn(struct worker *worker, const struct waiting_file *file) {
    struct team *team = worker->team;
    hash_batch(worker);
    pthread_mutex_lock(&team->lock);
    while (&team->queue->files[team->reported] != file) pthread_cond_wait(&team->progress, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void read_file(struct worker *worker, struct waiting_file *file) {
    const struct file_job *job = &file->job;
    const bool is_stdin = strcmp(job->name, "-") == 0;
    struct stat status;
    if (is_stdin || (stat(job->name, &status) == 0 && !S_ISREG(status.st_mode))) await_turn(worker, file);
    if (worker->count == BATCH_FILES || worker->used + CHUNK > MEMORY ||
        (worker->count && job->bits != worker->files[0]->job.bits))
        hash_batch(worker);

    uint8_t *chunk = worker->memory + worker->used;
    const int descriptor = is_stdin ? STDIN_FILENO : open(job->name, O_RDONLY | O_CLOEXEC);
    const ssize_t size = descriptor < 0 ? -1 : read_chunk(descriptor, chunk);
    if (size >= 0 && size < CHUNK) {
        worker->files[worker->count] = file;
        worker->contents[worker->count] = chunk;
        worker->lengths[worker->count++] = (size_t)size;
        worker->used += ((size_t)size + 63) / 64 * 64;
    } else {
        file->error = errno;
        hash_batch(worker);
        if (size == CHUNK) file->error = stream_file(worker->team->queue, descriptor, chunk, job->bits, file->digest);
        report(worker->team, &file, 1);
    }
    if (descriptor >= 0 && !is_stdin) close(descriptor);
}

static void *work(void *argument) {
    struct team *team = argument;
    // On some CPUs the system copies five times slower into a buffer that is not aligned.
    struct worker worker = {.team = team, .memory = present(aligned_alloc(PAGE, MEMORY))};
    for (;;) {
        pthread_mutex_lock(&team->lock);
        const size_t next = team->taken++;
        pthread_mutex_unlock(&team->lock);
        if (next >= team->queue->count) break;
        read_file(&worker, &team->queue->files[next]);
    }
    hash_batch(&worker);
    free(worker.memory);
    return NULL;
}

static long usable_cores(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

void flush_files(struct file_queue *queue) {
    if (!queue->count) return;
    struct team team = {.queue = queue, .lock = PTHREAD_MUTEX_INITIALIZER, .progress = PTHREAD_COND_INITIALIZER};
    pthread_t threads[MOST_THREADS - 1];
    const long cores = usable_cores();
    size_t started = 0;
    while (started < LENGTH_OF(threads) && (long)started + 1 < cores && started + 1 < queue->count &&
           pthread_create(&threads[started], NULL, work, &team) == 0)
        started++;
    work(&team);
    while (started) pthread_join(threads[--started], NULL);
    while (queue->count) free((char *)queue->files[--queue->count].job.name);
}

void queue_file(struct file_queue *queue, const struct file_job *job) {
    if (!queue->files) queue->files = allocate(QUEUED_FILES, sizeof *queue->files);
    if (queue->count == QUEUED_FILES) flush_files(queue);
    queue->files[queue->count] = (struct waiting_file){.job = *job};
    queue->files[queue->count++].job.name = present(strdup(job->name));
}

void close_queue(struct file_queue *queue) {
    flush_files(queue);
    free(queue->files);
    queue->files = NULL;
}
