"""Writes the README's headline table and its picture from results/."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from groestl_lab import results, table
from groestl_lab.commands.report import cpus, draw
from groestl_lab.commands.report.cpus import Machine
from groestl_lab.commands.report.looks import figure_text
from groestl_lab.output import write_lines
from groestl_lab.results.model import BENCH, Row, grouped
from groestl_lab.tools import ROOT, LabError

COMMAND = "PYTHONPATH=scripts build/venv/bin/python -m groestl_lab.report.readme"
BEGIN, END = "<!-- Generated from results/; docs/reports.md says how -->\n", "<!-- End of what is generated -->\n"
PICTURE = "docs/speed.svg"
_GENERATIONS = {("AuthenticAMD", 25, 1): "AMD Zen 3", ("AuthenticAMD", 25, 17): "AMD Zen 4"}  # both say "AMD EPYC"


def named(machine: Machine) -> Machine:
    """Label a CPU by its generation, where that is known."""
    cpu = machine.setup.cpu
    name = _GENERATIONS.get((cpu.vendor, cpu.family, cpu.model))
    return replace(machine, label=name + ", i386" * (cpu.architecture == "i386")) if name else machine


def _groestl(machine: Machine) -> list[Row]:
    return [row for row in machine.rows if row.case.algorithm == "groestl"]


def _headliners(root: Path) -> list[Machine]:
    """Return the CPUs that ran our kernels, the fastest first. A hardware core's headline is not its cycles."""
    rows = [
        row
        for row in results.read([root / "results"]).rows
        if row.setup.method == BENCH and row.setup.kind in ("measured", "simulated")
        if row.figure and row.case.cache == "warm" and row.case.algorithm != "groestl0"
        if row.setup.cpu.architecture != "rtl"
    ]
    machines = [named(machine) for machine in cpus.machines(rows) if _groestl(machine)]
    if not machines:
        raise LabError(f"{root / 'results'} has no measured figure")
    return sorted(machines, key=lambda machine: min(map(cpus.cost, _groestl(machine))))


def _fastest(rows: Sequence[Row]) -> list[str]:
    """Return the kernel that is fastest on long messages, and its figures."""
    if not rows:
        return [""] * 3
    best = cpus.ranked(rows)[0].case
    figures = {row.case: figure_text(row) for row in rows}
    kernel = best.kernel + (f" \N{MULTIPLICATION SIGN}{best.messages}" if best.messages > 1 else "")
    return [kernel, *(figures.get(best._replace(length=length), "") for length in (64, "long"))]


def _table(machines: Sequence[Machine]) -> str:
    columns = "CPU", "Hash", "One message", "64 B", "Long", "Many messages", "64 B each", "Long each"
    lines = []
    for machine in machines:
        for bits, rows in grouped(_groestl(machine), lambda row: row.case.bits).items():
            one, many = ([row for row in rows if (row.case.messages > 1) == batch] for batch in (False, True))
            cells = machine.label, f"Grøstl-{bits}", *_fastest(one), *_fastest(many)
            lines.append(dict(zip(columns, cells, strict=True)))
    return table.aligned(lines, markdown=True, right=columns[3:5] + columns[6:])


def generate(root: Path) -> tuple[str, str]:
    """Return the README and its picture as they should be."""
    before, begin, rest = (root / "README.md").read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not begin or not end:
        raise LabError(f"README.md needs the lines {BEGIN.strip()} and {END.strip()}")
    machines = _headliners(root)
    simulated = any(machine.setup.kind == "simulated" for machine in machines)
    block = (
        "\nMeasured cycles/byte of each CPU's fastest kernels, with warm caches. `=` marks a tie."
        f"{' `sim` is simulated, to the cycle.' * simulated}\n\n{_table(machines)}\n"
        f"![The kernels ranked on {table.markdown_text(machines[0].label)}]({PICTURE})\n\n"
    )
    return before + BEGIN + block + END + after, draw.sheet(cpus.rankings(machines[0]))


def _words(picture: str) -> list[str | None]:
    return [element.text for element in ElementTree.fromstring(picture).iterfind(".//{*}text")]


def stale(root: Path) -> list[str]:
    """Name the files that are out of date. Every bar has its number, so words suffice, whatever matplotlib drew it."""
    readme, picture = generate(root)
    names = ["README.md"] if (root / "README.md").read_text(encoding="utf-8") != readme else []
    path = root / PICTURE
    return names + ([] if path.exists() and _words(path.read_text(encoding="utf-8")) == _words(picture) else [PICTURE])


def write(root: Path) -> None:
    """Bring both files up to date."""
    for name, content in zip(("README.md", PICTURE), generate(root), strict=True):
        write_lines(root / name, [content.removesuffix("\n")])


if __name__ == "__main__":
    try:
        write(ROOT)
    except (LabError, OSError) as failure:
        sys.exit(f"readme: {failure}")
