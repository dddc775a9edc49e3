// Buffers that reveal stray accesses: pages that fault at both ends, and known bytes in between.
#include "trial.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MARGIN = 64, CANARY = 0xa5 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); } // at least GUARDED_SIZE

static uint8_t *page_of(size_t slot) {
    static uint8_t *pages[GUARDED_SLOTS];
    if (!pages[slot]) {
        const size_t page = page_size();
        uint8_t *three = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
        const bool ok = three != MAP_FAILED && mprotect(three + page, page, PROT_READ | PROT_WRITE) == 0;
        pages[slot] = present(ok ? three + page : NULL);
    }
    return pages[slot];
}

static size_t margin(size_t room) { return room < MARGIN ? room : MARGIN; }
static size_t margin_before(size_t slot, const uint8_t *bytes) { return margin((size_t)(bytes - page_of(slot))); }
static size_t margin_after(size_t slot, const uint8_t *end) {
    return margin((size_t)(page_of(slot) + page_size() - end));
}

uint8_t *place(size_t slot, size_t size, int placement) {
    uint8_t *bytes = page_of(slot);
    if (placement != AT_START) bytes += placement == AT_END ? page_size() - size : MARGIN + (size_t)placement;
    const size_t before = margin_before(slot, bytes);
    memset(bytes - before, CANARY, before + size + margin_after(slot, bytes + size));
    return bytes;
}

bool is_untouched_around(size_t slot, const uint8_t *bytes, size_t size) {
    uint8_t canaries[MARGIN];
    memset(canaries, CANARY, MARGIN);
    const size_t before = margin_before(slot, bytes);
    return memcmp(bytes - before, canaries, before) == 0 &&
           memcmp(bytes + size, canaries, margin_after(slot, bytes + size)) == 0;
}

const char *describe_placement(int placement) {
    static char text[40];
    snprintf(text, sizeof text, "at offset %d", placement);
    return placement == AT_START ? "just after a guard page" : placement == AT_END ? "just before a guard page" : text;
}
