"""What `prove` and `audit` do alike: choose kernels, get their object code, and go through them on every core."""

import argparse
import gc
import os
import re
import signal
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

from .. import table
from ..kernels import (
    Kernel,
    architecture_of,
    assemble,
    assembler,
    describe,
    find_kernels,
    line_numbers,
    object_file,
    read_own_kernel,
)
from ..options import add_format, families
from ..targets import TARGETS, host
from ..tools import ROOT, LabError, WrongCall, llvm_tool, matches
from . import algebra
from .image import Image
from .theorem import ARCHITECTURES

_Answer = TypeVar("_Answer")
_KNOWN = " and ".join(ARCHITECTURES)
_MOST_AT_ONCE = 8  # processes, of which each may take most of a GiB
_MOST_KEPT = 700_000  # about 400 MiB


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose kernels, and --format."""
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="a kernel of your own: x86-64 .asm, or AArch64 .S")
    add("--load", action="append", default=[], type=Path, metavar="FILE", help="the same as the operand FILE")
    add("--kernel", action="append", default=[], metavar="GLOB", help="the lab's kernels of that name; may repeat")
    sizes = "digest sizes, which choose the families (default: 256,512)"
    add("--bits", type=families, default="256,512", metavar="LIST", help=sizes)
    add("--target", metavar="LIST", help="x86_64, aarch64 or both (default: those that have an assembler here)")
    add_format(parser)


def _own_kernel(path: Path, command: str) -> Kernel:
    architecture = architecture_of(path, list(ARCHITECTURES))
    if not architecture:
        raise WrongCall(f"{path}: {command} needs a kernel's source, with its tags: .asm for x86-64, .S for AArch64")
    if architecture not in ARCHITECTURES:
        raise WrongCall(f"{path}: {command} knows the targets {_KNOWN}, not `{architecture}`")
    return read_own_kernel(path, architecture)


def exported_kernel(path: Path) -> Kernel | None:
    """Return the kernel in a file that `export` wrote, whose name has its symbol and its target."""
    named = re.fullmatch(rf"(\w*groestl(256|512)_(\w+))_({'|'.join(ARCHITECTURES)})\.(S|asm)", path.name)
    return named and describe(path, named[4], named[3].replace("_", "-"), int(named[2]), named[1], own=True)


def _no_match(pattern: str, targets: Sequence[str], command: str) -> str:
    others = (name for name in TARGETS if name not in ARCHITECTURES)
    there = [name for name in others if any(matches(each.name, [pattern]) for each in find_kernels(ROOT / "asm", name))]
    hint = f"; {command} knows {_KNOWN}, but not {' or '.join(there)}" if there else ""
    return f"no assembly kernel for {' or '.join(targets)} matches `{pattern}`{hint}"


def choose(
    options: argparse.Namespace, command: str, *, takes_exports: bool = False
) -> tuple[list[Kernel], dict[str, str]]:
    """Return the kernels that the options ask for, and the targets that are left out, with the reasons."""
    targets = list(ARCHITECTURES) if options.target is None else options.target.split(",")
    for target in set(targets) - set(ARCHITECTURES):
        raise WrongCall(f"{command} knows the targets {_KNOWN}, not `{target}`")
    paths = dict.fromkeys(options.files + options.load)
    own = [(takes_exports and exported_kernel(path)) or _own_kernel(path, command) for path in paths]
    for kernel in own:
        if kernel.architecture not in targets or kernel.bits not in options.bits:
            raise WrongCall(f"--target and --bits leave out {kernel.source}")
    sought = [name for name in ARCHITECTURES if name in targets and (options.kernel or not own)]
    ours = [kernel for name in sought for kernel in find_kernels(ROOT / "asm", name) if kernel.bits in options.bits]
    for pattern in options.kernel:
        if not any(matches(kernel.name, [pattern]) for kernel in ours):
            raise WrongCall(_no_match(pattern, targets, command))
    kernels = [kernel for kernel in ours if matches(kernel.name, options.kernel)] + own

    left_out = {}
    for target in dict.fromkeys(kernel.architecture for kernel in kernels):
        try:
            assembler(target)
        except LabError as error:
            left_out[target] = f"{'aarch64-linux-gnu-gcc or ' * (target == 'aarch64')}{error}"
            if options.target or any(kernel.architecture == target for kernel in own):
                raise LabError(f"cannot {command} {target}: {left_out[target]}") from None
    if not (options.target or options.kernel or own):
        others = (name for name in TARGETS if name not in ARCHITECTURES and (ROOT / "asm" / name).is_dir())
        left_out |= dict.fromkeys(others, f"{command} does not know that architecture")
    if not (kernels := [kernel for kernel in kernels if kernel.architecture not in left_out]):
        reasons = "; ".join(f"{target}: {reason}" for target, reason in left_out.items())
        raise LabError(f"{command} has no kernel to work on: {reasons or f'there is none in {ROOT}/asm'}")
    return kernels, left_out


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


def load(kernel: Kernel, objects: Path | None = None) -> Image:
    """Return a kernel's ELF object, with line numbers. `objects` is where the build may have left it."""
    target = TARGETS[kernel.architecture]
    if kernel.source.suffix != target.suffix:  # exported for the GNU assembler
        is_native = (sys.platform, host()) == ("linux", target.name)
        compiler = ["cc"] if is_native else [llvm_tool("clang"), f"--target={target.triple}"]
        with object_file(kernel.source, target.name, "-g", command=[*compiler, "-c"]) as path:
            return Image(path.read_bytes())
    return _built_image(kernel, objects) or Image(assemble(kernel, *line_numbers(kernel)))


