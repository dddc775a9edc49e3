"""Builds what `--load` names into a shared object: a kernel's source, or sources that define crypto_hash.

harness/hasher/loaded.c reads the `groestl_lab_*` symbols that are added here.
"""

import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from ..kernels import describe, object_file, tags_of
from ..targets import TARGETS
from ..tools import ROOT, BuildError, LabError, build_step, find_tool, run

SUPERCOP_FLAGS = "-march=native -mtune=native -O3 -fwrapv"
LIBRARY = ROOT / "harness" / "library"
NASM_SUFFIXES, CXX_SUFFIXES = (".asm", ".nasm"), (".cc", ".cpp")
APPLE = sys.platform == "darwin"

_ENTRY = re.compile(r" T _?(\w*groestl(256|512)_\w+)_compress$", re.MULTILINE)


def _tool(variable: str, default: str) -> list[str]:
    return shlex.split(os.environ.get(variable) or default)


def _operand(path: Path) -> str:
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def _build_step(command: Sequence[str | Path]) -> None:
    build_step(command, "it does not build")


def _link(linker: list[str], stub: str, objects: Sequence[Path], includes: Sequence[Path], output: Path) -> None:
    source = objects[0].with_name("groestl-lab-stub.c")
    source.write_text(stub, encoding="utf-8")
    compiled = source.with_suffix(".o")
    _build_step([*_tool("CC", "cc"), "-O2", "-fPIC", *(f"-I{at}" for at in includes), "-c", "-o", compiled, source])
    # SUPERCOP's code may address its own globals as a program does, so they must bind inside the object.
    strict = [] if APPLE else ["-Wl,-Bsymbolic,-z,defs,-z,noexecstack"]
    _build_step([*linker, "-shared", *strict, "-o", output, compiled, *objects, *_tool("LDFLAGS", "")])


def _built_with(command: Sequence[str]) -> str:
    return f"const char groestl_lab_built_with[] = {json.dumps(' '.join(command))};\n"


def build_kernel(source: Path, architecture: str, output: Path) -> None:
    """Assemble a kernel for this system, and describe it as the library's table would."""
    if source.suffix.lower() in NASM_SUFFIXES:
        command = ["nasm", "-f", "macho64" if APPLE else "elf32" if architecture == "i386" else "elf64"]
    else:
        command = [*_tool("CC", "cc"), *_tool("CFLAGS", "-O2"), "-fPIC", "-c"]
    describe(source, architecture, "loaded", 256, own=True)  # a file that is no kernel is refused for its tags
    with object_file(source, architecture, command=command) as compiled:
        found = _ENTRY.findall(run([find_tool("nm"), "-g", str(compiled)]))
        if len(found) != 1:
            raise LabError(f"it defines {len(found)} symbols like groestl256_NAME_compress, and a kernel has one")
        symbol, bits = found[0]
        kernel = replace(describe(source, architecture, "loaded", int(bits), symbol, own=True), technique="")
        stub = '#include "cpu.h"\n#include "kernel.h"\n' + _built_with(command)
        stub += f"#define KERNEL GROESTL_DECLARE_KERNEL\n{kernel.table_row()}#undef KERNEL\n"
        stub += "#define KERNEL GROESTL_DESCRIBE_KERNEL\n"
        stub += f"const struct groestl_kernel groestl_lab_kernel[] = {{\n{kernel.table_row()}}};\n"
        _link(_tool("CC", "cc"), stub, [compiled], [LIBRARY, LIBRARY / "include"], output)


def _write_supercop_headers(folder: Path) -> None:
    hash_header = """#pragma once
        #if __has_include("api.h")
        #include "api.h"
        #endif
        #define crypto_hash CRYPTO_NAMESPACETOP
        #define crypto_hash_BYTES CRYPTO_BYTES
        #ifdef __cplusplus
        extern "C"
        #endif
        int crypto_hash(unsigned char *, const unsigned char *, unsigned long long);\n"""
    (folder / "crypto_hash.h").write_text(hash_header, encoding="utf-8")
    for primitive in (f"crypto_hash_groestl{bits}" for bits in (224, 256, 384, 512)):
        text = f'#include "crypto_hash.h"\n#define {primitive} crypto_hash\n#define {primitive}_BYTES CRYPTO_BYTES\n'
        (folder / f"{primitive}.h").write_text(text, encoding="utf-8")
    for name in (f"{sign}int{width}" for sign in ("", "u") for width in (8, 16, 32, 64)):
        text = f"#pragma once\n#include <stdint.h>\ntypedef {name}_t crypto_{name};\n"
        (folder / f"crypto_{name}.h").write_text(text, encoding="utf-8")


def _supercop_includes(folder: Path) -> list[Path]:
    """Return the shared headers of the SUPERCOP tree that a folder lies in."""
    above = (*folder.resolve().parents, *folder.absolute().parents)  # a link may lead into the tree, or out of it
    return [at.with_name("include") for at in above if at.name == "crypto_hash"][:1]


