// Reading the command line.
#include "cli.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

static void set_flag(const struct flag *flag) {
    if (flag->on) *flag->on = true;
    if (flag->choice) *flag->choice = flag->name;
    if (flag->value) *flag->value = optarg;
    if (!flag->values) return;
    if (flag->values->count == MAX_WORDS) quit(WRONG_CALL, "--%s is given more than %d times", flag->name, MAX_WORDS);
    flag->values->at[flag->values->count++] = optarg;
}

int read_flags(int argc, char **argv, const struct flag *flags, const char *help, bool takes_operands) {
    enum { MOST = 24, VERSION = 256, FIRST_CODE };
    struct option options[MOST + 3] = {{"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, VERSION}};
    char letters[MOST + 3] = ":h";
    for (int i = 0; flags[i].name; i++) {
        const int code = flags[i].letter ? flags[i].letter : FIRST_CODE + i;
        const int argument = flags[i].on || flags[i].choice ? no_argument : required_argument;
        options[i + 2] = (struct option){flags[i].name, argument, NULL, code};
        letters[strlen(letters)] = flags[i].letter;
    }
    for (int code = 0; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (code == 'h') {
            fputs(help, stdout);
            flush_output();
            exit(SUCCESS);
        }
        if (code == VERSION) print_version();
        if (code == ':') quit(WRONG_CALL, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < VERSION && !strchr(letters, optopt))
            quit(WRONG_CALL, "unknown option '-%c'; see groestl-lab %s --help", optopt, argv[0]);
        if (code == '?')
            quit(WRONG_CALL, "unknown or ambiguous option '%s'; see groestl-lab %s --help", argv[optind - 1], argv[0]);
        for (int i = 0; flags[i].name; i++)
            if (options[i + 2].val == code) set_flag(&flags[i]);
    }
    if (optind < argc && !takes_operands)
        quit(WRONG_CALL, "unexpected argument '%s'; see groestl-lab %s --help", argv[optind], argv[0]);
    return optind;
}

static bool is_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && !errno && *number >= least && *number <= most;
}

uint64_t read_number(const char *flag, const char *text, uint64_t least, uint64_t most) {
    uint64_t number = 0;
    if (!is_number(text, least, most, &number))
        quit(WRONG_CALL, "bad --%s '%s': give a whole number from %" PRIu64 " to %" PRIu64, flag, text, least, most);
    return number;
}

unsigned read_timeout(const char *text) {
    return text ? (unsigned)read_number("timeout", text, 1, 86400) : DEFAULT_TIMEOUT;
}

double read_seconds(const char *text) {
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds >= 0.01 && seconds <= 3600))
        quit(WRONG_CALL, "bad --seconds '%s': give a number from 0.01 to 3600", text);
    return seconds;
}

size_t read_choice(const char *flag, const char *text, const char *const *names, size_t count) {
    char choices[200] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcmp(text, names[i]) == 0) return i;
        const char *joint = i == 0 ? "" : i + 1 == count ? " or " : ", ";
        snprintf(choices + strlen(choices), sizeof choices - strlen(choices), "%s%s", joint, names[i]);
    }
    quit(WRONG_CALL, "bad --%s '%s': give %s", flag, text, choices);
}

enum format read_format(const char *text) { return read_choice("format", text, FORMAT_NAMES, FORMAT_COUNT); }

enum algorithm read_algorithm(const char *text) {
    return read_choice("algorithm", text, ALGORITHM_NAMES, OWN_ALGORITHMS);
}

unsigned read_digest_size(const char *text) {
    uint64_t bits = 0;
    if (!is_number(text, 8, 512, &bits) || bits % 8)
        quit(WRONG_CALL, "bad --bits '%s': give a multiple of 8 from 8 to 512", text);
    return (unsigned)bits;
}

void add_to_list(struct numbers *list, size_t value) {
    size_t seen = 0;
    while (seen < list->count && list->at[seen] != value) seen++;
    if (seen == MAX_LIST) quit(WRONG_CALL, "a list has more than %d values", MAX_LIST);
    if (seen == list->count) list->at[list->count++] = value;
}

static void add_size(struct numbers *list, const char *text) { add_to_list(list, read_digest_size(text)); }

static void add_lengths(struct numbers *list, const char *text) {
    uint64_t first = LENGTH_LONG, last = LENGTH_LONG, step = 1;
    char *copy = present(strdup(text)), *by = copy, *to = strsep(&by, ":");
    const char *from = strsep(&to, "-");
    const bool is_range = is_number(from, 0, MAX_LENGTH, &first) &&
                          is_number(to ? to : from, first, MAX_LENGTH, &last) &&
                          (!by || (to && is_number(by, 1, MAX_LENGTH, &step)));
    free(copy);
    if (strcmp(text, "long") == 0)
        first = last = LENGTH_LONG;
    else if (!is_range)
        quit(WRONG_CALL,
             "bad length '%s': give long, a number of bytes from 0 to %d, or a rising range such as 1-256 "
             "or 64-4096:64",
             text, MAX_LENGTH);
    for (; first <= last; first += step) add_to_list(list, (size_t)first);
}

static struct numbers read_list(const char *text, void (*add_item)(struct numbers *, const char *)) {
    struct numbers list = {0};
    char *copy = present(strdup(text));
    for (char *rest = copy; rest;) {
        const char *item = strsep(&rest, ",");
        add_item(&list, item + strspn(item, " "));
    }
    free(copy);
    return list;
}

struct numbers read_digest_sizes(const char *text) { return read_list(text, add_size); }
struct numbers read_lengths(const char *text) { return read_list(text, add_lengths); }

size_t read_message_count(const char *text, const struct numbers *lengths) {
    const size_t messages = (size_t)read_number("messages", text, 1, MAX_MESSAGES);
    for (size_t i = 0; i < lengths->count; i++)
        if (workload_size(lengths->at[i], 1) > MAX_LENGTH / messages)
            quit(WRONG_CALL, "%zu messages of these lengths would take more than %d MiB", messages, MAX_LENGTH >> 20);
    return messages;
}
