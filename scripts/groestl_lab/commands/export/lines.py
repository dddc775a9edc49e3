"""The pieces of assembly text that every architecture's decoder writes."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .objects import Function, Object

INDENT = " " * 8


class Placed(NamedTuple):
    """An instruction at an offset in the code, with its label and alignment before it and its unwind data after."""

    offset: int
    texts: list[str]


Line = Placed | str


def statement(operation: str, operands: object = "") -> str:
    """Return an instruction or a directive in columns."""
    return f"{INDENT}{operation:<7} {operands}".rstrip()


def table_address(source: Object, offset: int) -> str:
    """Return an offset into the tables as the nearest label before it, and the rest."""
    start = max((at for at in source.table_labels if at <= offset), default=0)
    name = source.table_labels.get(start, ["tables"])[-1]
    return f"L({name}){offset - start:+}".removesuffix("+0")


def short_name(source: Object, function: Function) -> str:
    """Return a function's name without its kernel's."""
    return re.sub(r"\W+", "_", function.name.removeprefix(".L").removeprefix(source.kernel.symbol)).strip("_")


def subroutine_label(source: Object, function: Function) -> str:
    """Return the label by which x86 code calls a subroutine."""
    return f"L(call_{short_name(source, function)})"


def name_labels(source: Object, function: Function, targets: Iterable[int]) -> dict[int, str]:
    """Return a name for each branch target, after the source's own labels."""
    seen: Counter[str] = Counter()
    names = {}
    for target in sorted(set(targets)):
        if not function.start <= target < function.end:
            raise source.refuse(f"{function.name} branches out of itself")
        word = source.code_labels.get(target, ["label"])[-1]
        seen[word] += 1
        number = f"_{seen[word]}" if seen[word] > 1 else ""
        names[target] = f"L({short_name(source, function)}_{word}{number})"
    return names


def unwind_directives(source: Object, offset: int) -> list[str]:
    """Return the lines that describe the instruction which ends at an offset."""
    return [INDENT + directive for directive in source.unwind.get(offset, [])]


def number_labels(lines: list[str], first: int = 2) -> list[str]:
    """Give numbers to the labels that these lines define. Such a label is local on every system, and may recur."""
    defined = {line[:-1]: at for at, line in enumerate(lines) if line.startswith("L(")}
    numbered = list(lines)
    for at, line in enumerate(lines):
        for label in defined.keys() & re.findall(r"\bL\(\w+\)", line):
            direction = "" if defined[label] == at else "f" if defined[label] > at else "b"
            number = f"{first + list(defined).index(label)}{direction}"
            numbered[at] = f"{numbered[at].replace(label, number):<55} // {label[2:-1]}"
    return numbered
