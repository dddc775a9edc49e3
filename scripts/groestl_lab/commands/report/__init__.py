"""Merges result files from any number of machines into one page, picture or set of tables."""

import argparse
import importlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ... import results, table
from ...options import command_parser
from ...output import insist_on_ending, write_bytes
from ...results.model import Synthesis
from ...tools import LabError, WrongCall, warn
from . import across, cpus, forms, hardware, latex, papers
from .cpus import Machine
from .document import Chart, Section

ENDINGS = {".html": "html", ".htm": "html", ".svg": "svg", ".md": "markdown", ".csv": "csv", ".json": "json"}
ENDINGS |= {".txt": "table", ".tex": "latex", ".pdf": "pdf", ".png": "png"}
PICTURES = ("svg", "pdf", "png")
MOST_RANKED, MOST_DETAILED = 32, 12  # machines with pictures; a page of hundreds would take minutes, and help nobody
EXAMPLES = (
    "groestl-lab report results/ --output report.html",
    "groestl-lab report laptop.json server.json data.gz --output report.md --output report.svg",
    "groestl-lab report race.json --output tables.tex",
    "groestl-lab report race.json --figure ranking-groestl-256 --output ranking.pdf",
    "groestl-lab report data.gz --cpu 'rumba*' --format csv",
)


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    description = f"{__doc__}\nA result file is {results.KINDS}, gzipped or not."
    parser = command_parser("report", description, EXAMPLES, "FILE...")
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="A result file, or a folder of them")
    endings = f"Save the report as its ending says ({', '.join(ENDINGS)}), else in the --format given"
    add("--output", action="append", default=[], type=Path, metavar="FILE", help=f"{endings}, else as HTML; may repeat")
    formats = (*table.FORMATS, "html", "latex", *PICTURES)
    add("--format", choices=formats, metavar="NAME", help=f"table (default), {', '.join(formats[1:])}")
    one = "Only this figure, 85 mm wide, as PDF, PNG or SVG. An unknown name lists those there are"
    add("--figure", metavar="NAME", help=one)
    add("--kernel", action="append", default=[], metavar="GLOB", help="Only these kernels; may repeat")
    add("--cpu", action="append", default=[], metavar="GLOB", help="Only these CPUs or SUPERCOP hosts; may repeat")
    return parser.parse_intermixed_args(arguments)


def sections(machines: Sequence[Machine], cores: Sequence[Synthesis]) -> list[Section]:
    """Return what ran, then the comparisons, then what was only estimated."""
    drawn = [machine for machine in machines if any(row.figure for row in machine.rows)][:MOST_RANKED]
    own = []
    for place, machine in enumerate(machines):
        ranking = any(machine is each for each in drawn)
        own.append(cpus.section(machine, ranking=ranking, details=ranking and place < MOST_DETAILED))
        if len(drawn) == MOST_RANKED and not ranking:
            own[-1].notes.append(f"Only {MOST_RANKED} CPUs get pictures. Choose this one with --cpu.")
    competing = [machine for machine in drawn if machine.hashes() and machine.setup.cpu.architecture != "rtl"]
    competing = [machine for machine in competing if machine.setup.entry == "hash"]
    shared = [across.section(competing)] if len(competing) > 1 else []
    shared += [papers.section(competing)] if competing else []
    shared += [hardware.section(cores)] if cores else []
    ran = sum(section.kind not in ("estimated", "emulated") for section in own)
    return own[:ran] + shared + own[ran:]


def _lines(machines: Sequence[Machine], cores: Sequence[Synthesis], form: str) -> Iterator[str]:
    if form in ("csv", "json"):
        return forms.data(machines, cores, form)
    if form in ("table", "markdown"):
        return forms.text(sections(machines, cores), markdown=form == "markdown")
    return {"html": forms.html, "svg": forms.svg, "latex": latex.document}[form](sections(machines, cores))


def _content(machines: Sequence[Machine], cores: Sequence[Synthesis], form: str, only: Chart | None) -> Iterable[bytes]:
    if not only and form not in ("pdf", "png"):
        return (f"{line}\n".encode() for line in _lines(machines, cores, form))
    from . import draw

    charts = [only] if only else list(forms.charts_of(sections(machines, cores)).values())
    return [draw.column_svg(charts[0]) if form == "svg" else draw.pdf(charts) if form == "pdf" else draw.png(charts)]


def _figure(name: str, charts: dict[str, Chart], wanted: Collection[str]) -> Chart:
    """Return the figure of that name, or the only one whose name starts so."""
    found = [name] if name in charts else [each for each in charts if each.startswith(name)]
    if len(found) != 1:
        problem = "several figures start with" if found else "unknown figure"
        raise WrongCall("\n  ".join((f"{problem} '{table.plain(name)}'; these files have:", *charts)))
    if not set(wanted) <= set(PICTURES):
        raise WrongCall("--figure needs an --output that ends in .pdf, .png or .svg")
    return charts[found[0]]


def main(lab: Path, arguments: list[str]) -> int:
    """Run the command, and return its exit status."""
    options = _parse(arguments)
    outputs = {path: ENDINGS.get(path.suffix.lower(), options.format or "html") for path in options.output}
    wanted = list(outputs.values()) or [options.format or "table"]
    if not outputs and wanted[0] in ("pdf", "png") and os.isatty(1):
        raise WrongCall(f"a terminal cannot show {wanted[0].upper()}: give --output FILE")
    for path in outputs:
        insist_on_ending(path, ENDINGS)
        if path.is_file() and any(file.exists() and path.samefile(file) for file in results.files_of(options.files)):
            raise WrongCall(f"--output {path} would replace one of the result files")
    if {"html", *PICTURES} & set(wanted):
        importlib.import_module(".draw", __name__)  # before a pipe is read, as a missing library means a new start
    found = results.read(options.files, options.kernel, options.cpu)
    for warning in found.warnings:
        warn(warning)
    machines, cores = cpus.machines(found.rows), hardware.merged(found.synthesis)
    if not machines and not cores:
        if options.kernel or options.cpu:
            raise WrongCall("no result matches --kernel and --cpu; a report without them shows the names")
        raise LabError("none of the files has a figure")
    for machine in machines:
        if machine.setup.clock == "emulated":
            warn(f"{machine.setup.cpu.title} was emulated, so its timings are left out")
    if machines and cores and "csv" in wanted:
        warn("CSV has one set of columns, so the synthesis results are left out: report their file alone")
    only = None
    if options.figure is not None:
        only = _figure(options.figure, forms.charts_of(sections(machines, cores)), wanted)
    for path, form in outputs.items():
        write_bytes(path, _content(machines, cores, form, only))
        print(f"Wrote {table.plain(path)}", file=sys.stderr)
    if not outputs:
        sys.stdout.buffer.writelines(_content(machines, cores, wanted[0], only))
    return 0
