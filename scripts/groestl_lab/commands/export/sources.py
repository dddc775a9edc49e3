"""What is being exported, and the ways in which a source file becomes an exported one."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ...kernels import Kernel, include_folders
from ...tools import ROOT, LabError, WrongCall

Files = dict[str, str]  # relative path to text

TEMPLATES = Path(__file__).with_name("templates")
LIBRARY = ROOT / "harness" / "library"
_DIRECTIVE = re.compile(r'[ \t]*([#%])[ \t]*([a-z]+)[ \t]*(?:"([^"]+)")?')
_GUARD = re.compile(r"^([#%]ifndef (\w+_INC))\n[#%]define \2$", re.MULTILINE)


def read(path: Path) -> str:
    """Return a text file of the lab."""
    return path.read_text(encoding="utf-8-sig")


def fill(text: str, **values: str) -> str:
    """Replace each @NAME@ of a template."""
    return re.sub(r"@([A-Z0-9_]+)@", lambda found: values[found[1].lower()], text)


def flatten(source: Path, folders: Sequence[Path] = ()) -> str:
    """Return an assembly file with its includes in place, so that it needs no other file and no search path."""
    scopes: list[set[Path]] = [set()]  # for each open #if, the guarded files that are already in its text

    def find(name: str, includer: Path, mark: str) -> Path:
        beside = [includer.parent] if mark == "#" else []  # NASM does not look there
        for folder in (*beside, *folders):
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise LabError(f"{includer} includes {name}, which was not found")

    def lines(path: Path, parents: tuple[Path, ...]) -> Iterator[str]:
        text = read(path)
        guard = _GUARD.search(text)
        if guard:
            scopes[-1].add(path)
        elif path in parents:
            raise LabError(f"{path} includes itself")
        for line in text.splitlines():
            mark, word, name = found.groups() if (found := _DIRECTIVE.match(line)) else ("", "", "")
            if word == "include" and name:
                if (included := find(name, path, mark)) not in set().union(*scopes):
                    yield f"\n{';' if mark == '%' else '//'} {f' {name} ':=^100}\n"
                    yield from lines(included, (*parents, path))
                continue
            if word.startswith("if"):
                scopes.append(scopes[-1] if guard and line == guard[1] else set())
            elif word.startswith(("el", "endif")) and len(scopes) > 1:
                scopes[-1:] = [] if word == "endif" else [set()]
            yield line

    return "\n".join(lines(source.resolve(), ())) + "\n"


def merge(*groups: Files) -> Files:
    """Join groups of files, whose names must differ on any file system."""
    names = [name.lower() for group in groups for name in group]
    for name in names:
        if names.count(name) > 1:
            raise WrongCall(f"two files would be named {name}; choose another --prefix")
    return {name: text for group in groups for name, text in group.items()}


@dataclass(frozen=True)
class Export:
    """A call's choices."""

    kernels: list[Kernel]
    prefix: str
    api: str
    syntax: str
    commit: str

    @property
    def name(self) -> str:
        """The library's name, which starts the names of its files and symbols."""
        return f"{self.prefix}groestl"

    @property
    def architectures(self) -> list[str]:
        """Those that have a kernel here."""
        return list(dict.fromkeys(kernel.architecture for kernel in self.kernels))

    def rename(self, text: str) -> str:
        """Put the prefix before the lab's identifiers. It is in the text, so no build flag has to carry it."""
        text = re.sub(r"(\b|(?<=-D))PREFIX\b", "GROESTL_PREFIX", text)  # many builds define PREFIX as a path
        names = {"groestl": self.name, "GROESTL": self.name.upper()}
        return re.sub(r"\b(groestl(?=_|256|512|%\[)|GROESTL(?=_))", lambda found: names[found[1]], text)

    def stem(self, kernel: Kernel) -> str:
        """Return the name of a kernel's file, without its suffix."""
        return f"{self.prefix}{kernel.symbol}_{kernel.architecture}"

    def stays_nasm(self, kernel: Kernel) -> bool:
        """Return whether the kernel is exported for NASM."""
        return self.syntax == "nasm" and kernel.source.suffix == ".asm"

    def for_each_kernel(self, job: Callable[[Kernel], str]) -> list[str]:
        """Run a job that waits for an assembler, on all processors."""
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            return list(pool.map(job, self.kernels))
        finally:
            pool.shutdown(cancel_futures=True)

    def kernel_texts(self) -> list[str]:
        """Return each kernel as one file in the chosen syntax."""

        def text(kernel: Kernel) -> str:
            if kernel.source.suffix == ".S" or self.stays_nasm(kernel):
                return self.rename(flatten(kernel.source, include_folders(kernel.source, kernel.architecture)))
            from .gas import for_c_compiler  # only this needs the libraries

            return self.rename(for_c_compiler(kernel))

        return self.for_each_kernel(text)

    def command(self) -> str:
        """Return a call that gives this folder again."""
        words = ["groestl-lab", "export", "--api", self.api, "--syntax", self.syntax]
        words += ["--prefix", self.prefix] if self.prefix else []
        if self.kernels:
            words += ["--target", ",".join(self.architectures)]
            words += ["--bits", ",".join(sorted({str(kernel.bits) for kernel in self.kernels}))]
        for name in dict.fromkeys(kernel.name for kernel in self.kernels) or ["portable"]:
            words += ["--kernel", name]
        return shlex.join([*words, "--output", "FOLDER"])

    def readme(self, *parts: Path) -> str:
        """Return README.md: the parts that say how to use the folder, then its kernels and its origin."""
        rows = [
            f"| `{kernel.name}` | {kernel.architecture} | {kernel.bits} | {kernel.lanes} | "
            f"{' '.join(sorted(kernel.requires)) or '-'} | {'yes' if kernel.consttime else 'no'} |\n"
            for kernel in self.kernels
        ]
        text = "\n".join(map(read, (*parts, TEMPLATES / "origin.md")))
        return fill(
            text,
            name=self.name,
            macro=self.name.upper(),
            kernels="".join(rows),
            commit=self.commit,
            command=self.command(),
        )
