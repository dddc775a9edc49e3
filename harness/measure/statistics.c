#include "statistics.h"

#include "hasher/support.h"

#include <math.h>

static const double CLUSTER_START = 0.10, CLUSTER_WIDTH = 0.03;
static const double NOISY_SPREAD = 0.10;
static const double RUN_TO_RUN = 0.01; // differences below this do not repeat, however tight the samples

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, ascending);
    const double at = share * (double)(count - 1), below = values[(size_t)at], above = values[(size_t)ceil(at)];
    return below == above ? below : below + (at - floor(at)) * (above - below);
}

struct figure summarise(const struct sample *samples, size_t count, double limit) {
    struct figure figure = {.taken = count};
    for (size_t i = 0; i < count; i++) figure.quiet += samples[i].crowding <= limit;
    figure.noisy = figure.quiet < ENOUGH_SAMPLES;

    double *values = allocate(count, sizeof *values);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (figure.noisy || samples[i].crowding <= limit) values[used++] = samples[i].cycles_per_byte;
    figure.kept = used < KEPT_SAMPLES ? used : KEPT_SAMPLES;
    for (size_t i = 0; i < figure.kept; i++) figure.samples[i] = values[i * used / figure.kept];

    const double range = quantile(values, used, 0.75) - quantile(values, used, 0.25);
    // A neighbour that the probes miss can leave a second, slower cluster. The figure is the middle of the first.
    const double low = quantile(values, used, CLUSTER_START), high = low + CLUSTER_WIDTH * fabs(low);
    while (!figure.noisy && used > 1 && values[used - 1] > high) used--;
    figure.cycles_per_byte = quantile(values, used, 0.5);
    figure.spread = figure.cycles_per_byte > 0 ? range / figure.cycles_per_byte : 1;
    figure.noisy |= figure.spread > NOISY_SPREAD;
    free(values);
    return figure;
}

bool are_tied(const struct figure *a, const struct figure *b) {
    const double noise = fmax((a->spread + b->spread) / 2, RUN_TO_RUN);
    return fabs(a->cycles_per_byte - b->cycles_per_byte) <= noise * fmin(a->cycles_per_byte, b->cycles_per_byte);
}
