// Hashing uses under 2 KiB of stack with every kernel. It runs on a painted stack, to see how far the paint goes.
#include "expect.h"
#include "library/cpu.h"
#include "library/kernel.h"

#include <string.h>
#include <ucontext.h>

enum { LIMIT = 2048, PAINT = 0x5a, COUNT = 19 };

static const struct groestl_kernel *kernel;
static uint8_t data[3000], digests[COUNT * 64];
static const void *messages[COUNT];
static size_t lengths[COUNT];
static groestl_context context;

static void hash_every_way(void) {
    EXPECT(groestl_hash_many_kernel(kernel->name, kernel->bits, digests, messages, lengths, COUNT) == 0);
    if (kernel->lanes > 1) return;
    groestl_hash_with(kernel, kernel->bits, digests, data, 255);
    groestl_init_kernel(&context, kernel->bits, kernel->name);
    groestl_update(&context, data, 255);
    groestl_final(&context, digests);
}

static void use_too_much(void) {
    volatile uint8_t hog[LIMIT];
    hog[0] = 0;
    (void)hog[0];
}

static size_t depth_of(void (*function)(void), size_t misalignment) {
    static _Alignas(64) uint8_t stack[1 << 16];
    static ucontext_t caller, callee;
    const volatile size_t size = sizeof stack - misalignment;
    memset(stack, PAINT, sizeof stack);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
    size_t clean = 0;
    while (stack[clean] == PAINT) clean++;
    return size - clean;
}

int main(void) {
    for (size_t i = 0; i < COUNT; i++) {
        messages[i] = data;
        lengths[i] = i < 8 ? 64 : i * i * 37 % sizeof data;
    }
    EXPECT(depth_of(use_too_much, 0) >= LIMIT);
    for (size_t i = 0; (kernel = groestl_kernel_at(i)); i++) {
        if (kernel->features & ~groestl_cpu_features()) continue;
        size_t deepest = 0;
        for (size_t misalignment = 0; misalignment < 64; misalignment += 16) {
            const size_t depth = depth_of(hash_every_way, misalignment);
            if (deepest < depth) deepest = depth;
        }
        printf("%s %u: %zu bytes\n", kernel->name, kernel->bits, deepest);
        EXPECT(deepest < LIMIT);
    }
    return TEST_STATUS;
}
