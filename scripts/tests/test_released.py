"""What a release promised still holds. released/README.md says what the files are."""

import csv
import json
import re
import shutil

import pytest
from conftest import ROOT, csv_rows, must_run, runner
from exporting import ENTRIES, ENVIRONMENT, TOOLCHAINS, export, make, self_test

RELEASED = ROOT / "scripts/tests/released"
COMMANDS = json.loads((RELEASED / "commands.json").read_text())
KERNELS = sorted(RELEASED.glob("asm/*/*"))
EMPTY = "1a52d11d550039be16107f9c58db9ebcc417f16f736adb2502567119f0083467"


def kernels_of(architecture):
    return [(path.stem[:-4], int(path.stem[-3:])) for path in KERNELS if path.parent.name == architecture]


def with_released_kernels(tree):
    """Leave the released kernel files as the only ones, beside today's includes."""
    for path in (*tree.glob("asm/*/*.asm"), *tree.glob("asm/*/*.S")):
        path.unlink()
    shutil.copytree(RELEASED / "asm", tree / "asm", dirs_exist_ok=True)
    return tree


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    ignored = shutil.ignore_patterns("build", ".git", "__pycache__")
    return with_released_kernels(shutil.copytree(ROOT, tmp_path_factory.mktemp("released") / "tree", ignore=ignored))


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed")
    must_run("cmake", "--install", build, "--prefix", prefix)
    with_released_kernels(prefix / "share/groestl-lab")
    return prefix


def test_a_program_built_against_the_header_runs_with_todays_library(build, tmp_path):
    library = (build / "libgroestl.so.1", f"-Wl,-rpath,{build}")
    must_run("cc", "-std=c99", "-Wall", "-Werror", RELEASED / "program.c", *library, "-o", tmp_path / "program")
    names = [re.sub(r"groestl(\d+)_", r"\1:", name) for name in (RELEASED / "kernels.txt").read_text().split()]
    digest, *ran = must_run(tmp_path / "program", *(name.replace("_", "-") for name in names)).split()
    assert (digest, "512:ttable" in ran) == (EMPTY, True)


def test_the_symbols_stay(build):
    shared = must_run("nm", "-Dj", "--defined-only", build / "libgroestl.so.1").split()
    assert set((RELEASED / "symbols.txt").read_text().split()) <= set(shared)
    static = must_run("nm", "-gj", "--defined-only", build / "libgroestl.a").split()
    kernels = (RELEASED / "kernels.txt").read_text().split()
    assert {f"{kernel}_{entry}" for kernel in kernels for entry in ENTRIES} <= set(static)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_flags_and_columns_stay(lab, command, tmp_path):
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", lab(command, "--help").stdout.partition("Examples:")[0])
    assert set(COMMANDS[command]["flags"].split()) <= set(offered)
    for call, columns in COMMANDS[command]["columns"].items():
        arguments = [word.replace("SCRATCH", str(tmp_path / "output")) for word in call.split()]
        done = lab(command, *arguments, "--format", "csv", cwd=RELEASED, env=ENVIRONMENT)
        if "access is denied" in done.stderr:
            pytest.skip(done.stderr)
        assert done.returncode == 0, done.stderr
        assert f"{done.stdout.splitlines()[0]},".startswith(f"{columns},")  # new ones go at the end


@pytest.mark.parametrize(
    ("path", "expected"), [("results", "figures.csv"), ("results/rtl-synthesis.json", "synthesis.csv")]
)
def test_result_files_open_whole(lab, path, expected):
    wanted = list(csv.DictReader((RELEASED / expected).read_text().splitlines()))
    found = csv_rows(lab("report", RELEASED / path, "--format", "csv"))
    # The release summarised ebash.data otherwise than ebash.json, of the same run. Now the two must agree.
    printed = {row["length"]: row for row in wanted if row.get("method") == "eBASH" and row["cpu"] != "host"}
    for row in found:
        if row.get("cpu") == "host" and row["length"] in printed:
            assert float(row["cycles_per_byte"]) == pytest.approx(
                float(printed[row["length"]]["cycles_per_byte"]), rel=1e-3
            )
    for row in (*wanted, *found):
        row |= {"cycles_per_byte": "", "spread": ""} if row.get("cpu") == "host" else {}
    assert sorted(tuple(row[key] for key in wanted[0]) for row in found) == sorted(
        tuple(row.values()) for row in wanted
    )


def test_an_exported_folder_is_known_by_its_manifest(lab, tmp_path):
    shutil.unpack_archive(RELEASED / "export.tar.gz", tmp_path)
    assert not any(export(lab, tmp_path, "--kernel", "portable").glob("*.S"))


