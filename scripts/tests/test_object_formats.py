"""Every kernel, exported in both syntaxes, as ELF, Mach-O and COFF."""

import itertools
import re
import shutil

import pytest
from conftest import ROOT, must_run, runner
from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile
from exporting import (
    ENTRIES,
    PROGRAMS,
    TOOLCHAINS,
    defaults,
    export,
    globals_of,
    make,
    self_test,
    verdicts,
    wine,
)
from iced_x86 import Decoder, Formatter, FormatterSyntax, Mnemonic, OpKind

from groestl_lab.kernels import find_kernels
from groestl_lab.targets import TARGETS

KERNELS = {architecture: find_kernels(ROOT / "asm", architecture) for architecture in TARGETS}
PLATFORM = "acme_groestl_platform.inc"
X86 = KERNELS["x86_64"] + KERNELS["i386"]


def stem(kernel):
    return f"acme_{kernel.symbol}_{kernel.architecture}"


def entries(kernel, underscore=""):
    return sorted(f"{underscore}acme_{kernel.symbol}_{entry}" for entry in (*ENTRIES, *kernel.optional))


@pytest.fixture(scope="module")
def forms(lab, tmp_path_factory):
    options = ("--target", ",".join(TARGETS), "--prefix", "acme_", "--syntax")
    return {syntax: export(lab, tmp_path_factory.mktemp(syntax), *options, syntax) for syntax in ("gas", "nasm")}


def nasm(source, object_format, output):
    must_run("nasm", "-w+all", "-Werror", "-f", object_format, source, "-o", output)
    return output


def clang(source, target, output):
    must_run("clang-19", f"--target={target}", "-Werror", "-c", source, "-o", output)
    return output


def linked(obj):
    """What an x86 object holds once it is linked at fixed addresses, in terms that no choice of encoding changes."""
    program = obj.with_suffix(".out")
    must_run("ld.lld-19", "-e0", "-Ttext=0x1000000", "--section-start=.rodata=0x2000000", obj, "-o", program)
    with program.open("rb") as file:
        elf = ELFFile(file)
        text = elf.get_section_by_name(".text")
        code = [
            each
            for each in Decoder(elf.elfclass, text.data(), ip=text["sh_addr"])
            if each.mnemonic not in (Mnemonic.NOP, Mnemonic.INT3)
        ]

        def index(address):
            return next(at for at, each in enumerate(code) if each.ip >= address)

        lines, formatter, anchor = [], Formatter(FormatterSyntax.NASM), 0
        for each in code:
            line = formatter.format(each)
            if each.op0_kind in (OpKind.NEAR_BRANCH32, OpKind.NEAR_BRANCH64):
                line = f"{line.split()[0]} {index(each.near_branch_target)}"
                anchor = each.next_ip if each.mnemonic == Mnemonic.CALL else anchor
            elif anchor and each.op1_kind == OpKind.IMMEDIATE32 and (each.immediate32 + anchor) >> 24 == 2:
                line = f"{line.partition(',')[0]}, table {each.immediate32 + anchor}"  # i386
            lines.append((line, each.encoding))
        symbols = list(elf.get_section_by_name(".symtab").iter_symbols())
        frames = [each.get_decoded().table for each in elf.get_dwarf_info().EH_CFI_entries() if isinstance(each, FDE)]
        return {
            "instructions": lines,
            "tables": elf.get_section_by_name(".rodata").data(),
            "entries": {s.name: index(s["st_value"]) for s in symbols if s["st_info"]["type"] == "STT_FUNC"},
            "frames": [
                [cfa for cfa, _ in itertools.groupby((row["cfa"].reg, row["cfa"].offset) for row in table)]
                for table in frames
            ],
            "saves": [
                {(key, row[key].arg) for row in table for key in row if isinstance(key, int)} for table in frames
            ],
        }, [each.ip for each in code]


def assert_same_kernel(from_nasm, from_gas):
    (expected, nasm_addresses), (actual, gas_addresses) = linked(from_nasm), linked(from_gas)
    for part in expected:
        assert expected[part], part
        assert actual[part] == expected[part], part
    for offset, boundary in re.findall(r"^(\w+) t .*aligned_(\d+)$", must_run("nm", from_nasm), re.M):
        assert gas_addresses[nasm_addresses.index(0x1000000 + int(offset, 16))] % int(boundary) == 0


