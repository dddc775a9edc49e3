"""The kernels that --lean takes, and what leaving out the others costs."""

from collections.abc import Iterable

from ... import results
from ...kernels import Kernel, find_kernels
from ...results.model import Row, by_setup
from ...targets import microarchitecture
from ...tools import ROOT
from .sources import Export

# Each list starts with the constant-time kernel that needs the least, if the target has one.
KERNELS = {
    "x86_64": ("bitslice", "avx2-aesni", "avx2-vaes", "avx512vl-gfni", "avx2-vaes-many", "*-gfni-many"),
    "aarch64": ("neon-vperm", "neon-aes*"),
    "armv7": ("neon-vperm",),
    "i386": ("mmx",),
}

# Kinds of CPU, by the words of @requires and @bestfor that suit them.
_AVX2 = "ssse3 sse41 aes avx avx2 bmi2"
CPUS = {
    "x86_64": {
        "Athlon 64, Phenom, Pentium 4": "",
        "Core 2, Nehalem": "ssse3",
        "Westmere, Silvermont to Tremont": "ssse3 sse41 aes",
        "Sandy Bridge, Ivy Bridge, Bulldozer": "ssse3 sse41 aes avx",
        "Haswell to Comet Lake, Zen, Zen 2": _AVX2,
        "Skylake-X, Cascade Lake": f"{_AVX2} avx512",
        "Zen 3": f"{_AVX2} vaes",
        "Alder Lake to Arrow Lake": f"{_AVX2} vaes gfni",
        "Ice Lake and later Xeons, Zen 5": f"{_AVX2} vaes gfni avx512 vbmi",
        "Zen 4": f"{_AVX2} vaes gfni avx512 vbmi zen4",
    },
    "aarch64": {
        "Raspberry Pi 3 and 4": "neon",
        "Cortex-A53 to A78 with AES, Neoverse N1": "neon aes",
        "Neoverse V1, N2 and later, Apple": "neon aes sha3",
    },
    "armv7": {"ARMv7 without NEON": "", "ARMv7 with NEON": "neon"},
    "i386": {"32-bit x86 without MMX": "", "32-bit x86 with MMX": "mmx"},
}


def pick(kernels: Iterable[Kernel], bits: int, words: str) -> Kernel | None:
    """Return the one-message kernel that dispatch gives a kind of CPU, or None for the C kernel."""
    has = set(words.split())
    usable = [each for each in kernels if (each.bits, each.lanes) == (bits, 1) and each.requires <= has]
    return max(usable, key=lambda each: (each.consttime, each.bestfor in has, each.rank), default=None)


def _ratios(setups: list[list[Row]], bits: int, full: str, here: str) -> list[str]:
    """Return two ratios and their CPU, from the newest measurement that has both kernels."""
    for rows in sorted(setups, key=lambda rows: max(row.date for row in rows), reverse=True):
        found = {(row.case.kernel, row.case.length): row for row in rows if row.case.bits == bits}
        used = [found.get((name, length)) for length in (80, "long") for name in (here, full)]
        if len(figures := [row.figure for row in used if row and row.figure]) == len(used):
            cpu = rows[0].setup.cpu
            name = microarchitecture(cpu.vendor, cpu.family, cpu.model) or cpu.name
            noisy = ", noisy" * any(row and row.status != "ok" for row in used)
            return [f"{figures[0] / figures[1]:.2f}", f"{figures[2] / figures[3]:.2f}", name + noisy]
    return ["-", "-", "not timed"]


def losses(export: Export) -> list[list[str]]:
    """Return a row for each kind of CPU and family that does not get the full set's kernel."""
    measured = [
        row
        for row in results.read([ROOT / "results"]).rows
        if (row.setup.kind, row.case.cache) == ("measured", "warm")
        and (row.case.algorithm, row.case.messages) == ("groestl", 1)
    ]
    table = []
    for target in export.architectures:
        setups = by_setup(row for row in measured if row.setup.cpu.architecture == target)
        full_set = find_kernels(ROOT / "asm", target)
        ours = [kernel for kernel in export.kernels if kernel.architecture == target]
        for cpus, words in CPUS.get(target, {}).items():
            for bits in export.front.families:
                full, here = pick(full_set, bits, words), pick(ours, bits, words)
                if full and not (here and here.name == full.name):
                    # The lean C kernel is not the lab's `portable`, so it has no figures.
                    name = here.name if here else "C" if export.front.fallback else "none"
                    table.append([cpus, str(bits), full.name, name, *_ratios(setups, bits, full.name, name)])
    return table
