"""The man page, from what the lab and each of its commands print for --help."""

import re
from collections.abc import Iterator
from pathlib import Path

from groestl_lab.tools import run

_ENTRY = re.compile(r"^  (\S.*?)(?:  +(.*))?$((?:\n   .*)*)", re.MULTILINE)  # a term, and its text on one line or more


def _roff(text: str) -> str:
    glyphs = {"\\": r"\e", "-": r"\-", "'": r"\[aq]", "`": r"\[ga]", "~": r"\[ti]", "ø": r"\[/o]"}
    return r"\&" * text.startswith(".") + "".join(
        glyphs.get(character, character) for character in " ".join(text.split())
    )


def _paragraph(text: str, heading: str) -> Iterator[str]:
    title, _, body = text.partition("\n")
    if text.startswith("Usage: "):
        yield from (".SH SYNOPSIS",) * (heading == ".SH")
        yield from (f".B {_roff(text.removeprefix('Usage: '))}", *(".SH DESCRIPTION",) * (heading == ".SH"))
    elif not (title.endswith(":") and body.startswith("  ")):
        yield from (".PP", _roff(text))
    else:
        yield f".SH {title[:-1].upper()}" if heading == ".SH" else f".PP\n.I {title}"
        if title == "Examples:":
            yield from (".PP", ".EX", *map(_roff, body.splitlines()), ".EE")
            return
        for term, first, rest in _ENTRY.findall(body):
            if term != "-h, --help":
                yield from (".TP", f".B {_roff(term)}", _roff(first + rest))


def _help(lab: Path, *command: str) -> list[str]:
    return run([str(lab), *command, "--help"]).strip().split("\n\n")


def page(lab: Path) -> str:
    """Return docs/groestl-lab.1."""
    lines = [
        r".\" Generated from --help by scripts/maintain/run manual.",
        r'.TH GROESTL\-LAB 1 "" "groestl\-lab" "User Commands"',
        ".SH NAME",
        _roff("groestl-lab - check, measure and export kernels for the Grøstl hash, and hash files"),
    ]
    general = _help(lab)
    lines += [line for text in general for line in _paragraph(text, ".SH")]
    commands = next(text for text in general if text.startswith("Commands:"))
    for name, _, _ in _ENTRY.findall(commands):
        lines += [f".SH {name.upper()}", *(line for text in _help(lab, name) for line in _paragraph(text, ""))]
    return re.sub(r"(\.SH .*\n)\.PP\n(?!\.EX)", r"\1", "\n".join(lines)) + "\n"