@pytest.mark.parametrize("kernel", X86, ids=stem)
def test_both_forms_decode_alike(forms, tmp_path, kernel):
    """GNU as also holds each file to its kernel's features."""
    is_64 = kernel.architecture == "x86_64"
    original = nasm(forms["nasm"] / f"{stem(kernel)}.asm", "elf64" if is_64 else "elf32", tmp_path / "nasm.o")
    source = forms["gas"] / f"{stem(kernel)}.S"
    must_run(TOOLCHAINS[kernel.architecture][0], "-Wa,--fatal-warnings", "-c", source, "-o", tmp_path / "gas.o")
    assert_same_kernel(original, tmp_path / "gas.o")
    assert globals_of(original) == entries(kernel)
    link_strictly(kernel.architecture, [original], tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [("pshufb ", "pand ", "instructions"), (".byte   0x0", ".byte   0x1", "tables"), ("rbp, -16", "rbp, -24", "saves")],
)
def test_the_comparison_notices_one_change(forms, tmp_path, old, new, part):
    name = "acme_groestl256_aesni_x86_64"
    for source, copy in ((f"{name}.S", "gas.S"), (PLATFORM, PLATFORM)):
        (tmp_path / copy).write_text((forms["gas"] / source).read_text().replace(old, new, 1))
    must_run("gcc", "-c", "gas.S", cwd=tmp_path)
    with pytest.raises(AssertionError, match=part):
        assert_same_kernel(nasm(forms["nasm"] / f"{name}.asm", "elf64", tmp_path / "nasm.o"), tmp_path / "gas.o")


@pytest.mark.parametrize(
    ("name", "stray"), [("aesni", "pblendw $1, %xmm0, %xmm1"), ("avx2_aesni", "vpaddb %ymm16, %ymm0, %ymm1")]
)
def test_a_gas_file_cannot_exceed_its_features(forms, tmp_path, name, stray):
    text = (forms["gas"] / f"acme_groestl256_{name}_x86_64.S").read_text()
    (tmp_path / "stray.S").write_text(text.replace("        .text\n", f".text\n{stray}\n"))
    assert re.search(r"stray.S:\d+: Error", runner("gcc")(f"-I{forms['gas']}", "-c", "stray.S", cwd=tmp_path).stderr)


def link_strictly(architecture, objects, folder):
    notes = {"aarch64": ["-z", "bti-report=error"], "armv7": []}.get(architecture, ["-z", "cet-report=error"])
    strict = ("-shared", "-z", "text", "-z", "defs", "--fatal-warnings")
    must_run("ld.lld-19", *strict, *notes, *objects, "-o", folder / "kernels.so")
    sections = must_run("readelf", "-SW", *objects)
    assert len(re.findall(r"\.note\.GNU-stack +PROGBITS +(?:\w+ ){4} +0", sections)) == len(objects)  # with no X flag
    assert not re.search(r" (?!0{6})\w{6} \w\w +WA", sections)


@pytest.mark.parametrize("architecture", TARGETS)
def test_one_folder_serves_every_architecture(lab, forms, tmp_path, architecture):
    folder = shutil.copytree(forms["gas"], tmp_path / "folder")
    results = self_test(folder, architecture, "-O1 -DPREFIX=/usr/local")
    assert results.keys() == {(k.name, k.bits) for k in KERNELS[architecture]} | {("portable", 256), ("portable", 512)}
    if architecture == "x86_64":  # what this CPU skips is covered by decoding alike
        output = must_run(folder / "acme_groestl_selftest")
        assert set(re.findall(r"(\S+) +(\d+)  ok \(default\)", output)) == defaults(lab)
        results = verdicts(must_run("qemu-x86_64", "-cpu", "Westmere", folder / "acme_groestl_selftest"))
        for kernel in KERNELS[architecture]:
            if not kernel.requires <= {"mmx", "ssse3", "sse41", "aes"}:
                assert results.pop((kernel.name, kernel.bits)) == "skipped"
    assert set(results.values()) == {"ok"}
    link_strictly(architecture, [source.with_suffix(".o") for source in folder.glob("*.S")], tmp_path)
    names = [name for name in globals_of(folder / "libacme_groestl.a") if not name.endswith(":")]
    assert [name for name in names if not name.startswith(("acme_", "__x86.get_pc_thunk"))] == []


