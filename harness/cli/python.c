// Finds the Python package: beside an installed lab, wherever that has been moved, or else in the sources.
#include "build_info.h"
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

static void find_self(char self[PATH_MAX]) {
    char link[PATH_MAX] = "/proc/self/exe";
#if defined(__APPLE__)
    _NSGetExecutablePath(link, &(uint32_t){sizeof link});
#endif
    if (!realpath(link, self) && !realpath(program_path, self))
        quit(FAILURE, "cannot find this program's own file: %s", strerror(errno));
}

void hand_over_to_python(const char *module, const char *const *arguments) {
    char self[PATH_MAX], scripts[2 * PATH_MAX], name[64];
    find_self(self);
    snprintf(scripts, sizeof scripts, "%.*s/%s/scripts", (int)(strrchr(self, '/') - self), self, LAB_BIN_TO_DATA);
    if (access(scripts, R_OK) != 0) snprintf(scripts, sizeof scripts, "%s/scripts", LAB_SOURCE_FOLDER);
    if (access(scripts, R_OK) != 0) quit(FAILURE, "%s needs the lab's scripts, which are not installed", module);
    snprintf(name, sizeof name, "groestl_lab.%s", module);

    // Isolated, so that a file in the current folder cannot stand in for a module.
    const char *start = "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
                        "runpy.run_module(sys.argv.pop(1), run_name='__main__')";
    const char *argv[MAX_WORDS] = {"python3", "-IB", "-c", start, scripts, name, self};
    for (size_t i = 0; arguments[i]; i++) argv[7 + i] = arguments[i];
    fflush(NULL);
    execvp(argv[0], (char *const *)argv);
    quit(FAILURE, "%s needs python3: %s", module, strerror(errno));
}
