// Digests of files, in the order asked for. Small files wait in memory until a batch of them can be hashed at once.
#ifndef LAB_DIGEST_FILES_H
#define LAB_DIGEST_FILES_H

#include "groestl.h"

struct file_job {
    const char *name; // "-" is standard input
    unsigned bits;
    uint8_t expected[GROESTL_MAX_DIGEST_BYTES]; // for the listener's use
};

// `error` is an errno value, or 0 if there is a digest.
typedef void file_listener(void *context, const struct file_job *job, const uint8_t *digest, int error);

enum { BATCH_FILES = 64 };

struct file_queue {
    const char *kernel; // NULL for the defaults
    file_listener *listener;
    void *context;

    uint8_t *memory;
    size_t used, count;
    struct file_job jobs[BATCH_FILES];
    const void *contents[BATCH_FILES];
    size_t lengths[BATCH_FILES];
};

// The listener hears of the file now, or at the latest when the queue is flushed or closed.
void queue_file(struct file_queue *queue, const struct file_job *job);
void flush_files(struct file_queue *queue);
void close_queue(struct file_queue *queue);

#endif