def link_macho(architecture, objects, folder):
    library = folder / "kernels.dylib"
    must_run(
        "ld64.lld-19", "-arch", architecture, "-platform_version", "macos", 11, 11, "-dylib", *objects, "-o", library
    )
    table = re.findall(r"function offset=(\w+), encoding\[\d+\]=(\w+)", must_run("llvm-objdump-19", "-u", library))
    size, start = re.search(r"__text +(\w+) (\w+)", must_run("llvm-objdump-19", "-h", library)).groups()
    assert table
    table.append((hex(int(start, 16) + int(size, 16)), "0"))
    for (start, encoding), (end, _) in itertools.pairwise(table):  # only the padding between has no unwind data
        assert int(encoding, 16) or int(end, 16) - int(start, 16) < 16


@pytest.mark.parametrize(
    ("architecture", "target"),
    [
        ("x86_64", "x86_64-apple-macos11"),
        ("aarch64", "arm64-apple-macos11"),
        ("x86_64", "x86_64-windows-msvc"),
        ("aarch64", "aarch64-windows-msvc"),
        ("i386", "i686-windows-msvc"),
        ("x86_64", "x86_64-linux-gnu"),
        ("aarch64", "aarch64-linux-gnu"),
        ("i386", "i686-linux-gnu"),
        ("armv7", "armv7-linux-gnueabihf"),
    ],
)
def test_clang_takes_the_same_files_for_every_system(forms, tmp_path, architecture, target):
    foreign = [kernels[0] for other, kernels in KERNELS.items() if other != architecture]
    own = KERNELS[architecture][:: 3 if "linux" in target else 1]  # GCC has had them all for ELF
    kernels = own + foreign
    must_run(
        "clang-19",
        f"--target={target}",
        "-Werror",
        "-c",
        *(forms["gas"] / f"{stem(k)}.S" for k in kernels),
        cwd=tmp_path,
    )
    objects = [tmp_path / f"{stem(kernel)}.o" for kernel in kernels]
    underscore = "_" * ("apple" in target or target == "i686-windows-msvc")
    names = must_run("llvm-nm-19", "-gj", *objects).split()
    expected = [name for kernel in own for name in entries(kernel, underscore)]
    assert [name for name in names if not name.endswith(":") and name != "@feat.00"] == expected
    if "apple" in target:
        link_macho(target.partition("-")[0], objects, tmp_path)
    elif "windows" in target:
        must_run("lld-link-19", "-dll", "-noentry", *objects, f"-out:{tmp_path}/kernels.dll")
    else:
        link_strictly(architecture, objects, tmp_path)


@pytest.mark.parametrize("kernel", X86, ids=stem)
def test_nasm_makes_macho_or_win32(forms, tmp_path, kernel):
    is_64 = kernel.architecture == "x86_64"
    obj = nasm(forms["nasm"] / f"{stem(kernel)}.asm", "macho64" if is_64 else "win32", tmp_path / "kernel.o")
    assert globals_of(obj) == entries(kernel, "_")
    if is_64:
        link_macho("x86_64", [obj], tmp_path)
    else:
        must_run("lld-link-19", "-dll", "-noentry", obj, f"-out:{tmp_path}/kernel.dll")


@pytest.mark.parametrize("syntax", ["gas", "nasm"])
def test_win64_under_wine(lab, forms, tmp_path, syntax):
    """Every kernel as GAS. NASM is slow, so it gets one for each kind of frame; `audit` covers the rest."""
    if syntax == "gas":
        folder = shutil.copytree(forms[syntax], tmp_path / "folder")
    else:
        names = [word for name in ("ttable", "aesni", "avx2-vaes-many") for word in ("--kernel", name)]
        folder = export(lab, tmp_path / "folder", *names, "--bits", 512, "--prefix", "acme_", "--syntax", "nasm")
    compiler = "x86_64-w64-mingw32-gcc"
    make(folder, "acme_groestl_selftest.exe", f"CC={compiler}", "CFLAGS=-O1 -Wall -Werror", "NASMFLAGS=-w+all")
    sources = (PROGRAMS / "win64.c", PROGRAMS / "win64_call.S", "libacme_groestl.a")
    must_run(compiler, "-Wall", "-Werror", "-I.", *sources, "-o", "win64.exe", cwd=folder)
    results = verdicts(wine(folder / "acme_groestl_selftest.exe"))
    assert len(results) == 2 + len(list(folder.glob("*_x86_64.[Sa]*")))
    assert results["aesni", 512] == "ok"
    assert verdicts(wine(folder / "win64.exe")) == results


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
