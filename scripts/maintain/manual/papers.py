"""The tables that set the Implementation Guide's figures beside ours."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from groestl_lab import table
from groestl_lab.commands.report import cpus
from groestl_lab.commands.report.looks import figure_text, marked
from groestl_lab.commands.report.papers import published
from groestl_lab.results.model import BENCH, Row, hash_title

from .figures import measured, named

NONE = "-"
BASELINE = "ttable"
RANKED = ("avx512vl-gfni", "avx2-vaes", "aesni", "vperm", BASELINE, "bitslice")

Papers = Mapping[str, Any]
Key = tuple[str, int]  # a kernel and its bits
Ours = Mapping[str, Mapping[Key, Row]]  # by CPU
Line = dict[str, str]


def _ours(rows: list[Row], kind: str, *architectures: str) -> Ours:
    """Return the figures that compare with the guide's. A CPU's 32-bit run joins its 64-bit one."""
    found: dict[str, dict[Key, Row]] = {}
    for machine in map(named, cpus.machines(rows)):
        setup = machine.setup
        if (setup.method, setup.kind) == (BENCH, kind) and setup.cpu.architecture in architectures:
            for row in machine.rows:
                kernel, algorithm, bits, *how = row.case
                if row.figure and algorithm == "groestl" and how == [1, "long", "warm"]:
                    found.setdefault(re.sub(r",? i386$", "", machine.label), {})[kernel, bits] = row
    return dict(sorted(found.items()))


def _text(row: Row | None) -> str:
    return figure_text(row) if row else NONE


def _published(value: float | None) -> str:
    return marked(value, "published") if value else NONE


def _beside(ours: Ours, kernel: str, bits: int) -> Line:
    return {"Our kernel": kernel} | {cpu: _text(rows.get((kernel, bits))) for cpu, rows in ours.items()}


def _figures(papers: Papers, device: str | None = None) -> list[Papers]:
    """Return the figures for a small device, or else those for desktops."""
    return [
        {"algorithm": technique.get("algorithm", "groestl"), **figure}
        for technique in papers["technique"]
        if technique.get("device") == device
        for figure in technique["figures"]
    ]


def _desktops(papers: Papers, ours: Ours) -> Iterator[Line]:
    for figure in sorted(_figures(papers), key=lambda figure: (figure["bits"], figure["cycles_per_byte"])):
        theirs = {"Hash": hash_title(figure["algorithm"], figure["bits"]), "CPU of 2012": figure["on"]}
        yield theirs | {"Guide": _published(figure["cycles_per_byte"])} | _beside(ours, figure["ours"], figure["bits"])


def _speed_up(row: Row | None, baseline: Row | None) -> str:
    if not (row and row.figure and baseline and baseline.figure):
        return NONE
    status = "noisy" if "noisy" in (row.status, baseline.status) else "ok"
    return figure_text(replace(row, figure=baseline.figure / row.figure, status=status))


def _ranking(papers: Papers, ours: Ours) -> Iterator[Line]:
    theirs: dict[str, dict[Key, float]] = {}
    for figure in _figures(papers):
        theirs.setdefault(figure["on"], {})[figure["ours"], figure["bits"]] = figure["cycles_per_byte"]
    for bits in 256, 512:
        baseline = BASELINE, bits
        for kernel in RANKED:
            key = kernel, bits
            line = {"Hash": hash_title("groestl", bits), "Our kernel": kernel}
            for cpu, cycles in theirs.items():
                if baseline in cycles and len({name for name, _ in cycles}) > 1:
                    line[cpu] = _published(cycles[baseline] / cycles[key] if key in cycles else None)
            yield line | {cpu: _speed_up(rows.get(key), rows.get(baseline)) for cpu, rows in ours.items()}


def _bounds(papers: Papers, ours: Ours) -> Iterator[Line]:
    for bits in 256, 512:
        for bound in papers["bound"]:
            theirs = {"Hash": hash_title("groestl", bits), "The bound assumes": bound["assumes"]}
            for kernel in bound["ours"]:
                yield theirs | {"Guide": _published(bound["cycles_per_byte"][str(bits)])} | _beside(ours, kernel, bits)


def _avr(papers: Papers, chips: Ours) -> Iterator[Line]:
    ours = chips.get("ATmega163", {})
    figures = _figures(papers, "ATmega163")
    for variant, kernel in {figure["on"]: figure["ours"] for figure in figures}.items():
        cycles = {figure["algorithm"]: figure["cycles_per_byte"] for figure in figures if figure["on"] == variant}
        row = ours.get((kernel, 256))
        sizes = {name: f"{size:.0f}" for name, size in ((row and row.extras) or {}).items()}
        yield {
            "Variant": variant,
            "Grøstl": _published(cycles.get("groestl")),
            "Grøstl-0": _published(cycles.get("groestl0")),
            "RAM": _published(papers["ram_bytes"][variant]),
            "Our kernel": kernel,
            "Our Grøstl": _text(row),
            "Our RAM": f"{sizes['ram_bytes']} sim" if "ram_bytes" in sizes else NONE,
            "Our flash": sizes.get("flash_bytes", NONE),
        }


def _table(make: Callable[[Papers, Ours], Iterator[Line]], root: Path) -> str:
    where = ("simulated", "avr") if make is _avr else ("measured", "x86_64", "i386")
    lines = list(make(published(), _ours(measured(root), *where)))
    numbers = lines[0].keys() - {"Hash", "CPU of 2012", "The bound assumes", "Variant", "Our kernel"}
    return table.aligned(lines, markdown=True, right=numbers)


BLOCKS: dict[str, Callable[[Path], str]] = {
    name: partial(_table, make)
    for name, make in {"desktops": _desktops, "ranking": _ranking, "bounds": _bounds, "avr": _avr}.items()
}
