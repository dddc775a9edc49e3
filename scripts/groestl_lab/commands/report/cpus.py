"""The section about one CPU: its rankings, curves, samples and tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ...results.model import (
    BENCH,
    CLOCKS,
    EBASH,
    ENTRIES,
    RANKED,
    Length,
    Row,
    Setup,
    by_setup,
    grouped,
    hash_title,
    length_order,
    quantile,
)
from .document import NOTES, Bars, Chart, Curves, Entry, Section, Strips, Table
from .looks import digits, figure_text, length_text

MOST_BARS, MOST_CURVES = 40, 16  # in one picture; the tables have everything
MOST_LENGTHS = 16  # in one table
_ARCHITECTURES = ("x86_64", "aarch64", "i386", "armv7", "avr")
_EXTRAS = {"ram_bytes": "RAM, bytes", "flash_bytes": "Flash, bytes", "clocks_per_block": "Clocks/block"}
_METHODS = {
    BENCH: "By groestl-lab bench: the usual speed in shuffled rounds of short samples, less the disturbed ones.",
    EBASH: "By SUPERCOP's method: the stabilized median of single calls.",
}
_CLOCKS = {
    "counter": "Core cycles, from a hardware counter.",
    "calibrated": "Core cycles, worked out from a timer.",
    "ticks": "Ticks of a timer, which can differ from core cycles by half.",
    "simulated": "Cycles counted by a simulator.",
    "estimated": "Cycles of a pipeline model. Nothing was measured.",
    "emulated": "These runs were emulated. Their timings mean nothing, and are left out.",
}


def cost(row: Row) -> float:
    """Sort the fastest first, and rows without a figure last."""
    return row.figure or float("inf")


def _hash_order(row: Row) -> tuple[int, str, int]:
    algorithm = row.case.algorithm
    return RANKED.index(algorithm) if algorithm in RANKED else len(RANKED), algorithm, row.case.bits


def _way(row: Row) -> str:
    calls = "One message" if row.case.messages == 1 else f"{row.case.messages} messages a call"
    return calls if row.case.cache == "warm" else f"{calls}, {row.case.cache} caches"


def _order(row: Row) -> tuple[object, ...]:
    return _hash_order(row), row.case.cache != "warm", row.case.cache, row.case.messages, cost(row), row.case.kernel


def _hash(row: Row) -> str:
    return hash_title(row.case.algorithm, row.case.bits)


def ranked(rows: Sequence[Row]) -> list[Row]:
    """Return the rows at the longest of the lengths that most kernels have, fastest first.

    Cache misses are a fixed cost, which a long message hides, so cold rows are ranked at the length nearest a block's.
    """
    counts, cold = Counter(row.case.length for row in rows), rows[0].case.cache == "cold"
    length = max(counts, key=lambda n: (counts[n], -abs(length_order(n) - 64) if cold else length_order(n)))
    return sorted((row for row in rows if row.case.length == length), key=cost)


@dataclass(frozen=True)
class Machine:
    """One setup's rows, in the order of a table, under a label that no other machine has."""

    setup: Setup
    label: str
    rows: Sequence[Row]

    @property
    def unit(self) -> str:
        """What a figure counts."""
        return "ticks/byte" if self.setup.kind == "ticks" else "cycles/byte"

    def hashes(self) -> dict[str, list[Row]]:
        """Return the figures that compete, by hash."""
        return grouped((row for row in self.rows if row.figure and row.case.algorithm in RANKED), _hash)

    def subtitle(self) -> str:
        """Say what is drawn, for a picture that stands alone."""
        return f"{'Measured' if self.setup.kind == 'ticks' else self.setup.kind.capitalize()} {self.unit}, {self.label}"


def machines(rows: Iterable[Row]) -> list[Machine]:
    """Return the setups: what was measured first, then what was simulated or estimated."""

    def order(machine: Machine) -> tuple[object, ...]:
        setup, cpu = machine.setup, machine.setup.cpu
        place = (*_ARCHITECTURES, cpu.architecture).index(cpu.architecture)
        entry = ENTRIES.index(setup.entry)
        return max(CLOCKS.index(setup.clock), 1), setup.method != BENCH, place, cpu.title, entry, repr(setup)

    merged = []
    for group in by_setup(rows):
        setup = max(group, key=lambda row: row.date).setup
        cpu = setup.cpu
        label = cpu.name + (f" {cpu.family}/{cpu.model}" if cpu.family else "")
        label += f" ({', '.join(cpu.cores)})" if cpu.cores else ""
        label += f" {cpu.architecture}" if cpu.architecture == "i386" else ""
        label += setup.remarks
        merged.append(Machine(setup, label, sorted(group, key=_order)))
    taken: set[str] = set()
    labelled = []
    for machine in sorted(merged, key=order):
        label = machine.label if machine.label not in taken else f"{machine.label}, {machine.setup.clock}"
        while label in taken:
            label += "\N{PRIME}"
        taken.add(label)
        labelled.append(replace(machine, label=label))
    return labelled


