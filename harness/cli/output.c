// Results go to a temporary file beside their place and are renamed into it, so no run leaves half a file.
#include "results.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Those of other formats. scripts/groestl_lab/output.py has the same.
static const char KNOWN_ENDINGS[] =
    " tex pdf png svg html htm eps ps jpg jpeg gif webp tif tiff xml yaml yml toml tsv xls"
    " xlsx ods doc docx odt rtf gz xz bz2 zst zip tar ";

struct destination {
    char path[PATH_MAX];           // with links followed
    char temporary[PATH_MAX + 16]; // empty for a device, a pipe or our own output, which is appended to
    mode_t mode;
};

static NO_RETURN void give_up(const char *path, const struct destination *destination) {
    const int error = errno;
    if (destination && destination->temporary[0]) unlink(destination->temporary);
    quit(FAILURE, "cannot write '%s': %s", path, strerror(error));
}

// Unlike realpath, this also works when the last link's target does not exist yet.
static void follow_links(char path[PATH_MAX]) {
    char target[PATH_MAX];
    for (ssize_t length = 0; (length = readlink(path, target, sizeof target)) > 0;) {
        char *slash = strrchr(path, '/'), *name = target[0] == '/' || !slash ? path : slash + 1;
        snprintf(name, (size_t)(path + PATH_MAX - name), "%.*s", (int)length, target);
    }
}

static bool is_open_as(int descriptor, const struct stat *file) {
    struct stat open;
    return fstat(descriptor, &open) == 0 && open.st_dev == file->st_dev && open.st_ino == file->st_ino;
}

static void locate(struct destination *destination, const char *path) {
    const mode_t mask = umask(0);
    umask(mask);
    struct stat status = {.st_mode = S_IFREG | (0666 & ~mask)};
    const bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path)) give_up(path, NULL);
    errno = EISDIR;
    if (exists && (S_ISDIR(status.st_mode) || access(path, W_OK) != 0)) give_up(path, NULL);

    *destination = (struct destination){.mode = status.st_mode & 0777};
    if (!S_ISREG(status.st_mode) ||
        (exists && (is_open_as(STDOUT_FILENO, &status) || is_open_as(STDERR_FILENO, &status))))
        return;
    snprintf(destination->path, sizeof destination->path, "%s", path);
    follow_links(destination->path);
    snprintf(destination->temporary, sizeof destination->temporary, "%s.XXXXXX", destination->path);
}

static int create_temporary(struct destination *destination, const char *path) {
    const int descriptor = mkstemp(destination->temporary);
    if (descriptor < 0) give_up(path, NULL);
    return descriptor;
}

enum format format_of_file(const char *path) {
    static const char *const ours[] = {[FORMAT_MARKDOWN] = "md", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/')) return FORMAT_COUNT;
    for (enum format format = FORMAT_MARKDOWN; format < FORMAT_COUNT; format++)
        if (strcasecmp(dot + 1, ours[format]) == 0) return format;
    char *word = text_of(" %s ", dot + 1);
    if (strcasestr(KNOWN_ENDINGS, word))
        quit(WRONG_CALL,
             "cannot write a %s file: save .json, from which groestl-lab report makes .tex, .pdf, .png, .svg and .html",
             dot);
    free(word);
    return FORMAT_COUNT;
}

void insist_on_writable(const char *path) {
    struct destination destination;
    locate(&destination, path);
    if (!destination.temporary[0]) return;
    close(create_temporary(&destination, path));
    unlink(destination.temporary);
}

void save_file(const char *path, void (*write)(FILE *out, const void *content), const void *content) {
    struct destination destination;
    locate(&destination, path);
    const bool in_place = !destination.temporary[0];
    fflush(stdout);
    FILE *file = in_place ? fopen(path, "a") : fdopen(create_temporary(&destination, path), "w");
    if (!file) give_up(path, &destination);
    write(file, content);
    if (fflush(file) != 0 || ferror(file)) give_up(path, &destination);
    if (!in_place && (fchmod(fileno(file), destination.mode) != 0 || fsync(fileno(file)) != 0))
        give_up(path, &destination);
    if (fclose(file) != 0 || (!in_place && rename(destination.temporary, destination.path) != 0))
        give_up(path, &destination);
}
