"""The papers' ratios, and the same ratios of our results."""

from dataclasses import dataclass

from .flow import DEVICES
from .results import Row


@dataclass(frozen=True)
class Claim:
    """From the core `base` to the core `changed`, a paper's `figure` changes by `percent`."""

    change: str
    figure: str
    base: str
    changed: str
    percent: str


def _tweak(name: str, bits: int, figure: str, percent: str) -> Claim:
    return Claim(f"tweak in {name}, {bits}", figure, f"{name}-groestl0-{bits}", f"{name}-groestl-{bits}", percent)


def _aes(name: str, algorithm: str, percent: str) -> Claim:
    base = name.partition("_")[0]
    return Claim(f"{base} to {name}", "luts", f"{base}-{algorithm}-256", f"{name}-{algorithm}-256", percent)


# Rogawski and Gaj give two figures: for a Virtex-5, and for a Stratix III.
CLAIMS = (
    _tweak("parallel", 256, "mbit_per_s_per_lut", "-4.5, -4.2"),
    _tweak("parallel", 512, "mbit_per_s_per_lut", "-5.9, -4.3"),
    _tweak("quasi_pipelined", 256, "mbit_per_s_per_lut", "-30.4, -31.8"),
    _tweak("quasi_pipelined", 512, "mbit_per_s_per_lut", "-37.7, -29.3"),
    _tweak("parallel", 256, "luts", "2.8, 1.9"),
    _tweak("parallel", 512, "luts", "2.7, 0.6"),
    _tweak("quasi_pipelined", 256, "luts", "14.7, 11.7"),
    _tweak("quasi_pipelined", 512, "luts", "23.6, 14.9"),
    _aes("groestl_aes", "groestl0", "2.5"),
    _aes("groestl_aes_ke", "groestl0", "3.6"),
    _aes("groestl_4aes", "groestl0", "13.5"),
    _aes("groestl_3aes_ke", "groestl0", "11.3"),
    _aes("fugue_aes", "fugue256", "26.9"),
    _aes("fugue_aes_ke", "fugue256", "36.9"),
    Claim("register into the S-box", "mhz", "pipelined_unsplit-groestl-256", "pipelined-groestl-256", "40.7"),
)


def compare(known: dict[tuple[str, str], Row]) -> list[Row]:
    """Return a row for each claim, with our change in percent on each device that has both figures."""

    def ours(claim: Claim, device: str) -> float | None:
        base, changed = (known.get((core, device), {}).get(claim.figure) for core in (claim.base, claim.changed))
        return round(100 * (changed / base - 1), 1) if base and changed else None

    return [
        {"change": claim.change, "figure": claim.figure, "paper": claim.percent}
        | {device: ours(claim, device) for device in DEVICES}
        for claim in CLAIMS
    ]
