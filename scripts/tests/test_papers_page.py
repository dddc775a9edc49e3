"""docs/papers.md follows results/, and takes from it only what compares with the guide."""

import json
import shutil

import pytest
from conftest import ROOT

from groestl_lab.tools import LabError
from maintain.manual import papers_page


@pytest.fixture
def root(tmp_path):
    for folder in ("docs", "results"):
        (tmp_path / folder).mkdir()
    shutil.copy(ROOT / papers_page.PAGE, tmp_path / "docs")
    return tmp_path


def row(kernel, figure, **changes):
    case = {"kernel": kernel, "algorithm": "groestl", "bits": 256, "messages": 1, "length": "long", "cache": "warm"}
    return case | {"cycles_per_byte": figure, "clock": "calibrated", "status": "ok"} | changes


def save(root, architecture, *rows, name="Acme"):
    cpu = {"name": name, "architecture": architecture}
    content = {"format": 1, "program": "groestl-lab", "cpu": cpu, "results": rows}
    (root / "results" / f"{architecture}.json").write_text(json.dumps(content))


def cells(root):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in papers_page.generate(root).splitlines()]


def test_the_page_is_current():
    page = (ROOT / papers_page.PAGE).read_text()
    assert page == papers_page.generate(ROOT), f"results/ has changed; run: {papers_page.COMMAND}"


def test_a_new_figure_makes_the_page_stale(root):
    save(root, "x86_64", row("ttable", 12))
    papers_page.write(root)
    assert (root / papers_page.PAGE).read_text() == papers_page.generate(root)
    save(root, "x86_64", row("ttable", 11))
    assert (root / papers_page.PAGE).read_text() != papers_page.generate(root)


def test_each_kind_of_figure_has_its_place_and_its_mark(root):
    save(root, "x86_64", row("ttable", 12), row("vperm", 8, status="noisy"))
    save(root, "i386", row("mmx", 13), row("ttable32", 36, bits=512))
    save(root, "avr", row("avr-small", 500, clock="simulated", ram_bytes=150, flash_bytes=2001), name="ATmega163")
    found = cells(root)
    assert ["Grøstl-256", "Pentium M", "38.8†", "mmx", "13.0"] in found
    assert ["Grøstl-0-256", "Core2 Duo L9400", "29.7†", "bitslice", "-"] in found
    assert ["Grøstl-256", "vperm", "1.10†", "1.03†", "1.50?"] in found
    assert ["Grøstl-512", "32-bit lookups, one load a cycle", "56.0†", "ttable32", "36.0"] in found
    assert ["LowMem", "-", "738†", "164†", "avr-small", "500 sim", "150 sim", "2001"] in found


@pytest.mark.parametrize(
    "unlike",
    [{"clock": clock} for clock in ("estimated", "emulated", "simulated", "ticks")]
    + [{"length": 64}, {"cache": "cold"}, {"messages": 16}, {"algorithm": "groestl0"}, {"status": "failed"}],
    ids=str,
)
def test_an_unlike_figure_is_left_out(root, unlike):
    save(root, "x86_64", row("ttable", 12), row("aesni", 7, **unlike))
    assert ["Grøstl-256", "Core i7-2600K", "11.5†", "aesni", "-"] in cells(root)


def test_a_page_without_its_comments_is_left_alone(root):
    save(root, "x86_64", row("ttable", 12))
    page = root / papers_page.PAGE
    page.write_text(damaged := page.read_text().replace("<!-- End of bounds -->", ""))
    with pytest.raises(LabError, match="End of bounds"):
        papers_page.write(root)
    assert page.read_text() == damaged
