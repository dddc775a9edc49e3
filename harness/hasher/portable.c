// The library's C kernel, and the same for Grøstl-0, whose gigabyte vectors would take the reference minutes.
#include "hasher.h"
#include "library/ttable.h"

GROESTL_DECLARE_KERNEL(untweaked256, )
GROESTL_DECLARE_KERNEL(untweaked512, )
TTABLE_KERNEL(untweaked256, .columns = 8, .tweaked = false)
TTABLE_KERNEL(untweaked512, .columns = 16, .tweaked = false)

struct hasher portable_hasher(unsigned family, enum algorithm algorithm) {
    static struct groestl_kernel untweaked[2];
    const struct groestl_kernel *kernel = NULL;
    groestl_find_kernel(&kernel, family, "portable");
    if (algorithm == GROESTL) return native_hasher(kernel, algorithm);

    struct groestl_kernel *copy = &untweaked[family == 512];
    *copy = *kernel;
    copy->compress = family == 256 ? untweaked256_compress : untweaked512_compress;
    copy->finish = family == 256 ? untweaked256_finish : untweaked512_finish;
    copy->permute = family == 256 ? untweaked256_permute : untweaked512_permute;
    return native_hasher(copy, algorithm);
}
