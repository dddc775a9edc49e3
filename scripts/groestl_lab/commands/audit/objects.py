"""Where the audit gets its object files from."""

from pathlib import Path

from ...kernels import Kernel, assemble, line_numbers
from ...tools import ROOT
from .image import Image


def _built_image(kernel: Kernel, objects: Path | None) -> Image | None:
    """Return the build's object, if it is of this very file and newer than all its sources. NASM is slow."""
    if objects is None or kernel.source.parent != ROOT / "asm" / "x86_64":
        return None
    built = objects / f"{kernel.source.stem}.o"
    sources = [kernel.source, *(ROOT / "asm").rglob("*.inc")]
    if not built.is_file() or built.stat().st_mtime_ns <= max(source.stat().st_ctime_ns for source in sources):
        return None
    content = built.read_bytes()
    image = Image(content) if content.startswith(b"\x7fELF") else None
    return image if image and image.source_names == [str(kernel.source)] else None


def load(kernel: Kernel, objects: Path | None) -> Image:
    """Return a kernel's ELF object, with line numbers. `objects` is where the build may have left it."""
    return _built_image(kernel, objects) or Image(assemble(kernel, *line_numbers(kernel)))
