#include "results.h"

#include <string.h>

static const char HELP[] =
    "Usage: groestl-lab bench [OPTION...]\n\n"
    "Checks the kernels, then measures the cycles/byte of the whole hash with each that passed.\n\n"
    "Options:\n"
    "  --kernel GLOB      Only these kernels; may repeat\n"
    "  --load FILE        Also race your own code: a kernel's source, a shared object with\n"
    "                     crypto_hash, or a SUPERCOP folder; may repeat\n"
    "  --peers            Add OpenSSL's SHA-256, SHA-512, SHA3-256 and BLAKE2b, for scale\n"
    "  --bits LIST        Digest sizes (default 256,512)\n"
    "  --lengths LIST     Message lengths in bytes (default 8,64,80,200,576,1536,4096,long).\n"
    "                     long is the slope from 4096 to 16384 bytes, without the fixed cost\n"
    "  --messages N       Hash N messages in each call, which brings in the many-message\n"
    "                     kernels (default 1)\n"
    "  --cold             Evict code, tables and message from the caches before each call\n"
    "  --algorithm NAME   groestl (default), groestl0 or, for the hardware cores, fugue256\n"
    "  --clock NAME       counter, calibrated or ticks (default: counter if there is one,\n"
    "                     else calibrated)\n"
    "  --seconds S        How long to sample (default 5); up to 6 times that on a busy machine\n"
    "  --timeout SECONDS  How long one case may take before it counts as a hang (default 20)\n"
    "  --format NAME      table (default), markdown, csv or json\n"
    "  --output FILE      Also save the results: as its ending says (.json, .csv, .md),\n"
    "                     else in the --format given, else as JSON\n\n"
    "Examples:\n"
    "  groestl-lab bench\n"
    "  groestl-lab bench --kernel 'avx*' --kernel ttable --bits 256 --lengths 64,long\n"
    "  groestl-lab bench --load my-kernel.asm --peers\n"
    "  groestl-lab bench --messages 16 --output batch.json\n";

static enum format format_of_file(const char *path, enum format otherwise) {
    const char *ending = strrchr(path, '.');
    if (!ending) return otherwise;
    return strcasecmp(ending, ".json") == 0  ? FORMAT_JSON
           : strcasecmp(ending, ".csv") == 0 ? FORMAT_CSV
           : strcasecmp(ending, ".md") == 0  ? FORMAT_MARKDOWN
                                             : otherwise;
}

static void add_row(struct results *results, const struct hasher *hasher, unsigned bits, const char *cause) {
    struct cell *cells = allocate(results->lengths.count, sizeof *cells);
    for (size_t i = 0; i < results->lengths.count; i++)
        cells[i] = (struct cell){
            .hasher = hasher, .bits = bits, .length = results->lengths.at[i], .messages = results->selection.messages};
    results->rows = grow(results->rows, results->count, sizeof *results->rows);
    results->rows[results->count++] = (struct row){hasher, bits, cause, cells};
}

static void add_checked_rows(struct results *results, const struct hashers *hashers, unsigned timeout) {
    const struct selection *selection = &results->selection;
    const bool quick = results->setup.simulator || inspect_machine(false)->is_emulated;
    static const struct verdict *verdicts; // the rows point into them
    verdicts = check_before_timing(hashers, selection->algorithm, quick, timeout);
    for (size_t size = 0; size < selection->bits.count; size++)
        for (size_t i = 0; i < hashers->count; i++) {
            const unsigned bits = (unsigned)selection->bits.at[size];
            const bool failed = hasher_runs(&hashers->at[i]) && !verdicts[i].passed;
            if (hasher_gives(&hashers->at[i], bits))
                add_row(results, &hashers->at[i], bits, failed ? verdicts[i].cause : NULL);
        }
}

struct document {
    const struct results *results;
    enum format format;
};

static void write_document(FILE *out, const void *content) {
    const struct document *document = content;
    print_results(out, document->results, document->format);
}

enum status run_bench(int argc, char **argv, const struct target *target) {
    static struct results results = {.session.progress = set_progress};
    static struct hashers chosen, peers;
    static struct words loads;
    struct selection *selection = &results.selection;
    struct setup *setup = &results.setup;
    const char *bits = NULL, *lengths = "8,64,80,200,576,1536,4096,long", *messages = "1", *seconds = "5";
    const char *algorithm = "groestl", *clock_name = NULL, *timeout_text = NULL, *format_name = NULL, *output = NULL;
    bool with_peers = false;
    *setup = (struct setup){.argc = argc, .argv = argv, .simulator = target->simulator};
    const struct flag flags[] = {{"kernel", .values = &selection->patterns},
                                 {"load", .values = &loads},
                                 {"peers", .on = &with_peers},
                                 {"bits", .value = &bits},
                                 {"lengths", .value = &lengths},
                                 {"messages", .value = &messages},
                                 {"cold", .on = &setup->cold},
                                 {"algorithm", .value = &algorithm},
                                 {"clock", .value = &clock_name},
                                 {"seconds", .value = &seconds},
                                 {"timeout", .value = &timeout_text},
                                 {"format", .value = &format_name},
                                 {"output", .value = &output},
                                 {0}};
    read_flags(argc, argv, flags, HELP, false);
    results.lengths = read_lengths(lengths);
    results.session.seconds = read_seconds(seconds);
    selection->bits = read_digest_sizes(bits ? bits : DEFAULT_BITS);
    selection->messages = read_message_count(messages, &results.lengths);
    selection->algorithm = read_algorithm(algorithm);
    const unsigned timeout = read_timeout(timeout_text);
    const enum clock_kind kind = read_clock(clock_name);
    const enum format format = format_name ? read_format(format_name) : FORMAT_TABLE;
    if (setup->simulator && (clock_name || setup->cold || with_peers))
        quit(WRONG_CALL, "--clock, --cold and --peers are for the lab that runs on this CPU, not in %s",
             setup->simulator->name);
    if (output) insist_on_writable(output);
    select_hashers(&chosen, with_guests(target, &loads, selection, bits, timeout), selection);
    if (with_peers) add_openssl_hashers(&peers);

    // The checks use every core, so the process is pinned only after them.
    add_checked_rows(&results, &chosen, timeout);
    for (size_t i = 0; i < peers.count; i++) add_row(&results, &peers.at[i], peers.at[i].only_bits, NULL);
    setup->machine = machine_of(target, true);
    find_clock(setup, kind, format);
    results.session.cold = setup->cold;
    results.session.width = setup->machine->is_emulated ? 0 : known_width(setup->machine);
    time_rows(&results, timeout);

    print_results(stdout, &results, format);
    if (!is_for_people(format)) print_advice(stderr, &results, "groestl-lab: ");
    if (output)
        save_file(output, write_document,
                  &(struct document){&results, format_of_file(output, format_name ? format : FORMAT_JSON)});
    for (size_t i = 0; i < results.count; i++)
        if (results.rows[i].cause) return FAILURE;
    return SUCCESS;
}
