// The results of `bench` for programs: one row for each kernel, size and length, as CSV or JSON.
#include "results.h"

#include <string.h>

static void add_samples(struct table *table, const struct figure *figure) {
    char text[KEPT_SAMPLES * 16] = "";
    for (size_t i = 0; i < figure->kept; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%.5g", i ? "," : "", figure->samples[i]);
    add_value(table, "%zu", figure->taken);
    add_value(table, "%zu", figure->quiet);
    add_value(table, "[%s]", text);
}

void print_results(FILE *out, const struct results *results, enum format format) {
    if (is_for_people(format)) {
        print_ranking(out, results, format);
        return;
    }
    struct table table = {0};
    add_headings(&table, COMMON_COLUMNS);
    for (size_t k = 0; k < fact_count(results); k++) add_text(&table, "%s", results->setup.simulator->facts[k]);
    add_headings(&table, "other_cycles_per_byte,other_share");
    if (format == FORMAT_JSON) add_headings(&table, "samples_taken,samples_quiet,samples");
    end_header(&table);
    for (const struct row *row = results->rows; row < results->rows + results->count; row++)
        for (const struct cell *cell = row->cells; cell < row->cells + results->lengths.count; cell++) {
            add_common_columns(&table, &results->setup, cell, has_figures(row));
            for (size_t k = 0; k < fact_count(results); k++) add_number(&table, has_figures(row), "%g", cell->facts[k]);
            const bool has_two_speeds = has_figures(row) && cell->figure.other_share > 0;
            add_number(&table, has_two_speeds, "%.3f", cell->figure.other_cycles_per_byte);
            add_number(&table, has_two_speeds, "%.2f", cell->figure.other_share);
            if (format == FORMAT_JSON) add_samples(&table, &cell->figure);
        }
    char method[320];
    snprintf(method, sizeof method,
             "\"seconds\": %g, \"long\": [%d, %d], \"always_busy\": %s,\n    \"thresholds\": {\"enough_samples\": %d, "
             "\"wanted_samples\": %d, \"anchor\": 0.5, \"cluster_width\": %g, \"noisy_spread\": %g, \"tie\": %g}",
             results->session.seconds, SLOPE_FROM, SLOPE_TO, results->session.always_busy ? "true" : "false",
             ENOUGH_SAMPLES, WANTED_SAMPLES, CLUSTER_WIDTH, NOISY_SPREAD, TIE);
    print_for_programs(out, &results->setup, method, &table, format);
}
