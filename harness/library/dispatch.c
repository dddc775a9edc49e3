// The many-message kernels, and the choice among all kernels.
#define LIST groestl_kernels_many
#define LISTED(bits, lanes) ((lanes) > 1)
#include "list.h"

const struct groestl_kernel *groestl_kernel_at(size_t index) {
    const struct groestl_kernel *const lists[] = {groestl_kernels_256, groestl_kernels_512, groestl_kernels_many};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const struct groestl_kernel *kernel = lists[i]; kernel->name; kernel++)
            if (!index--) return kernel;
    return NULL;
}

// A many-message kernel of a lower rank is slower than a loop of the one-message kernel.
const struct groestl_kernel *groestl_choose_kernel(unsigned family, bool many, uint32_t features) {
    const struct groestl_kernel *one = groestl_best_kernel(groestl_one_message_list(family), family, 1, features);
    if (!many) return one;
    const struct groestl_kernel *best = groestl_best_kernel(groestl_kernels_many, family, GROESTL_MAX_LANES, features);
    return best && one && groestl_is_better(one, best, 0) ? NULL : best;
}

const struct groestl_kernel *groestl_default_kernel(unsigned family, bool many) {
    if (!many) return groestl_default_one(family);
    static groestl_kernel_cache caches[2];
    const struct groestl_kernel *kernel = GROESTL_LOAD(&caches[family == 512]);
    if (!kernel) {
        kernel = groestl_choose_kernel(family, true, groestl_cached_features());
        if (!kernel) kernel = groestl_default_one(family);
        GROESTL_STORE(&caches[family == 512], kernel);
    }
    return kernel->lanes > 1 ? kernel : NULL;
}

int groestl_find_kernel(const struct groestl_kernel **kernel, unsigned family, const char *name) {
    const int error = groestl_find_in(kernel, groestl_one_message_list(family), family, name);
    return error == GROESTL_ERROR_UNKNOWN_KERNEL ? groestl_find_in(kernel, groestl_kernels_many, family, name) : error;
}
