"""The pieces of assembly text that every architecture's decoder writes."""

from collections import Counter
from collections.abc import Iterable

from .objects import Function, Object

INDENT = " " * 8


def statement(operation: str, operands: object = "") -> str:
    """Return an instruction or a directive in columns."""
    return f"{INDENT}{operation:<7} {operands}".rstrip()


def table_address(source: Object, offset: int) -> str:
    """Return an offset into the tables as the nearest label before it, and the rest."""
    start = max((at for at in source.table_labels if at <= offset), default=0)
    name = source.table_labels.get(start, ["tables"])[-1]
    return f"L({name}){offset - start:+}".removesuffix("+0")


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
        names[target] = f"L({function.name.removeprefix(source.kernel.symbol + '_')}_{word}{number})"
    return names


def unwind_directives(source: Object, offset: int) -> list[str]:
    """Return the lines that describe the instruction which ends at an offset."""
    return [INDENT + directive for directive in source.unwind.get(offset, [])]
