"""Exports under other compilers and build systems. None of Microsoft's or Apple's tools is run."""

import os
import re
import shutil
import sys

import pytest
from conftest import ROOT, must_run, runner
from exporting import PROGRAMS, WARNINGS, export, verdicts, whole_bytes, wine

AESNI = ("--kernel", "aesni", "--bits", 256)
STRINGS = """
    #include <stddef.h>
    void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
    int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);"""


@pytest.fixture(scope="module")
def plain(lab, tmp_path_factory):
    return export(
        lab, tmp_path_factory.mktemp("plain") / "groestl", *AESNI, "--kernel", "neon-aes", "--target", "x86_64,aarch64"
    )


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("api", ["sphlib", "nist", "monero", "cpuminer"])
def test_the_c_is_clean(lab, tmp_path, api, compiler):
    folder = export(lab, tmp_path, "--api", api, "--kernel", "portable")
    sources = [
        path
        for path in folder.glob("*.c")
        if api == "nist" or not (ROOT / "harness/library" / path.name.partition("groestl_")[2]).exists()
    ]
    must_run(compiler, *WARNINGS.split(), "-fsyntax-only", *sources)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_build_without_a_constant_time_kernel_says_so_and_goes_on(plain, compiler):
    def notices(bits, *options):
        done = runner(compiler, *WARNINGS.split(), "-fsyntax-only")(*options, plain / f"groestl_list_{bits}.c")
        assert done.returncode == 0, done.stderr
        return re.findall(r"(?:note|warning): .*no constant-time kernel of Groestl-(\d+)", done.stderr)

    assert (notices(256), notices(512), notices(512, "-DGROESTL_ALLOW_TABLES")) == ([], ["512"], [])
    assert notices(256, "-DWITHOUT_groestl256_aesni_x86_64") == ["256"]


def test_sphlibs_header_brings_in_the_hosts_types(lab, tmp_path):
    folder = export(lab, tmp_path / "groestl", "--api", "sphlib", "--kernel", "portable")
    write(tmp_path, {"sph_types.h": "typedef int sph_u32;\n", "a.c": '#include "sph_groestl.h"\nsph_u32 x;\n'})
    must_run("cc", *WARNINGS.split(), "-I.", f"-I{folder}", "-fsyntax-only", "a.c", cwd=tmp_path)


def test_clang_cl_and_nasm_through_cmake(lab, tmp_path):
    """With stand-ins for Microsoft's headers and libraries."""
    folder = export(lab, tmp_path / "groestl", *AESNI, "--kernel", "avx2-vaes-many", "--syntax", "nasm")
    functions = "memcpy memset memcmp strcmp printf puts fflush"
    stdio = "#define stdout 0\nint printf(const char *, ...), puts(const char *), fflush(void *);"
    write(
        tmp_path,
        {"string.h": STRINGS, "stdio.h": stdio, "c.def": "LIBRARY msvcrt\nEXPORTS\n" + "\n".join(functions.split())},
    )
    must_run("llvm-dlltool-19", "-m", "i386:x86-64", "-d", "c.def", "-l", "c.lib", cwd=tmp_path)
    options = {
        "SYSTEM_NAME": "Windows",
        "BUILD_TYPE": "Release",
        "C_COMPILER": "clang-cl-19",
        "LINKER": shutil.which("lld-link-19"),
        "AR": shutil.which("llvm-lib-19"),
        "RC_COMPILER": shutil.which("llvm-rc-19"),
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "C_FLAGS": f"/W4 /WX -Wvla /GS- /Gs99999 /clang:-ffreestanding /I{tmp_path}",
        "C_STANDARD_LIBRARIES": f"/libpath:{tmp_path} c.lib",
        "EXE_LINKER_FLAGS": "/nodefaultlib /entry:main /manifest:no",
    }
    done = runner("cmake", "-S", folder, "-B", tmp_path / "build", "-GNinja")(
        *(f"-DCMAKE_{k}={v}" for k, v in options.items())
    )
    assert (done.returncode, done.stderr) == (0, "")
    must_run("cmake", "--build", tmp_path / "build")
    results = verdicts(wine(tmp_path / "build/groestl_selftest.exe"))
    assert (results["aesni", 256], results["portable", 512], len(results)) == ("ok", "ok", 4)


