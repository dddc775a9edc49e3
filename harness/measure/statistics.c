#include "statistics.h"

#include "base/support.h"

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

static double cost_of(const struct sample *sample) { return sample->cycles_per_byte; }
static double duration_of(const struct sample *sample) { return sample->duration; }

// Collects one field of the samples that are within both limits, and returns how many they are.
static size_t collect(double *values, const struct sample *samples, size_t count,
                      double (*field)(const struct sample *), struct sample most) {
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (samples[i].crowding <= most.crowding && samples[i].duration <= most.duration)
            values[used++] = field(&samples[i]);
    return used;
}

bool is_too_wide(double spread) { return spread > NOISY_SPREAD; }

struct figure summarise(const struct sample *samples, size_t count, double limit) {
    double *values = allocate(count, sizeof *values);
    struct sample most = {.crowding = limit, .duration = INFINITY};
    struct figure figure = {.taken = count, .quiet = collect(values, samples, count, cost_of, most)};
    figure.noisy = figure.quiet < ENOUGH_SAMPLES;
    if (figure.noisy) most.crowding = INFINITY;

    size_t used = collect(values, samples, count, cost_of, most);
    figure.kept = used < KEPT_SAMPLES ? used : KEPT_SAMPLES;
    for (size_t i = 0; i < figure.kept; i++) figure.samples[i] = values[i * used / figure.kept];
    const double lower = quantile(values, used, 0.25), upper = quantile(values, used, 0.75);

    // A neighbour that the probes miss can leave a second, slower cluster. The figure is the middle of the first.
    used = collect(values, samples, count, duration_of, most);
    most.duration = (1 + CLUSTER_WIDTH) * quantile(values, used, CLUSTER_START);
    figure.cycles_per_byte = quantile(values, collect(values, samples, count, cost_of, most), 0.5);
    // A rare fast cluster may also be the kernel's own doing, so the spread reaches down to it.
    const double range = upper - fmin(lower, figure.cycles_per_byte);
    figure.spread = figure.cycles_per_byte > 0 ? range / figure.cycles_per_byte : 1;
    figure.noisy |= is_too_wide(figure.spread);
    free(values);
    return figure;
}

bool are_tied(const struct figure *a, const struct figure *b) {
    const double noise = fmax((a->spread + b->spread) / 2, RUN_TO_RUN);
    return fabs(a->cycles_per_byte - b->cycles_per_byte) <= noise * fmin(a->cycles_per_byte, b->cycles_per_byte);
}
