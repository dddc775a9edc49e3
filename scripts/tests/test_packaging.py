"""Every way of getting libgroestl, from outside the checkout, with a C and a C++ program."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, must_run, runner

EMPTY = "1a52d11d550039be16107f9c58db9ebcc417f16f736adb2502567119f0083467"
CONSUMER = Path(__file__).with_name("consumer")


def kernel_used(folder, **options):
    digest, kernel = must_run(folder / "from-c", **options).split()
    assert digest == must_run(folder / "from-cxx", **options).strip() == EMPTY
    return kernel


def build_consumer(folder, *options):
    done = runner("cmake")("-S", shutil.copytree(CONSUMER, folder / "source"), "-B", folder, "-GNinja", *options)
    assert done.returncode == 0, done.stderr
    must_run("cmake", "--build", folder)
    return done.stderr


def assert_tree_works(prefix, folder):
    build_consumer(folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert kernel_used(folder) != "portable"
    assert must_run(prefix / "bin/groestl-lab", "sum", input="") == f"{EMPTY}  -\n"


@pytest.fixture(scope="module")
def moved(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    must_run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A git repository of the working tree."""
    folder = tmp_path_factory.mktemp("sources") / "groestl-lab"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns("build", ".git", "__pycache__"))
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    must_run(*git, "init", "--initial-branch=main")
    must_run(*git, "add", ".")
    must_run(*git, "commit", "--no-gpg-sign", "--message=test")
    return folder


def test_find_package(moved, tmp_path):
    assert_tree_works(moved, tmp_path)
    assert (moved / "share/man/man1/groestl-lab.1").exists()
    assert (moved / "share/groestl-lab/asm/x86_64/abi.inc").exists()


@pytest.mark.parametrize("linking", [[], ["-static"]])
def test_pkg_config(moved, tmp_path, linking):
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{moved}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{moved}/lib"}
    flags = must_run("pkg-config", "--cflags", "--libs", "groestl", env=environment).split()
    must_run("cc", "-std=c99", "-pedantic-errors", CONSUMER / "main.c", *linking, *flags, "-o", tmp_path / "from-c")
    must_run("c++", CONSUMER / "main.cc", *linking, *flags, "-o", tmp_path / "from-cxx")
    assert kernel_used(tmp_path, env=environment) != "portable"


def test_the_shared_library_exports_its_header_and_needs_next_to_nothing(moved):
    library = moved / "lib/libgroestl.so"
    declared = re.findall(r"^GROESTL_API .*?(\w+)\(", (moved / "include/groestl.h").read_text(), re.M)
    assert sorted(must_run("nm", "-Dj", "--defined-only", library).split()) == sorted(declared)
    imported = set(re.findall(r" U (\w+)", must_run("nm", "-Du", library)))
    assert imported <= {"memcpy", "memset", "strcmp", "__stack_chk_fail", "__memcpy_chk"}  # so it cannot allocate
    headers = must_run("readelf", "-dlW", library)
    assert "soname: [libgroestl.so.1]" in headers
    assert re.search(r"GNU_STACK.* RW ", headers)
    assert "TEXTREL" not in headers


def test_the_moved_lab_finds_its_own_scripts(moved, tmp_path):
    copy = shutil.copytree(moved, tmp_path / "copy", symlinks=True)
    (copy / "share/groestl-lab/scripts/groestl_lab/commands/profile.py").write_text(
        "def main(*_): print('the installed one')"
    )
    assert must_run(copy / "bin/groestl-lab", "profile") == "the installed one\n"


def test_the_moved_lab_loads_and_explains_with_its_own_includes(moved, tmp_path):
    copy = shutil.copytree(moved, tmp_path / "copy", symlinks=True)
    kernel = shutil.copy(ROOT / "asm/x86_64/ttable-256.asm", tmp_path / "mine-256.asm")
    lab = runner(copy / "bin/groestl-lab")
    assert re.search(r"^mine-256.asm +256 +ok", lab("check", "--kernel", "ttable", "--load", kernel).stdout, re.M)
    assert "port bound" in lab("explain", "--kernel", "neon-aes").stdout
    (copy / "share/groestl-lab/asm/x86_64/abi.inc").unlink()
    assert "abi.inc" in lab("check", "--kernel", "ttable", "--load", kernel).stdout


def test_cpack(build, tmp_path):
    must_run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (deb,), (tarball,) = tmp_path.glob("*.deb"), tmp_path.glob("*.tar.gz")
    assert "libc6" in must_run("dpkg-deb", "--field", deb, "Depends")
    must_run("dpkg-deb", "--extract", deb, tmp_path / "deb")
    assert_tree_works(tmp_path / "deb/usr", tmp_path / "from-deb")
    shutil.unpack_archive(tarball, tmp_path / "tar")
    assert_tree_works(next((tmp_path / "tar").iterdir()), tmp_path / "from-tar")


def test_fetch_content_builds_only_the_library(sources, tmp_path):
    assert build_consumer(tmp_path, f"-DGROESTL_URL=file://{sources}").count("Warning") == 0
    assert kernel_used(tmp_path) != "portable"
    assert [path.name for path in (tmp_path / "_deps/groestl-build").glob("*groestl*")] == ["libgroestl.a"]
    assert not re.search("benchmark|python", (tmp_path / "CMakeCache.txt").read_text(), re.I)


def test_without_an_assembler_it_warns_and_falls_back(sources, tmp_path):
    options = ("-DGROESTL_NASM=/absent/nasm", "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")
    assert "C fallback" in " ".join(build_consumer(tmp_path, f"-DGROESTL_URL=file://{sources}", *options).split())
    assert kernel_used(tmp_path) == "portable"


@pytest.fixture
def bare(sources, tmp_path):
    """The sources with no x86-64 kernel, and the text of one."""
    folder = shutil.copytree(sources, tmp_path / "sources")
    text = (folder / "asm/x86_64/ttable-256.asm").read_text().replace("KERNEL ttable", "KERNEL my_own")
    for kernel in folder.glob("asm/x86_64/*.asm"):
        kernel.unlink()
    return folder, text


def test_adding_a_kernel_is_adding_a_file(bare):
    folder, text = bare
    lab = runner(folder / "scripts/lab")
    assert lab("list", "--kernel", "my-own").returncode == 2
    (folder / "asm/x86_64/my-own-256.asm").write_text(text)
    done = lab("check", "--kernel", "my-own", "--format", "json")
    assert [check["status"] for check in json.loads(done.stdout)["checks"]] == ["ok"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("@contract  1", "@contract 2", "@contract is `2`"),
        ("none", "avx9", "@requires is `avx9`"),
        ("@rank", "", "@rank is missing"),
    ],
)
def test_a_bad_tag_stops_the_configuration(bare, old, new, cause):
    folder, text = bare
    (folder / "asm/x86_64/my-own-256.asm").write_text(text.replace(old, new))
    done = runner("cmake")("-S", folder, "-B", folder / "build")
    assert done.returncode != 0
    assert cause in " ".join(done.stderr.split())


def test_the_lab_script_names_what_it_cannot_install(tmp_path):
    for tool in ("bash", "dirname", "uname", "cc", "c++", "make"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = runner(ROOT / "scripts/lab")(env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert re.search("could not be installed:.* cmake nasm", done.stderr)
