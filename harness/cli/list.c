#include "cli.h"

static const char HELP[] = "Usage: groestl-lab list [OPTION...]\n\n"
                           "Shows the kernels, what they need, and why one cannot run here. `default` marks\n"
                           "those that libgroestl picks on this CPU, for one message and for many.\n\n"
                           "Options:\n"
                           "  --kernel GLOB     Only these kernels; may repeat\n"
                           "  --bits LIST       Only the families of these digest sizes (default 256,512)\n"
                           "  --algorithm NAME  groestl (default), groestl0 or fugue256\n"
                           "  --format NAME     table (default), markdown, csv or json\n\n"
                           "Examples:\n"
                           "  groestl-lab list\n"
                           "  groestl-lab list --kernel 'avx*' --format csv\n";

static const char *yes_or_no(bool value, enum format format) {
    return format == FORMAT_JSON ? (value ? "true" : "false") : value ? "yes" : "no";
}

static void add_row(struct table *table, const struct hasher *hasher, enum format format) {
    add_text(table, "%s", hasher->name);
    if (!is_for_people(format)) add_text(table, "%s", ALGORITHM_NAMES[hasher->algorithm]);
    add_value(table, "%u", hasher->family);
    add_value(table, "%u", hasher->lanes);
    add_value(table, "%s", yes_or_no(hasher->constant_time, format));
    add_text(table, "%s", hasher->needs);
    if (!is_for_people(format)) {
        add_text(table, "%s", hasher_runs(hasher) ? "ok" : "unsupported");
        add_text(table, "%s", hasher->lacks);
        add_value(table, "%s", yes_or_no(hasher->is_default, format));
    } else if (hasher_runs(hasher)) {
        add_text(table, "%s", hasher->is_default ? "yes, default" : "yes");
    } else {
        add_text(table, "no: lacks %s", hasher->lacks);
    }
    add_text(table, "%s", hasher->technique);
}

enum status run_list(int argc, char **argv, const struct target *target) {
    struct selection selection = {.listed_only = true};
    const char *bits = DEFAULT_BITS, *algorithm = "groestl", *format_name = "table";
    const struct flag flags[] = {{"kernel", .values = &selection.patterns},
                                 {"bits", .value = &bits},
                                 {"algorithm", .value = &algorithm},
                                 {"format", .value = &format_name},
                                 {0}};
    read_flags(argc, argv, flags, HELP, false);
    selection.bits = read_digest_sizes(bits);
    selection.algorithm = read_algorithm(algorithm);
    const enum format format = read_format(format_name);
    static struct hashers chosen;
    select_hashers(&chosen, &target->hashers, &selection);

    struct table table = {0};
    add_headings(&table, is_for_people(format)
                             ? "kernel,bits,lanes,constant-time,needs,runs here,technique"
                             : "kernel,algorithm,bits,lanes,constant_time,requires,status,lacks,default,technique");
    end_header(&table);
    for (size_t i = 0; i < chosen.count; i++) add_row(&table, &chosen.at[i], format);
    print_document(stdout, &table, format, "kernels");
    return SUCCESS;
}
