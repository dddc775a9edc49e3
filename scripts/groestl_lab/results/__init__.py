"""Reads result files of every kind. A file is known by its contents, not by its name."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..tools import LabError, matches
from . import google, json_text, supercop
from . import lab as lab
from .fields import Fields
from .model import BadFile, Loaded, Results, Row, grouped, printable

CHUNK = 1 << 20
KINDS = "the JSON of groestl-lab or groestl-bench, or SUPERCOP's data"
_FOREIGN = {
    (b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd", b"PK\x03\x04"): "is packed, and not with gzip: unpack it first",
    (b"kernel,", b'"kernel",', b"name,iterations,"): "is CSV, which names no CPU: save the results as JSON",
}


class _NoFigures(BadFile):
    """The lab wrote the file, but for another purpose."""


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(1).startswith(b"\x1f") else file
        try:
            while chunk := stream.read(CHUNK):
                yield chunk
        except EOFError:
            raise BadFile("is cut off: its gzip stream has no end") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise BadFile(f"is a damaged gzip file: {error}") from None


def _read_json(chunks: Iterator[bytes]) -> Results:
    benchmarks = google.Reader()
    document = json_text.load(chunks, "benchmarks", benchmarks.add)
    if document and "benchmarks" in document:
        return benchmarks.results(Fields(document))
    if not document or document.get("program") != "groestl-lab":
        raise BadFile(f"is JSON from another program; a result file is {KINDS}")
    results = lab.read(Fields(document))
    if not results.rows and not results.synthesis:
        raise _NoFigures("is from groestl-lab, but has no figures: make one with `groestl-lab bench --output FILE`")
    return results


def _read_file(path: Path, cpus: Sequence[str]) -> Results:
    chunks = _chunks(path)
    head = next(chunks, b"")
    start = head.lstrip(b"\0\xef\xbb\xbf\xfe\xff \t\r\n")  # byte order marks too
    if not start:
        raise BadFile("is empty")
    if start.startswith((b"{", b"[")):
        return _read_json(chain([head], chunks))
    if supercop.LINE_START.search(head):
        line_end = b"\n" if b"\n" in head[:-1] else b"\r"
        return supercop.read((chunk.replace(line_end, b"\n") for chunk in chain([head], chunks)), cpus)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise BadFile("is UTF-16: save it as UTF-8")
    causes = (cause for signs, cause in _FOREIGN.items() if start.startswith(signs))
    raise BadFile(next(causes, f"is not a result file, which is {KINDS}"))


def _files_in(folder: Path) -> list[Path]:
    def is_wanted(path: Path) -> bool:
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return not hidden and path.name.removesuffix(".gz").rpartition(".")[2] in ("json", "data") and path.is_file()

    files = sorted(filter(is_wanted, folder.rglob("*")))
    if not files:
        raise LabError(f"{printable(str(folder))} has no file named *.json, *.data or data, gzipped or not")
    return files


def files_of(paths: Sequence[Path]) -> list[Path]:
    """Put the result files below each folder in its place."""
    return [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]


def read_each(paths: Sequence[Path], kernels: Sequence[str] = (), cpus: Sequence[str] = ()) -> Iterator[Results]:
    """Yield each file's results for the kernels and CPUs that match the globs."""
    for path in dict.fromkeys(files_of(paths)):
        name = printable(str(path))
        try:
            found = _read_file(path, cpus)
        except OSError as failure:  # a failed read does not say of which file
            raise LabError(f"{name}: {failure.strerror}") from None
        except BadFile as cause:
            if path in paths or not isinstance(cause, _NoFigures):
                raise LabError(f"{name} {cause}") from None
            found = Results(warnings=["has no figures"])
        yield Results(
            [row for row in found.rows if matches(row.case.kernel, kernels) and matches(row.setup.cpu.name, cpus)],
            [core for core in found.synthesis if matches(core.core, kernels) and matches(core.device, cpus)],
            [f"{name} {warning}" for warning in found.warnings],
        )


def _differences(builds: Sequence[Loaded]) -> dict[Loaded, str]:
    """Return for each build what the others do not all have."""
    implied = "-march=native -mtune=native", "-march=native"
    words = {build: [build.compiler, *build.flags.replace(*implied).split()] for build in builds}
    own = {
        build: " ".join(w for w in words[build] if not all(w in each for each in words.values())) for build in builds
    }
    sources = {build: f"source {build.source_digest[:8]}" for build in builds}
    for more in sources, {build: f"#{number}" for number, build in enumerate(builds, 1)}:
        texts = list(own.values())
        own = {build: f"{text} {more[build]}" if texts.count(text) > 1 else text for build, text in own.items()}
    return {build: text.strip() or "loaded" for build, text in own.items()}


def _told_apart(rows: list[Row]) -> list[Row]:
    """Where several builds of one hash have one name on one CPU, add to the loaded ones' names how they differ."""

    def key(row: Row) -> tuple[object, ...]:
        return row.setup.identity, *row.case[:3]

    added = {}
    for name, same in grouped(rows, key).items():
        if len(builds := {row.loaded for row in same}) > 1:
            added[name] = _differences(sorted(filter(None, builds)))
    return [
        replace(row, case=row.case._replace(kernel=f"{row.case.kernel} [{added[key(row)][row.loaded]}]"))
        if row.loaded and key(row) in added
        else row
        for row in rows
    ]


def read(paths: Sequence[Path], kernels: Sequence[str] = (), cpus: Sequence[str] = ()) -> Results:
    """Merge the files. Of two rows for one setup and case the later counts, unless its kernel could not run."""
    results, rows, repeated = Results(), dict[object, Row](), set[object]()
    for found in read_each(paths, kernels, cpus):
        for row in found.rows:
            key = row.setup.identity, row.case, row.loaded
            known = rows.setdefault(key, row)
            if known.figure and row.figure and known.figure != row.figure:
                repeated.add(key)
            rows[key] = max(row, known, key=lambda each: (each.status != "unsupported", each.date))
        results.synthesis += found.synthesis
        results.warnings += found.warnings
    results.rows = _told_apart(list(rows.values()))
    if repeated:
        results.warnings.append(f"{len(repeated)} figures were taken more than once on one CPU, and the latest counts")
    return results
