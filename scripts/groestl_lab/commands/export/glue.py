"""libgroestl's C code for an export: file by file, or only what a front reaches, joined into one file.

Both rely on the library's form: its global names start with groestl_, and clang-format has laid it out.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ...kernels import Kernel, describe
from ...targets import TARGETS
from .sources import LIBRARY, TEMPLATES, Export, Files, fill, merge, read

PUBLIC_HEADER = LIBRARY / "include" / "groestl.h"
_INCLUDE = re.compile(r'^#include "(.*?)"', re.MULTILINE)
_COMMENT = r"//[^\n]*|/\*(?:[^*]|\*(?!/))*\*/"
# A function, a prototype or an array that another file defines, with the comment above it.
_DECLARATION = re.compile(
    rf"^(?:(?:{_COMMENT})\n)*(?!typedef)(?=\w)[\w *]+[ *](\w+)"
    r"(?:(?:\[\w*\])+;|\([^;{}]*\)(?:;| \{[^\n]*\}| \{[^\n]*\n.*?^\}))\n",
    re.MULTILINE | re.DOTALL,
)
_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_UNLESS_LEAN = re.compile(rf"(?<!#define)(?<!#define ) *\bGROESTL_UNLESS_LEAN{_PARENTHESES}")
_DEFINED = re.compile(r"^(?:#define LIST |(?!static|extern|INLINE|NOT_INLINE)\w[\w *]*[ *])(groestl_\w+)[(\[\n]", re.M)


def exported_name(export: Export, name: str) -> str:
    """Return the name of one of the library's files, which no other export shares."""
    return export.prefix + name if name == PUBLIC_HEADER.name else f"{export.name}_{name}"


def _library_files() -> list[Path]:
    return [PUBLIC_HEADER, *sorted(LIBRARY.glob("*.[ch]"))]


def c_text(export: Export, source: Path, text: str | None = None) -> str:
    """Return C code with names that no other export shares. A front keeps its callers' names, and its headers'."""
    is_front = source.parent == export.front.folder
    shared = {"kernels.inc", *(path.name for path in _library_files())}
    shared -= {path.name for path in source.parent.iterdir()} if is_front else set()
    text = export.rename(read(source) if text is None else text, kernels=not is_front)
    return _INCLUDE.sub(
        lambda found: f'#include "{exported_name(export, found[1])}"' if found[1] in shared else found[0], text
    )


def _c_files(export: Export, sources: Iterable[Path]) -> Files:
    return merge(*({exported_name(export, source.name): c_text(export, source)} for source in sources))


def by_architecture(export: Export, lines: Callable[[Kernel], str]) -> str:
    """Return some lines for each kernel, for the compilers that can link it."""
    return "\n".join(
        f"#if {TARGETS[architecture].guard}\n"
        + "".join(lines(kernel) for kernel in export.kernels if kernel.architecture == architecture)
        + "#endif\n"
        for architecture in export.architectures
    )


def _kernel_table(export: Export) -> Files:
    def row(kernel: Kernel) -> str:
        without = f" && !defined(WITHOUT_{export.stem(kernel)})" if kernel.architecture else ""
        mark = f"#define GROESTL_NOTHING_TO_SAY_{kernel.bits}\n" if kernel.consttime and kernel.lanes == 1 else ""
        text = without_extras(kernel.table_row()) if export.entries else kernel.table_row()
        return f"#if LISTED({kernel.bits}, {kernel.lanes}){without}\n{export.rename(text + mark)}#endif\n"

    portable = [describe(LIBRARY / "portable.c", "", "portable", bits) for bits in (256, 512)]
    notice = export.rename(read(TEMPLATES / "c" / "notice.inc"))
    text = fill(
        read(TEMPLATES / "c" / "kernels.inc"),
        portable="".join(map(row, portable)),
        kernels=by_architecture(export, row),
        notices="\n".join(fill(notice, bits=str(bits)) for bits in export.front.families).rstrip(),
    )
    return {f"{export.name}_kernels.inc": text}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(_COMMENT, "", text))


def pruned(texts: list[str], users: str) -> list[str]:
    """Return C texts without the declarations that neither the rest of them nor their users reach."""
    mentions: dict[str, set[str]] = {}
    for text in texts:
        for found in _DECLARATION.finditer(text):
            mentions.setdefault(found[1], set()).update(_words(found[0]))
    reached = set(_words("\n".join((users, *(_DECLARATION.sub("", text) for text in texts)))))
    while more := set().union(*(mentions.get(name, ()) for name in reached)) - reached:
        reached |= more
    kept = (_DECLARATION.sub(lambda found: found[0] * (found[1] in reached), text) for text in texts)
    return [re.sub(r"\n{3,}", "\n\n", text) for text in kept]


def without_extras(text: str) -> str:
    """Return C code without what it marks as not for a lean export."""
    return _UNLESS_LEAN.sub("", text)


def _joined(sources: list[Path], seen: set[Path]) -> list[tuple[Path, str]]:
    """Return the sources in pieces, each after the library's headers that it needs and that are not yet `seen`."""
    pieces = []
    for source in sources:
        own = set() if source.parent == LIBRARY else {path.name for path in source.parent.iterdir()}
        headers = {path.name: path for path in _library_files() if path.name not in own}
        body = []
        for at, text in enumerate(
            re.split(r'^#include "(.*?)"\n', without_extras(read(source)) + "\n", flags=re.MULTILINE)
        ):
            header = headers.get(text) if at % 2 else None
            if not header:
                body.append((source, f'#include "{text}"\n' if at % 2 else text))
            elif "\n#ifndef GROESTL_" not in read(header):  # without a guard, it is meant for this very place
                body += _joined([header], seen)
            elif header not in seen:
                seen.add(header)
                pieces += _joined([header], seen)
        pieces += body
    return pieces


def _lean_files(export: Export, front: list[Path], users: str) -> Files:
    """Take the library's files as a linker would, then drop what is still not reached."""
    is_public = "groestl.h" in _INCLUDE.findall(users)
    left = {path: set(_DEFINED.findall(read(path))) for path in sorted(LIBRARY.glob("*.c"))}
    taken: list[Path] = []
    while True:
        pieces = _joined([*sorted(taken), *front], {PUBLIC_HEADER} if is_public else set())
        header, *texts = pruned([read(PUBLIC_HEADER) * is_public, *(text for _, text in pieces)], users)
        reached = set(_words("\n".join((users, *texts))))
        if not (more := [path for path in left if left[path] & reached and path not in taken]):
            break
        taken += more
    body = "".join(c_text(export, source, text) for (source, _), text in zip(pieces, texts, strict=True))
    head = export.rename(read(TEMPLATES / "c" / "lean.c.in"))
    include = f'#include "{export.name}.h"\n' * is_public
    files = {f"{export.name}.c": re.sub(r"\n{3,}", "\n\n", fill(head, body=include + body)).rstrip() + "\n"}
    return files | ({f"{export.name}.h": export.rename(header)} if is_public else {})


def library_files(export: Export, front: list[Path], users: str) -> Files:
    """Return the library with a front's C files. `users` is the C code outside them that must still compile."""
    code = _lean_files(export, front, users) if export.entries else _c_files(export, [*_library_files(), *front])
    return merge(code, _kernel_table(export))
