// The one-message kernels of the 256 family.
#include "ttable.h"

#define LIST groestl_kernels_256
#define LISTED(bits, lanes) ((bits) == 256 && (lanes) == 1)
#include "list.h"

TTABLE_KERNEL(groestl256_portable, .columns = 8, .tweaked = true)

const struct groestl_kernel *groestl_default_256(void) {
    static groestl_kernel_cache cache;
    const struct groestl_kernel *kernel = GROESTL_LOAD(&cache);
    if (!kernel) {
        kernel = groestl_best_kernel(groestl_kernels_256, 256, 1, groestl_cached_features());
        GROESTL_STORE(&cache, kernel);
    }
    return kernel;
}
