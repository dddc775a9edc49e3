// Prints the digest of the empty message, and the kernel that made it.
#include <groestl.h>
#include <stdio.h>

int main(void) {
    groestl_context context;
    uint8_t digest[32];
    if (groestl_init(&context, 256) != 0 || groestl_final(&context, digest) != 0) return 1;
    for (size_t i = 0; i < sizeof digest; i++) printf("%02x", digest[i]);
    printf(" %s\n", groestl_kernel_name(&context));
    return 0;
}
