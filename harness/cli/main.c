#include "cli.h"

int main(int argc, char **argv) {
    static struct hashers all;
    add_built_in_hashers(&all);
    return lab_main(argc, argv, &all);
}
