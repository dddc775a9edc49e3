"""How sure one can be that a figure has changed.

Samples within a run agree far better than runs do, so an interval from the samples alone would cry wolf.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, median_low

from .model import BENCH, Row, grouped, quantile

LIMIT = 2.58  # standard errors, for 99%
MEDIAN_ERROR = 2.4  # a median's 99% limit, in interquartile ranges over the root of the samples' number
RUN_TO_RUN, UNFILTERED_RUN_TO_RUN = 0.02, 0.10  # only `bench` drops disturbed samples
CLUSTER = 1.05  # a figure is at most this much above its samples' median
LEAST_SHARE = 0.8  # of the figure. A sample below it is a slope whose shorter message was disturbed.
BUSY_SHARE = 0.2  # of a run's figures
TIME_SLICE = 2e6  # cycles
CALM_SPREAD, CALM_RATIO = 0.01, 2.5
QUIET, SHORT, DOUBTFUL, NOISY = 1.0, 1.05, 1.4, 4.0  # by how much a busy neighbour may have inflated a figure
DISTURBED_ERROR = 0.05  # it also upsets the calibration, either way


@dataclass(frozen=True)
class Reading:
    """A row, and how far its run can be trusted."""

    row: Row
    inflation: float
    run_spread: float  # the lower quartile of its run's spreads

    @property
    def noisy(self) -> bool:
        """Whether the row or its run was disturbed."""
        return self.inflation > SHORT or self.row.status == "noisy"

    def beside(self, other: "Reading") -> "Reading":
        """A neighbour that never rests leaves no row noisy, but widens even the tightest spreads of a run."""
        wider = self.run_spread > max(CALM_SPREAD, CALM_RATIO * other.run_spread) and other.run_spread > 0
        return replace(self, inflation=max(self.inflation, DOUBTFUL)) if wider else self

    def margins(self) -> tuple[float, float]:
        """Return how far below and above the figure the truth may lie, as logarithms."""
        row, spread = self.row, min(self.row.spread or 0, 1)
        if row.setup.kind in ("simulated", "estimated"):
            return 0, 0
        sampling = MEDIAN_ERROR * spread / math.sqrt(max(len(row.samples), 5))
        least = RUN_TO_RUN if row.setup.method == BENCH else UNFILTERED_RUN_TO_RUN
        between_runs = max(least, spread if row.case.cache == "cold" else spread / 2)
        margin = math.log1p(math.hypot(sampling, between_runs, DISTURBED_ERROR * (self.inflation > SHORT)))
        below, above = _cluster_margins(row)
        inflation = self.inflation * (max(1 + spread, row.waiting) if row.status == "noisy" else 1)
        return max(margin, below) + math.log(inflation), max(margin, above)


def _cluster_margins(row: Row) -> tuple[float, float]:
    """A kernel may have two speeds, and then chance decides which the anchor falls in. Its order statistics tell."""
    figure = row.figure or 0
    samples = [sample for sample in row.samples if sample > LEAST_SHARE * figure]
    if row.setup.method != BENCH or not samples or not figure:
        return 0, 0
    if figure > CLUSTER * median(samples):  # it was edited, and they were not
        return 0, 0
    anchor = row.setup.thresholds.anchor
    error = LIMIT * math.sqrt(anchor * (1 - anchor) / len(samples))
    low, high = (quantile(samples, min(max(anchor + side * error, 0), 1)) / figure for side in (-1, 1))
    return -math.log(min(low, 1)), math.log(min(max(high, 1), NOISY))


def _is_starved(row: Row) -> bool:
    """Say whether a noisy figure lacks undisturbed samples. If it has them, its spread tells its error."""
    size = (row.setup.thresholds.long_bytes if row.case.length == "long" else row.case.length) * row.case.messages
    interrupted = (row.figure or 0) * size > TIME_SLICE  # then every sample may have waited for the core, and alike
    return row.status == "noisy" and ((row.quiet_samples or 0) < row.setup.thresholds.wanted_samples or interrupted)


def readings(run: Sequence[Row]) -> list[Reading]:
    """Judge one run's rows. Where most kernels have starved ones, the others were often disturbed unnoticed."""
    timed = [row for row in run if row.figure]
    kernels = grouped(timed, lambda row: row.case.kernel).values()
    busy = median_low([fmean(map(_is_starved, rows)) for rows in kernels] or [0]) > BUSY_SHARE

    def inflation(row: Row) -> float:
        if row.setup.kind in ("simulated", "estimated"):
            return QUIET
        short = row.quiet_samples is not None and row.quiet_samples < row.setup.thresholds.wanted_samples
        if _is_starved(row) or (busy and row.setup.method != BENCH):
            return NOISY
        return DOUBTFUL if busy else SHORT if short or row.status == "noisy" else QUIET

    run_spread = quantile([row.spread or 0 for row in timed] or [0], 0.25)
    return [Reading(row, inflation(row), run_spread) for row in run]


def best(repeats: Sequence[Reading]) -> Reading:
    """Of several runs of one case, return a failure, or else the fastest of the quietest."""
    return min(repeats, key=lambda r: (r.row.status != "failed", not r.row.figure, r.inflation, r.row.figure or 0))


def interval(ratio: float, old: Reading, new: Reading) -> tuple[float, float]:
    """Return the limits of the ratio of new to old."""
    (old_below, old_above), (new_below, new_above) = old.margins(), new.margins()
    return ratio / math.exp(math.hypot(new_below, old_above)), ratio * math.exp(math.hypot(new_above, old_below))
