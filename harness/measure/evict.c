#include "evict.h"

#include "base/support.h"

#include <stdbool.h>

enum { LINE = 64 };

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))

#include <link.h>

#if defined(__x86_64__)
#include <cpuid.h>

// CLFLUSH waits for each line, which would leave time for few samples.
static bool has_clflushopt(void) {
    static unsigned features; // asking can trap to a hypervisor
    unsigned unused = 0;
    if (!features) __get_cpuid_count(7, 0, &unused, &features, &unused, &unused);
    features |= 1;
    return features & bit_CLFLUSHOPT;
}
#endif

// Flushing line by line is certain, where sweeping a buffer depends on the size and policy of the last cache.
static void flush(uintptr_t start, size_t size) {
    for (uintptr_t line = start & -(uintptr_t)LINE; line < start + size; line += LINE) {
#if defined(__x86_64__)
        if (has_clflushopt())
            __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory");
        else
            __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
#else
        __asm__ volatile("dc civac, %0\n\tic ivau, %0" : : "r"(line) : "memory");
#endif
    }
}

static int flush_object(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R)
            flush(object->dlpi_addr + segment->p_vaddr, segment->p_memsz);
    }
    return 0;
}

void evict(const void *data, size_t size) {
    dl_iterate_phdr(flush_object, NULL);
    flush((uintptr_t)data, size);
#if defined(__x86_64__)
    __asm__ volatile("mfence" : : : "memory");
#else
    __asm__ volatile("dsb ish\n\tisb" : : : "memory");
#endif
}

#else

void evict(const void *data, size_t size) {
    enum { SWEEP = 128 << 20 }; // larger than most last caches
    static volatile uint8_t *buffer;
    (void)data, (void)size;
    if (!buffer) buffer = allocate(SWEEP, 1);
    for (size_t i = 0; i < SWEEP; i += LINE) buffer[i]++;
}

#endif