@pytest.mark.parametrize("architecture", ["x86_64", "aarch64", "i386", "armv7"])
def test_the_build_takes_released_kernels(sources, architecture, tmp_path):
    preset = "native" if architecture == "x86_64" else architecture
    must_run("cmake", "--preset", preset, "-B", tmp_path, "-DGROESTL_LAB=OFF", "-DGROESTL_TESTS=OFF", cwd=sources)
    must_run("cmake", "--build", tmp_path, "--target", "groestl_static")
    compiler, emulator = TOOLCHAINS[architecture]
    must_run(compiler, "-static", RELEASED / "program.c", tmp_path / "libgroestl.a", "-o", tmp_path / "program")
    names = [f"{bits}:{name}" for name, bits in kernels_of(architecture)]
    digest, *ran = must_run(*emulator.split(), tmp_path / "program", *names).split()
    assert digest == EMPTY
    assert all(name in ran for name in names if "avx" not in name)


def test_the_avr_build_takes_released_kernels(sources, tmp_path):
    must_run("cmake", "--preset", "avr", "-B", tmp_path, "-DGROESTL_TESTS=OFF", "-DCMAKE_BUILD_TYPE=Debug", cwd=sources)
    must_run("cmake", "--build", tmp_path, "--target", "groestl-lab")
    rows = csv_rows(runner(tmp_path / "groestl-lab")("check", "--quick", "--format", "csv"))
    assert [(row["kernel"], row["status"]) for row in rows] == [("avr-small", "ok")]


def test_released_kernels_load(lab):
    paths = [path for path in KERNELS if path.parent.name == "x86_64"]
    done = lab("check", "--quick", "--kernel", "portable", "--format", "csv", *(f"--load={path}" for path in paths))
    assert done.returncode == 0, done.stderr
    assert {path.name for path in paths} <= {row["kernel"] for row in csv_rows(done)}


def test_a_kernel_may_call_a_released_macro_that_ours_no_longer_use(lab, tmp_path):
    output = "%unmacro OUTPUT 0\n%macro OUTPUT 0\nPERMUTE_CHAIN\nCOUNT ADD_ROW, 8, saved_chain\n"
    output += "COUNT ADD_ROW, 8, rounds_table + FIRST\nTO_COLUMNS\nCOUNT STORE_OUTPUT_COLUMNS, 4\n%endmacro\n"
    text = (RELEASED / "asm/x86_64/avx2-aesni-512.asm").read_text()
    (tmp_path / "mine-512.asm").write_text(text.replace('%include "entries.inc"', f'{output}%include "entries.inc"'))
    done = lab("prove", "--load", tmp_path / "mine-512.asm", env=ENVIRONMENT)
    assert done.returncode == 0, done.stdout + done.stderr


def test_released_kernels_pass_the_audit(lab):
    paths = [path for path in KERNELS if path.parent.name in ("x86_64", "aarch64")]
    done = lab("audit", "--static", "--format", "csv", *paths, env=ENVIRONMENT)
    assert (done.returncode, len(csv_rows(done))) == (0, len(paths)), done.stderr


@pytest.mark.parametrize("path", [path for path in KERNELS if path.parent.name != "avr"], ids=lambda path: path.name)
def test_released_kernels_are_explained(lab, path, tmp_path):
    cpu = {"aarch64": "neoverse-v2", "armv7": "cortex-a9"}.get(path.parent.name, "icelake-server")
    (tmp_path / path.parent.name).mkdir()
    source = shutil.copy(path, tmp_path / path.parent.name)
    done = lab("explain", "--load", source, "--cpu", cpu, "--seconds", 0.01, env=ENVIRONMENT)
    assert (done.returncode, "port bound" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("architecture", "syntax"),
    [("x86_64", "gas"), ("x86_64", "nasm"), ("i386", "gas"), ("aarch64", "gas"), ("armv7", "gas")],
)
def test_released_kernels_export(installed, architecture, syntax, tmp_path):
    export(runner(installed / "bin/groestl-lab"), tmp_path, "--target", architecture, "--syntax", syntax)
    verdicts = self_test(tmp_path, architecture, "-O0")
    assert all(verdicts[kernel] == "ok" or "avx" in kernel[0] for kernel in kernels_of(architecture)), verdicts


def test_released_avr_kernels_export(installed, tmp_path):
    export(runner(installed / "bin/groestl-lab"), tmp_path, "--target", "avr")
    assert "groestl256_avr_small.elf passed" in make(tmp_path, "test")


def test_an_installed_lab_has_the_includes_at_their_released_paths(installed, tmp_path):
    for path in RELEASED.glob("asm/x86_64/*"):
        must_run("nasm", "-felf64", f"-I{installed}/share/groestl-lab/asm/x86_64/", "-o", tmp_path / "kernel.o", path)
        assert f"groestl{path.stem[-3:]}_" in must_run("nm", tmp_path / "kernel.o")