@pytest.mark.parametrize(
    ("api", "kernel"), [("sphlib", "aesni"), *((api, "portable") for api in ("nist", "monero", "cpuminer", "python"))]
)
def test_msvc_is_shown_nothing_that_it_lacks(lab, tmp_path, api, kernel):
    """clang-cl knows GCC's extensions and macros, so this reads the code as MSVC's own macros select it."""
    folder = export(lab, tmp_path / "groestl", "--api", api, "--kernel", kernel, "--bits", 256)
    write(
        tmp_path,
        dict.fromkeys(
            (f"{name}.h" for name in ("stddef", "stdint", "stdbool", "stdio", "string", "intrin", "Python")), ""
        ),
    )
    as_msvc = ("-E", "-undef", "-nostdinc", f"-I{tmp_path}", "-D_MSC_VER=1930", "-D_M_X64", "-D_WIN32", "-w")
    text = must_run("gcc", *as_msvc, *folder.rglob("*.c"))
    assert re.findall(r"\b(?:__attribute__|_*asm_*|_Atomic|__atomic\w+|__builtin\w+|_*typeof_*)\b", text) == []
    assert all(name in text for name in ("__cpuidex", f'.name = "{kernel}"'))


@pytest.mark.parametrize("tool", ["make", "cmake"])
def test_a_universal_macos_build_has_both_cpus_kernels(plain, tmp_path, tool):
    folder = shutil.copytree(plain, tmp_path / "groestl")
    sysctl = "int sysctlbyname(const char *, void *, size_t *, void *, size_t);"
    archiver = '#!/bin/sh\nshift\nexec llvm-libtool-darwin-19 -no_warning_for_no_symbols -static -o "$@"\n'
    write(tmp_path, {"string.h": STRINGS, "sys/sysctl.h": sysctl, "ar": archiver})
    (tmp_path / "ar").chmod(0o755)
    (tmp_path / "lipo").symlink_to(shutil.which("llvm-lipo-19"))
    flags = f"--target=arm64-apple-macos11 -O0 -ffreestanding -isystem {tmp_path} -B{tmp_path} -DGROESTL_ALLOW_TABLES"
    if tool == "make":
        done = runner("make", "-C", folder)(
            "CC=clang-19", f"CFLAGS=-arch x86_64 -arch arm64 {flags}", f"AR={tmp_path}/ar"
        )
    else:
        options = {"SYSTEM_NAME": "Darwin", "OSX_ARCHITECTURES": "x86_64;arm64", "OSX_SYSROOT": tmp_path}
        options |= {"C_COMPILER": "clang-19", "C_COMPILER_WORKS": "ON", "C_FLAGS": flags, "AR": tmp_path / "ar"}
        options |= dict.fromkeys(("RANLIB", "INSTALL_NAME_TOOL"), shutil.which("true"))
        done = runner("cmake", "-GNinja", folder, "-B", folder)(*(f"-DCMAKE_{k}={v}" for k, v in options.items()))
        must_run("cmake", "--build", folder, "--target", "groestl")
    assert (done.returncode, done.stderr) == (0, "")
    for cpu, kernel in (("x86_64", "aesni"), ("arm64", "neon_aes")):
        link = ("-arch", cpu, "-platform_version", "macos", 11, 11, "-dylib", "-undefined", "dynamic_lookup")
        must_run("ld64.lld-19", *link, "-u", "_groestl_hash", "libgroestl.a", "-o", "a.dylib", cwd=folder)
        assert f" t _groestl256_{kernel}_finish" in must_run("llvm-nm-19", folder / "a.dylib")
        assert "groestl" not in must_run("llvm-nm-19", "--undefined-only", folder / "a.dylib")


