"""The per-user environment, with a small library of our own in place of the real ones."""

import os
import shutil
import sys
import zipfile

import pytest
from conftest import ROOT, runner

COMMAND = "def main(lab, arguments):\n    import tiny\n    print(tiny.RELEASE, arguments)\n    return 0\n"
START = "import sys; sys.path[:0] = [{!r}]; {}; from groestl_lab import launch; launch.main()"


def library(release):
    info = f"tiny-{release}.dist-info"
    return {
        "tiny.py": f"RELEASE = {release!r}",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: tiny\nVersion: {release}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }


@pytest.fixture
def launch(tmp_path):
    package = tmp_path / "scripts/groestl_lab"
    package.mkdir(parents=True)
    for name in ("__init__.py", "launch.py", "libraries.py", "tools.py"):
        shutil.copy(ROOT / "scripts/groestl_lab" / name, package)
    (package / "commands").mkdir()
    (package / "commands/use.py").write_text(COMMAND)
    (tmp_path / "pyproject.toml").write_text('use = ["tiny>=1.5,<2"]\nother = ["without-a-wheel>=1,<2"]\n')
    (tmp_path / "wheels").mkdir()
    settings = {"XDG_CACHE_HOME": tmp_path / "cache", "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path / "wheels"}

    def run(command="use", system_has=None):
        system = tmp_path / f"system-{system_has}"
        for name, text in library(system_has).items() if system_has else ():
            (system / name).parent.mkdir(parents=True, exist_ok=True)
            (system / name).write_text(text)
        code = START.format(str(package.parent), f"sys.prefix == {sys.prefix!r} and sys.path.append({str(system)!r})")
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        return runner(sys.executable, "-IB", "-c", code)(command, "lab", "a b", env=environment)

    return run


def test_the_systems_library_is_used_if_it_suits(launch, tmp_path):
    done = launch(system_has="1.10")
    assert (done.stdout, done.stderr, (tmp_path / "cache").exists()) == ("1.10 ['a b']\n", "", False)


def test_the_environment_is_made_once_after_saying_so_and_again_after_a_failure(launch, tmp_path):
    failed = launch()
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "cannot install tiny>=1.5,<2: the package index has no release of it for this machine" in failed.stderr

    with zipfile.ZipFile(tmp_path / "wheels/tiny-1.7-py3-none-any.whl", "w") as wheel:
        for name, text in library("1.7").items():
            wheel.writestr(name, text)
    first = launch()
    assert first.stdout == "1.7 ['a b']\n"
    assert first.stderr.startswith(
        f"groestl-lab: use needs the Python library tiny>=1.5,<2. Installing it, once, in {tmp_path}"
    )
    for unsuited in (None, "1.4", "2.0"):
        later = launch(system_has=unsuited)
        assert (later.stdout, later.stderr) == (first.stdout, "")

    next(tmp_path.glob("cache/**/site-packages/tiny.py")).unlink()
    damaged = launch()
    assert (damaged.returncode, f"Remove {tmp_path}/cache" in damaged.stderr) == (1, True)


def test_a_missing_module_of_ours_is_not_sought_with_pip(launch, tmp_path):
    done = launch("absent")
    assert (done.returncode, "not wholly installed" in done.stderr, (tmp_path / "cache").exists()) == (1, True, False)


def test_a_library_that_does_not_build_is_named_with_that_cause(launch, tmp_path):
    source = tmp_path / "tiny-1.7"
    source.mkdir()
    (source / "pyproject.toml").write_text('[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]\n')
    (source / "b.py").write_text("def build_wheel(*_, **__):\n    raise SystemExit('no Rust compiler')\n")
    shutil.make_archive(tmp_path / "wheels/tiny-1.7", "gztar", tmp_path, source.name)
    done = launch()
    assert (done.returncode, "tiny>=1.5,<2: it has no wheel for this machine" in done.stderr) == (1, True)
    assert "no Rust compiler" in (tmp_path / "cache/groestl-lab/pip.log").read_text()


def test_an_old_python_gets_one_line():
    done = runner(sys.executable, "-IB", "-c", START.format(str(ROOT / "scripts"), "sys.version_info = (3, 9, 2)"))()
    assert (done.returncode, done.stderr.count("\n"), "needs Python 3.10 or later" in done.stderr) == (1, 1, True)


@pytest.mark.parametrize(
    ("call", "libraries"),
    [
        ("report results --format csv", set()),
        ("report results/atmega163.json --format svg", {"matplotlib"}),
        ("export --target aarch64 --output OUT", set()),
        ("export --target aarch64 --kernel neon --api rust --output OUT", {"capstone", "elftools"}),
        ("prove --target aarch64 --kernel neon-aes --bits 256", {"capstone", "elftools"}),
        ("audit --target aarch64 --kernel neon-aes --bits 256", {"capstone", "elftools"}),
    ],
)
def test_what_an_arm_host_does_needs_only_libraries_that_it_can_get(call, libraries, tmp_path):
    absent = {"capstone", "elftools", "iced_x86", "matplotlib"} - libraries
    start = START.format(str(ROOT / "scripts"), f"sys.modules.update(dict.fromkeys({sorted(absent)}))")
    command, *arguments = call.replace("OUT", str(tmp_path / "out")).split()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PIP_NO_INDEX": "1"}
    done = runner(sys.executable, "-IB", "-c", start)(command, "lab", *arguments, cwd=ROOT, env=environment)
    assert (done.returncode, "Installing" in done.stderr) == (0, False), done.stderr
