// A table of text and numbers, printed in any of the lab's formats.
#ifndef LAB_TABLE_H
#define LAB_TABLE_H

#include "base/support.h"

#include <stdbool.h>

enum format { FORMAT_TABLE, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON, FORMAT_COUNT };
extern const char *const FORMAT_NAMES[FORMAT_COUNT];
static inline bool is_for_people(enum format format) { return format <= FORMAT_MARKDOWN; }

enum { JSON_FORMAT_NUMBER = 1 };

struct table_cell {
    char *text;
    bool is_value; // aligned right, and not quoted in JSON, where an empty one is null
};

// Cells are added from left to right. The first row is the header, which end_header closes.
struct table {
    struct table_cell *cells;
    size_t count, columns;
};

PRINTF_LIKE(2) void add_text(struct table *table, const char *format, ...);
PRINTF_LIKE(2) void add_value(struct table *table, const char *format, ...);
void add_headings(struct table *table, const char *separated_by_commas);
void end_header(struct table *table);

// Prints the table and frees it. As JSON it is an array with an object for each row.
void print_table(FILE *out, struct table *table, enum format format);

// The same, but as JSON it is a whole document with the rows under `key`.
void print_document(FILE *out, struct table *table, enum format format, const char *key);

// A name outside a table, which Markdown must not take for markup.
void print_text(FILE *out, const char *text, enum format format);

void start_json_document(FILE *out);
void print_json_string(FILE *out, const char *text);

#endif
