#include "hasher.h"

#include <stdio.h>
#include <stdlib.h>

const char *const ALGORITHM_NAMES[] = {[GROESTL] = "groestl", [GROESTL0] = "groestl0"};
const char *const ALGORITHM_TITLES[] = {[GROESTL] = "Grøstl", [GROESTL0] = "Grøstl-0"};

void add_hasher(struct hashers *list, struct hasher hasher) {
    if (list->count == MAX_HASHERS) {
        fprintf(stderr, "groestl-lab: more than %d kernels\n", MAX_HASHERS);
        exit(1);
    }
    list->at[list->count++] = hasher;
}

void add_built_in_hashers(struct hashers *list) {
    for (unsigned family = 256; family <= 512; family += 256) {
        add_hasher(list, reference_hasher(family, GROESTL));
        for (size_t i = 0; i < groestl_kernel_count; i++)
            if (groestl_kernels[i].bits == family) add_hasher(list, native_hasher(&groestl_kernels[i], GROESTL));
        add_hasher(list, reference_hasher(family, GROESTL0));
        add_hasher(list, portable_hasher(family, GROESTL0));
    }
}
