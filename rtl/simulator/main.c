// groestl-lab with the hardware cores as its kernels.
#include "adapter.h"
#include "cli/cli.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Whatever goes wrong here shows when the folder itself is made.
static void make_parents(const char *path) {
    char *copy = present(strdup(path));
    for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, 0777);
    }
    free(copy);
}

// Here, or else every core would seem to fail its checks.
static void insist_on_waveform_folder(void) {
    const char *folder = getenv(WAVEFORM_VARIABLE);
    if (!folder || !*folder) return;
    make_parents(folder);
    struct stat found;
    const bool exists = (mkdir(folder, 0777) == 0 || errno == EEXIST) && stat(folder, &found) == 0;
    if (exists && !S_ISDIR(found.st_mode))
        errno = ENOTDIR;
    else if (exists && access(folder, W_OK | X_OK) == 0)
        return;
    quit(FAILURE, WAVEFORM_VARIABLE ": cannot write in %s: %s", folder, strerror(errno));
}

int main(int argc, char **argv) {
    static struct target target = {.simulator = &VERILATOR};
    insist_on_waveform_folder();
    for (size_t i = 0; i < CORE_COUNT; i++) add_hasher(&target.hashers, core_hasher(&CORES[i]));
    return lab_main(argc, argv, &target);
}
