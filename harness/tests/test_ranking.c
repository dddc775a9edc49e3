// What `bench` says of made-up cores and made-up figures.
#include "cli/results.h"
#include "expect.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_named(const char *vendor, unsigned family, unsigned model, const char *kind, const char *name) {
    struct machine machine = {.family = family, .model = model, .core_kind = kind};
    snprintf(machine.vendor, sizeof machine.vendor, "%s", vendor);
    name_core(&machine);
    return strcmp(machine.microarchitecture, name) == 0;
}

static void test_names_of_cores(void) {
    EXPECT(is_named("AuthenticAMD", 25, 1, "", "Zen 3") && is_named("AuthenticAMD", 25, 17, "", "Zen 4"));
    EXPECT(is_named("GenuineIntel", 6, 151, "performance", "Golden Cove"));
    EXPECT(is_named("GenuineIntel", 6, 151, "efficiency", "Gracemont"));
    EXPECT(is_named("", 0x41, 0xd4f, "", "Neoverse V2") && is_named("", 0x41, 0xd05, "efficiency", "Cortex-A55"));
    EXPECT(is_named("CentaurHauls", 6, 15, "", "") && is_named("GenuineIntel", 6, 1, "", ""));
}

static void test_kinds_of_cores(void) {
    static const char *const kinds[] = {"efficiency", "middle", "performance"};
    char folder[] = "cores-XXXXXX", path[3][64];
    EXPECT(mkdtemp(folder) != NULL);
    for (int core = 0; core < 3; core++) {
        snprintf(path[core], sizeof *path, "%s/cpu%d", folder, core);
        mkdir(path[core], 0777);
        snprintf(path[core], sizeof *path, "%s/cpu%d/cpu_capacity", folder, core);
        FILE *file = present(fopen(path[core], "w"));
        fprintf(file, "%d\n", 400 + 312 * core);
        fclose(file);
        EXPECT(strcmp(kind_by_capacity(folder, core), core ? "performance" : "") == 0);
    }
    for (int core = 0; core < 3; core++) EXPECT(strcmp(kind_by_capacity(folder, core), kinds[core]) == 0);
    for (int core = 0; core < 3; core++) {
        unlink(path[core]);
        *strrchr(path[core], '/') = 0;
        rmdir(path[core]);
    }
    rmdir(folder);
}

static struct hasher chosen = {.name = "chosen", .constant_time = true, .is_default = true}, rival = {.name = "rival"};

static bool table_says(struct figure of_rival, const char *words) {
    static const struct machine machine = {
        .name = "Core i7", .microarchitecture = "Gracemont", .core_kind = "efficiency", .core = 9};
    static struct results results = {.setup.machine = &machine, .selection = {.bits = {1, {256}}, .messages = 1}};
    struct cell cells[] = {{.hasher = &chosen, .length = 64, .messages = 1, .figure.cycles_per_byte = 6},
                           {.hasher = &rival, .length = 64, .messages = 1, .figure = of_rival}};
    struct row rows[] = {{.hasher = &chosen, .bits = 256, .cells = cells, .lengths = 1},
                         {.hasher = &rival, .bits = 256, .cells = cells + 1, .lengths = 1}};
    results.rows = rows;
    results.count = 2;
    char *text = NULL;
    size_t size = 0;
    FILE *out = present(open_memstream(&text, &size));
    print_ranking(out, &results, FORMAT_TABLE);
    fclose(out);
    results.rows = NULL;
    const bool found = strstr(text, words);
    free(text);
    return found;
}

static void test_the_table(void) {
    const struct figure faster = {.cycles_per_byte = 5};
    const struct figure two = {.cycles_per_byte = 7, .other_cycles_per_byte = 5, .other_share = 0.2, .noisy = true};
    EXPECT(table_says(faster, "Core i7, Gracemont, on efficiency core 9"));
    EXPECT(table_says(two, "7.00*") && table_says(two, "  or    5.00") && table_says(two, "in up to 20% of samples"));
    EXPECT(table_says(two, "the kernel has two speeds") && !table_says(two, "busy"));
    EXPECT(!table_says(faster, "more cycles"));
    rival.constant_time = true;
    EXPECT(table_says(faster, "the default, chosen, takes 20% more cycles here than rival"));
    EXPECT(table_says(faster, "pass \"rival\" to `groestl_init_kernel`"));
    EXPECT(!table_says((struct figure){.cycles_per_byte = 5.98}, "more cycles") && !table_says(two, "more cycles"));
    EXPECT(!table_says((struct figure){.cycles_per_byte = 5, .noisy = true}, "more cycles"));
}

int main(void) {
    test_names_of_cores();
    test_kinds_of_cores();
    test_the_table();
    return TEST_STATUS;
}
