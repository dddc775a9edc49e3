"""Google Benchmark's JSON, as groestl-bench writes it."""

import re
from array import array
from dataclasses import dataclass, field
from statistics import median

from .fields import SMALLEST, Fields, is_number
from .model import CLOCKS, GOOGLE, MOST_FIGURES, BadFile, Case, Cpu, Results, Row, Setup, spread_of, status_of

_NAME = re.compile(
    r"groestl([1-9]\d{0,2})/(.+?)/(\d{1,12}|long)(?:/messages:([1-9]\d{0,8}))?(?:/\w+:[\w.]+)*", re.ASCII
)
_CPU = re.compile(r"(.*) \(family (\d{1,9}), model (\d{1,9})\)", re.ASCII)
KEPT_REPETITIONS, KEPT_SAMPLES = 5000, 100  # for the median, and to draw
_QUARTILES_PER_DEVIATION = 1.349  # of a normal distribution


def _setup(context: Fields) -> Setup:
    title = context.text("cpu", "") or context.text("host_name", "") or "Unnamed CPU"
    known = context.text("architecture", ""), context.text("vendor", "")
    named = _CPU.fullmatch(title)
    cores = context.text("core_kind", ""), context.text("microarchitecture", "")
    cpu = Cpu(named[1], *known, int(named[2]), int(named[3]), *cores) if named else Cpu(title, *known)
    return Setup(cpu, context.choice("clock", CLOCKS), GOOGLE)


def _waiting(run: Fields) -> float:
    """Return time passed over time used. When another process takes the core, a timer counts its time too."""
    real, used = run.get("real_time"), run.get("cpu_time")
    typical = run.get("aggregate_name") in (None, "median")
    return real / used if typical and is_number(real) and is_number(used) and used >= SMALLEST else 1


@dataclass(slots=True)
class _Benchmark:
    """Its repetitions are the samples; without them the aggregates serve."""

    samples: "array[float]" = field(default_factory=lambda: array("d"))
    aggregates: dict[str, float] = field(default_factory=dict)
    status: str = ""
    waiting: float = 1
    interrupted: bool = False

    def add(self, run: Fields) -> None:
        value = run.get("cycles_per_byte")
        self.waiting = max(self.waiting, _waiting(run))
        self.interrupted |= str(run.get("label")).startswith("noisy")
        if run.get("error_occurred"):
            self.status = "failed"
        elif run.get("skipped"):
            self.status = self.status or "unsupported"
        elif run.get("run_type") == "aggregate":
            if (name := run.text("aggregate_name")) in ("median", "mean", "stddev") and is_number(value):
                self.aggregates[name] = value
        elif not is_number(value):
            run.reject("cycles_per_byte", "a number")
        elif len(self.samples) < KEPT_REPETITIONS:
            self.samples.append(value)

    def row(self, setup: Setup, case: Case, date: str) -> Row:
        if self.status or setup.clock == "emulated":
            return Row(setup, case, self.status or "ok", date=date)
        samples, aggregates = self.samples, self.aggregates
        figure = aggregates.get("median", median(samples) if samples else aggregates.get("mean", 0))
        if figure < SMALLEST:
            return Row(setup, case, "noisy", date=date)
        spread = spread_of(samples, figure)
        if not samples and "stddev" in aggregates:
            spread = _QUARTILES_PER_DEVIATION * abs(aggregates["stddev"]) / figure
        status = "noisy" if self.waiting > 1.05 or self.interrupted else status_of(spread)
        return Row(setup, case, status, figure, spread, samples[:KEPT_SAMPLES], date, waiting=self.waiting)


class Reader:
    """Takes the list of runs one by one, and then the rest of the document."""

    def __init__(self) -> None:
        self.benchmarks: dict[Case, _Benchmark] = {}
        self.runs = 0

    def add(self, members: object) -> None:
        """Take a run, if it is one of ours."""
        run = Fields(members, f"benchmarks[{self.runs}]")
        self.runs += 1
        if named := _NAME.fullmatch(run.text("run_name", "") or run.text("name")):
            bits, kernel, length, messages = named.groups("1")
            case = Case(kernel, "groestl", int(bits), int(messages), "long" if length == "long" else int(length))
            if case not in self.benchmarks:
                if len(self.benchmarks) == MOST_FIGURES:
                    raise BadFile(f"has over {MOST_FIGURES} figures: split it")
                self.benchmarks[case] = _Benchmark()
            self.benchmarks[case].add(run)

    def results(self, document: Fields) -> Results:
        """Return each benchmark's median."""
        if not self.benchmarks:
            raise BadFile("is Google Benchmark's JSON, but has no benchmark named groestlBITS/KERNEL/LENGTH")
        context = document.child("context")
        setup, date = _setup(context), context.date()
        return Results([benchmark.row(setup, case, date) for case, benchmark in self.benchmarks.items()])
