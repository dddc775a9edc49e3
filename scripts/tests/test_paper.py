"""What `report` makes for a paper: tables that pdflatex compiles, and figures of a column's width."""

import random
import re
import string
import struct
from xml.etree import ElementTree

import pytest
from conftest import ROOT, must_run
from result_files import ZEN3, core, row, run, save, synthesis

from groestl_lab import output
from groestl_lab.commands import report
from groestl_lab.tools import WrongCall

NAMES = [r"a\input{x}%&#$", "[b]<c>|--d", "*grøstl-é漢"]


def call(*arguments):
    assert report.main(None, list(map(str, arguments))) == 0


@pytest.fixture
def race(tmp_path):
    rows = [row("ours", 4, length=length, samples=[3, 3, 4, 6, 6], spread=0.031) for length in (64, 576, "long")]
    rows += [row("theirs", 8, loaded=True, constant_time=False, restrictions="needs aligned input")]
    return save(tmp_path / "race.json", run(*rows))


@pytest.mark.parametrize("main", ["tables", "paper"])
def test_the_tables_compile_alone_and_in_a_paper_and_names_stay_text(tmp_path, race, main):
    many = [row(f"k_{n}^~", length=length) for n in range(45) for length in range(100, 112)]
    others = run(*map(row, NAMES), *many, cpu=ZEN3 | {"name": "}\\end{document}", "model": 2})
    cores = save(tmp_path / "cores", synthesis(core()))
    call(race, save(tmp_path / "others", others), cores, "--output", tmp_path / "tables.tex")
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{tables}Fin\end{document}"
    save(tmp_path / "paper.tex", paper)
    log = must_run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", main, cwd=tmp_path)
    assert "Overfull" not in log
    text = must_run("pdftotext", "-layout", tmp_path / f"{main}.pdf", "-")
    assert all(name in text for name in (*NAMES[:2], "*grøstl-", "[U+6F22]", "needs aligned input"))
    assert re.search(r"ours +4.00 +4.00 +4.00 +3.1%", text)
    assert ("Fin" in text) == (main == "paper")


def test_any_name_compiles(tmp_path):
    rng, alphabet = random.Random(1), [*map(chr, range(0x250)), *string.punctuation * 8, "\u0301", "\U0001f600"]
    names = {"".join(rng.choices(alphabet, k=8)) for _ in range(200)}
    call(save(tmp_path / "run", run(*map(row, names))), "--output", tmp_path / "t.tex")
    assert (tmp_path / "t.tex").read_text().isascii()
    assert "Output written" in must_run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t", cwd=tmp_path)


def test_one_figure_has_a_columns_width_in_each_format(tmp_path, race):
    call(race, "--figure", "ranking", *(f"--output={tmp_path}/one.{ending}" for ending in ("pdf", "png", "svg")))
    assert re.search(r"Pages: +1\n.*Page size: +240 x", must_run("pdfinfo", tmp_path / "one.pdf"), re.S)
    assert "Type 3" not in must_run("pdffonts", tmp_path / "one.pdf")
    words = must_run("pdftotext", tmp_path / "one.pdf", "-")
    assert all(each in words for each in ("ours", "theirs°", "italics are loaded", "Not constant-time"))
    assert struct.unpack(">4x4s8xI", (tmp_path / "one.png").read_bytes()[:20]) == (b"\r\n\x1a\n", 240 * 600 // 72)
    picture = ElementTree.parse(tmp_path / "one.svg").getroot()
    assert picture.get("width") == "240pt"
    drawn = [(path.get("style", ""), path.get("d").split()) for path in picture.iterfind(".//{*}path")]
    bar = next(steps for style, steps in drawn if "fill: #2867a8" in style)
    whisker = next(steps for style, steps in drawn if "fill: none; stroke: #000000" in style)
    ends = [(float(whisker[at]) - float(bar[1])) / (float(bar[4]) - float(bar[1])) for at in (1, 4)]
    assert ends == pytest.approx([3 / 4, 6 / 4])


def test_every_listed_figure_is_a_page_of_the_whole(tmp_path, race):
    with pytest.raises(WrongCall, match="unknown figure 'pie'") as refusal:
        call(race, "--figure", "pie")
    names = str(refusal.value).split("\n  ")[1:]
    assert names[:3] == ["ranking-groestl-256", "length-groestl-256", "samples-groestl-256"]
    call(race, "--output", tmp_path / "all.pdf", "--output", tmp_path / "all.png")
    assert re.search(rf"Pages: +{len(names)}\n", must_run("pdfinfo", tmp_path / "all.pdf"))
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(WrongCall, match="needs an --output"):
        call(race, "--figure", names[0], "--output", tmp_path / "one.tex")


def test_c_and_python_refuse_the_same_endings():
    listed = re.search(r"KNOWN_ENDINGS\[\] =([^;]*)", (ROOT / "harness/cli/output.c").read_text())[1]
    assert ["json", "csv", "md", *listed.replace('"', "").split()] == output.KNOWN_ENDINGS.split()