def recipe(heading):
    """The blocks of code under a heading of the manual."""
    section = (ROOT / "docs/export.md").read_text().partition(f"### {heading}\n")[2].partition("\n##")[0]
    return re.findall(r"^```\w+\n(.*?)^```", section, re.M | re.S)


def test_the_recipe_for_meson(plain, tmp_path):
    shutil.copytree(plain, tmp_path / "groestl")
    (lines,) = recipe("Meson")
    main = '#include "groestl.h"\nint main(void) { groestl_context c; return groestl_init_kernel(&c, 256, "aesni"); }'
    write(tmp_path, {"meson.build": f"project('app', 'c')\n{lines}", "app.c": main})
    must_run("meson", "setup", "build", cwd=tmp_path)
    must_run("ninja", "-C", "build", cwd=tmp_path)
    must_run(tmp_path / "build/app")


def test_the_recipe_for_go(plain, tmp_path):
    shutil.copytree(plain, tmp_path / "export")
    commands, source = recipe("Go")
    must_run("sh", "-ec", commands.partition("\n")[2], cwd=tmp_path)  # after the export
    main = 'package main\nimport ("fmt"; "app/groestl")\nfunc main() { fmt.Printf("%x", groestl.Sum256(nil)) }'
    write(tmp_path, {"groestl/groestl.go": source, "go.mod": "module app\ngo 1.19\n", "main.go": main})
    environment = {**os.environ, "GOCACHE": str(ROOT / "build/cache/go"), "CGO_ENABLED": "1"}
    must_run("go", "build", "-buildvcs=false", cwd=tmp_path, env=environment)
    assert must_run(tmp_path / "app") == min(whole_bytes(256))[3]  # of the empty message
    assert "groestl256_aesni_finish" in must_run("nm", tmp_path / "app")


def test_the_python_package(lab, tmp_path):
    options = ("--api", "python", "--lean", "--prefix", "acme_", "--kernel", "aesni", "--kernel", "avx2-vaes-many")
    folder, site = export(lab, tmp_path / "source", *options, "--bits", 256), tmp_path / "site"
    compiler = {**os.environ, "CFLAGS": "-O1 -Wall -Wextra -Werror"}
    must_run(sys.executable, "-m", "pip", "install", "--quiet", "--target", site, folder, env=compiler)
    environment = {**os.environ, "PYTHONPATH": str(site)}
    records = [record for bits in (224, 256, 384, 512) for record in whole_bytes(bits)]
    lines = "".join(f"{bits}:{message[: length // 4]}:{digest}\n" for bits, length, message, digest in records)
    assert must_run(sys.executable, "-Xdev", PROGRAMS / "package.py", input=lines, env=environment) == "aesni True\n"
    must_run(sys.executable, "-m", "mypy.stubtest", "acme_groestl", cwd=site, env=environment)
    assert (site / "acme_groestl/py.typed").exists()


def test_a_dependency_gets_the_crate_by_a_patch(lab, tmp_path):
    """Its only kernel is not constant-time, which must be said, but must not stop a strict build."""
    export(lab, tmp_path / "ours", "--api", "rust", "--kernel", "portable", "--crate-version", "0.11.0")
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
    patch = 'between = { path = "between" }\n[patch.crates-io]\ngroestl = { path = "ours" }\n'
    files = {
        "Cargo.toml": package.format("app") + patch,
        "src/main.rs": 'fn main() { print!("{}", between::Groestl256::kernel_name()) }',
        "between/Cargo.toml": package.format("between") + 'groestl = "0.11"\n',
        "between/src/lib.rs": "pub use groestl::Groestl256;",
    }
    write(tmp_path, files)
    environment = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "build/cargo"), "RUSTFLAGS": "-Dwarnings"}
    done = runner("cargo")("run", cwd=tmp_path, env=environment)
    assert (done.returncode, done.stdout) == (0, "portable"), done.stderr
    assert "no constant-time kernel of Grøstl-256" in done.stderr