def name_of(row: Row) -> str:
    """Return a kernel's name for a picture that has no other way to show that it is not ours."""
    return row.case.kernel + " (loaded)" * bool(row.loaded and "/" not in row.case.kernel)


def _quartiles(row: Row) -> tuple[float, float] | None:
    if row.setup.kind not in ("measured", "ticks") or row.spread is None:
        return None
    if len(row.samples) > 1:
        return max(quantile(row.samples, 0.25), 0), max(quantile(row.samples, 0.75), 0)
    return cost(row) * max(1 - row.spread / 2, 0), cost(row) * (1 + row.spread / 2)


def entry(row: Row, label: str = "") -> Entry:
    """Return a row that has a figure, ready to draw."""
    for_scale = row.case.algorithm not in RANKED
    label = label or (_hash(row) if for_scale else row.case.kernel)
    marks = for_scale, _quartiles(row), bool(row.loaded), row.constant_time is False and not for_scale
    return Entry(label, cost(row), figure_text(row), row.setup.kind, row.samples, *marks)


def _are_tied(a: Row, b: Row) -> bool:
    noise = max(((a.spread or 0) + (b.spread or 0)) / 2, a.setup.thresholds.tie)
    return a.setup.kind in ("measured", "ticks") and abs(cost(a) - cost(b)) <= noise * min(cost(a), cost(b))


def _ranked_ways(rows: Sequence[Row]) -> dict[str, list[Row]]:
    leaders = {way: ranked(same)[:MOST_BARS] for way, same in grouped(rows, _way).items()}
    return {
        f"{way}, {length_text(same[0].case.length)}".replace("long messages", "long"): same
        for way, same in leaders.items()
    }


def rankings(machine: Machine) -> list[Chart]:
    """Return a ranking for each hash, and for cold caches. Other hashes of the same size stand below Grøstl's."""
    charts: list[Chart] = []
    for cache, cached in grouped(machine.rows, lambda row: row.case.cache).items():
        peers = [row for row in cached if row.figure and row.case.algorithm not in RANKED]
        suffix = "" if cache == "warm" else f", {cache} caches"
        for title, rows in replace(machine, rows=cached).hashes().items():
            groups = {heading: _with_ties(same) for heading, same in _ranked_ways(rows).items()}
            if rows[0].case.algorithm == "groestl":
                groups |= _for_scale([row for row in peers if row.case.bits == rows[0].case.bits])
                peers = [row for row in peers if row.case.bits != rows[0].case.bits]
            charts.append(Bars(title + suffix, machine.subtitle(), groups))
        charts += [Bars(f"Other hashes{suffix}", machine.subtitle(), _for_scale(peers))] if peers else []
    return charts


def _with_ties(rows: Sequence[Row]) -> list[Entry]:
    tied = {row.case for pair in pairwise(rows) if _are_tied(*pair) for row in pair}
    return [replace(entry(row), text=figure_text(row) + " =" * (row.case in tied)) for row in rows]


def _for_scale(peers: Sequence[Row]) -> dict[str, list[Entry]]:
    return {f"For scale: {heading.lower()}": list(map(entry, same)) for heading, same in _ranked_ways(peers).items()}


def _curves(machine: Machine) -> list[Chart]:
    charts: list[tuple[int, Chart]] = []
    pens = list(dict.fromkeys(name_of(row) for row in machine.rows if row.figure))
    for title, rows in machine.hashes().items():
        for place, (way, same) in enumerate(grouped(rows, _way).items()):
            points: dict[str, list[tuple[float, float]]] = {}
            for row in same:
                if row.case.length not in ("long", 0):
                    points.setdefault(name_of(row), []).append((length_order(row.case.length), cost(row)))
            lines = [(kernel, sorted(line)) for kernel, line in points.items() if len(line) > 1]
            lines.sort(key=lambda named: named[1][-1][1])
            if lines:
                axes, series = ("Message length, bytes", machine.unit.capitalize()), dict(lines[:MOST_CURVES])
                chart = Curves(f"{title}, {way.lower()}", machine.subtitle(), machine.setup.kind, axes, series, pens)
                charts.append((place, chart))
    return [chart for _, chart in sorted(charts, key=lambda placed: placed[0])]


def _strips(machine: Machine) -> list[Chart]:
    charts: list[Chart] = []
    for title, rows in machine.hashes().items():
        if ways := _ranked_ways([row for row in rows if len(row.samples) > 1]):
            groups = {heading: list(map(entry, same)) for heading, same in ways.items()}
            charts.append(Strips(title, f"Samples about each figure, {machine.label}", groups))
    return charts


def _with_other_speed(row: Row) -> str:
    return figure_text(row) + (f" or {digits(row.other_speed)}" if row.other_speed else "")


