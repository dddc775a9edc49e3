"""Writes the tables of docs/papers.md from papers.json and results/."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from groestl_lab import results, table
from groestl_lab.commands.report import cpus
from groestl_lab.commands.report.looks import figure_text, marked
from groestl_lab.commands.report.papers import published
from groestl_lab.output import write_lines
from groestl_lab.results.model import BENCH, Row, hash_title
from groestl_lab.tools import ROOT, LabError

from .readme import named

COMMAND = "PYTHONPATH=scripts build/venv/bin/python -m groestl_lab.report.papers_page"
PAGE = "docs/papers.md"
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


def _avr(papers: Papers, ours: Mapping[Key, Row]) -> Iterator[Line]:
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


def generate(root: Path) -> str:
    """Return the page as it should be. Each table stands between two comments, of which the first names it."""
    papers = published()
    rows = results.read([root / "results"]).rows
    x86, avr = _ours(rows, "measured", "x86_64", "i386"), _ours(rows, "simulated", "avr").get("ATmega163", {})
    tables = {
        "desktops": list(_desktops(papers, x86)),
        "ranking": list(_ranking(papers, x86)),
        "bounds": list(_bounds(papers, x86)),
        "avr": list(_avr(papers, avr)),
    }
    page = (root / PAGE).read_text(encoding="utf-8")
    for name, lines in tables.items():
        begin, end = f"<!-- Generated: {name} -->\n", f"<!-- End of {name} -->\n"
        before, _, rest = page.partition(begin)
        _, ended, after = rest.partition(end)
        if not ended:
            raise LabError(f"{PAGE} needs the lines {begin.strip()} and {end.strip()}")
        numbers = lines[0].keys() - {"Hash", "CPU of 2012", "The bound assumes", "Variant", "Our kernel"}
        page = f"{before}{begin}\n{table.aligned(lines, markdown=True, right=numbers)}\n{end}{after}"
    return page


def write(root: Path) -> None:
    """Bring the page up to date."""
    write_lines(root / PAGE, [generate(root).removesuffix("\n")])


if __name__ == "__main__":
    try:
        write(ROOT)
    except (LabError, OSError) as failure:
        sys.exit(f"papers_page: {failure}")
