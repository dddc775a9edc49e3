// The table of kernels, and the choice among them.
#include "cpu.h"
#include "kernel.h"

#include <stdatomic.h>
#include <string.h>

#define KERNEL GROESTL_DECLARE_KERNEL
#include "kernels.inc"
#undef KERNEL

#define KERNEL GROESTL_DESCRIBE_KERNEL
const struct groestl_kernel groestl_kernels[] = {
#include "kernels.inc"
};
const size_t groestl_kernel_count = sizeof groestl_kernels / sizeof *groestl_kernels;

// Threads that race to fill a cache all store the same value, so they need no order.
static uint32_t cpu_features(void) {
    static _Atomic uint32_t cache;
    const uint32_t known = UINT32_C(1) << GROESTL_FEATURE_COUNT;
    uint32_t features = atomic_load_explicit(&cache, memory_order_relaxed);
    if (!features) {
        features = groestl_cpu_features() | known;
        atomic_store_explicit(&cache, features, memory_order_relaxed);
    }
    return features;
}

static bool is_better(const struct groestl_kernel *a, const struct groestl_kernel *b, uint32_t cores) {
    const bool a_suits = a->best_for & cores, b_suits = b->best_for & cores;
    if (a->constant_time != b->constant_time) return a->constant_time;
    return a_suits == b_suits ? a->rank > b->rank : a_suits;
}

static const struct groestl_kernel *best_kernel(unsigned family, bool many, uint32_t features) {
    const struct groestl_kernel *best = NULL;
    for (size_t i = 0; i < groestl_kernel_count; i++) {
        const struct groestl_kernel *kernel = &groestl_kernels[i];
        if (kernel->bits != family || (kernel->lanes > 1) != many || (kernel->features & ~features)) continue;
        if (many && !kernel->constant_time) continue; // a batch is never less safe than a loop
        if (!best || is_better(kernel, best, features)) best = kernel;
    }
    return best;
}

// A many-message kernel of a lower rank is slower than a loop of the one-message kernel.
const struct groestl_kernel *groestl_choose_kernel(unsigned family, bool many, uint32_t features) {
    const struct groestl_kernel *one = best_kernel(family, false, features);
    if (!many) return one;
    const struct groestl_kernel *best = best_kernel(family, true, features);
    return best && one && is_better(one, best, 0) ? NULL : best;
}

const struct groestl_kernel *groestl_default_kernel(unsigned family, bool many) {
    static const struct groestl_kernel none;
    static const struct groestl_kernel *_Atomic cache[2][2];
    const struct groestl_kernel *_Atomic *slot = &cache[family == 512][many];
    const struct groestl_kernel *kernel = atomic_load_explicit(slot, memory_order_relaxed);
    if (!kernel) {
        kernel = groestl_choose_kernel(family, many, cpu_features());
        if (!kernel) kernel = &none;
        atomic_store_explicit(slot, kernel, memory_order_relaxed);
    }
    return kernel == &none ? NULL : kernel;
}

int groestl_find_kernel(const struct groestl_kernel **kernel, unsigned family, const char *name) {
    for (size_t i = 0; i < groestl_kernel_count; i++) {
        if (groestl_kernels[i].bits != family || strcmp(groestl_kernels[i].name, name) != 0) continue;
        *kernel = &groestl_kernels[i];
        return (*kernel)->features & ~cpu_features() ? GROESTL_ERROR_UNSUPPORTED_KERNEL : 0;
    }
    return GROESTL_ERROR_UNKNOWN_KERNEL;
}
