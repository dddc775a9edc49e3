"""An assembled kernel as text for the GNU assembler and for LLVM's: labels, named tables and unwind data."""

import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from ...kernels import ENTRIES, Kernel, include_folders
from ...targets import TARGETS, spellings
from .lines import Line, number_labels, short_name, statement
from .objects import Function, Object, read_object
from .outline import Outline, arranged, read_listing
from .sources import TEMPLATES, fill, read

MACROS = TEMPLATES / "gas"

# GNU as refuses any instruction beyond these, so a file cannot exceed its kernel's @requires unnoticed.
_BASELINES = {"x86_64": "generic64", "i386": "i386"}


def _framed(source: Object, function: Function, body: Iterable[Line]) -> Iterator[Line]:
    name = f"GLOBAL({function.name})" if function.is_entry else f"{source.kernel.symbol}_{short_name(source, function)}"
    yield from ("", statement(".balign", "16" if source.kernel.architecture == "aarch64" else "16, 0xcc"))
    if function.is_entry:
        yield statement("groestl_global", name)
    yield statement("groestl_function", name)
    yield from body
    yield statement("groestl_end_function", name)


def _table_rows(data: bytes) -> Iterator[str]:
    """A small table is read byte by byte. A large one comes in little-endian words, to keep it short."""
    directive, size, row = (".quad", 8, 32) if len(data) > 256 and len(data) % 8 == 0 else (".byte", 1, 16)
    for start in range(0, len(data), row):
        items = (data[at : at + size][::-1].hex() for at in range(start, min(start + row, len(data)), size))
        yield statement(directive, ", ".join(f"0x{item}" for item in items))


def _tables(source: Object, outline: Outline) -> Iterator[str]:
    yield from (statement("groestl_read_only"), statement(".balign", source.table_alignment))
    yield f"{source.kernel.symbol}_tables:"
    for start, end in itertools.pairwise([*sorted({0, *source.table_labels}), len(source.tables)]):
        name = source.table_labels.get(start, ["tables"])[-1]
        yield from (f"// {outline.table_comment(name)}", f"L({name}):", *_table_rows(source.tables[start:end]))


def _read(kernel: Kernel) -> tuple[Object, Outline]:
    if kernel.source.suffix != ".asm":
        return read_object(kernel), Outline()
    with tempfile.TemporaryDirectory(prefix="groestl-lab-") as scratch:
        path = Path(scratch, "listing").absolute()
        return read_object(kernel, "-l", str(path)), read_listing(path)


def _comment_at_head(path: Path) -> list[str]:
    lines = itertools.takewhile(lambda line: line.startswith((";", "//")), read(path).splitlines())
    return [re.sub("^;", "//", line) for line in lines]


def _head(kernel: Kernel, outline: Outline) -> str:
    """Return the kernel's own comment, then those of its includes that have a picture of registers or a round."""
    lines, folders = _comment_at_head(kernel.source), include_folders(kernel.source, kernel.architecture)
    for name in dict.fromkeys(outline.includes):
        path = next((folder / name for folder in folders if (folder / name).is_file()), None)
        comment = _comment_at_head(path) if path and not name.startswith("..") else []
        comment = list(itertools.takewhile(lambda line: not line.startswith("// Needs"), comment))
        if re.search(r"^// (  |A round|SubBytes)", "\n".join(comment), re.MULTILINE):
            lines += ["//", f"// {f' {name} ':-^80}", "\n".join(comment).removesuffix("\n//")]
    return "\n".join(lines)


def _converted(kernel: Kernel, entries: Sequence[str], *, folds: bool) -> tuple[str, str]:
    """Return the head, and the rest: for the macros in templates/gas, with L() and GLOBAL() around names."""
    source, outline = _read(kernel)
    # Each has a library of its own, and that for x86 has no wheel for Arm hosts.
    decoder = import_module(".gas_aarch64" if kernel.architecture == "aarch64" else ".gas_x86", __package__)
    bodies = {each: list(_framed(source, each, decoder.body(source, each))) for each in source.functions}
    kept = [each for each in bodies if not entries or (each.is_entry and short_name(source, each) in entries)]
    for caller in kept:  # which grows
        called = set(re.findall(rf"(?:L\(call|groestl_call {kernel.symbol})_(\w+)", str(bodies[caller])))
        kept += [each for each in bodies if each not in kept and short_name(source, each) in called]
    code: list[Line] = ["", statement(".text"), statement(".balign", 64)]
    code += [line for function, body in bodies.items() if function in kept for line in body]
    return _head(kernel, outline), "\n".join((*_tables(source, outline), *arranged(code, outline, folds=folds), ""))


def _limits(kernel: Kernel) -> str:
    names = [_BASELINES[kernel.architecture], *(f".{feature}" for feature in ("ibt", *spellings(kernel.requires)))]
    return "#ifndef __clang__\n" + "".join(statement(".arch", name) + "\n" for name in names) + "#endif\n"


def for_c_compiler(kernel: Kernel, entries: Sequence[str] = ()) -> str:
    """Return a NASM kernel as a .S file."""
    landing_pad = statement("endbr32") + "\n"  # illegal before the Pentium Pro
    head, body = _converted(kernel, entries, folds=True)
    body = body.replace(landing_pad, f"#if defined(__ELF__) && !defined(NO_CET)\n{landing_pad}#endif\n")
    return fill(
        read(MACROS / "kernel.S"),
        head=head,
        arguments="\n// After its prologue, a function has its arguments in %rdi, %rsi, %rdx and %rcx on every system."
        * (kernel.architecture == "x86_64"),
        source=kernel.source.name,
        guard=TARGETS[kernel.architecture].guard,
        body=f"{_limits(kernel)}\n{body}",
    )


def for_rust(kernel: Kernel) -> str:
    """Return a kernel for global_asm!, which has no preprocessor."""
    head, body = _converted(kernel, ENTRIES, folds=False)  # link-time optimisation would let macros clash
    lines = re.sub(r"GLOBAL\((\w+)\)", r"\1", body).splitlines()
    origin = f"//\n// Generated by `groestl-lab export` from {kernel.source.name}.\n"
    return "\n".join((head, origin, *number_labels(lines), ""))
