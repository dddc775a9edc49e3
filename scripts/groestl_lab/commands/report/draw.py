"""Charts as SVG, PDF and PNG."""

import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import matplotlib.image  # first, so that it is what a new user gets installed
import numpy
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages

from ...results.model import quantile
from .canvas import COLUMN, FAINT, INK, MARGIN, SIZE, SMALL, WIDTH, Canvas, fitted, style, width_of
from .document import Bars, Chart, Curves, Entry, Grid, Groups, Strips
from .looks import LOOKS, Look

FAR_OFF = 8  # times the median. One such kernel would flatten the rest.
ROW, HEADING, KEY_LINE, RIGHT = 17, 22, 14, WIDTH - MARGIN
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b8508e", "#b07d00", "#3d9bd1", "#222222", "#7f7f7f", "#7a3fb0")
_MARKS = {"=": "Tied with a neighbour.", "?": "Noisy."}
_MARKERS = "os^Dv*PX<>phd12+"


def _look(entry: Entry) -> Look:
    look, grey = LOOKS[entry.kind], "#a3aab4"
    if entry.loaded and look.fill == look.colour:
        return replace(look, fill="#d5e3f2")
    return replace(look, colour=grey, fill=grey if look.fill == look.colour else look.fill) if entry.for_scale else look


def _label(entry: Entry) -> str:
    """The title has the hash, and italics tell loaded code from ours."""
    return (re.sub(r"^groestl\d+/", "", entry.label) if entry.loaded else entry.label) + "°" * entry.may_leak


def _key(entries: Sequence[Entry], *more: str) -> list[str]:
    """Return a line for each mark that these have."""
    lines = ["Names in italics are loaded code."] * any(entry.loaded for entry in entries)
    return [*more, *lines, *["° Not constant-time, or not claimed to be."] * any(entry.may_leak for entry in entries)]


def _write_key(canvas: Canvas, lines: Sequence[str]) -> None:
    for n, line in enumerate(reversed(lines)):
        canvas.text(MARGIN, canvas.height - MARGIN - 3 - n * KEY_LINE, line, size=SMALL, color=FAINT)


def _list_height(groups: Groups) -> float:
    return sum(HEADING + ROW * len(entries) for entries in groups.values())


def _label_room(labels: Sequence[str], most: float, size: float = SIZE) -> float:
    return min(max((width_of(label[:80], size) for label in labels), default=0), most)


def _list(canvas: Canvas, groups: Groups, room: float) -> Iterator[tuple[Entry, float]]:
    """Write the headings and labels, and yield each entry with the middle of its row."""
    y: float = canvas.top
    for heading, entries in groups.items():
        if heading:
            canvas.text(MARGIN, y + 11, fitted(heading, RIGHT, SMALL), size=SMALL, weight="bold", color=FAINT)
        y += HEADING
        for entry in entries:
            slant = "italic" if entry.loaded else "normal"
            canvas.text(MARGIN + room, y + ROW / 2, fitted(_label(entry), room), ha="right", style=slant)
            yield entry, y + ROW / 2
            y += ROW


def _bars(chart: Bars) -> Canvas:
    entries = [entry for group in chart.groups.values() for entry in group]
    marks = [f"{mark} {meaning}" for mark, meaning in _MARKS.items() if any(mark in each.text for each in entries)]
    error_bars = ["An error bar spans the middle half of the samples."] * any(each.quartiles for each in entries)
    key = _key(entries, *error_bars) + [" ".join(marks)] * bool(marks)
    canvas = Canvas(chart.title, chart.subtitle, _list_height(chart.groups) + KEY_LINE * len(key) + 4 * bool(key))
    room = _label_room(list(map(_label, entries)), 190)
    left = MARGIN + room + 6
    span = RIGHT - left - 4 - _label_room([entry.text for entry in entries], 70)
    values = [entry.value for entry in entries]
    limit = (FAR_OFF if len(values) < 16 else 3) * median(values)  # in a long field, the tail matters least
    longest = max(value for value in values if value <= limit)
    full = longest if longest == max(values) else longest * 1.15
    for entry, y in _list(canvas, chart.groups, room):
        length = span * min(entry.value / full, 1)
        canvas.box(left, y - 5.5, length, 11, _look(entry))
        if entry.value > full:
            canvas.line([left + length - 11, left + length - 6], [y + 6, y - 6], color="white", linewidth=3.5)
        elif entry.quartiles:
            ends = [left + span * min(quartile / full, 1) for quartile in entry.quartiles]
            canvas.line(ends, [y, y], color="black", marker="|", markersize=7, markeredgewidth=0.8)
            length = max(length, ends[1] - left)
        canvas.text(left + length + 4, y, entry.text)
    _write_key(canvas, key)
    return canvas


