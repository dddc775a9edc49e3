#include "cli.h"

int main(int argc, char **argv) {
    static struct target this_cpu;
    add_built_in_hashers(&this_cpu.hashers);
    return lab_main(argc, argv, &this_cpu);
}
