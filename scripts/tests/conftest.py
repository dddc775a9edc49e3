"""The tests of the command line use the programs of the `native` preset."""

import csv
import fcntl
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The files that `scripts/test quick` runs. They need no tool but those of the native build.
QUICK = {f"test_{name}" for name in ("check", "compare", "results", "structure", "sum", "vector_files")}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in QUICK:
            item.add_marker("quick")


def must_run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def runner(*program):
    def run(*arguments, **options):
        options = {"text": True, "timeout": 600, **options}
        return subprocess.run([*map(str, program), *map(str, arguments)], capture_output=True, check=False, **options)

    return run


def csv_rows(done):
    return list(csv.DictReader(done.stdout.splitlines()))


def built(preset):
    """Bring a preset's build up to date; one worker at a time."""
    (ROOT / "build").mkdir(exist_ok=True)
    with (ROOT / "build" / f"{preset}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (ROOT / "build" / preset / "build.ninja").exists():
            must_run("cmake", "--preset", preset, cwd=ROOT)
        must_run("cmake", "--build", "--preset", preset, cwd=ROOT)
    return ROOT / "build" / preset


@pytest.fixture(scope="session")
def build():
    return built("native")


@pytest.fixture(scope="session")
def lab(build):
    return runner(build / "groestl-lab")


@pytest.fixture(scope="session")
def broken_lab(build):
    return runner(build / "harness/tests/groestl-lab-broken")


@pytest.fixture(scope="session")
def guest(build, tmp_path_factory):
    """Makes a shared object whose crypto_hash is right, but for the C statements that run after it."""
    folder = tmp_path_factory.mktemp("guests")

    def make(name, after="", bits=256):
        source = f"""#include <groestl.h>
            #include <signal.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long length) {{
                groestl_hash({bits}, out, in, length);
                {after};
                return 0;
            }}"""
        library = (f"-I{ROOT}/harness/library/include", f"-L{build}", "-lgroestl", f"-Wl,-rpath,{build}")
        must_run("cc", "-shared", "-fPIC", "-o", folder / name, "-xc", "-", *library, input=source)
        return folder / name

    return make


@pytest.fixture(scope="session")
def arm_build():
    return built("aarch64")
