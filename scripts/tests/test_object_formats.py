"""The kernels assemble and link as Mach-O and COFF, with the prefix on every symbol. Nothing here runs them."""

import itertools
import re

import pytest
from conftest import ROOT, must_run

from groestl_lab.kernels import find_kernels

KERNELS = find_kernels(ROOT / "asm", "x86_64") + find_kernels(ROOT / "asm", "aarch64")
NASM_FORMATS = {"linux-gnu": "elf64", "apple-macos11": "macho64", "windows-msvc": "win64"}


def link(kernel, system, obj):
    output = obj.with_suffix(".out")
    if system == "linux-gnu":
        note = "cet-report=error" if kernel.architecture == "x86_64" else "bti-report=error"
        must_run("ld.lld-19", "-shared", "-z", "text", "-z", "defs", "-z", note, "--fatal-warnings", obj, "-o", output)
    elif system == "apple-macos11":
        architecture = kernel.architecture.replace("aarch64", "arm64")
        must_run(
            "ld64.lld-19", "-arch", architecture, "-platform_version", "macos", 11, 11, "-dylib", obj, "-o", output
        )
        if kernel.architecture == "x86_64":  # every instruction has unwind data; only the padding between has none
            table = re.findall(
                r"function offset=(\w+), encoding\[\d+\]=(\w+)", must_run("llvm-objdump-19", "-u", output)
            )
            for (start, encoding), (end, _) in itertools.pairwise(table):
                assert int(encoding, 16) or int(end, 16) - int(start, 16) < 16
    else:
        must_run("lld-link-19", "-dll", "-noentry", obj, f"-out:{output}")


@pytest.mark.parametrize("system", NASM_FORMATS)
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: f"{kernel.architecture}-{kernel.source.stem}")
def test_assembles_and_links(tmp_path, kernel, system):
    obj = tmp_path / "kernel.o"
    if kernel.architecture == "x86_64":
        assembler = ("nasm", "-w+all", "-f", NASM_FORMATS[system], f"-I{kernel.source.parent}/")
    else:
        assembler = ("clang-19", f"--target=aarch64-{system}", "-c")
    must_run(*assembler, "-Werror", "-DPREFIX=acme_", kernel.source, "-o", obj)
    stem = f"{'_' * (system == 'apple-macos11')}acme_groestl{kernel.bits}_{kernel.name.replace('-', '_')}"
    assert must_run("llvm-nm-19", "-gj", obj).split() == [
        f"{stem}_{entry}" for entry in ("compress", "finish", "permute")
    ]
    link(kernel, system, obj)


@pytest.mark.parametrize("architecture", ["x86_64", "aarch64"])
def test_feature_detection_compiles_for_macos_and_windows(tmp_path, architecture):
    def imports(system, *options):
        command = ("clang-19", f"--target={architecture}-{system}", "-Wall", "-Wextra", "-Werror", "-ffreestanding")
        must_run(*command, *options, "-c", ROOT / "harness/library/cpu.c", "-o", tmp_path / "cpu.o")
        return must_run("llvm-nm-19", "-uj", tmp_path / "cpu.o")

    (tmp_path / "sys").mkdir()  # Apple's SDK is not free to install
    (tmp_path / "sys/sysctl.h").write_text("int sysctlbyname(const char *, void *, size_t *, void *, size_t);")
    assert "_sysctlbyname" in imports("apple-macos11", "-nostdlibinc", f"-I{tmp_path}")
    on_windows = imports("w64-mingw32", "-isystem", "/usr/share/mingw-w64/include")
    assert ("IsProcessorFeaturePresent" in on_windows) == (architecture == "aarch64")
