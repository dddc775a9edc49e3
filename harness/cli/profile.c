// `profile` checks its arguments here. The Python module then runs `profile --work-only` under perf.
#include "cli.h"
#include "measure/measure.h"
#include "measure/timer.h"

static const char HELP[] =
    "Usage: groestl-lab profile --kernel NAME [OPTION...]\n\n"
    "Hashes with one kernel under perf, and shows the hottest instructions with their source lines.\n"
    "It adds the hardware counters where the machine has them. It needs perf, objdump and Python 3.\n\n"
    "Options:\n"
    "  --kernel NAME  The kernel (default: the one that libgroestl picks)\n"
    "  --bits N       Digest size (default 256)\n"
    "  --length N     Message length in bytes, or long (default)\n"
    "  --messages N   Messages in each call (default: as many as the kernel has lanes)\n"
    "  --seconds S    How long to hash (default 2)\n"
    "  --top N        How many instructions to show (default 25)\n"
    "  --format NAME  table (default), markdown, csv or json\n"
    "  --work-only    Only hash and print the rate, for use under another profiler\n\n"
    "Examples:\n"
    "  groestl-lab profile --kernel aesni\n"
    "  groestl-lab profile --kernel ttable --bits 512 --length 64 --top 10\n";

static void work_for(double seconds, const struct hasher *hasher, unsigned bits, size_t length, size_t messages) {
    uint8_t *data = random_data(workload_size(length, messages));
    struct workload work = workload_of(hasher, bits, length, messages, data);
    const size_t repeats = 1 + (1 << 18) / (work.length * messages);
    const double start = wall_seconds();
    size_t calls = 0;
    for (; wall_seconds() < start + seconds; calls += repeats) workload_run(&work, repeats);
    printf("%.0f bytes a second\n", (double)calls * (double)(work.length * messages) / (wall_seconds() - start));
    workload_free(&work);
    free(data);
}

enum status run_profile(int argc, char **argv, const struct target *target) {
    const char *name = NULL, *bits = "256", *length = "long", *messages = NULL, *seconds = "2", *top = "25";
    const char *format = "table";
    bool work_only = false;
    const struct flag flags[] = {
        {"kernel", .value = &name},       {"bits", .value = &bits},        {"length", .value = &length},
        {"messages", .value = &messages}, {"seconds", .value = &seconds},  {"top", .value = &top},
        {"format", .value = &format},     {"work-only", .on = &work_only}, {0}};
    read_flags(argc, argv, flags, HELP, false);
    const unsigned size = read_digest_size(bits);
    const struct numbers lengths = read_lengths(length);
    if (lengths.count > 1) quit(WRONG_CALL, "profile takes one length");
    const double duration = read_seconds(seconds);
    read_number("top", top, 1, 100000);
    read_format(format);

    if (target->simulator) quit(WRONG_CALL, "perf cannot see into %s", target->simulator->name);
    if (!name) name = groestl_default_kernel(groestl_family(size), false)->name;
    const struct selection selection = {.patterns = {1, {name}},
                                        .bits = {1, {size}},
                                        .messages = messages ? read_message_count(messages, &lengths) : 0};
    static struct hashers chosen;
    select_hashers(&chosen, &target->hashers, &selection);
    if (chosen.count > 1)
        quit(WRONG_CALL, "'%s' matches %s, %s%s; profile takes one kernel", name, chosen.at[0].name, chosen.at[1].name,
             chosen.count > 2 ? " and more" : "");
    const struct hasher *hasher = &chosen.at[0];
    char count[24];
    snprintf(count, sizeof count, "%zu", messages ? selection.messages : hasher->lanes);
    if (work_only) {
        work_for(duration, hasher, size, lengths.at[0], read_message_count(count, &lengths));
        return SUCCESS;
    }

    struct verdict *verdict = check_before_timing(&chosen, GROESTL, true, DEFAULT_TIMEOUT);
    const bool passed = verdict->passed;
    free(verdict);
    if (!passed) return FAILURE;
    hand_over_to_python("profile", (const char *[]){top, format, "--kernel", hasher->name, "--bits", bits, "--length",
                                                    length, "--messages", count, "--seconds", seconds, NULL});
}
