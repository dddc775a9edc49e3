"""A folder for a C project: the kernels, libgroestl's own glue, a front, a self-test and the build files."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ...kernels import Kernel, describe
from ...targets import TARGETS
from ...tools import ROOT
from .sources import LIBRARY, TEMPLATES, Export, Files, fill, merge, read

C = TEMPLATES / "c"
FRONTS = {"sphlib": "sph_groestl.h", "nist": "SHA3api_ref.h", "monero": "groestl.h"}  # as their callers include them
_RECORD = re.compile(r"^Len = (\d+)\nMsg = (\w+)\nMD = (\w+)$", re.MULTILINE)


def _exported_name(export: Export, name: str) -> str:
    stem, _, suffix = name.partition(".")
    if stem in FRONTS and suffix == "h":
        return FRONTS[stem]
    return export.prefix + name if stem == "groestl" else f"{export.name}_{name}"


def c_files(export: Export, sources: Iterable[Path]) -> Files:
    """Return C files under names and with identifiers that no other export shares."""

    def include(found: re.Match[str]) -> str:
        return f'#include "{_exported_name(export, found[1])}"'

    return merge(
        *(
            {_exported_name(export, source.name): re.sub(r'#include "(.*?)"', include, export.rename(read(source)))}
            for source in sources
        )
    )


def _by_architecture(export: Export, lines: Callable[[Kernel], str]) -> str:
    return "".join(
        f"\n#if {TARGETS[architecture].guard}\n"
        + "".join(lines(kernel) for kernel in export.kernels if kernel.architecture == architecture)
        + "#endif\n"
        for architecture in export.architectures
    )


def _kernel_table(export: Export) -> str:
    def optional_row(kernel: Kernel) -> str:
        without = f" && !defined(WITHOUT_{export.stem(kernel)})" if kernel.architecture else ""
        return f"#if LISTED({kernel.bits}, {kernel.lanes}){without}\n{export.rename(kernel.table_row())}#endif\n"

    portable = [describe(LIBRARY / "portable.c", "", "portable", bits) for bits in (256, 512)]
    return (
        "// The kernels that dispatch chooses from. To build without a file, define WITHOUT_ and its stem.\n"
        + "".join(map(optional_row, portable))
        + _by_architecture(export, optional_row)
    )


def known_answers() -> list[tuple[int, str, str]]:
    """Return the lab's short and long answers: the length in bits, the message and the digest."""
    files = [path for path in sorted((ROOT / "kat" / "groestl").iterdir()) if path.name.startswith(("Short", "Long"))]
    return [(int(bits), message, digest) for path in files for bits, message, digest in _RECORD.findall(read(path))]


def _answers() -> str:
    def strings(digits: str) -> str:
        return "\n ".join(f'"{digits[at : at + 112]}"' for at in range(0, len(digits), 112))

    rows = (f"{{{bits},\n {strings(message)},\n {strings(digest)}}},\n" for bits, message, digest in known_answers())
    return "// A length in bits, a message and its digest, from groestl-lab's reference.\n" + "".join(rows)


def _prototypes(export: Export) -> str:
    def prototypes(kernel: Kernel) -> str:
        blocks = "const uint8_t *" if kernel.lanes == 1 else "const uint8_t *const *"
        return (
            f"/* {kernel.name}: needs {' '.join(sorted(kernel.requires)) or 'nothing'}; lanes: {kernel.lanes}; "
            f"{'' if kernel.consttime else 'not '}constant-time */\n"
            f"void {kernel.symbol}_compress(uint8_t *h, {blocks}blocks, size_t count);\n"
            f"void {kernel.symbol}_finish(uint8_t *h, {blocks}blocks, size_t count, {blocks}last);\n"
            f"void {kernel.symbol}_permute(uint8_t *p, uint8_t *q);\n"
        )

    return export.rename(
        read(C / "prototypes.h").replace("/* The kernels */\n", _by_architecture(export, prototypes)[1:])
    )


def _build_file(export: Export, name: str, separator: str, files: Files) -> str:
    def listed(names: Iterable[str]) -> str:
        return separator.join(sorted(names))

    def nasm_files(architecture: str) -> str:
        return listed(each for each in files if each.endswith(f"_{architecture}.asm"))

    return fill(
        read(C / name),
        name=export.name,
        c_sources=listed(each for each in files if each.endswith(".c")),
        headers=listed(each for each in files if each.endswith((".h", ".inc"))),
        gas_kernels=listed(each for each in files if each.endswith(".S")),
        nasm_x86_64=nasm_files("x86_64"),
        nasm_i386=nasm_files("i386"),
    )


def files(export: Export) -> Files:
    """Return the folder."""
    kernels = {
        export.stem(kernel) + (".asm" if export.stays_nasm(kernel) else ".S"): text
        for kernel, text in zip(export.kernels, export.kernel_texts(), strict=True)
    }
    if export.api == "none":
        return {**kernels, f"{export.name}.h": _prototypes(export), "README.md": export.readme(C / "none.md")}
    front = [C / f"{export.api}.{suffix}" for suffix in "ch"] if export.api in FRONTS else []
    sources = [LIBRARY / "include" / "groestl.h", *sorted(LIBRARY.glob("*.[ch]")), *front]
    library = merge(kernels, c_files(export, sources), {f"{export.name}_kernels.inc": _kernel_table(export)})
    return {
        **library,
        **c_files(export, [C / "selftest.c"]),
        f"{export.name}_answers.inc": _answers(),
        "Makefile": _build_file(export, "Makefile", " \\\n    ", library),
        "CMakeLists.txt": _build_file(export, "CMakeLists.txt", "\n    ", library),
        "README.md": export.readme(C / "library.md", *[C / f"{export.api}.md"] * bool(front)),
    }