def _strips(chart: Strips) -> Canvas:
    entries = [entry for group in chart.groups.values() for entry in group]
    bottom = Canvas.top + _list_height(chart.groups)
    key = _key(entries, "A box holds the middle half. An arrow marks samples beyond.")
    canvas = Canvas(chart.title, chart.subtitle, bottom - Canvas.top + 20 + KEY_LINE * len(key))
    room = _label_room(list(map(_label, entries)), 160)
    boxes = [[quantile(each.samples, share) / each.value - 1 for share in (0.25, 0.75)] for each in entries]
    usual = quantile([max(-low, high / 3) for low, high in boxes], 0.75)  # a wild box may run off the scale
    step = next((step for step in (1, 2, 5, 10) if 100 * usual < step), 20)
    left, right = MARGIN + room + 14, RIGHT - 10

    def place(percent: float) -> float:
        return left + (right - left) * min(max((percent + step) / (4 * step), 0), 1)

    ticks = range(-step, 3 * step + 1, step)
    for tick in ticks:
        canvas.text(place(tick), bottom + 10, f"{tick:+}%" if tick else "0", size=SMALL, color=FAINT, ha="center")
    for entry, y in _list(canvas, chart.groups, room):
        look, percents = LOOKS[entry.kind], [100 * (sample / entry.value - 1) for sample in entry.samples[:100]]
        for tick in ticks:
            canvas.line([place(tick)] * 2, [y - ROW / 2, y + ROW / 2], zorder=0, **({} if tick else {"color": FAINT}))
        low, high = place(quantile(percents, 0.25)), place(quantile(percents, 0.75))
        canvas.box(low, y - 6, high - low, 12, look, alpha=0.3)
        xs = [place(percent) for percent in percents if -step <= percent <= 3 * step]
        ys = [y + n % 5 * 2 - 4 for n in range(len(xs))]
        canvas.line(xs, ys, color=look.colour, linestyle="", marker="o", markersize=2, markeredgewidth=0)
        for beyond, x, arrow in (min(percents) < -step, left - 5, "<"), (max(percents) > 3 * step, right + 5, ">"):
            if beyond:
                canvas.line([x], [y], color=look.colour, marker=arrow, markersize=4)
    _write_key(canvas, key)
    return canvas


