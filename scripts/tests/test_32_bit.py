"""What `check` cannot show about the i386 and ARMv7 ports: its own faults, other toolchains, and unwind data."""

import re

import pytest
from conftest import ROOT, built, must_run, runner
from test_check import assert_clobbers_are_named

from groestl_lab.kernels import assemble, find_kernels

I386, ARMV7 = find_kernels(ROOT / "asm", "i386"), find_kernels(ROOT / "asm", "armv7")
ENTRIES = ("compress", "finish", "permute")


def each(kernels):
    return pytest.mark.parametrize("kernel", kernels, ids=lambda kernel: kernel.source.stem)


def nasm(kernel, obj, *options):
    must_run("nasm", "-w+all", "-Werror", f"-I{kernel.source.parent}/", *options, kernel.source, "-o", obj)
    return obj


def globals_of(obj):
    return must_run("llvm-nm-19", "-gj", obj).split()


def link_shared(obj, *options):
    """`-z text` refuses code that is not position-independent."""
    strict = ("-z", "text", "-z", "defs", "--fatal-warnings")
    must_run("ld.lld-19", "-shared", *strict, *options, obj, "-o", obj.with_suffix(".so"))


def test_the_i386_calling_convention():
    clobbers = {name: name for name in ("ebx", "ebp", "esi", "edi", "esp")}
    clobbers |= {"stack": "the caller's stack", "direction": "the direction flag"}
    clobbers |= {"control": "the x87 control word", "x87": "the x87 registers"}
    assert_clobbers_are_named(runner(built("i386") / "harness/tests/groestl-lab-broken"), clobbers)


def test_the_armv7_calling_convention():
    clobbers = {name: name for name in ("r4", "r11", "d8", "d15", "sp")}
    clobbers |= {"stack": "the caller's stack", "fpscr": "FPSCR"}
    assert_clobbers_are_named(runner("qemu-arm", built("armv7") / "harness/tests/groestl-lab-broken"), clobbers)


@each(I386)
def test_i386_links_as_elf_and_coff(tmp_path, kernel):
    names = [f"acme_{kernel.symbol}_{entry}" for entry in ENTRIES]
    elf = nasm(kernel, tmp_path / "elf.o", "-felf32", "-DPREFIX=acme_")
    assert globals_of(elf) == names
    link_shared(elf, "-z", "cet-report=error")
    coff = nasm(kernel, tmp_path / "coff.obj", "-fwin32", "-DPREFIX=acme_")
    assert globals_of(coff) == [f"_{name}" for name in names]
    must_run("lld-link-19", "-dll", "-noentry", "-safeseh", coff, f"-out:{tmp_path / 'coff.dll'}")


def test_no_cet_leaves_out_the_landing_pads_and_their_note(tmp_path):
    for options, pads in (((), len(ENTRIES)), (("-DNO_CET",), 0)):
        listing = must_run("llvm-objdump-19", "-dh", nasm(I386[0], tmp_path / "kernel.o", "-felf32", *options))
        assert (listing.count("endbr32"), ".note.gnu.property" in listing) == (pads, pads > 0)


def test_the_i386_unwind_data_follows_the_stack_pointer(tmp_path):
    obj = tmp_path / "kernel.o"
    obj.write_bytes(assemble(I386[0]))
    rows = re.findall(r"0x([0-9a-f]+): CFA=ESP\+(\d+)", must_run("llvm-dwarfdump-19", "--eh-frame", obj))
    described = {int(address, 16): int(depth) for address, depth in rows}
    listing = must_run("llvm-objdump-19", "-d", "--no-show-raw-insn", "-Mintel", obj)
    depth, claimed, returns = 4, None, 0
    for address, name, operands in re.findall(r"^ +([0-9a-f]+):\s+(\w+)\t?(.*)", listing, re.MULTILINE):
        claimed = described.get(int(address, 16), claimed)
        assert claimed == depth, f"at {address}"
        depth += {"push": 4, "call": 4, "pop": -4}.get(name, 0)
        if operands.startswith("esp, "):
            depth += {"sub": 1, "add": -1}[name] * int(operands.split()[1], 0)
        returns += name == "ret"
    assert returns == len(ENTRIES)


@each(ARMV7)
def test_armv7_assembles_with_clang_and_is_empty_elsewhere(tmp_path, kernel):
    def build(target):
        must_run("clang-19", f"--target={target}", "-Werror", "-DPREFIX=acme_", "-c", kernel.source, "-o", obj)
        return globals_of(obj)

    obj = tmp_path / "kernel.o"
    assert build("x86_64-linux-gnu") == []
    assert build("armv6-linux-gnueabihf") == [f"acme_{kernel.symbol}_{entry}" for entry in ENTRIES]
    link_shared(obj)