def _remarks(row: Row) -> str:
    leaks = "no claim to constant time" if row.loaded or row.setup.method == EBASH else "not constant-time"
    remarks = ["loaded"] * bool(row.loaded) + [leaks] * (row.constant_time is False and row.case.algorithm in RANKED)
    return "; ".join(filter(None, (*remarks, row.loaded.restrictions if row.loaded else "")))


def _line(rows: Sequence[Row], lengths: Sequence[Length]) -> dict[str, str]:
    """Return one kernel's figures, and the widest of their spreads."""
    shown = {row.case.length: row for row in rows if row.case.length in lengths}
    line = {"Kernel": rows[0].case.kernel, "Hash": _hash(rows[0])}
    line |= {str(n) if n else "0, a call": _with_other_speed(shown[n]) if n in shown else "" for n in lengths}
    if rows[0].setup.entry == "permute":
        line["A call"] = digits(rows[0].cycles_per_call) if rows[0].cycles_per_call else ""
    known = {key: value for row in rows for key, value in (row.extras or {}).items()}
    line |= {title: f"{known[key]:.10g}" if key in known else "" for key, title in _EXTRAS.items()}
    spreads = [row.spread for row in shown.values() if _quartiles(row) and row.spread is not None]
    return line | {"Spread": f"{max(spreads):.1%}" if spreads else "", NOTES: _remarks(max(rows, key=lambda r: r.date))}


def _table(machine: Machine) -> list[Table]:
    rows = [row for row in machine.rows if row.status != "unsupported"]
    rows.sort(key=lambda row: (row.case.cache != "warm", row.case.messages))
    tables = []
    for way, same in grouped(rows, _way).items():
        in_order = []
        for of_hash in grouped(same, _hash).values():
            places = {row.case.kernel: place for place, row in enumerate(ranked(of_hash))}
            kernels = grouped(of_hash, lambda row: row.case.kernel)
            in_order += [kernels[name] for name in sorted(kernels, key=lambda name: places.get(name, len(places)))]
        lengths: list[Length] = sorted({row.case.length for row in same}, key=length_order)
        for start in range(0, len(lengths), MOST_LENGTHS):
            lines = [_line(of_kernel, lengths[start : start + MOST_LENGTHS]) for of_kernel in in_order]
            used = [key for key in lines[0] if key == "Kernel" or any(line[key] for line in lines)]
            title = f"{way}, {machine.unit} by length in bytes"
            tables.append(Table(title, [{key: line[key] for key in used} for line in lines], 2))
    return tables


def _builds(machine: Machine) -> list[str]:
    """Say how the lab and the loaded code were built."""
    labs = sorted({(row.setup.commit, row.setup.tools) for row in machine.rows if row.setup.commit})
    notes = [f"The lab is commit {commit}" + f", built by {tools}" * bool(tools) + "." for commit, tools in labs]
    builds: dict[tuple[str, str], set[str]] = {}
    for row in machine.rows:
        if row.loaded:
            builds.setdefault((row.loaded.compiler, row.loaded.flags), set()).add(row.case.kernel)
    for (compiler, flags), names in sorted(builds.items()):
        how = f"Loaded, and built by {compiler} with {flags}" if compiler else "Loaded"
        notes.append(f"{how}: {', '.join(sorted(names))}.")
    return notes


def _notes(machine: Machine) -> list[str]:
    setup, days = machine.setup, sorted({row.date[:10] for row in machine.rows if row.date})
    note = _CLOCKS[setup.clock]
    if setup.kind in ("measured", "ticks"):
        note += " " + _METHODS.get(setup.method, f"By {setup.method}.")
    if setup.entry in ("compress", "permute"):
        note += f" Only the entry point {setup.entry} ran, and no whole hash."
    if days:
        note += f" Run on {days[0]}." if len(days) == 1 else f" Run from {days[0]} to {days[-1]}."
    notes = [note, *_builds(machine)]
    for status, words in ("failed", "Failed"), ("unsupported", "Cannot run on this CPU"):
        if names := sorted({row.case.kernel for row in machine.rows if row.status == status}):
            notes.append(f"{words}: {', '.join(names)}.")
    if two := [row for row in machine.rows if row.other_speed]:
        notes.append(f"Two speeds, of which the usual one is shown: {', '.join(sorted({r.case.kernel for r in two}))}.")
    return notes


def section(machine: Machine, *, ranking: bool, details: bool) -> Section:
    """Return all about one machine."""
    setup = machine.setup
    made = Section(setup.cpu.title + setup.remarks, setup.kind, _notes(machine), label=machine.label)
    if setup.kind != "emulated":
        made.tables = _table(machine)
        made.charts["Ranking"] = rankings(machine) if ranking else []
        made.charts["Against length"] = _curves(machine) if details else []
        made.charts["Spread of the samples"] = _strips(machine) if details else []
    return made
