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

const struct row *baseline_of(const struct results *results, const struct row *row, const char *pattern) {
    for (const struct row *other = results->rows; pattern && other < results->rows + results->count; other++)
        if (other->bits == row->bits && other->hasher->algorithm == row->hasher->algorithm && has_figures(other) &&
            goes_by(other->hasher, pattern))
            return other;
    return NULL;
}

static void add_speed_up(struct table *table, const struct results *results, const struct row *row, size_t column) {
    const struct row *baseline = has_figures(row) ? baseline_of(results, row, results->selection.baseline) : NULL;
    const struct figure *own = &row->cells[column].figure, *other = baseline ? &baseline->cells[column].figure : own;
    const bool exists = baseline && own->cycles_per_byte > 0 && other->cycles_per_byte > 0;
    const struct speed_up speed_up =
        exists ? speed_up_over(other, own, results->setup.simulator) : (struct speed_up){0};
    add_text(table, "%s", exists ? baseline->hasher->name : "");
    add_number(table, exists, "%.4f", speed_up.factor);
    add_number(table, exists, "%.4f", speed_up.low);
    add_number(table, exists, "%.4f", speed_up.high);
}

void print_results(FILE *out, const struct results *results, enum format format) {
    if (is_for_people(format)) {
        print_ranking(out, results, format);
        return;
    }
    struct table table = {0};
    add_headings(&table, COMMON_COLUMNS);
    for (size_t k = 0; k < fact_count(results); k++) add_text(&table, "%s", results->setup.simulator->facts[k]);
    add_headings(&table,
                 "other_cycles_per_byte,other_share," CALL_COLUMNS ",baseline,speed_up,speed_up_low,speed_up_high");
    if (format == FORMAT_JSON) add_headings(&table, "samples_taken,samples_quiet,samples");
    end_header(&table);
    for (const struct row *row = results->rows; row < results->rows + results->count; row++)
        for (const struct cell *cell = row->cells; cell < row->cells + row->lengths; cell++) {
            add_common_columns(&table, &results->setup, cell, has_figures(row));
            for (size_t k = 0; k < fact_count(results); k++) add_number(&table, has_figures(row), "%g", cell->facts[k]);
            const bool has_two_speeds = has_figures(row) && cell->figure.other_share > 0;
            add_number(&table, has_two_speeds, "%.3f", cell->figure.other_cycles_per_byte);
            add_number(&table, has_two_speeds, "%.2f", cell->figure.other_share);
            add_call_columns(&table, &results->setup, cell, has_figures(row));
            add_speed_up(&table, results, row, (size_t)(cell - row->cells));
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
