"""The `export` command, and the build files that it writes."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, must_run, runner
from exporting import ENVIRONMENT, PROGRAMS, TOOLCHAINS, contents, export, globals_of, make, self_test, verdicts

from groestl_lab.commands.export import main
from groestl_lab.commands.export.folder import write_folder
from groestl_lab.commands.export.gas import for_c_compiler
from groestl_lab.kernels import assembler, read_kernel
from groestl_lab.tools import LabError

EMPTY = "1a52d11d550039be16107f9c58db9ebcc417f16f736adb2502567119f0083467"
AESNI = ("--kernel", "aesni", "--bits", 256)


@pytest.fixture(scope="module")
def originals(lab, tmp_path_factory):
    """The same kernel as GAS under the prefix one_, and as NASM under two_."""
    folder = tmp_path_factory.mktemp("pair")
    export(lab, folder / "one", *AESNI, "--prefix", "one_")
    export(lab, folder / "two", *AESNI, "--prefix", "two_", "--syntax", "nasm")
    return folder


@pytest.fixture
def pair(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "pair")


def test_two_exports_link_whole_into_one_hardened_shared_object(pair):
    for name in ("one", "two"):
        make(pair / name, "all", "CFLAGS=-O0")
    archives = ("-Wl,--whole-archive", "one/libone_groestl.a", "two/libtwo_groestl.a", "-Wl,--no-whole-archive")
    strict = "-Wl,-z,text,-z,defs,-z,cet-report=error,--fatal-warnings"
    must_run("cc", "-shared", "-nostdlib", strict, *archives, "-lc", "-o", "both.so", cwd=pair)
    assert re.search(r"GNU_STACK.* RW ", must_run("readelf", "-lW", pair / "both.so"))
    must_run("cc", "-std=c99", "-pedantic-errors", "-Ione", "-Itwo", PROGRAMS / "two.c", "./both.so", cwd=pair)
    assert must_run("./a.out", cwd=pair) == f"aesni aesni {EMPTY}{EMPTY}"


@pytest.mark.parametrize(("nasm", "second"), [(shutil.which("nasm"), "aesni"), ("/absent/nasm", "portable")])
def test_cmake_under_a_parent_with_c_options(pair, nasm, second):
    (pair / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(parent C)
        add_compile_options(-fstack-protector -Wall -Werror -std=c11 -DPREFIX="/usr")
        add_subdirectory(one)
        add_subdirectory(two)
        add_executable(both {PROGRAMS}/two.c)
        target_link_libraries(both one_groestl two_groestl)""")
    options = ("-GNinja", "-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_BUILD_TYPE=Debug", f"-DNASM={nasm}")
    done = runner("cmake")("-S", pair, "-B", pair / "build", *options)
    assert done.returncode == 0, done.stderr
    assert ("two_groestl256_aesni_x86_64.asm did not assemble" in done.stderr) == (second == "portable")
    must_run("cmake", "--build", pair / "build")
    assert must_run(pair / "build/both") == f"aesni {second} {EMPTY}{EMPTY}"