def named_as_in(image: Image, kernel: Kernel) -> Kernel:
    """Return a kernel with the stem that its object's symbols have, where a user's file is named otherwise."""
    stems = [
        name for each in image.symbols if each.exported and (name := each.name.removesuffix("_compress")) != each.name
    ]
    fitting = [stem for stem in stems if f"groestl{kernel.bits}_" in stem]
    return replace(kernel, symbol=fitting[0]) if len(fitting) == 1 else kernel


def _work(job: Callable[[Kernel], object], kernels: Sequence[Kernel], pipe: Connection, parents: Connection) -> None:
    """Kernels of one width have much in common, so a process keeps its caches, until they are too large."""
    parents.close()  # so that it notices if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    gc.disable()  # it would only go through the caches, again and again
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send((job(kernels[pipe.recv()]), algebra.bytes_kept() < _MOST_KEPT))


def on_every_core(job: Callable[[Kernel], _Answer], kernels: Sequence[Kernel], verb: str) -> list[_Answer]:
    """Do a job for each kernel in child processes, and show the progress on a terminal."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    shapes = [(kernel.bits, kernel.lanes) for kernel in kernels]
    waiting = sorted(range(len(kernels)), key=lambda number: (shapes[number], kernels[number].name))
    context, answers = get_context("fork"), dict[int, _Answer]()
    busy: dict[Any, tuple[BaseProcess, int]] = {}  # by the pipe to each

    def give_work(pipe: Connection, process: BaseProcess) -> None:
        busy[pipe] = process, waiting.pop()
        pipe.send(busy[pipe][1])

    try:
        while waiting or busy:
            while waiting and len(busy) < min(cores, _MOST_AT_ONCE):
                pipe, its_end = context.Pipe()
                (new := context.Process(target=_work, args=(job, kernels, its_end, pipe))).start()
                its_end.close()
                give_work(pipe, new)
            _progress(f"{verb} {len(answers)} of {len(kernels)}")
            for pipe in list[Any](wait(busy)):
                process, number = busy[pipe]
                try:
                    answers[number], has_room = pipe.recv()
                except (EOFError, ConnectionError):
                    raise LabError(f"the process for {kernels[number].source} died; was memory short?") from None
                if has_room and waiting and shapes[waiting[-1]] == shapes[number]:
                    give_work(pipe, process)
                else:
                    busy.pop(pipe)[0].kill()
                    process.join()
    finally:
        _progress("")
        for process, _ in busy.values():
            process.kill()
    return [answers[number] for number in range(len(kernels))]


def _progress(text: str) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def title(kernel: Kernel) -> str:
    """Return what messages call a kernel."""
    return f"{kernel.architecture} {kernel.source.stem}"


def print_table(
    rows: Sequence[table.Row], form: str, findings: Iterable[str], notes: Iterable[str], left_out: Mapping[str, str]
) -> None:
    """Print the rows, and under them lines of findings and paragraphs of notes, of which the last is the verdict."""
    table.print_rows(rows, form)
    lines, (*paragraphs, verdict) = list(map(table.plain, findings)), notes
    paragraphs += [f"Left out: {target}, as {reason}." for target, reason in left_out.items()]
    if form == "markdown":
        blocks = ["\n".join(f"    {line}" for line in lines), *map(table.markdown_text, (*paragraphs, verdict))]
    else:
        fill = textwrap.TextWrapper(116, subsequent_indent="    ", break_on_hyphens=False).fill
        blocks = [
            "\n".join(lines),
            "\n".join(fill(table.plain(each)) for each in paragraphs),
            fill(table.plain(verdict)),
        ]
    print(
        "".join(f"\n{block}\n" for block in blocks if block), end="", file=sys.stderr if form == "csv" else sys.stdout
    )
