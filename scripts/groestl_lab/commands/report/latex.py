"""A report's tables for LaTeX, in ASCII, and with no package but booktabs and graphicx."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from string import ascii_lowercase

from ...table import plain
from .document import NOTES, Section, Table
from .forms import MARKS, key

MOST_ROWS, MOST_NUMBERS = 40, 10  # in a table that fits a page
_SPECIAL = {character: f"\\{character}" for character in "#%&_"} | {
    "\\": r"\textbackslash{}",
    "{": r"$\{$",
    "}": r"$\}$",
    "$": r"$\$$",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    '"': r'\texttt{"}',
    "`": r"\`{}",
    "'": "'{}",  # these two would join with a second
    "-": "-{}",
    "[": "{[}",  # and these would be taken for an argument of the \\ before them
    "*": "{*}",
    "“": "``",
    "”": "''",
    "†": r"$^\dagger$",
    "≈": r"$\approx$",
    "\N{PRIME}": "$'$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    **{letter: f"{{\\{name}}}" for letter, name in zip("øØæÆßłŁ", ("o", "O", "ae", "AE", "ss", "l", "L"), strict=True)},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# After \begin{document}, LaTeX sets \@nodocument to \relax.
_START = r"""% Compile this file with pdflatex, or \input it into a paper that uses booktabs and graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\groestlend{}
\else
  \documentclass{article}
  \usepackage{booktabs,graphicx}
  \addtolength{\textwidth}{4cm}\addtolength{\hoffset}{-2cm}
  \addtolength{\textheight}{4cm}\addtolength{\voffset}{-2cm}
  \begin{document}
  \def\groestlend{\end{document}}
\fi
\providecommand{\groestlfit}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}"""


def _character(character: str) -> str:
    if character in _SPECIAL or character.isascii():
        return _SPECIAL.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}]"  # pdflatex has no glyph for it


def text(value: str) -> str:
    """Return what LaTeX prints as these characters."""
    written = "".join(map(_character, unicodedata.normalize("NFC", plain(value))))
    return re.sub(r"-\{\}(?!-)|'\{\}(?!')", lambda alone: alone[0][0], written)


def _tabular(rows: Sequence[Mapping[str, str]], words: Sequence[str], numbers: Sequence[str]) -> Iterator[str]:
    """Yield a table, with its remarks as footnotes."""
    remarks = [list(filter(None, row.get(NOTES, "").split("; "))) for row in rows]
    letters = dict(zip(dict.fromkeys(each for own in remarks for each in own), ascii_lowercase, strict=False))
    yield rf"\groestlfit{{\begin{{tabular}}{{{'l' * len(words)}{'r' * len(numbers)}}}"
    yield "\\toprule\n" + " & ".join(map(text, (*words, *numbers))) + " \\\\\n\\midrule"
    for row, own in zip(rows, remarks, strict=True):
        cells, marks = [text(row[name]) for name in (*words, *numbers)], ",".join(letters.get(r, "") for r in own)
        cells[0] += rf"\textsuperscript{{{marks}}}" * bool(marks)
        yield " & ".join(cells) + r" \\"
    yield "\\bottomrule\n\\end{tabular}}"
    if letters:
        notes = (rf"\textsuperscript{{{letter}}}\,{text(remark)}" for remark, letter in letters.items())
        yield r"\par\smallskip{\footnotesize " + "; ".join(notes) + r".\par}"


def _floats(section: Section, shown: Table) -> Iterator[list[str]]:
    """Yield the lines of a table for each hash, cut into pieces that fit a page."""
    words, numbers = list(shown.rows[0])[: shown.word_columns], shown.number_keys
    by_hash = words == ["Kernel", "Hash"]
    for of, group in groupby(shown.rows, lambda row: row["Hash"] if by_hash else ""):
        rows = list(group)
        used = [name for name in numbers if name != "Spread" and any(row[name] for row in rows)]
        caption = ". ".join(filter(None, (of, shown.title, section.title + f": {section.kind}" * bool(section.kind))))
        for top in range(0, len(rows), MOST_ROWS):
            for left in range(0, len(used), MOST_NUMBERS):
                some = used[left : left + MOST_NUMBERS] + ["Spread"] * ("Spread" in numbers)
                body = _tabular(rows[top : top + MOST_ROWS], words[:1] if by_hash else words, some)
                head = r"\begin{table}[!htbp]\centering\small", rf"\caption{{{text(caption)}.}}\smallskip"
                yield ["", *head, *body, r"\end{table}"]


def document(sections: Sequence[Section]) -> Iterator[str]:
    """Yield the lines of a file that compiles by itself, and also as a part of a paper."""
    marks = (f"{look.mark.format('4.2')}: {look.meaning}." for look in key(sections).values())
    yield f"{_START}\n\n{text(' '.join((MARKS.replace(', and = a tie', ''), *marks)))}"
    made = 0
    for section in sections:
        yield f"\n\\paragraph{{{text(section.title)}}}"
        yield from (f"{{\\raggedright {text(note)}\\par}}" for note in section.notes)
        for lines in (each for shown in section.tables for each in _floats(section, shown)):
            made += 1
            yield from lines + [r"\clearpage"] * (made % 12 == 0)  # LaTeX can hold back only so many tables
    yield "\n\\groestlend"
