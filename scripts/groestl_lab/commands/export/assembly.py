"""The kernels' files, in the chosen syntax."""

import re
from pathlib import Path

from ...kernels import Kernel, include_folders
from ...tools import ROOT
from .sources import TEMPLATES, Export, Files, flatten

# An entry point in a source for NASM, or for Arm.
_ENTRY = re.compile(
    r"^ *ENTRY (\w+).*?^ *RETURN\n|^ +\w+ +GLOBAL\(_(\w+)\).*?end_function GLOBAL\(_\2\)\n", re.MULTILINE | re.DOTALL
)
_OPTIONAL = re.compile(r"^(?:(?:;|//) @optional|[%#]define +OPTIONAL) .*\n", re.MULTILINE)


def _platform(export: Export, kernel: Kernel) -> dict[Path, str]:
    """Return the file of platform macros that a kernel shares with others, with its exported name before the prefix."""
    if export.stays_nasm(kernel):  # NASM does not look for an include beside the source
        return {}
    if export.is_decoded(kernel):
        return {TEMPLATES / "gas" / "platform.inc": "groestl_platform.inc"}
    return {(ROOT / "asm" / kernel.architecture / "abi.inc").resolve(): f"groestl_platform_{kernel.architecture}.inc"}


def kernel_text(export: Export, kernel: Kernel) -> str:
    """Return a kernel with the entry points in use."""
    if export.is_decoded(kernel):
        from .gas import for_c_compiler  # only this needs the libraries

        text = for_c_compiler(kernel, export.entries)
    else:
        text = flatten(kernel.source, include_folders(kernel.source, kernel.architecture), _platform(export, kernel))
    if entries := export.entries:
        text = _ENTRY.sub(lambda found: found[0] * ((found[1] or found[2]) in entries), _OPTIONAL.sub("", text))
    return export.rename(text)


def platform_files(export: Export, kernels: list[Kernel]) -> Files:
    """Return what these kernels include."""
    names = {path: name for kernel in kernels for path, name in _platform(export, kernel).items()}
    return {export.rename(name): export.rename(flatten(path)) for path, name in names.items()}


def kernel_files(export: Export) -> Files:
    """Return a file for each kernel, and what those include."""
    texts = export.for_each_kernel(lambda kernel: kernel_text(export, kernel))
    names = [export.stem(kernel) + (".asm" if export.stays_nasm(kernel) else ".S") for kernel in export.kernels]
    return dict(zip(names, texts, strict=True)) | platform_files(export, export.kernels)
