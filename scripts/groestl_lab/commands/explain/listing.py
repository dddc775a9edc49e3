"""A round loop's instructions one by one, with their ports and the critical path."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...pipeline import mca
from ...pipeline.loops import Loop
from ...pipeline.mca import Model

_CORE = re.compile(r"^[A-Z][A-Za-z]*?\d+(Unit)?(?=[A-Z])|^[A-Z]+(?=Port)")  # as in Zn3FP0, V2UnitV0 and ICXPort5


@dataclass(frozen=True)
class Step:
    """One instruction, as the model sees it."""

    loop: str
    instruction: str
    latency: int
    ports: str
    critical: bool
    line: str


def _brief(ports: Sequence[str]) -> str:
    """Write FP0, FP1 and Load0 as `FP0/1 Load0`."""
    units: dict[str, list[str]] = {}
    for port in ports:
        name, number = re.findall(r"(.*?)(\d*)$", _CORE.sub("", port))[0]
        units.setdefault(name, []).append(number)
    return " ".join(name + "/".join(numbers) for name, numbers in units.items())


def steps(loop: Loop, model: Model, latencies: Sequence[int], path: set[int]) -> list[Step]:
    """Return a loop's instructions in their order."""
    listed = mca.ports(loop, model)
    return [
        Step(loop.symbol, text, latency, _brief(ports), index in path, Path(place).name)
        for index, ((text, ports), latency, place) in enumerate(zip(listed, latencies, loop.places, strict=True))
    ]