def _insist_on_an_implementation(folder: Path, architecture: str) -> None:
    if not (folder / "api.h").is_file():
        inner = sorted(path.parent for path in folder.glob("*/api.h"))
        hint = f"; load one folder at a time, such as {inner[0]}" if inner else ""
        raise LabError(f"it has no api.h, so it is no SUPERCOP implementation{hint}")
    abi = TARGETS[architecture].supercop[0] if architecture in TARGETS else architecture
    allowed = folder / "architectures"
    if allowed.is_file() and abi not in allowed.read_text(encoding="utf-8", errors="replace").split():
        raise LabError(f"its file `architectures` does not list {abi}")


def _hash_function(objects: Sequence[Path]) -> str:
    """Return the function's symbol, which code that ignores crypto_hash.h spells out for itself."""
    symbols = run([find_tool("nm"), "-g", *map(str, objects)])
    names: list[str] = re.findall(r" [TW] _?(loaded|crypto_hash\w*)$", symbols, re.MULTILINE)
    if not names:
        raise LabError("it does not define crypto_hash, nor has it the tags of a kernel")
    return min(names, key=len)


def build_crypto_hash(folder: Path, sources: Sequence[Path], facts: str, scratch: Path, output: Path) -> None:
    """Compile as SUPERCOP would, but with one compiler line. `facts` is C that describes the code."""
    _write_supercop_headers(scratch)
    flags = [*_tool("CFLAGS", SUPERCOP_FLAGS), "-fPIC"]
    names = ["-DSUPERCOP", "-DCRYPTO_ALIGN(n)=__attribute__((aligned(n)))"]
    for start, kind in product(("", "_"), ("NAMESPACE", "SHARED_NAMESPACE")):
        names += [f"-D{start}CRYPTO_{kind}TOP={start}loaded", f"-D{start}CRYPTO_{kind}(x)={start}loaded_##x"]
    c, cxx = _tool("CC", "cc"), _tool("CXX", "c++")
    searched = [folder, scratch, *_supercop_includes(folder)]
    includes = [f"-I{at}" for at in searched]
    objects = [scratch / f"{source.name}.o" for source in sources]
    for source, compiled in zip(sources, objects, strict=True):
        compiler = cxx if source.suffix in CXX_SUFFIXES else c
        _build_step([*compiler, *flags, *names, *includes, "-c", "-o", compiled, _operand(source)])

    stub = _built_with([*c, *flags]) + facts
    function = _hash_function(objects)
    stub += f"int {function}(unsigned char *, const unsigned char *, unsigned long long);\n"
    stub += f"int (*const groestl_lab_hash)(unsigned char *, const unsigned char *, unsigned long long) = {function};\n"
    _link(cxx if any(source.suffix in CXX_SUFFIXES for source in sources) else c, stub, objects, searched, output)


def build_supercop(folder: Path, architecture: str, scratch: Path, output: Path) -> None:
    """Build an implementation folder."""
    _insist_on_an_implementation(folder, architecture)
    suffixes = (".c", ".s", ".S", *CXX_SUFFIXES)
    sources = sorted(path for path in folder.iterdir() if path.suffix in suffixes and not path.name.startswith("."))
    if not sources:
        raise LabError("it has no .c, .s, .S, .cc or .cpp file")
    facts = '#include "api.h"\nconst unsigned groestl_lab_bits = 8 * (CRYPTO_BYTES);\n'
    if all((folder / f"goal-const{what}").exists() for what in ("branch", "index")):
        facts += "const char groestl_lab_constant_time = 1;\n"
    build_crypto_hash(folder, sources, facts, scratch, output)


def build(source: Path, architecture: str, scratch: Path, output: Path) -> None:
    """Build a folder or a file. A file without tags is taken to define crypto_hash, unless it is for NASM."""
    if source.is_dir():
        build_supercop(source, architecture, scratch, output)
        return
    if source.suffix.lower() in NASM_SUFFIXES or tags_of(source).keys() & {"contract", "lanes", "consttime"}:
        build_kernel(source, architecture, output)
    else:
        build_crypto_hash(source.parent, [source], "", scratch, output)


def main(_lab: Path, arguments: list[str]) -> int:
    """Take the source, the file to write and the architecture. After a failure, that file holds the cause."""
    source, output, architecture = Path(arguments[0]), Path(arguments[1]), arguments[2]
    try:
        with tempfile.TemporaryDirectory(prefix="groestl-lab-") as scratch:
            build(source, architecture, Path(scratch).resolve(), output)
    except (LabError, OSError, ValueError) as failure:
        cause = str(failure).removeprefix(f"{source}: ")
        if isinstance(failure, BuildError):
            print(*failure.output, sep="\n", file=sys.stderr)
            cause = failure.cause
        output.write_text(" ".join(cause.split()), encoding="utf-8", errors="replace")
        return 1
    return 0
