"""How each kind of figure looks. Pattern and mark differ as well as colour, for print and for the colour-blind."""

from dataclasses import dataclass

from ...results.model import Length, Row


@dataclass(frozen=True)
class Look:
    """The paint of a bar, and the mark on its number."""

    colour: str
    fill: str
    hatch: str
    line: str
    mark: str
    meaning: str


LOOKS = {
    "measured": Look("#2867a8", "#2867a8", "", "solid", "{}", "Core cycles, measured on a real CPU"),
    "ticks": Look("#1d7a70", "#e3f3f1", "||||", "dotted", "{} t", "Timer ticks, measured; not core cycles"),
    "simulated": Look("#b4560a", "#fdf0e1", "////", "dashdot", "{} sim", "Counted by a cycle-exact simulator"),
    "estimated": Look("#7048a8", "#ffffff", "", "dashed", "≈{}", "Estimated by a model or a tool; not measured"),
    "published": Look("#7b838f", "#ffffff", "xxxx", "solid", "{}†", "Published in 2012; not repeated here"),
}


def digits(value: float) -> str:
    """Return three significant digits, or all of those before the point."""
    rounded = float(f"{value:.3g}")
    return f"{value:.{0 if rounded >= 100 else 1 if rounded >= 10 else 2 if rounded >= 1 else 3}f}"


def marked(value: float, kind: str) -> str:
    """Return a number with the mark of its kind."""
    return LOOKS[kind].mark.format(digits(value))


def figure_text(row: Row) -> str:
    """Return a row's figure, or why it has none."""
    if row.figure is None:
        return row.status
    return marked(row.figure, row.setup.kind) + "?" * (row.status == "noisy")


def length_text(length: Length) -> str:
    """Return a length for a title."""
    return "long messages" if length == "long" else f"{length} bytes" if length else "empty, in cycles a call"
