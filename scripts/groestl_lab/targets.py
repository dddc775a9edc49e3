"""What asm/targets.txt says: the architectures, their CPU features, and the cores that have a name."""

import os
import platform
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from .tools import ROOT


class Target(NamedTuple):
    """A folder of asm/. The last field is a condition for the C preprocessor."""

    name: str
    suffix: str
    triple: str
    nasm_bits: str
    supercop: list[str]
    aliases: list[str]
    model: str
    guard: str


class Feature(NamedTuple):
    """A word of @requires."""

    targets: list[str]
    spellings: list[str]
    brings: list[str]


@cache
def rows(kind: str) -> list[list[str]]:
    """Return the columns of the file's lines of one kind."""
    lines = (re.split("  +", line) for line in (ROOT / "asm/targets.txt").read_text(encoding="utf-8").splitlines())
    return [["" if column == "-" else column for column in line[1:]] for line in lines if line[0] == kind]


TARGETS = {
    name: Target(name, suffix, triple, bits, supercop.split(), aliases.split(), model, guard)
    for name, suffix, triple, bits, supercop, aliases, model, guard in rows("target")
}
FEATURES = {name: Feature(*map(str.split, columns)) for name, *columns in rows("feature")}
BEST_FOR = dict(rows("bestfor"))


def named(word: str) -> str:
    """Return the target that goes by a name here, in `uname -m` or in SUPERCOP, or else the word itself."""
    return next((name for name, each in TARGETS.items() if word in (*each.aliases, *each.supercop)), word)


def host() -> str:
    """Return this machine's architecture."""
    return named(platform.machine().lower())


def run_by(architecture: str) -> tuple[str, ...]:
    """Return the targets whose code a CPU of that architecture runs."""
    return (architecture, "i386") if architecture == "x86_64" else (architecture,)


def of_this_lab() -> str:
    """Return what the calling groestl-lab was built for."""
    return os.environ.get("GROESTL_LAB_TARGET") or host()


def features_of(target: str) -> list[str]:
    """Return the words that a target's kernels may require."""
    return [name for name, feature in FEATURES.items() if target in feature.targets]


def spellings(features: Iterable[str]) -> list[str]:
    """Return features as compilers and assemblers name them."""
    return [spelling for name in sorted(features) for spelling in FEATURES[name].spellings]


def microarchitecture(vendor: str, family: int, model: int, kind: str = "") -> str:
    """Return a CPU's cores by name, or "" if they are not known. A hybrid CPU has a name for each kind."""
    for maker, number, models, name, small in rows("core"):
        spans = ([int(end, 16) for end in span.split("-")] for span in models.split())
        if (maker, int(number, 16)) == (vendor, family) and any(span[0] <= model <= span[-1] for span in spans):
            return small if small and kind == "efficiency" else name
    return ""
