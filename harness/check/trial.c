// Recording and showing what a check finds.
#include "trial.h"

#include <stdarg.h>
#include <string.h>

void still_alive(const struct trial *trial) { set_deadline(trial->plan->timeout); }

void attempt(struct trial *trial, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->verdict->subject, sizeof trial->verdict->subject, format, arguments);
    va_end(arguments);
    trial->verdict->cases[trial->verdict->check]++;
    still_alive(trial);
}

bool fail(struct trial *trial, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->verdict->cause, sizeof trial->verdict->cause, format, arguments);
    va_end(arguments);
    return false;
}

bool expect(struct trial *trial, const char *what, const uint8_t *expected, const uint8_t *actual, size_t size) {
    size_t first = 0;
    while (first < size && expected[first] == actual[first]) first++;
    if (first == size) return true;
    trial->verdict->state_size = size;
    memcpy(trial->verdict->expected, expected, size);
    memcpy(trial->verdict->actual, actual, size);
    return fail(trial, "%s is wrong, first at byte %zu", what, first);
}

bool given(struct trial *trial, const char *name, const uint8_t *bytes, size_t size) {
    if (trial->verdict->input_count == MAX_INPUTS || !size) return false;
    struct input *input = &trial->verdict->inputs[trial->verdict->input_count++];
    snprintf(input->name, sizeof input->name, "%s", name);
    input->size = size;
    memcpy(input->bytes, bytes, size < SHOWN_INPUT ? size : SHOWN_INPUT);
    return false;
}

static void show_input(FILE *out, const struct input *input) {
    fprintf(out, "  Input %s = ", input->name);
    for (size_t i = 0; i < input->size && i < SHOWN_INPUT; i++) fprintf(out, "%02x", input->bytes[i]);
    if (input->size > SHOWN_INPUT) fprintf(out, "... (%zu bytes)", input->size);
    fputc('\n', out);
}

// A digest is the end of a state, so one that is no whole number of columns starts part of the way down.
static void show_row(FILE *out, const struct verdict *verdict, const uint8_t *bytes, size_t row) {
    const size_t missing = -verdict->state_size % 8;
    for (size_t at = row; at < missing + verdict->state_size; at += 8) {
        const size_t i = at - missing;
        if (at < missing)
            fputs("    ", out);
        else if (bytes == verdict->actual && bytes[i] != verdict->expected[i])
            fprintf(out, "[%02x]", bytes[i]);
        else
            fprintf(out, " %02x ", bytes[i]);
    }
}

void show_difference(FILE *out, const struct verdict *verdict) {
    for (size_t i = 0; i < verdict->input_count; i++) show_input(out, &verdict->inputs[i]);
    const int width = 4 * (int)((verdict->state_size + 7) / 8);
    fprintf(out, "         %-*s    got, with [wrong] bytes\n", width, "expected");
    for (size_t row = 0; row < 8; row++) {
        fprintf(out, "  row %zu ", row);
        show_row(out, verdict, verdict->expected, row);
        fputs("  | ", out);
        show_row(out, verdict, verdict->actual, row);
        fputc('\n', out);
    }
}
