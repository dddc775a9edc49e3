"""Each --api, through a program that knows only the other project's interface."""

import csv
import os
import re
import shutil

import pytest
from conftest import ROOT, must_run
from exporting import (
    ENTRIES,
    ENVIRONMENT,
    PROGRAMS,
    TOOLCHAINS,
    answers,
    assert_answers,
    contents,
    defaults,
    export,
    globals_of,
    make,
    verdicts,
    whole_bytes,
)

STRICT = ("-Wall", "-Wextra", "-Werror")
SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all"
GENESIS = (
    "700000000000000000000000000000000000000000000000000000000000000000000000bb2866aaca46c4428ad08b57bc9d1493"
    "abaf64724b6c3052a7c8f958df68e93ced3d2b53ffff0f1e835b0300"
)


@pytest.mark.parametrize("api", ["sphlib", "nist", "monero"])
def test_front(lab, tmp_path, api):
    folder = export(lab, tmp_path / api, "--api", api, "--kernel", "aesni", "--bits", 256, "--prefix", "acme_")
    library, program = folder / "libacme_groestl.a", tmp_path / "caller"

    def check(flags):
        make(folder, f"CFLAGS={flags} {' '.join(STRICT)}")
        must_run("cc", *STRICT, *flags.split(), f"-I{folder}", PROGRAMS / f"{api}.c", library, "-o", program)
        assert_answers(program, answers(256) if api == "monero" else answers(224, 256, 384, 512))
        return [name for name in globals_of(library) if not name.startswith(("acme_", "__odr_asan.acme_"))]

    bare_names = [name for name in check(SANITIZE) if not name.endswith(":")]
    assert len(bare_names) == {"sphlib": 16, "nist": 4, "monero": 2}[api]
    if api == "sphlib":
        must_run("c++", *SANITIZE.split(), f"-I{folder}", PROGRAMS / "groestlcoin.cc", library, "-o", program)
        digest = "2390633b70f062cb3a3d6814b67e29a80d9d7581db0bcc494d597c92c50a0000"
        assert_answers(program, [(256, 640, GENESIS, digest)])
    make(folder, "clean")
    assert all(name.endswith(":") for name in check("-DACME_GROESTL_PREFIX_FRONT"))


@pytest.mark.parametrize("syntax", ["gas", "nasm"])
def test_none_gives_only_the_kernel_and_its_prototypes(lab, tmp_path, syntax):
    options = ("--api", "none", "--kernel", "vperm", "--bits", 256, "--prefix", "acme_", "--syntax", syntax)
    folder = export(lab, tmp_path / "bare", *options)
    (kernel,) = folder.glob("*x86_64.*")
    others = contents(folder).keys() - {kernel.name, "acme_groestl.h", "LICENSE", "README.md", "MANIFEST.sha256"}
    assert others == ({"acme_groestl_platform.inc"} if syntax == "gas" else set())
    must_run(*(("cc", "-c") if syntax == "gas" else ("nasm", "-felf64")), kernel, "-o", "kernel.o", cwd=tmp_path)
    must_run("cc", *STRICT, f"-I{folder}", PROGRAMS / "bare.c", "kernel.o", cwd=tmp_path)
    assert_answers(tmp_path / "a.out", whole_bytes(256))
    declared = re.findall(r"^void (\w+)", (folder / "acme_groestl.h").read_text(), re.M)
    assert sorted(declared) == globals_of(tmp_path / "kernel.o")


def test_exported_kernels_keep_the_contract(lab, tmp_path):
    """`check` plants registers, guards the buffers at every offset, and looks for vzeroupper."""
    options = ("--api", "none", "--kernel", "ttable", "--kernel", "avx2-aesni", "--bits", 256, "--prefix", "acme_")
    loads = [word for path in export(lab, tmp_path, *options).glob("*.S") for word in ("--load", path)]
    done = lab("check", *loads, "--timeout", 300, "--format", "csv", env=ENVIRONMENT)
    statuses = [row["status"] for row in csv.DictReader(done.stdout.splitlines()) if "acme_" in row["kernel"]]
    assert (done.returncode, statuses) == (0, ["ok", "ok"]), done.stdout + done.stderr
    defined = re.findall(r"_global GLOBAL\((\w+)\)", "".join(path.read_text() for path in tmp_path.glob("*.S")))
    assert sorted(re.findall(r"^void (\w+)", (tmp_path / "acme_groestl.h").read_text(), re.M)) == sorted(defined)
    assert "acme_groestl256_avx2_aesni_finish_known" in defined


@pytest.fixture(scope="module")
def supercop(lab, tmp_path_factory):
    names = [word for name in ("ttable", "aesni", "neon-vperm", "mmx") for word in ("--kernel", name)]
    options = ("--api", "supercop", "--target", "x86_64,i386,aarch64,armv7", *names)
    return export(lab, tmp_path_factory.mktemp("supercop"), *options) / "crypto_hash"


