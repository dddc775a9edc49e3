"""How much an export writes and links, and whether it can be read."""

import itertools
import re
import shutil

import pytest
from conftest import ROOT, must_run, runner
from exporting import (
    PROGRAMS,
    TOOLCHAINS,
    WARNINGS,
    answers,
    assert_answers,
    contents,
    export,
    globals_of,
    make,
    self_test,
    verdicts,
    whole_bytes,
)

from groestl_lab.commands.export import lean, origin
from groestl_lab.commands.export.fronts import FRONTS
from groestl_lab.commands.export.glue import pruned
from groestl_lab.commands.export.selection import choose_kernels
from groestl_lab.commands.export.sources import Export
from groestl_lab.kernels import find_kernels
from groestl_lab.targets import FEATURES, TARGETS, features_of


@pytest.fixture(scope="module")
def folders(lab, tmp_path_factory):
    return {api: export(lab, tmp_path_factory.mktemp(api), "--api", api, "--lean") for api in ("monero", "sphlib")}


def linked(folder, api, scratch):
    must_run("cc", f"-I{folder}", PROGRAMS / f"{api}.c", *folder.glob("lib*.a"), "-o", scratch / "caller")
    return scratch / "caller"


@pytest.mark.parametrize(("api", "files", "lines", "size"), [("monero", 15, 4000, 48), ("sphlib", 20, 8000, 96)])
def test_a_lean_export_is_small(folders, tmp_path, api, files, lines, size):
    folder = shutil.copytree(folders[api], tmp_path / api)
    assert len(contents(folder)) <= files
    assert sum(text.count(b"\n") for name, text in contents(folder).items() if name.endswith((".S", ".inc"))) <= lines
    results = verdicts(make(folder, "test", f"CFLAGS=-O2 {WARNINGS}"))
    assert {results["portable", 256], results["bitslice", 256]} == {"ok"}
    assert_answers(linked(folder, api, tmp_path), answers(256) if api == "monero" else answers(224, 256, 384, 512))
    (library,) = folder.glob("lib*.a")
    assert int(must_run("size", "--totals", library).split()[-3]) <= size * 1024
    assert not re.search(r"permute|many|_hash\b|groestl_hash|known", " ".join(globals_of(library)))
    must_run("clang-19", *WARNINGS.split(), "-fsyntax-only", *folder.glob("*.c"))


def test_the_lean_self_test_fails_on_a_broken_kernel(folders, tmp_path):
    folder = shutil.copytree(folders["monero"], tmp_path / "broken")
    (kernel,) = folder.glob("*bitslice*.S")
    kernel.write_text(kernel.read_text().replace("pand ", "por ", 1))
    done = runner("make", "-C", folder)("test", "CFLAGS=-O0")
    assert (done.returncode != 0, verdicts(done.stdout)["bitslice", 256]) == (True, "FAILED")


@pytest.mark.parametrize(
    ("api", "target", "syntax"), [("nist", "aarch64", "gas"), ("monero", "armv7", "gas"), ("monero", "x86_64", "nasm")]
)
def test_a_source_loses_the_entry_points_that_are_not_in_use(lab, tmp_path, api, target, syntax):
    folder = export(lab, tmp_path, "--lean", "--api", api, "--target", target, "--syntax", syntax, "--bits", 256)
    assert set(self_test(folder, target, "-O0").values()) - {"skipped"} == {"ok"}
    names = " ".join(globals_of(*folder.glob("lib*.a")))
    assert (re.findall(r"\d\d\d_\w+_(?:permute|hash|known)\b", names), names.count("_finish") > 1) == ([], True)
    compiler, emulator = TOOLCHAINS[target]
    must_run(compiler, "-static", "-I.", PROGRAMS / f"{api}.c", *folder.glob("lib*.a"), cwd=folder)
    assert_answers(folder / "a.out", answers(256), emulator)


@pytest.mark.parametrize("target", TARGETS)
def test_no_cpu_loses_its_constant_time_kernel(target):
    full, few = find_kernels(ROOT / "asm", target), choose_kernels([target], None, {256, 512}, FRONTS["sphlib"], True)
    features = features_of(target)
    for bits, count in itertools.product((256, 512), range(len(features) + 1)):
        for chosen in itertools.combinations(features, count):
            words = {*chosen, *(brought for name in chosen for brought in FEATURES[name].brings)}
            words |= {"ssse3"} if words & {"avx", "sse41"} else set()  # no CPU has those without it
            ours, theirs = (lean.pick(kernels, bits, " ".join(words)) for kernels in (few, full))
            assert bool(ours and ours.consttime) == bool(theirs and theirs.consttime), words