def test_pedantic_gcc_keeps_the_arm_kernels(lab, tmp_path):
    options = ("--target", "aarch64,armv7", "--kernel", "neon-vperm", "--bits", 256)
    folder, compiler = export(lab, tmp_path / "arm", *options), TOOLCHAINS["aarch64"][0]
    make(folder, f"CC={compiler}", "CFLAGS=-pedantic -Werror", *(f"{path.stem}.o" for path in folder.glob("*.S")))
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(parent C)
        add_compile_options(-Wpedantic -Werror)
        add_subdirectory(arm)""")
    flags = "-DCMAKE_C_FLAGS=-O0 -pedantic -Werror -DGROESTL_PREFIX=reached_"  # as -m32 must reach the kernels
    must_run("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-GNinja", f"-DCMAKE_C_COMPILER={compiler}", flags)
    must_run("cmake", "--build", tmp_path / "build")
    assert "reached_groestl256_neon_vperm_finish" in globals_of(tmp_path / "build/arm/libgroestl.a")


def test_pedantic_gcc_takes_the_avr_kernels(lab, tmp_path):
    make(export(lab, tmp_path, "--target", "avr", "--kernel", "avr-small"), "CFLAGS=-pedantic -Werror")


def test_cmake_assembles_for_the_target_of_the_c_code(lab, tmp_path):
    folder = export(lab, tmp_path / "arm", "--target", "aarch64", "--kernel", "ttable", "--bits", 256)
    options = ("-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu", "-DCMAKE_C_FLAGS=-O0")
    must_run("cmake", "-S", folder, "-B", tmp_path, "-GNinja", *options)
    must_run("cmake", "--build", tmp_path)
    assert_all_objects_note(tmp_path / "libgroestl.a", "BTI, PAC")


def assert_all_objects_note(library, protection):
    objects = must_run("readelf", "--notes", library).split("File: ")[1:]
    assert {protection in notes for notes in objects} == {True}


def test_cmake_alone_has_the_self_test_and_cet(pair):
    must_run("cmake", "-S", pair / "one", "-B", pair / "build", "-GNinja", "-DCMAKE_BUILD_TYPE=Debug")
    must_run("cmake", "--build", pair / "build")
    assert_all_objects_note(pair / "build/libone_groestl.a", "IBT, SHSTK")
    assert re.search("aesni +256  ok", must_run("ctest", "--verbose", cwd=pair / "build"))


def test_make_names_what_it_leaves_out_and_tries_again(pair):
    done = runner("make", "-C", pair / "two")("test", "CFLAGS=-O0", "NASM=/absent/nasm")
    assert done.returncode == 0
    assert "two_groestl256_aesni_x86_64.asm did not assemble" in done.stderr
    assert verdicts(done.stdout) == {("portable", 256): "ok", ("portable", 512): "ok"}
    assert verdicts(make(pair / "two", "test", "CFLAGS=-O0"))["aesni", 256] == "ok"


def test_the_self_test_fails_on_a_broken_kernel(pair):
    kernel = pair / "one/one_groestl256_aesni_x86_64.S"
    kernel.write_text(kernel.read_text().replace("aesenclast", "aesenc", 1))
    done = runner("make", "-C", pair / "one")("test", "CFLAGS=-O0")
    assert done.returncode != 0
    assert verdicts(done.stdout)["aesni", 256] == "FAILED"


@pytest.mark.parametrize(
    ("architecture", "flags"), [("x86_64", "-O0"), ("x86_64", "-O3"), ("x86_64", "-O2 -flto=1"), ("s390x", "-O2")]
)
def test_the_librarys_own_tests_pass_in_any_build(lab, tmp_path, architecture, flags):
    """They cover threads, NULL, hashing in place and every digest size."""
    folder = export(lab, tmp_path, *AESNI)
    assert set(self_test(folder, architecture, flags).values()) == {"ok"}
    compiler, emulator = TOOLCHAINS[architecture]
    sources = (ROOT / "harness/tests/test_library.c", ROOT / "harness/reference/reference.c", "libgroestl.a")
    must_run(compiler, "-O2", "-static", "-pthread", "-I.", f"-I{ROOT}/harness", *sources, cwd=folder)
    must_run(*emulator.split(), folder / "a.out")


@pytest.mark.parametrize("prefix", ["GROESTL_", "groestl"])
def test_a_prefix_that_looks_like_our_own_names_is_added_once(lab, tmp_path, prefix):
    export(lab, tmp_path, "--kernel", "portable", "--prefix", prefix)
    make(tmp_path, "CFLAGS=-O0")
    assert f"{prefix}groestl_hash" in globals_of(tmp_path / f"lib{prefix}groestl.a")


def test_the_glue_is_the_librarys(originals):
    for source in (ROOT / "harness/library").glob("*.[ch]"):
        exported = (originals / f"one/one_groestl_{source.name}").read_text().partition("\n")[2]
        exported = re.sub(r'(#include ")one_groestl_', r"\1", exported)
        assert re.sub("one_(?=groestl)", "", exported, flags=re.I) == source.read_text()


def test_an_installed_lab_gives_the_same_bytes_from_the_readmes_call(build, lab, originals, tmp_path):
    must_run("cmake", "--install", build, "--prefix", tmp_path / "first")
    installed = runner((tmp_path / "first").rename(tmp_path / "moved") / "bin/groestl-lab")
    readme = (originals / "one/README.md").read_text()
    assert lab("--version").stdout.partition("(")[2].rstrip(")\n") in readme
    options = shlex.split(re.search("^groestl-lab export (.*) --output FOLDER$", readme, re.M)[1])
    again, first = contents(export(installed, tmp_path / "a folder", *options)), contents(originals / "one")
    first["README.md"] = re.sub(b" from <.*?>,", b"", first["README.md"])  # an installed lab has no checkout
    assert again | {"MANIFEST.sha256": b""} == first | {"MANIFEST.sha256": b""}
    must_run("sha256sum", "--check", "MANIFEST.sha256", cwd=tmp_path / "a folder")


def test_the_readme_says_why_it_names_no_commit(build, tmp_path, monkeypatch):
    monkeypatch.setenv("GROESTL_LAB_COMMIT", "unknown commit")
    assert main(build / "groestl-lab", ["--kernel", "portable", "--output", str(tmp_path)]) == 0
    assert "commit unknown (the lab was built outside Git)," in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *((("--prefix", prefix), "no C identifier") for prefix in ("9x", "a-b", "", "é", "a\n", "../a")),
        (("--kernel", "aesni", "--kernel", "nothing*"), "matches 'nothing*'; there are"),
        (("--kernel", "neon"), "--target aarch64 has one"),
        (("--target", "mips"), "--target takes"),
        (("--target", "x86_64,avr"), "a folder of its own"),
        (("--target", "x86_64,aarch64", "--kernel", "aesni"), "for aarch64"),
        (("--target", "aarch64", "--syntax", "nasm"), "only --syntax gas"),
        (("--api", "supercop", "--syntax", "nasm"), "only --syntax gas"),
        (("--api", "supercop", "--kernel", "*-many"), "one-message"),
        (("--api", "sphlib", "--kernel", "*-many"), "none is chosen for x86_64"),
        (("--api", "monero", "--bits", 512), "kernels of 256 bits"),
        (("--api", "rust", "--target", "i386"), "not for i386"),
        (("--api", "none", "--kernel", "portable"), "no assembly"),
        (("--api", "sphlib", "--kernel", "portable", "--prefix", "sph_"), "another --prefix"),
        (("--api", "monero", "--lean", "--bits", 512), "only kernels of 256 bits"),
        (("--api", "sphlib", "--lean", "--kernel", "*-many"), "one-message"),
        (("--target", "avr", "--lean"), "does not apply"),
        (("--crate-version", "0.11.0"), "writes no crate"),
        *((("--api", "rust", "--crate-version", bad), "no version") for bad in ("0.11", "01.0.0", '1.0.0"', "")),
        (("--api", "openssl"), "invalid choice"),
        (("--bits", "1024"), "give a multiple of 8"),
    ],
)
def test_a_wrong_call_leaves_nothing(lab, tmp_path, options, message):
    done = lab("export", *options, "--output", tmp_path / "new/folder", env=ENVIRONMENT)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "message"), [("notes.txt", "other files"), (".git/HEAD", "other files"), ("Makefile", "was changed")]
)
def test_someones_work_is_never_replaced(lab, pair, name, message):
    folder = pair / "one"
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("mine")
    before = contents(folder)
    done = lab("export", "--output", folder, env=ENVIRONMENT)
    assert (done.returncode, contents(folder)) == (1, before)
    assert message in done.stderr


def test_an_unchanged_export_is_replaced(lab, pair):
    export(lab, pair / "one", *AESNI, "--prefix", "two_", "--syntax", "nasm")
    assert contents(pair / "one") == contents(pair / "two")


def test_a_failing_assembler_leaves_nothing(lab, tmp_path):
    (tmp_path / "nasm").write_text("#!/bin/sh\necho out of order >&2; exit 1\n")
    (tmp_path / "nasm").chmod(0o755)
    environment = ENVIRONMENT | {"PATH": f"{tmp_path}:{ENVIRONMENT['PATH']}"}
    done = lab("export", "--output", tmp_path / "new/folder", env=environment)
    assert (done.returncode, "out of order" in done.stderr, (tmp_path / "new").exists()) == (1, True, False)


@pytest.mark.parametrize("name", ["one", "new/folder"])
def test_a_failing_disk_leaves_the_folder_as_it_was(pair, monkeypatch, name):
    rename, before = Path.rename, contents(pair)

    def failing(source, destination):
        if source.name == "b":
            raise OSError("full")
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OSError, match="full"):
        write_folder(pair / name, {"a": "", "b": "", "c/d": ""})
    assert (contents(pair), sorted(path.name for path in pair.iterdir())) == (before, ["one", "two"])


def as_gas(folder, body):
    tags = "; @contract 1\n; @technique Odd\n; @requires avx512\n; @lanes 1\n; @rank 1\n; @consttime no\n"
    tags += "%define KERNEL odd\n%define BITS 256\n"
    text = f'{tags}%include "{ROOT}/asm/x86_64/abi.inc"\nRODATA\ntable: dq 1\nENTRY compress\n{body}\nRETURN\n'
    (folder / "odd-256.asm").write_text(text)
    return for_c_compiler(read_kernel(folder / "odd-256.asm", "x86_64"))


def test_a_byte_of_bits_is_not_written_as_negative(tmp_path):
    text = " ".join(as_gas(tmp_path, "vpternlogd zmm0, zmm1, zmm2, 0x96\nand rax, -64").split())
    assert "vpternlogd $0x96, %zmm2, %zmm1, %zmm0 and $-0x40, %rax" in text


def test_gas_keeps_a_kernels_tuning(tmp_path):
    text = as_gas(
        tmp_path, "ALIGN_CODE 32\n.top: {evex} vpaddb ymm0, ymm1, ymm2\nvpaddd zmm0{k1}, [table+4]{1to16}\njnz .top"
    )
    assert (
        ".balign 32 L(compress_top): {evex} vpaddb %ymm2, %ymm1, %ymm0 "
        "vpaddd L(table)+4(%rip){1to16}, %zmm0, %zmm0{%k1} jne L(compress_top)"
    ) in " ".join(text.split())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("mov rax, [table + 8 * rcx]", "not a relative reference"),
        ("extern memcpy\ncall memcpy", "leaves the kernel"),
        ("lea rax, [.here]\n.here:", "data among the code"),
        ("section .data\ndq 0\nsection .text", "no section .data"),
        ("leave\nret", "frame of ENTRY and RETURN"),
    ],
)
def test_a_kernel_that_would_break_its_host_is_refused(tmp_path, body, message):
    with pytest.raises(LabError, match=message):
        as_gas(tmp_path, body)


@pytest.mark.parametrize(
    "source", ["x86_64/ttable-256.asm", "i386/mmx-256.asm", "aarch64/neon-256.S", "armv7/neon-vperm-256.S"]
)
def test_a_source_copied_by_hand_takes_its_prefix_from_the_assembler(tmp_path, source):
    source = ROOT / "asm" / source
    command = (*assembler(source.parent.name), "-DPREFIX=acme_", f"-I{source.parent}/")
    must_run(*command, source, "-o", tmp_path / "kernel.o")
    entries = 3 + len(read_kernel(source, source.parent.name).optional)
    assert [name[:15] for name in globals_of(tmp_path / "kernel.o")] == ["acme_groestl256"] * entries
