// Calls every kernel through a pointer with branch target identification enforced. That needs a program
// in which every object has the BTI note, so this one does without the C library, whose objects lack it.
// With an argument it also calls code that has no landing pad, which must end in SIGILL.
#include "library/cpu.h"
#include "library/kernel.h"

#define KERNEL(symbol, ...)                                                                                            \
    groestl_compress_function symbol##_compress;                                                                       \
    groestl_finish_function symbol##_finish;                                                                           \
    groestl_permute_function symbol##_permute;
#include "kernels.inc"
#undef KERNEL

// Stand-ins, so that the table links without the C kernel.
#define groestl256_portable_compress NULL
#define groestl256_portable_finish NULL
#define groestl256_portable_permute NULL
#define groestl512_portable_compress NULL
#define groestl512_portable_finish NULL
#define groestl512_portable_permute NULL

#define KERNEL(symbol, ...)                                                                                            \
    {__VA_ARGS__, .compress = symbol##_compress, .finish = symbol##_finish, .permute = symbol##_permute},
static const volatile struct groestl_kernel KERNELS[] = {
#include "kernels.inc"
};

__attribute__((visibility("hidden"))) void no_landing_pad(void);
int call_kernels(long argc);

__asm__(".globl _start\n_start:\nbti c\nldr x0, [sp]\nbl call_kernels\nmov x8, #93\nsvc #0\nno_landing_pad:\nret");

int call_kernels(long argc) {
    static uint8_t p[GROESTL_MAX_STATES], q[GROESTL_MAX_STATES];
    void (*volatile unmarked)(void) = no_landing_pad;
    int called = 0;
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        if (!KERNELS[i].compress) continue;
        KERNELS[i].compress(p, NULL, 0);
        KERNELS[i].finish(p, NULL, 0, NULL);
        KERNELS[i].permute(p, q);
        called++;
    }
    if (argc > 1) unmarked();
    return called == 0;
}
