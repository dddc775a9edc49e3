// Picks the command.
#include "base/shared_object.h"
#include "build_info.h"
#include "cli.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const char *program_path = "groestl-lab";

static const struct {
    const char *name;
    command *run;
    const char *job;
} COMMANDS[] = {
    {"list", run_list, "Show the kernels, what they need, and why one cannot run here"},
    {"check", run_check, "Check the kernels, or run NIST's vector files through them"},
    {"bench", run_bench, "Measure cycles/byte"},
    {"ebash", run_ebash, "Measure as SUPERCOP does, with its checksums and data format"},
    {"explain", run_in_python, "Show a kernel's instruction mix and its bounds"},
    {"profile", run_profile, "Show a kernel's hot instructions, with perf"},
    {"report", run_in_python, "Draw result files as a page, as Markdown or as pictures"},
    {"compare", run_in_python, "Show what changed between two result files, and fail on a regression"},
    {"export", run_in_python, "Write kernels as source for another project"},
    {"prove", run_in_python, "Prove from the kernels' object code that they equal the specification"},
    {"audit", run_in_python, "Verify the kernels' tags, object files and constant time"},
    {"synthesize", run_in_python, "Find the hardware cores' area and frequency"},
    {"sum", run_sum, "Hash files or verify a list of digests, as sha256sum does"},
};

static enum status print_help(void) {
    puts("Usage: groestl-lab [COMMAND] [OPTION...]\n\n"
         "Checks and measures assembly kernels for the Grøstl hash. Without a command it runs\n"
         "bench, which checks every kernel that runs here and prints the cycles/byte table.\n\nCommands:");
    for (size_t i = 0; i < LENGTH_OF(COMMANDS); i++) printf("  %-12s%s\n", COMMANDS[i].name, COMMANDS[i].job);
    puts("\nOptions:\n"
         "  --help     Show this text, or after a command that command's options\n"
         "  --version  Show the version\n\n"
         "Environment:\n"
         "  GROESTL_WAVEFORM  A folder in which the lab of the hardware cores writes waveforms\n"
         "  XDG_CACHE_HOME    Holds groestl-lab/, with Python libraries that the system lacks\n"
         "                    (default ~/.cache). It is safe to remove\n\n"
         "Exit status:\n"
         "  0  Success\n"
         "  1  A failed check or an I/O error\n"
         "  2  A wrong call\n\n"
         "Examples:\n"
         "  groestl-lab\n"
         "  groestl-lab bench --kernel 'avx*' --bits 256\n"
         "  groestl-lab sum README.md");
    return SUCCESS;
}

void print_version(void) {
    puts("groestl-lab " LAB_VERSION " (" LAB_COMMIT ")");
    flush_output();
    exit(SUCCESS);
}

static enum status run(int argc, char **argv, const struct target *target) {
    const char *name = argc > 1 ? argv[1] : "-";
    if (strcmp(name, "help") == 0 && argc > 2) {
        name = argv[1] = argv[2];
        argv[2] = (char *)"--help";
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) return print_help();
    if (strcmp(name, "--version") == 0) print_version();
    if (name[0] == '-') {
        argv[0] = (char *)"bench";
        return run_bench(argc, argv, target);
    }
    for (size_t i = 0; i < LENGTH_OF(COMMANDS); i++)
        if (strcmp(name, COMMANDS[i].name) == 0) return COMMANDS[i].run(argc - 1, argv + 1, target);
    quit(WRONG_CALL, "unknown command '%s'; see groestl-lab --help", name);
}

int lab_main(int argc, char **argv, const struct target *target) {
    program_path = argv[0];
    // A file that we open must not take the place of a closed stream. Opened the wrong way, these still fail when used.
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    const enum status status = run(argc, argv, target);
    flush_output();
    if (any_shared_object()) _exit((int)status); // its destructors are not to be trusted either
    return (int)status;
}