@pytest.mark.parametrize(
    ("architecture", "name", "bits", "abi", "constant_time"),
    [
        ("x86_64", "aesni", 256, "amd64", True),
        ("x86_64", "ttable", 512, "amd64", False),
        ("i386", "mmx", 256, "x86", False),
        ("aarch64", "neon-vperm", 512, "aarch64", True),
        ("armv7", "neon-vperm", 256, "armeabi", True),
    ],
)
def test_supercop(supercop, tmp_path, architecture, name, bits, abi, constant_time):
    folder = supercop / f"groestl{bits}/lab-{architecture}-{name}"
    assert abi in (folder / "architectures").read_text().split()
    assert (folder / "implementors").read_text() == "The groestl-lab maintainers\n"
    goals = {"goal-constbranch", "goal-constindex"} if constant_time else set()
    assert {path.name for path in folder.glob("goal-*")} == goals

    (tmp_path / "crypto_hash.h").write_text(
        "#define crypto_hash space\nint crypto_hash(unsigned char *, const unsigned char *, unsigned long long);\n"
    )
    compiler, emulator = TOOLCHAINS[architecture]
    command = (compiler, *STRICT, "-O3", "-fwrapv", "-fPIC", "-DCRYPTO_NAMESPACE(x)=space_##x", "-I.", f"-I{folder}")
    must_run(*command, "-c", *folder.glob("*.[csS]"), cwd=tmp_path)
    names = {name for path in tmp_path.glob("*.o") for name in globals_of(path) if "get_pc_thunk" not in name}
    assert {f"space_{entry}" for entry in ENTRIES} <= names
    assert [name for name in names if not name.startswith("space")] == []
    must_run(*command, "-static", PROGRAMS / "supercop.c", *tmp_path.glob("*.o"), cwd=tmp_path)
    assert_answers(tmp_path / "a.out", whole_bytes(bits), emulator)


@pytest.fixture(scope="module")
def crate(lab, tmp_path_factory):
    picked = sorted(name for name, _ in defaults(lab))
    names = [word for name in ("ttable", "aesni", "avx512*-gfni", "neon*", *picked) for word in ("--kernel", name)]
    options = ("--api", "rust", "--target", "x86_64,aarch64", "--prefix", "acme_", *names)
    return export(lab, tmp_path_factory.mktemp("crate"), *options)


def test_the_crate_agrees_with_rustcrypto(lab, crate, tmp_path):
    folder = shutil.copytree(crate, tmp_path / "crate")
    environment = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "build/cargo"), "RUSTFLAGS": "-Dwarnings"}
    output = must_run("cargo", "test", "--all-features", "--", "--nocapture", cwd=folder, env=environment)
    assert all(
        name in output
        for name in ("same_digests", "other_sizes", "saved_states", "batches", "permutations", "dropping_clears")
    )
    assert all(line in output for line in ("aesni 256 ok", "ttable 512 ok", "portable 512 ok"))
    assert set(re.findall(r"(\S+) (\d+) is the default", output)) == defaults(lab)
    must_run("cargo", "check", "--bench", "speed", cwd=folder, env=environment)
    assert "#![no_std]" in (folder / "src/lib.rs").read_text()


CRATE_SYSTEMS = (
    "x86_64-apple-macos",
    "x86_64-windows-msvc",
    "x86_64-linux-gnu",
    "arm64-apple-macos",
    "aarch64-linux-gnu",
)


def assemble_crate(crate, folder, target):
    """Rust has a standard library only for the host, so Clang's copy of its assembler stands in."""
    block = (crate / "src/kernels.rs").read_text().split("global_asm!(")[1 + CRATE_SYSTEMS.index(target)]
    parts = re.findall(r'(include_str!\()?"(.*)"', block.partition("options(")[0])
    (folder / "all.s").write_text("\n".join((crate / "src" / s).read_text() if file else s for file, s in parts))
    must_run("clang-19", f"--target={target}", "-Werror", "-c", "all.s", cwd=folder)
    return folder / "all.o"


@pytest.mark.parametrize("target", CRATE_SYSTEMS)
def test_llvm_takes_the_crates_assembly_for_every_system(crate, tmp_path, target):
    obj = assemble_crate(crate, tmp_path, target)
    kernel = "aesni" if "x86" in target else "neon_aes_sha3"
    assert f"{'_' * ('apple' in target)}acme_groestl512_{kernel}_finish" in globals_of(obj)
    assert must_run("llvm-nm-19", "--undefined-only", obj) == ""


def test_the_crates_aarch64_kernels_run(lab, crate, tmp_path):
    """Under the C self-test, in place of the kernels' sources."""
    folder = export(lab, tmp_path / "c", "--target", "aarch64", "--prefix", "acme_")
    compiler, emulator = TOOLCHAINS["aarch64"]
    table = folder / "acme_groestl_kernels.inc"
    table.write_text(re.sub(r"\w+_UNLESS_LEAN\(.*?\)", "", table.read_text()))  # the crate has no optional entry points
    obj = assemble_crate(crate, tmp_path, "aarch64-linux-gnu")
    must_run(compiler, "-static", *folder.glob("*.c"), obj, cwd=tmp_path)
    results = verdicts(must_run(emulator, tmp_path / "a.out"))
    assert set(results.values()) == {"ok"}
    assert len(results) == 2 + len(list((crate / "src/asm/aarch64").iterdir()))
