"""The result file. It is also the record of what is done, from which a run resumes."""

import fcntl
import json
import os
from pathlib import Path
from typing import Any

from ...cores import Core
from ...results import lab
from ...table import JSON_FORMAT
from ...tools import LabError
from .flow import DEVICES, ROUTER_OPTIONS

Row = dict[str, Any]

_NUMBER, _FIGURE = (int,), (int, float, type(None))
COLUMNS: dict[str, tuple[type, ...]] = {
    "core": (str,),
    "algorithm": (str,),
    "bits": _NUMBER,
    "device": (str,),
    "luts": _FIGURE,
    "registers": _FIGURE,
    "mhz": _FIGURE,
    "clocks_per_block": _NUMBER,
    "block_bits": _NUMBER,
    "mbit_per_s": _FIGURE,
    "mbit_per_s_per_lut": _FIGURE,
    "status": (str,),
}


def make_row(core: Core, device: str, area: tuple[int, int] | None = None, mhz: float | None = None) -> Row:
    """Return what is known of a core on a device. Without an area, it has failed."""
    luts, registers = area or (None, None)
    throughput = mhz * core.block_bits / core.clocks if mhz else None
    return {
        "core": core.name,
        "algorithm": core.algorithm,
        "bits": core.bits,
        "device": device,
        "luts": luts,
        "registers": registers,
        "mhz": round(mhz, 2) if mhz else None,
        "clocks_per_block": core.clocks,
        "block_bits": core.block_bits,
        "mbit_per_s": round(throughput, 1) if throughput else None,
        "mbit_per_s_per_lut": round(throughput / luts, 4) if throughput and luts else None,
        "status": "ok" if area else "failed",
    }


def key(row: Row) -> tuple[str, str]:
    """Return the core's full name and the device."""
    return f"{row['core']}-{row['algorithm']}-{row['bits']}", row["device"]


def _rows(document: object) -> list[Row]:
    if not isinstance(document, dict) or document.get("format") != JSON_FORMAT:
        raise ValueError(f"it is not in format {JSON_FORMAT}")
    rows = document.get("synthesis")
    if not isinstance(rows, list):
        raise ValueError("it has no list `synthesis`")
    for number, row in enumerate(rows, 1):
        for name, kinds in (COLUMNS | {"tools": (dict,)}).items():
            value = row.get(name, ...) if isinstance(row, dict) else ...
            is_absurd = isinstance(value, int | float) and not 0 <= value < 1e12
            if type(value) not in kinds or is_absurd or (name == "status" and value not in ("ok", "failed")):
                raise ValueError(f"result {number} has no proper `{name}`")
    return rows


def read(path: Path) -> dict[tuple[str, str], Row]:
    """Return a file's rows by their keys, or none if there is no file yet."""
    if not path.exists():
        return {}
    if not path.is_file():
        raise LabError(f"{path} is not a regular file")
    try:
        return {key(row): row for row in _rows(json.loads(path.read_bytes()))}
    except (ValueError, RecursionError) as fault:
        raise LabError(f"{path} is not a result file of synthesize: {fault}. Give another --output") from None


def save(path: Path, row: Row, cores: list[Core]) -> None:
    """Put one row in the file, all at once. Two runs may share a file."""
    path = path.resolve()
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        known = read(path) | {key(row): row}
        rows = [known.pop(at) for device in DEVICES for core in cores if (at := (core.full_name, device)) in known]
        options = {name: "; ".join((*device.before, device.command)) for name, device in DEVICES.items()}
        head = {
            "tools": {tool: release for each in (*rows, row) for tool, release in each["tools"].items()},
            "options": options | {"nextpnr": ROUTER_OPTIONS},
        }
        lab.write(path, head, "synthesis", (*rows, *known.values()))
    finally:
        os.close(folder)
