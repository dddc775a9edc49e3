// --load: a user's own code as further hashers. What cannot be loaded stays in the list, to be reported as failed.
#include "base/isolate.h"
#include "base/shared_object.h"
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_source(const char *path, const struct stat *status) {
    static const char *const endings[] = {".asm", ".nasm", ".s", ".c", ".cc", ".cpp"};
    const char *ending = strrchr(path, '.');
    bool found = S_ISDIR(status->st_mode);
    for (size_t i = 0; ending && i < LENGTH_OF(endings); i++) found |= strcasecmp(ending, endings[i]) == 0;
    return found;
}

// load.py leaves in `object` a shared object, or else one line on why there is none.
static bool build(const char *source, const char *object, char cause[CAUSE_TEXT]) {
    char *unused = allocate_shared(CAUSE_TEXT);
    const pid_t child = fork_apart(unused);
    if (child == 0)
        hand_over_to_python("load", (const char *[]){source, object, inspect_machine(false)->architecture, NULL});
    int status = 1;
    if (child > 0) waitpid(child, &status, 0);
    free_shared(unused, CAUSE_TEXT);
    if (status == 0) return true;
    FILE *note = fopen(object, "r");
    if (!note || !fgets(cause, CAUSE_TEXT, note)) snprintf(cause, CAUSE_TEXT, "it could not be built");
    if (note) fclose(note);
    return false;
}

static bool build_and_load(struct hasher *hasher, const char *source, enum algorithm algorithm, unsigned bits,
                           unsigned timeout, char cause[CAUSE_TEXT]) {
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX], object[PATH_MAX + 16];
    snprintf(folder, sizeof folder, "%s/groestl-lab-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder)) quit(FAILURE, "cannot write '%s': %s", folder, strerror(errno));
    snprintf(object, sizeof object, "%s/loaded.so", folder);
    const bool loaded = build(source, object, cause) && loaded_hasher(hasher, object, algorithm, bits, timeout, cause);
    unlink(object);
    rmdir(folder);
    return loaded;
}

static bool is_taken(const struct hashers *all, const char *name, unsigned family) {
    for (size_t i = 0; i < all->count; i++)
        if (all->at[i].family == family && strcmp(all->at[i].name, name) == 0) return true;
    return false;
}

// The file's own name, unless another row has it.
static const char *name_of(const struct hashers *all, const char *path, const char *whole_path, unsigned family) {
    char name[PATH_MAX];
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/') end--;
    snprintf(name, sizeof name, "%.*s", (int)end, path);
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    if (!last[strspn(last, ".")]) last = strrchr(whole_path, '/') + 1;
    if (is_taken(all, last, family)) last = is_taken(all, name, family) ? whole_path : name;
    char *copy = present(strdup(last));
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
    return copy;
}

static void add_guest(struct hashers *all, const char *path, const struct selection *selection, unsigned timeout) {
    char whole_path[PATH_MAX], cause[CAUSE_TEXT] = "";
    struct stat status;
    if (!realpath(path, whole_path) || stat(whole_path, &status) != 0 || access(whole_path, R_OK) != 0)
        quit(FAILURE, "cannot load '%s': %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        quit(FAILURE, "cannot load '%s': it is neither a file nor a folder", path);
    for (size_t i = 0; i < all->count; i++) // given twice
        if (all->at[i].loaded_from && strcmp(all->at[i].loaded_from, path) == 0) return;

    struct hasher hasher;
    const unsigned first_bits = (unsigned)selection->bits.at[0],
                   given_bits = selection->bits.count == 1 ? first_bits : 0;
    if (!(is_source(path, &status)
              ? build_and_load(&hasher, path, selection->algorithm, given_bits, timeout, cause)
              : loaded_hasher(&hasher, whole_path, selection->algorithm, given_bits, timeout, cause)))
        hasher = (struct hasher){.algorithm = selection->algorithm,
                                 .family = groestl_family(first_bits),
                                 .only_bits = first_bits,
                                 .lanes = 1,
                                 .min_lanes = 1,
                                 .hash_many = hash_in_turn,
                                 .defect = present(strdup(cause))};
    hasher.name = name_of(all, path, whole_path, hasher.family);
    hasher.loaded_from = path;
    add_hasher(all, hasher);
}

const struct hashers *with_guests(const struct target *target, const struct words *paths, struct selection *selection,
                                  bool bits_given, unsigned timeout) {
    const struct hashers *built_in = &target->hashers;
    if (!paths->count) return built_in;
    if (target->simulator) quit(WRONG_CALL, "--load is for the lab that runs on this CPU");
    if (!can_open_shared_objects()) quit(WRONG_CALL, "--load needs a lab that is not linked statically");
    if (selection->algorithm > GROESTL0) quit(WRONG_CALL, "--load takes Grøstl and Grøstl-0 only");
    static struct hashers all;
    all = *built_in;
    for (size_t i = 0; i < paths->count; i++) add_guest(&all, paths->at[i], selection, timeout);

    // A digest size that is not a default one comes with the code that gives it.
    for (size_t i = built_in->count; !bits_given && i < all.count; i++) {
        struct numbers *bits = &selection->bits;
        size_t k = 0;
        while (k < bits->count && !hasher_gives(&all.at[i], (unsigned)bits->at[k])) k++;
        if (k == bits->count) bits->at[bits->count++] = all.at[i].only_bits;
    }
    return &all;
}