def _log_axis(values: Sequence[float], start: float, end: float) -> tuple[Callable[[float], float], list[float]]:
    """Return where a value lies between two places, and up to eight round values in that range."""
    low, high = math.log10(min(values)), math.log10(max(values))
    pad = max(0.05 * (high - low), 0.25 - (high - low) / 2)
    low, high = low - pad, high + pad
    decades = range(math.floor(low), math.ceil(high))
    for steps in (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,):
        ticks = [step * 10.0**power for power in decades for step in steps if low <= math.log10(step) + power <= high]
        if len(ticks) <= 8:
            break
    return lambda value: start + (end - start) * (math.log10(value) - low) / (high - low), ticks[:: len(ticks) // 9 + 1]


def _tick_text(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e4 else f"{value:g}"


def _curves(chart: Curves) -> Canvas:
    top, bottom, left = Canvas.top + 18, Canvas.top + 218, MARGIN + 34
    limit = FAR_OFF * median(line[-1][1] for line in chart.series.values())
    drawn = {name: line for name, line in chart.series.items() if len(line) == 1 or line[-1][1] <= limit}
    labels = {name: name if name in drawn else f"{name}: off the scale" for name in chart.series}
    across = 2 if _label_room(list(labels.values()), WIDTH, SMALL) < 150 else 1
    down = -(-len(chart.series) // across)
    canvas = Canvas(chart.title, chart.subtitle, bottom - Canvas.top + 38 + 15 * down)
    points = [point for line in drawn.values() for point in line]
    to_x, x_ticks = _log_axis([x for x, _ in points], left, RIGHT - 8)
    to_y, y_ticks = _log_axis([y for _, y in points], bottom, top)
    for tick in x_ticks:
        canvas.line([to_x(tick)] * 2, [top, bottom])
        canvas.text(to_x(tick), bottom + 10, _tick_text(tick), size=SMALL, color=FAINT, ha="center")
    for tick in y_ticks:
        canvas.line([left, RIGHT - 8], [to_y(tick)] * 2)
        canvas.text(left - 4, to_y(tick), _tick_text(tick), size=SMALL, color=FAINT, ha="right")
    canvas.text((left + RIGHT) / 2, bottom + 25, chart.axes[0], size=SMALL, color=FAINT, ha="center")
    canvas.text(MARGIN, top - 10, chart.axes[1], size=SMALL, color=FAINT)
    markers = set()
    for n, (name, line) in enumerate(chart.series.items()):
        number, alone = chart.pens.index(name), len(line) == 1
        colour = _COLOURS[number % len(_COLOURS)]
        pen = {"color": colour, "linewidth": 1.1, "linestyle": "" if alone else LOOKS[chart.kind].line}
        marker = next(each for each in (*_MARKERS[number % len(_MARKERS) :], *_MARKERS) if each not in markers)
        markers.add(marker)  # in grey, only they tell the lines apart
        pen |= {"marker": marker, "markersize": 7 if alone else 5}
        pen["markerfacecolor"] = colour if chart.kind == "measured" and n % 2 == 0 else "none"
        x, y = MARGIN + n // down * 172, bottom + 45 + n % down * 15
        if name in drawn:
            apart = len(line) // 12 + 1  # markers would hide a line of many points
            xs, ys = [to_x(x) for x, _ in line], [to_y(y) for _, y in line]
            canvas.line(xs, ys, markevery=(n % apart, apart), **pen)
            canvas.line([x, x + 10, x + 20], [y] * 3, markevery=[1], **pen)
        canvas.text(x + 25, y, fitted(labels[name], 300 / across, SMALL), size=SMALL)
    return canvas


def _grid(chart: Grid) -> Canvas:
    kernels = chart.labels
    width, height = 45, 19
    room = _label_room(kernels, RIGHT - MARGIN - 4 - width * len(chart.columns), SMALL)
    left = max(MARGIN + room + 4, 120)
    width = min(70, int((RIGHT - left) / len(chart.columns)))
    slant = math.radians(35)
    names = [
        fitted(name, min((left + (n + 0.5) * width - 4) / math.cos(slant), 220), SMALL)
        for n, name in enumerate(chart.columns)
    ]
    head = 14 + _label_room(names, WIDTH, SMALL) * math.sin(slant)
    canvas, top = Canvas(chart.title, chart.subtitle, head + height * len(kernels)), Canvas.top + head
    for n, kernel in enumerate(kernels):
        canvas.text(left - 4, top + (n + 0.5) * height, fitted(kernel, room, SMALL), size=SMALL, ha="right")
    for n, (name, column) in enumerate(zip(names, chart.columns.values(), strict=True)):
        x, best = left + n * width, min(entry.value for entry in column)
        canvas.text(x + width / 2, top - 8, name, size=SMALL, ha="right", rotation=-35, rotation_mode="anchor")
        for entry in column:
            y = top + kernels.index(entry.label) * height
            look, solid = LOOKS[entry.kind], entry.kind == "measured"
            canvas.box(x + 1.5, y + 1.5, width - 3, height - 3, look, alpha=0.35 if look.hatch else 1)
            font = {
                "size": 9.5,
                "weight": "bold" if entry.value == best else "normal",
                "color": "white" if solid else INK,
            }
            canvas.text(x + width / 2, y + height / 2, entry.text, ha="center", **font)
    return canvas


def _canvas(chart: Chart) -> Canvas:
    match chart:
        case Bars():
            return _bars(chart)
        case Strips():
            return _strips(chart)
        case Curves():
            return _curves(chart)
        case Grid():
            return _grid(chart)


def svg(chart: Chart, name: str) -> str:
    """Return a chart as an SVG element. Each in a page needs a name of its own."""
    with style(name):
        return _canvas(chart).svg()


def column_svg(chart: Chart) -> bytes:
    """Return a file that is as wide as a column."""

    def size(found: re.Match[str]) -> str:
        return f'width="{COLUMN}pt" height="{int(found[1]) * COLUMN / WIDTH:.1f}pt"'

    return re.sub(r'width="\d+" height="(\d+)"', size, svg(chart, ""), count=1).encode()


def pdf(charts: Sequence[Chart]) -> bytes:
    """Return a page for each chart, as wide as a column."""
    out = io.BytesIO()
    with style(""), PdfPages(out, metadata={"CreationDate": None}) as pages:
        for canvas in map(_canvas, charts):
            canvas.shrink_to_column()
            pages.savefig(canvas.figure)
    return out.getvalue()


def png(charts: Sequence[Chart]) -> bytes:
    """Return one chart at print resolution, or a sheet of many for the screen."""
    dots, across = (600, 1) if len(charts) == 1 else (200, math.ceil(math.sqrt(len(charts))))
    columns: list[list[Any]] = [[] for _ in range(across)]
    with style(""):
        for canvas in map(_canvas, charts):
            canvas.shrink_to_column()
            canvas.figure.set_dpi(dots)
            (drawing := FigureCanvasAgg(canvas.figure)).draw()  # type: ignore[no-untyped-call]
            pixels = numpy.array(drawing.buffer_rgba())[:, :, :3]  # type: ignore[no-untyped-call]
            min(columns, key=lambda column: sum(map(len, column))).append(pixels)
    strips = [numpy.vstack(column) for column in columns]
    height = max(map(len, strips))
    padded = [numpy.pad(each, ((0, height - len(each)), (0, 0), (0, 0)), constant_values=255) for each in strips]
    matplotlib.image.imsave(out := io.BytesIO(), numpy.hstack(padded), format="png", dpi=dots)
    return out.getvalue()


def swatch(kind: str) -> str:
    """Return a short bar of one kind, for a key."""
    with style(kind):
        canvas = Canvas("", "", 0)
        canvas.box(1, 1, 40, 11, LOOKS[kind])
        return re.sub(r'role="img" width=.*?viewBox=".*?"', 'aria-hidden="true" viewBox="0 0 42 13"', canvas.svg())


def sheet(charts: Sequence[Chart]) -> str:
    """Return one SVG file with the charts in rows of two."""
    parts, y = [], 0
    for first in range(0, len(charts), 2):
        pair = [svg(chart, f"sheet {first + n}") for n, chart in enumerate(charts[first : first + 2])]
        parts += [f'<g transform="translate({n * WIDTH} {y})">\n{picture}</g>\n' for n, picture in enumerate(pair)]
        y += max(int(re.findall(r'height="(\d+)"', picture)[0]) for picture in pair)
    width = WIDTH * min(len(charts), 2)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" viewBox="0 0 {width} {y}">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{"".join(parts)}</svg>\n'
    )
