"""Shows the time and the peak memory of `report` on 1 GiB of each kind of input.

Usage: scripts/maintain/run bench_report build/groestl-lab [MEBIBYTES]
"""

import gzip
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from groestl_lab import table
from groestl_lab.tools import ROOT

PRIMITIVES = "groestl256", "groestl512", "sha256", "blake2b", "skein512256", "jh256"
LENGTHS = *range(4097), *range(5104, 64577, 1008)
IMPLEMENTATIONS = 32


def _host(*, old: bool) -> bytes:
    """Return the lines of one SUPERCOP run, on a host named HOST."""
    lines = []
    for primitive in PRIMITIVES:
        folder = f"crypto_hash/{primitive}/variant"
        words = [f"try 0/0 ok {9000 + 500 * n} 1 1 {folder}{n} gcc_-O3" for n in range(IMPLEMENTATIONS)]
        words += [f"implementation {folder}0 -", "cpucycles_implementation amd64-pmc"]
        for length in LENGTHS * 3:
            cycles = 700 + 6 * length
            timings = " ".join(str(cycles + n - 7) for n in range(15)) if old else "+35-2+0+11" * 4
            words.append(f"cycles {length} {cycles} {timings}")
        lines += [f"20260330 HOST amd64 20260401 crypto_hash {primitive}/timingleaks {each}\n" for each in words]
    return "".join(lines).encode()


def _supercop(*, old: bool) -> Iterator[bytes]:
    host = _host(old=old)
    return (host.replace(b"HOST", b"host%d" % n) for n in count())


def _write(path: Path, pieces: Iterator[bytes], size: int, end: bytes = b"") -> None:
    with gzip.GzipFile(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb") as file:
        while file.tell() < size:
            file.write(next(pieces))
        file.write(end)


def _write_supercop(path: Path, size: int, *, old: bool) -> None:
    _write(path, _supercop(old=old), size)


def _write_google(path: Path, size: int) -> None:
    def pieces() -> Iterator[bytes]:
        yield b'{"context": {"clock": "calibrated", "cpu": "Some CPU"}, "benchmarks": [\n'
        names = [f"groestl{bits}/kernel{n}/{length}" for bits in (256, 512) for n in range(16) for length in (8, 64)]
        run = {"run_type": "iteration", "repetitions": 1, "repetition_index": 0, "threads": 1, "iterations": 25935}
        rest = {"real_time": 1e3 / 3, "cpu_time": 1e3 / 3, "bytes_per_second": 1e9 / 7, "cycles_per_byte": 40 / 3}
        runs = "".join(json.dumps({"name": n, "run_name": n, **run, **rest}, indent=6) + ",\n" for n in names)
        while True:
            yield runs.encode()

    _write(path, pieces(), size, b'{"name": "last"}]}\n')


def _write_runs(folder: Path, size: int) -> None:
    run = (ROOT / "results" / "amd-25-1.json").read_bytes()
    folder.mkdir()
    for n in range(-(-size // len(run))):
        (folder / f"{n}.json").write_bytes(run.replace(b'"model": 1,', b'"model": %d,' % (n % 100)))


INPUTS: dict[str, tuple[str, Callable[[Path, int], None]]] = {
    "SUPERCOP, new form": ("data", partial(_write_supercop, old=False)),
    "SUPERCOP, old form, gzipped": ("data.gz", partial(_write_supercop, old=True)),
    "Google Benchmark, one file": ("google.json", _write_google),
    "Runs of bench on 100 CPUs": ("runs", _write_runs),
}


def main(lab: str, mebibytes: str = "1024") -> None:
    """Print a row for each kind of input. The report is the whole HTML page."""
    rows = []
    for title, (name, write) in INPUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), int(mebibytes) << 20)
            command = [lab, "report", f"{folder}/{name}", "--output", f"{folder}/page.html"]
            _, status, usage = os.wait4(os.posix_spawnp(lab, command, os.environ), 0)
            if status:
                sys.exit(f"{' '.join(command)} failed")
        seconds = round(usage.ru_utime + usage.ru_stime)
        rows.append({"Input": title, "CPU seconds": seconds, "Peak MiB": usage.ru_maxrss >> 10})
    print(table.aligned(rows, markdown=True), end="")


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
