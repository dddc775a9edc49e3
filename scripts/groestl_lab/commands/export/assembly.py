"""The kernels' files, in the chosen syntax."""

import re

from ...kernels import Kernel, include_folders
from .sources import TEMPLATES, Export, Files, flatten

# An entry point in a source for NASM, or for Arm.
_ENTRY = re.compile(
    r"^ENTRY (\w+).*?^RETURN\n|^ +\w+ +GLOBAL\(_(\w+)\).*?end_function GLOBAL\(_\2\)\n", re.MULTILINE | re.DOTALL
)


def kernel_text(export: Export, kernel: Kernel) -> str:
    """Return a kernel with the entry points in use."""
    if export.is_decoded(kernel):
        from .gas import for_c_compiler  # only this needs the libraries

        return export.rename(for_c_compiler(kernel, export.entries))
    source = flatten(kernel.source, include_folders(kernel.source, kernel.architecture))
    if entries := export.entries:
        source = _ENTRY.sub(lambda found: found[0] * ((found[1] or found[2]) in entries), source)
    return export.rename(source)


def platform_file(export: Export, kernels: list[Kernel]) -> Files:
    """Return the macros that the decoded kernels among these include."""
    if not any(map(export.is_decoded, kernels)):
        return {}
    return {f"{export.name}_platform.inc": export.rename(flatten(TEMPLATES / "gas" / "platform.inc"))}


def kernel_files(export: Export) -> Files:
    """Return a file for each kernel, and what those include."""
    texts = export.for_each_kernel(lambda kernel: kernel_text(export, kernel))
    names = [export.stem(kernel) + (".asm" if export.stays_nasm(kernel) else ".S") for kernel in export.kernels]
    return dict(zip(names, texts, strict=True)) | platform_file(export, export.kernels)
