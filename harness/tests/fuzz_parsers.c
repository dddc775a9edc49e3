// Feeds mutated files to the two parsers. It is seeded, and finds most under the sanitizers: fuzz-parsers [RUNS
// [SEED]].
#include "base/support.h"
#include "check/kat.h"
#include "cli/sum_line.h"
#include "expect.h"

#include <string.h>

enum { ROOM = 1024 };

#define TIMES_4(text) text text text text
static const char *const SAMPLES[] = {
    "# ShortMsgKAT_16.txt\n# Principal Submitter: x\nLen = 0\nMsg = 00\nMD = 1A52\n\nLen = 9\r\nMsg = C080\r\nMD = "
    "de84",
    "Seed = " TIMES_4(TIMES_4(TIMES_4("6CD4"))) "\n\nj = 0\nMD = 10A5\n\nj = 1\nMD = F651\n",
    "\xef\xbb\xbfRepeat = 16777216\nText = abcdefgh\nMD = 5F87F9\n",
    "\\" TIMES_4(TIMES_4("1a52")) " *a\\nb\\\\c",
    "GROESTL32 (a (b) c) = 1A52d11d",
};

static size_t mutate(uint64_t *random, char *text, size_t size) {
    static const char likely[] = "\n\r\\ =#()*-09afgLMj\xff\xfe";
    const size_t at = random_below(random, size), span = random_below(random, size - at + 1);
    switch (random_below(random, 5)) {
    case 0: text[at] = (char)random_next(random); return size;
    case 1: text[at] = likely[random_below(random, sizeof likely)]; return size;
    case 2: return at + 1;
    case 3:
        if (span == size) return size;
        memmove(text + at, text + at + span, size - at - span);
        return size - span;
    default:
        if (size + span >= ROOM) return size;
        memmove(text + at + span, text + at, size - at);
        return size + span;
    }
}

static bool try_vectors(char *text, size_t size) {
    FILE *stream = present(fmemopen(text, size, "r"));
    struct kat_file file;
    struct kat_error error;
    const bool ok = kat_read(&file, stream, "fuzz", &error);
    fclose(stream);
    EXPECT(ok || (error.cause[0] && error.line >= 1 && error.line <= size + 1));
    if (!ok) return false;
    EXPECT(file.count && file.digest_bits >= 8 && file.digest_bits <= 512 && file.digest_bits % 8 == 0);
    for (size_t i = 0; i < file.count && file.kind == KAT_MESSAGES; i++)
        EXPECT(file.records[i].number <= 8 * (uint64_t)file.records[i].size);
    kat_free(&file);
    return true;
}

// A line that parses must survive being written and read again.
static bool try_sum_line(const char *text, size_t size, bool tag) {
    char *line = present(strndup(text, size)), again[3 * ROOM] = "";
    struct file_job first, second;
    const bool ok = parse_sum_line(line, 0, &first);
    if (ok) {
        FILE *stream = present(fmemopen(again, sizeof again, "w"));
        print_sum_line(stream, (struct line_style){.tag = tag}, first.name, first.expected, first.bits);
        fclose(stream);
        again[strlen(again) - 1] = 0;
        EXPECT(parse_sum_line(again, first.bits, &second) && strcmp(first.name, second.name) == 0 &&
               memcmp(first.expected, second.expected, first.bits / 8) == 0);
    }
    free(line);
    return ok;
}

int main(int argc, char **argv) {
    const unsigned long runs = argc > 1 ? strtoul(argv[1], NULL, 10) : 5000;
    uint64_t random = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    unsigned long vectors = 0, lines = 0;
    for (unsigned long run = 0; run < runs; run++) {
        char text[ROOM];
        size_t size = (size_t)snprintf(text, ROOM, "%s", SAMPLES[run % LENGTH_OF(SAMPLES)]);
        for (size_t n = 1 + random_below(&random, 3); n; n--) size = mutate(&random, text, size);
        vectors += try_vectors(text, size);
        lines += try_sum_line(text, size, run % 2);
    }
    printf("%lu runs: %lu were vector files, %lu were digest lines\n", runs, vectors, lines);
    EXPECT(vectors > runs / 100 && lines > runs / 100); // or the mutations reach nothing
    return TEST_STATUS;
}
