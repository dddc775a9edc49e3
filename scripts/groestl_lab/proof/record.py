"""Which of the lab's kernels were proved. An export reads that from results/proofs.csv, since proving takes a while."""

import csv
import hashlib
import re
from functools import cache
from pathlib import Path

from ..kernels import Kernel, include_folders, source_text
from ..tools import ROOT

RECORD = ROOT / "results" / "proofs.csv"  # the output of `prove --format csv`
_INCLUDE = re.compile(r'^[ \t]*[#%][ \t]*include[ \t]*"([^"]+)"', re.MULTILINE)
_COMMENT_LINE = re.compile(r"^[ \t]*(?:(?:;|//)(?![ \t]*@(?:lanes|consttime)).*)?\n", re.MULTILINE)


@cache
def _code(path: Path) -> str:
    return _COMMENT_LINE.sub("", source_text(path))


def fingerprint(kernel: Kernel) -> str:
    """Return a digest of a kernel's source and of every file that it may include, without lines of comment."""
    files, folders = [kernel.source.resolve()], include_folders(kernel.source, kernel.architecture)
    for path in files:  # which grows
        for name in _INCLUDE.findall(_code(path)):
            found = dict.fromkeys((folder / name).resolve() for folder in (path.parent, *folders))
            files += [each for each in found if each.is_file() and each not in files]
    return hashlib.sha256("\0".join(map(_code, files)).encode(errors="surrogateescape")).hexdigest()[:16]


def was_proved(kernel: Kernel) -> bool:
    """Tell whether the record has this very source, with every entry point proved."""
    rows = csv.DictReader(RECORD.read_text(encoding="utf-8").splitlines()) if RECORD.is_file() else []
    key = (kernel.architecture, fingerprint(kernel))
    return any(
        (row["target"], row["source"]) == key and not {"wrong", "not proved"} & set(row.values()) for row in rows
    )
