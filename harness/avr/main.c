// groestl-lab with the AVR kernels.
#include "adapter.h"
#include "cli/cli.h"

int main(int argc, char **argv) {
    static struct target target = {.simulator = &SIMAVR};
    for (const struct firmware *const *at = FIRMWARES; *at; at++) add_hasher(&target.hashers, firmware_hasher(*at));
    return lab_main(argc, argv, &target);
}
