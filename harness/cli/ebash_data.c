// SUPERCOP's `data` format: lines of words, each starting with the release, host, ABI, date, operation and primitive.
#include "build_info.h"
#include "ebash.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

struct writer {
    FILE *out;
    const struct ebash *ebash;
    const struct entry *entry;
    char start[160]; // the words before the primitive
};

static const char *abi_of(const char *architecture) {
    static const char *const abis[][2] = {
#include "abis.inc"
    };
    for (size_t i = 0; i < LENGTH_OF(abis); i++)
        if (strcmp(architecture, abis[i][0]) == 0) return abis[i][1];
    return architecture;
}

static void find_start(struct writer *writer) {
    char name[64] = "", host[64] = "", date[16];
    gethostname(name, sizeof name - 1);
    for (const char *c = name; *c && *c != '.'; c++)
        if (isalnum((unsigned char)*c)) host[strlen(host)] = (char)tolower((unsigned char)*c);
    strftime(date, sizeof date, "%Y%m%d", gmtime(&(time_t){time(NULL)}));
    snprintf(writer->start, sizeof writer->start, "%s %s %s %s crypto_hash", SUPERCOP_RELEASE, host[0] ? host : "-",
             abi_of(writer->ebash->setup.machine->architecture), date);
}

static void start_line(const struct writer *writer, const char *kind) {
    fprintf(writer->out, "%s groestl%u/%s %s", writer->start, writer->entry->bits, model_of(writer->entry), kind);
}

PRINTF_LIKE(2) static void add_word(const struct writer *writer, const char *format, ...) {
    char word[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    fputs(word[0] ? " " : " -", writer->out);
    for (const char *c = word; *c; c++) fputc(isspace((unsigned char)*c) ? '_' : *c, writer->out);
}

static void end_line(const struct writer *writer) { fputc('\n', writer->out); }

static void add_folder(const struct writer *writer) {
    add_word(writer, "crypto_hash/groestl%u/%s", writer->entry->bits, writer->entry->hasher->name);
}

static void add_compiler(const struct writer *writer) {
    const struct hasher *hasher = writer->entry->hasher;
    if (hasher->loaded_from && *hasher->origin.compiler)
        add_word(writer, "%s %s", hasher->origin.compiler, hasher->origin.flags);
    else
        add_word(writer, "%s", hasher->loaded_from ? "" : LAB_COMPILER);
}

static long long summary_of(const double *timings, size_t count) {
    return llround(stabilized_quartile(timings, count, 2));
}

static void add_deviations(const struct writer *writer, const double *timings, size_t count) {
    const long long summary = summary_of(timings, count);
    for (size_t i = 0; i < count; i++) fprintf(writer->out, "%s%+lld", i ? "" : " ", llround(timings[i]) - summary);
}

static void print_try(const struct writer *writer) {
    const struct entry *entry = writer->entry;
    const bool has_checksums = entry->checksums[CHECKSUM_BIG][0];
    start_line(writer, has_checksums ? "try" : "tryfails");
    if (has_checksums) {
        add_word(writer, "%s/%s", entry->checksums[CHECKSUM_SMALL], entry->checksums[CHECKSUM_BIG]);
        add_word(writer, "%s", entry_passed(entry) ? "ok" : "fails");
        add_word(writer, "%lld", summary_of(entry->tries, TRY_TIMINGS));
        add_word(writer, "%.0f", entry->checksum_cycles);
        add_word(writer, "%.0f", writer->ebash->procedure.cycles_per_second);
    }
    add_folder(writer);
    add_compiler(writer);
    if (!has_checksums) add_word(writer, "%s", entry->cause);
    if (entry_passed(entry)) add_deviations(writer, entry->tries, TRY_TIMINGS);
    end_line(writer);
}

static void add_cpuid(const struct writer *writer, const struct machine *machine) {
#if defined(__x86_64__) || defined(__i386__)
    unsigned signature = 0, unused = 0, features = 0;
    __get_cpuid(1, &signature, &unused, &unused, &features);
    add_word(writer, "%s-%08x-%08x_", machine->vendor, signature, features);
#else
    add_word(writer, "%s", machine_title(machine));
#endif
}

static void print_heading(const struct writer *writer) {
    const struct setup *setup = &writer->ebash->setup;
    start_line(writer, "implementation");
    add_folder(writer);
    const struct hasher *hasher = writer->entry->hasher;
    if (hasher->loaded_from) // in place of a version
        add_word(writer, "loaded:%s:%s", hasher->origin.digest, describe_restrictions(hasher->restrictions));
    else
        add_word(writer, "%s", LAB_VERSION);
    end_line(writer);
    start_line(writer, "outputbytes");
    add_word(writer, "%u", writer->entry->bits / 8);
    end_line(writer);
    start_line(writer, "cpuid");
    add_cpuid(writer, setup->machine);
    end_line(writer);
    start_line(writer, "cpucycles_persecond");
    add_word(writer, "%.0f", writer->ebash->procedure.cycles_per_second);
    end_line(writer);
    start_line(writer, "cpucycles_implementation");
    add_word(writer, "groestl-lab-%s", CLOCK_NAMES[setup->clock.kind]);
    end_line(writer);
    start_line(writer, "compiler");
    add_compiler(writer);
    add_word(writer, "%s", writer->entry->hasher->loaded_from ? "" : LAB_ASSEMBLER);
    end_line(writer);
}

static void print_sweep(const struct writer *writer) {
    print_heading(writer);
    for (size_t pass = 0; pass < SWEEPS; pass++)
        for (size_t i = 0; i < SWEEP_LENGTHS; i++) {
            const double *timings = writer->entry->sweep->cycles[i][pass];
            start_line(writer, "cycles");
            add_word(writer, "%zu", sweep_length(i));
            add_word(writer, "%lld", summary_of(timings, TIMINGS));
            add_deviations(writer, timings, TIMINGS);
            end_line(writer);
        }
}

void print_supercop_data(FILE *out, const struct ebash *ebash) {
    struct writer writer = {.out = out, .ebash = ebash};
    find_start(&writer);
    const struct entry *entries = ebash->procedure.entries, *end = entries + ebash->procedure.count;
    for (writer.entry = entries; writer.entry < end; writer.entry++)
        if (hasher_runs(writer.entry->hasher)) print_try(&writer);
    for (writer.entry = entries; writer.entry < end; writer.entry++)
        if (writer.entry->sweep) print_sweep(&writer);
}
