// What `ebash` prints: the checksums, the tries and the quartiles, or one row for each kernel and length.
#include "ebash.h"

static const size_t LENGTHS[] = {LENGTH_LONG, 4096, 1536, 576, 64, 8};

static void print_tries(FILE *out, const struct entry *entries, size_t count, enum format format) {
    struct table table = {0};
    add_headings(&table, "kernel,model,checksums,cycles at 1536 bytes, ");
    end_header(&table);
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        add_text(&table, "%s", entry->hasher->name);
        add_text(&table, "%s", entry->hasher->defect ? "" : model_of(entry));
        add_text(&table, "%s", entry_passed(entry) ? "ok" : entry->cause[0] ? "FAILED" : "skipped");
        if (entry_passed(entry))
            add_value(&table, "%.0f%s", try_cycles(entry), entry->try_interrupted ? "?" : "");
        else
            add_value(&table, "%s", "");
        if (entry_passed(entry) && supercop_objection(entry->hasher))
            add_text(&table, "SUPERCOP would reject it: %s", supercop_objection(entry->hasher));
        else if (hasher_runs(entry->hasher))
            add_text(&table, "%s", entry->selected ? "selected" : entry->cause);
        else
            add_text(&table, "this CPU lacks %s", entry->hasher->lacks);
    }
    print_table(out, &table, format);
}

static void print_quartiles(FILE *out, const struct entry *entries, size_t count, enum format format) {
    static const char *const names[] = {"quartile 1", "median", "quartile 3"};
    struct table table = {0};
    add_headings(&table, "kernel,cycles/byte");
    for (size_t i = 0; i < LENGTH_OF(LENGTHS); i++)
        add_text(&table, LENGTHS[i] == LENGTH_LONG ? "long" : "%zu", LENGTHS[i]);
    end_header(&table);
    for (const struct entry *entry = entries; entry < entries + count; entry++)
        for (unsigned which = 1; entry->sweep && which <= 3; which++) {
            add_text(&table, "%s", entry->hasher->name);
            add_text(&table, "%s", names[which - 1]);
            for (size_t i = 0; i < LENGTH_OF(LENGTHS); i++)
                add_value(&table, "%.2f%s", sweep_quartile(entry->sweep, LENGTHS[i], which),
                          entry->sweep_interrupted ? "?" : "");
        }
    print_table(out, &table, format);
}

static void print_primitive(FILE *out, const struct entry *entries, size_t count, enum format format) {
    const struct entry *passed = entries;
    while (passed < entries + count && !entry_passed(passed)) passed++;
    const char *item = format == FORMAT_MARKDOWN ? "- " : "";
    fprintf(out, "\ncrypto_hash/groestl%u\n\n", entries->bits);
    if (passed < entries + count)
        fprintf(out, "%schecksumsmall %s\n%schecksumbig   %s\n\n", item, passed->checksums[CHECKSUM_SMALL], item,
                passed->checksums[CHECKSUM_BIG]);
    print_tries(out, entries, count, format);
    if (passed == entries + count) return;
    fputc('\n', out);
    print_quartiles(out, entries, count, format);
}

static void add_row(struct table *table, const struct ebash *ebash, const struct entry *entry, size_t length) {
    double quartiles[3] = {0};
    for (unsigned which = 1; entry_passed(entry) && which <= 3; which++)
        quartiles[which - 1] = entry->sweep ? sweep_quartile(entry->sweep, length, which)
                                            : stabilized_quartile(entry->tries, TRY_TIMINGS, which) / TRY_LENGTH;
    const double spread = quartiles[1] > 0 ? (quartiles[2] - quartiles[0]) / quartiles[1] : 1;
    const struct cell cell = {.hasher = entry->hasher,
                              .bits = entry->bits,
                              .length = length,
                              .messages = 1,
                              .figure = {.cycles_per_byte = quartiles[1],
                                         .spread = spread,
                                         .noisy = is_too_wide(spread) || was_interrupted(entry)}};
    add_common_columns(table, &ebash->setup, &cell, entry_passed(entry));
    add_number(table, entry_passed(entry), "%.3f", quartiles[0]);
    add_number(table, entry_passed(entry), "%.3f", quartiles[2]);
    add_text(table, "%s", model_of(entry));
    add_value(table, "%s", entry->selected ? "true" : "false");
    for (enum checksum_kind kind = 0; kind < CHECKSUM_KINDS; kind++) add_text(table, "%s", entry->checksums[kind]);
    add_call_columns(table, &ebash->setup, &cell, entry_passed(entry));
    add_text(table, "%s", supercop_objection(entry->hasher) ? supercop_objection(entry->hasher) : "");
}

static void print_rows(FILE *out, const struct ebash *ebash, enum format format) {
    struct table table = {0};
    add_headings(&table, COMMON_COLUMNS ",quartile1,quartile3,model,selected,checksumsmall,checksumbig," CALL_COLUMNS
                                        ",supercop_rejects");
    end_header(&table);
    for (size_t i = 0; i < ebash->procedure.count; i++) {
        const struct entry *entry = &ebash->procedure.entries[i];
        for (size_t k = 0; k < LENGTH_OF(LENGTHS); k++)
            if (entry->sweep || LENGTHS[k] == TRY_LENGTH) add_row(&table, ebash, entry, LENGTHS[k]);
    }
    char method[64];
    snprintf(method, sizeof method, "\"supercop\": \"%s\", \"long\": [%d, %d]", SUPERCOP_RELEASE, EVERY_LENGTH_TO / 2,
             EVERY_LENGTH_TO);
    print_for_programs(out, &ebash->setup, method, &table, format);
}

void print_ebash(FILE *out, const struct ebash *ebash, enum format format) {
    if (!is_for_people(format)) {
        print_rows(out, ebash, format);
        return;
    }
    print_setup(out, &ebash->setup, format);
    const struct procedure *procedure = &ebash->procedure;
    for (size_t from = 0, to = 0; from < procedure->count; from = to) {
        while (to < procedure->count && procedure->entries[to].bits == procedure->entries[from].bits) to++;
        print_primitive(out, procedure->entries + from, to - from, format);
    }
}
