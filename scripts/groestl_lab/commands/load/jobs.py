"""From what `--load`, `--define` and `--cflags` say to a list of things to build."""

import hashlib
import math
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from ...kernels import include_folders
from ...table import plain
from ...targets import TARGETS
from ...tools import WrongCall, say

MOST_JOBS = 256
_INCLUDE = re.compile(rb"""^[ \t]*[%#.]?[ \t]*inc(?:lude|bin)[ \t]*["<']([^">'\r\n\0]+)""", re.MULTILINE)
_SIZE_IN_PATH = re.compile(r".*(?:groestl|-)(224|256|384|512)\b")


@dataclass(frozen=True)
class Job:
    """One file or folder, built one way."""

    given: int  # which --load it comes from
    path: Path
    name: str = ""  # of one of the implementations in a folder; the lab names the rest
    defines: tuple[tuple[str, str], ...] = ()
    cflags: str = ""

    @property
    def settings(self) -> str:
        """Its values of --define."""
        return " ".join(f"{name}={value}" for name, value in self.defines)

    @property
    def likely_bits(self) -> int:
        """The digest size that its path suggests, or 0."""
        found = _SIZE_IN_PATH.match("/".join(self.path.absolute().parts[-3:]))
        return int(found[1]) if found else 0

    def flags(self, default: str) -> list[str]:
        """Return the compiler's flags."""
        return shlex.split(self.cflags or os.environ.get("CFLAGS") or default)


def supercop_includes(folder: Path) -> list[Path]:
    """Return the shared headers of the SUPERCOP tree that a folder lies in."""
    above = (*folder.resolve().parents, *folder.absolute().parents)  # a link may lead into the tree, or out of it
    return [at.with_name("include") for at in above if at.name == "crypto_hash"][:1]


def texts_of(job: Job, architecture: str) -> list[tuple[str, bytes]]:
    """Return the names and contents of a job's files, and of those that they include."""
    is_folder = job.path.is_dir()
    waiting = sorted(job.path.glob("[!.]*")) if is_folder else [job.path]
    searched = [job.path, *supercop_includes(job.path)] if is_folder else include_folders(job.path, architecture)
    flags = " ".join(job.flags(""))
    searched += map(Path, re.findall(r"(?:^| )-(?:I|iquote|isystem) ?(\S+)", flags))
    waiting += map(Path, re.findall(r"(?:^| )-include ?(\S+)", flags))
    found: dict[Path, tuple[str, bytes]] = {}
    for path in waiting:
        if path.is_file() and path.resolve() not in found:
            _, text = found[path.resolve()] = path.name, path.read_bytes()
            for name in map(os.fsdecode, _INCLUDE.findall(text)):
                waiting += [at / name for at in (path.parent, *searched) if os.path.isfile(at / name)]  # noqa: PTH113
    return list(found.values())


def digest_of(thing: object) -> str:
    """Return 16 hex digits that stand for a value."""
    return hashlib.sha256(repr(thing).encode()).hexdigest()[:16]


def missing_abi(folder: Path, architecture: str) -> str:
    """Return SUPERCOP's name for this architecture if a folder's `architectures` leaves it out."""
    abi, allowed = TARGETS[architecture].supercop[0] if architecture in TARGETS else architecture, "architectures"
    listed = (folder / allowed).read_text("utf-8-sig", "replace").split() if (folder / allowed).is_file() else [abi]
    return "" if abi in listed else abi


def _implementations(given: int, folder: Path) -> Iterator[Job]:
    """Yield those below a folder. Of a SUPERCOP tree, or its crypto_hash, only Grøstl's count."""
    hashes = folder if folder.resolve().name == "crypto_hash" else folder / "crypto_hash"
    for primitive in sorted(hashes.glob("groestl*")) if hashes.is_dir() else [folder]:
        for header in sorted([*primitive.glob("[!.]*/api.h"), *primitive.glob("[!.]*/[!.]*/api.h")]):
            yield Job(given, header.parent, f"{primitive.resolve().name}/{header.parent.relative_to(primitive)}")


def _expanded(given: int, path: Path, architecture: str, sizes: Sequence[int]) -> list[Job]:
    if not path.is_dir() or (path / "api.h").is_file() or not (found := list(_implementations(given, path))):
        return [Job(given, path)]
    wanted = [job for job in found if not sizes or job.likely_bits in (0, *sizes)]
    jobs = [job for job in wanted if not missing_abi(job.path, architecture)]
    if not jobs:
        raise WrongCall(f"{plain(path)} has no implementation for {architecture if wanted else 'these --bits'}")
    if foreign := [plain(job.name) for job in wanted if job not in jobs]:
        names = ", ".join(foreign[:3]) + ", ..." * (len(foreign) > 3)
        say(f"{plain(path)}: skipped {len(foreign)} of {len(wanted)}, which are for other architectures: {names}")
    return jobs


def _combinations(defines: Sequence[str]) -> list[tuple[tuple[str, str], ...]]:
    choices: dict[str, list[str]] = {}
    for define in defines:
        name, _, listed = define.partition("=")
        values = [value.strip() for value in listed.split(",")]
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or not all(re.fullmatch(r"[!-~]+", v) for v in values):
            raise WrongCall(f"bad --define '{plain(define)}': give NAME=A,B,C, with no space within a value")
        choices[name] = list(dict.fromkeys([*choices.get(name, ()), *values]))
    if (count := math.prod(map(len, choices.values()))) > MOST_JOBS:
        raise WrongCall(f"--define gives {count} combinations, and the limit is {MOST_JOBS}")
    return [tuple(zip(choices, values, strict=True)) for values in product(*choices.values())]


def _with_cflags(jobs: list[Job], rule: str) -> list[Job]:
    glob, _, flags = ("*", "", rule) if rule.startswith("-") else rule.partition("=")
    chosen = [job for job in jobs if any(fnmatchcase(name, glob) for name in (job.name, job.path.name, str(job.path)))]
    if not chosen or not flags.strip():
        raise WrongCall(f"bad --cflags '{plain(rule)}': give FLAGS, or GLOB=FLAGS where GLOB matches loaded code")
    return [replace(job, cflags=flags) if job in chosen else job for job in jobs]


def plan(
    paths: dict[int, Path], architecture: str, sizes: Sequence[int], defines: Sequence[str], cflags: Sequence[str]
) -> list[Job]:
    """Return what to build. A source gets the variants of those names that it mentions."""
    combinations = _combinations(defines)
    sources = [job for given, path in paths.items() for job in _expanded(given, path, architecture, sizes)]
    for rule in cflags:
        sources = _with_cflags(sources, rule)
    jobs, unused = [], dict(combinations[0])
    for job in sources:
        texts = b" ".join(text for _, text in texts_of(job, architecture)) if defines else b""
        used = {name for name, _ in combinations[0] if re.search(rb"\b%b\b" % name.encode(), texts)}
        unused = {name: value for name, value in unused.items() if name not in used}
        own = dict.fromkeys(tuple(pair for pair in each if pair[0] in used) for each in combinations)
        jobs += [replace(job, defines=each) for each in own]
    if unused:
        raise WrongCall(f"--define {next(iter(unused))}: no loaded source has that name")
    if len(jobs) > MOST_JOBS:
        raise WrongCall(f"--load and --define ask for {len(jobs)} builds, and the limit is {MOST_JOBS}")
    return jobs