def test_the_readme_takes_the_losses_from_the_results(folders, tmp_path, monkeypatch):
    (tmp_path / "asm").symlink_to(ROOT / "asm")
    (tmp_path / "results").mkdir()
    figures = {("aesni", 80): 10, ("aesni", '"long"'): 4, ("bitslice", 80): 25, ("bitslice", '"long"'): 12}
    case = '"algorithm": "groestl", "bits": 256, "messages": 1, "clock": "counter", "cache": "warm", "status": "ok"'
    rows = [f'{{"kernel": "{k}", "length": {n}, "cycles_per_byte": {c}, {case}}}' for (k, n), c in figures.items()]
    head = '"format": 1, "program": "groestl-lab", "cpu": {"name": "Acme", "architecture": "x86_64"}'
    (tmp_path / "results/a.json").write_text(f'{{{head}, "results": [{", ".join(rows)}]}}')
    monkeypatch.setattr(lean, "ROOT", tmp_path)
    kernels = choose_kernels(["x86_64"], None, {256}, FRONTS["monero"], True)
    losses = {cpus: rest for cpus, *rest in lean.losses(Export(FRONTS["monero"], kernels, "", "gas", True, ""))}
    assert losses["Westmere, Silvermont to Tremont"] == ["256", "aesni", "bitslice", "2.50", "3.00", "Acme"]
    assert "Zen 3" not in losses
    readme = (folders["monero"] / "README.md").read_text()
    assert re.search(r"^\| Westmere.* \| aesni \| bitslice \| \d\.\d\d \| \d\.\d\d \| Zen", readme, re.M)


@pytest.mark.parametrize(("api", "families"), [("monero", {"256"}), ("sphlib", {"256", "512"})])
def test_a_program_links_only_what_it_can_reach(lab, tmp_path, api, families):
    folder = export(lab, tmp_path / api, "--api", api, "--kernel", "avx512-gfni*")
    make(folder, "CFLAGS=-O0")

    def kernels(path):
        return set(re.findall(r"groestl(256|512)_(\w+)_finish\b", " ".join(globals_of(path))))

    assert ("512", "avx512_gfni_many") in kernels(*folder.glob("lib*.a"))
    assert kernels(linked(folder, api, tmp_path)) == set(itertools.product(families, ("portable", "avx512_gfni")))


def test_pruning_follows_calls_and_not_comments():
    kept = "int used(void);\n\nstatic int f(int x) { return x; }\n\nint used(void) {\n    return f(1); // unused\n}\n"
    dropped = (
        "// Why.\nint unused(void) {\n    if (used()) {\n        return unused();\n    }\n}\nextern int table[2];\n"
    )
    assert pruned([kept + dropped], "used();") == [kept]


def test_cpuminer(lab, tmp_path):
    folder = export(lab, tmp_path, "--api", "cpuminer", "--lean", "--kernel", "avx2-vaes*", "--prefix", "acme_")
    flags = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
    make(folder, f"CFLAGS={flags} {WARNINGS}")
    must_run("cc", *flags.split(), "-I.", PROGRAMS / "cpuminer.c", "libacme_groestl.a", cwd=folder)
    assert_answers(folder / "a.out", whole_bytes(256) + whole_bytes(512))
    must_run("clang-19", *WARNINGS.split(), "-fsyntax-only", "acme_groestl.c", cwd=folder)


def test_a_generated_kernel_can_be_read(folders):
    for path in folders["sphlib"].glob("*.S"):
        head, _, body = path.read_text().partition("#include")
        assert re.search(r"^// .*\|.*\|$|^// .*\| row", head, re.M), "a picture of the registers"
        assert all(f"// {step}" in body for step in ("SubBytes", "ShiftBytes", "MixBytes")), path
        tables = body.partition(".text")[0]
        assert len(re.findall(r"^// .+\nL\(\w+\):$", tables, re.M)) == len(re.findall(r"^L\(", tables, re.M)) > 0
        assert (".macro groestl_" in body, "The source's table" in body) == (False, False)


def test_every_file_names_its_licence(folders):
    assert all(b"SPDX-License-Identifier: MIT" in text.split(b"\n")[0] for text in contents(folders["sphlib"]).values())


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://example.org/a/b.git", "https://example.org/a/b.git"),
        ("https://me:se@cret@example.org:8443/a/b?token=secret#x", "https://example.org:8443/a/b"),
        ("https://token@example.org/a", "https://example.org/a"),
        ("me@example.org:a/b.git", "ssh://example.org/a/b.git"),
        ("ssh://me@example.org:22/a/b", "ssh://example.org:22/a/b"),
        *((local, "") for local in ("/home/me/b", "../b", "file:///home/me/b", "C:/me/b", "me@example.org:~me/b", "")),
        ("https://me:se/cret@example.org/a", ""),
    ],
)
def test_a_url_loses_its_user_and_token(remote, url):
    assert origin.public_url(remote) == url


def test_the_readme_names_its_origin_and_repeats_the_patterns(lab, tmp_path, monkeypatch):
    readme = (export(lab, tmp_path / "folder", "--kernel", "port*", "--bits", 224) / "README.md").read_text()
    assert f"groestl-lab {lab('--version').stdout.split()[1]}, commit " in readme
    assert " --bits 224 --kernel 'port*' --output FOLDER\n" in readme
    must_run("git", "init", cwd=tmp_path)
    monkeypatch.setattr(origin, "ROOT", tmp_path)
    assert " from " not in origin.section("")
    must_run("git", "remote", "add", "origin", "https://me:secret@example.org/lab.git", cwd=tmp_path)
    assert " from <https://example.org/lab.git>," in origin.section("")
