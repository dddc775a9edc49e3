"""The README of a folder of kernels, but for its origin."""

from ...proof.record import was_proved
from . import lean
from .sources import TEMPLATES, Export, fill, read

_SHORT = " On any CPU, a message of a few blocks also goes without the entry points that save it some steps."


def readme(export: Export, *before: str) -> str:
    """Return these templates, then the front's own, then the kernels."""
    rows = [
        f"| `{kernel.name}` | {kernel.architecture} | {kernel.bits} | {kernel.lanes} | "
        f"{' '.join(sorted(kernel.requires)) or '-'} | {'yes' if kernel.consttime else 'no'} | "
        f"{'yes' if was_proved(kernel) else 'no'} |\n"
        for kernel in export.kernels
    ]
    losses = lean.losses(export) if export.lean else []
    parts = [*before, f"{export.front.name}/README.md", "kernels.md", *["lean.md"] * bool(losses)]
    return fill(
        "\n".join(read(TEMPLATES / part) for part in parts),
        name=export.name,
        macro=export.name.upper(),
        kernels="".join(rows),
        short=_SHORT * bool(export.entries),
        rows="\n".join(f"| {' | '.join(row)} |" for row in losses),
    )
