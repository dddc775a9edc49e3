"""A report as a page, as a sheet of pictures, as text, and as rows for programs."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from html import escape
from itertools import chain, count, pairwise
from pathlib import Path

from ... import table
from ...results.lab import EXTRAS
from ...results.model import Loaded, Row, Synthesis
from ...tools import LabError
from .cpus import Machine
from .document import Chart, Section, Table
from .looks import LOOKS, Look

TITLE = "Grøstl results"
MARKS = (
    "Fewer cycles/byte is faster. “Long” leaves a hash's fixed cost out. A spread is the widest interquartile range in "
    "its row. ? marks a noisy figure, and = a tie."
)
_KINDS = {"Ranking": "ranking", "Against length": "length", "Spread of the samples": "samples"}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def key(sections: Sequence[Section]) -> dict[str, Look]:
    """Return the looks that this report has."""
    kinds = {section.kind for section in sections}
    return {kind: look for kind, look in LOOKS.items() if kind in kinds}


def _badge(kind: str) -> str:
    return f' <span class="kind {kind}">{kind}</span>' if kind not in ("", "published") else ""


def _html_table(shown: Table, *, is_open: bool) -> Iterator[str]:
    numbers = range(shown.word_columns, shown.word_columns + len(shown.number_keys))

    def cell(tag: str, column: int, text: str) -> str:
        classes = "" if column in numbers else ' class="word phrase"' if " " in text else ' class="word"'
        return f"<{tag}{classes}>{escape(text)}</{tag}>"

    def cells(tag: str, texts: Sequence[str]) -> str:
        return f"<tr>{''.join(cell(tag, column, text) for column, text in enumerate(texts))}</tr>"

    yield f"<details{' open' * is_open}><summary>Table: {escape(shown.title)}</summary>"
    yield f'<div class="table"><table>{cells("th", list(shown.rows[0]))}'
    yield from (cells("td", list(row.values())) for row in shown.rows)
    yield "</table></div></details>"


def html(sections: Sequence[Section]) -> Iterator[str]:
    """Yield the lines of a page that needs no other file, and runs no script."""
    from . import draw

    yield '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n<title>{TITLE}</title>'
    yield f"<style>\n{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>\n</head>"
    yield f'<body>\n<h1>{TITLE}</h1>\n<p>{MARKS}</p>\n<div class="key">'
    for kind, look in key(sections).items():
        yield f"{draw.swatch(kind)}<span>{look.mark.format('4.2')}</span><span>{look.meaning}</span>"
    yield "</div>\n<nav><ul>"
    yield from (f'<li><a href="#s{n}">{escape(s.title)}</a>{_badge(s.kind)}</li>' for n, s in enumerate(sections))
    yield "</ul></nav>"
    for n, section in enumerate(sections):
        yield f'<section id="s{n}">\n<h2>{escape(section.title)}{_badge(section.kind)}</h2>'
        yield from (f"<p>{escape(note)}</p>" for note in section.notes)
        drawn = {heading: charts for heading, charts in section.charts.items() if charts}
        for heading, charts in drawn.items():
            yield (f"<h3>{heading}</h3>" if len(drawn) > 1 else "") + '<div class="pictures">'
            yield from (f"<figure>{draw.svg(chart, f'{n} {heading} {i}')}</figure>" for i, chart in enumerate(charts))
            yield "</div>"
        for shown in section.tables:
            yield from _html_table(shown, is_open=not drawn)
        yield "</section>"
    yield "</body>\n</html>"


def charts_of(sections: Sequence[Section]) -> dict[str, Chart]:
    """Return every picture, under a name for the command line."""
    charts: dict[str, Chart] = {}
    several = sum("Ranking" in section.charts for section in sections) > 1
    for section in sections:
        for heading, some in section.charts.items():
            for chart in some:
                words = (
                    [_KINDS[heading], chart.title, section.label * several] if heading else [section.label, chart.title]
                )
                name = "-".join(re.findall("[a-z0-9]+", " ".join(words).lower().replace("ø", "oe")))
                name = name.replace("-one-message", "")
                numbered = chain([name], (f"{name}-{n}" for n in count(2)))
                charts[next(each for each in numbered if each not in charts)] = chart
    if not charts:
        raise LabError("there is no figure to draw")
    return charts


def svg(sections: Sequence[Section]) -> Iterator[str]:
    """Yield one picture that holds them all."""
    from . import draw

    yield draw.sheet(list(charts_of(sections).values())).rstrip()


def text(sections: Sequence[Section], *, markdown: bool) -> Iterator[str]:
    """Yield the words and the tables."""
    words = table.markdown_text if markdown else table.plain
    marks = (f"{look.mark.format('4.2')}: {look.meaning}" for look in key(sections).values())
    yield f"{'# ' * markdown}{TITLE}\n\n{MARKS.removesuffix(', and = a tie.')}.\n"
    yield from (f"- {mark}." for mark in marks)
    for section in sections:
        heading = words(section.title) + (f": {section.kind}" if section.kind not in ("", "published") else "")
        yield f"\n## {heading}" if markdown else f"\n{heading}\n{'=' * len(heading)}"
        yield from (f"\n{words(note)}" for note in section.notes)
        for shown in section.tables:
            yield f"\n{'### ' * markdown}{words(shown.title)}\n"
            yield table.aligned(shown.rows, markdown=markdown, right=shown.number_keys).rstrip("\n")


def _flat(row: Row) -> dict[str, object]:
    cpu = asdict(row.setup.cpu)
    core = {name: cpu.pop(name) for name in ("core_kind", "core_name")}
    per_byte = row.figure if row.case.length else None
    outcome = {"cycles_per_byte": per_byte, "spread": row.spread, "clock": row.setup.clock, "status": row.status}
    extras = {name: (row.extras or {}).get(name) for name in EXTRAS}
    return (
        row.case._asdict()
        | outcome
        | {"cpu": cpu.pop("name"), **cpu, "method": row.setup.method, "date": row.date}
        | extras
        | core
        | {"cycles_per_call": row.cycles_per_call, "entry": row.setup.entry, "constant_time": row.constant_time}
        | {"loaded": bool(row.loaded), **(row.loaded or Loaded())._asdict(), "commit": row.setup.commit}
    )


def _json_list(rows: Iterable[table.Row]) -> Iterator[str]:
    for line, following in pairwise(chain(map(json.dumps, rows), [""])):
        yield f"    {line}{',' if following else ''}"


def data(machines: Sequence[Machine], cores: Sequence[Synthesis], form: str) -> Iterator[str]:
    """Yield the merged rows. CSV has room for one kind, so it has the cores only where there is nothing else."""
    rows, synthesis = (_flat(row) for machine in machines for row in machine.rows), map(asdict, cores)
    if form == "csv":
        yield from table.csv_lines(rows if machines else synthesis)
        return
    yield f'{{\n  "format": {table.JSON_FORMAT},\n  "program": "groestl-lab",\n  "rows": ['
    yield from _json_list(rows)
    yield '  ],\n  "cores": ['
    yield from _json_list(synthesis)
    yield "  ]\n}"
