"""Pipeline models: the CPUs that llvm-mca really models, and the call to it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from .. import targets
from ..kernels import Kernel
from ..tools import LabError, llvm_tool, run
from .loops import Loop

ITERATIONS = 300  # enough that filling the pipeline is well under 1% of the total


@dataclass(frozen=True)
class Model:
    """A CPU with a scheduling model of its own. `lacks` holds @requires words."""

    name: str
    architecture: str
    lacks: tuple[str, ...] = ()

    def runs(self, kernel: Kernel) -> bool:
        """Say whether the real CPU has the kernel's features; llvm-mca would time them regardless."""
        return kernel.architecture == self.architecture and kernel.requires.isdisjoint(self.lacks)

    def options(self) -> list[str]:
        """Return llvm-mca's options for this CPU."""
        features = ",".join(f"+{name}" for name in targets.spellings(targets.features_of(self.architecture)))
        optional = [] if targets.TARGETS[self.architecture].nasm_bits else [f"-mattr={features}"]  # x86 has them all
        return [f"-mtriple={self.architecture}", f"-mcpu={self.name}", *optional, f"-iterations={ITERATIONS}"]


MODELS = {name: Model(name, target, tuple(lacks.split())) for name, target, lacks in targets.rows("model")}


def cycles_per_byte(cycles_per_column_round: Iterable[float], rounds: int) -> float:
    """Scale loops that do equal shares: 8 bytes of message are one column of P and one of Q."""
    return fmean(cycles_per_column_round) * 2 * rounds / 8


def version() -> str:
    """Return llvm-mca's release number."""
    found = re.search(r"version (\S+)", run([llvm_tool("llvm-mca"), "--version"]))
    return found[1] if found else "unknown"


def host_cpu() -> str:
    """Return LLVM's name for this machine's CPU, or "" if it has none."""
    found = re.search(r"Host CPU: (\w\S*)", run([llvm_tool("llvm-mca"), "--version"]))
    return found[1] if found and found[1] != "generic" else ""


def report(loop: Loop, model: Model, *views: str) -> str:
    """Return llvm-mca's summary of a loop, and any further views, such as `-resource-pressure`."""
    return run([llvm_tool("llvm-mca"), *model.options(), "-all-views=false", "-summary-view", *views], loop.assembly())


def cycles_per_iteration(loop: Loop, model: Model) -> float:
    """Return the modelled cycles for one pass through a loop."""
    total = re.search(r"Total Cycles:\s+(\d+)", report(loop, model))
    if not total:
        raise LabError(f"llvm-mca gave no cycle count for {loop.symbol} on {model.name}")
    return int(total[1]) / ITERATIONS


@dataclass(frozen=True)
class Analysis:
    """What a model says of one pass through a loop, in cycles."""

    simulated: float
    dispatch: float  # micro-operations over the width of the front end
    pressure: Mapping[str, float]  # on each execution port
    latencies: tuple[int, ...]  # of each instruction


def _uses(document: Any) -> Iterator[tuple[int, str, float]]:
    """Yield an instruction's index, a port and the cycles on it. The index after the last is for the totals."""
    ports = document["TargetInfo"]["Resources"]
    for use in document["CodeRegions"][0]["ResourcePressureView"]["ResourcePressureInfo"]:
        # The number of a unit comes as a raw byte.
        name = re.sub(r"[\x00-\x1f]", lambda unit: str(ord(unit[0])), ports[use["ResourceIndex"]])
        yield use["InstructionIndex"], name, use["ResourceUsage"]


def ports(loop: Loop, model: Model) -> list[tuple[str, list[str]]]:
    """Return each instruction as its assembler would spell it, with every port that it can use."""
    intel = ["-output-asm-variant=1"] if targets.TARGETS[model.architecture].nasm_bits else []
    document = json.loads(report(loop, model, "-json", "-instruction-tables", "-resource-pressure", *intel))
    texts = document["CodeRegions"][0]["Instructions"]
    used: list[list[str]] = [[] for _ in range(len(texts) + 1)]
    for index, port, _ in _uses(document):
        used[index].append(port)
    return [(" ".join(text.split()), own) for text, own in zip(texts, used, strict=False)]


def analyse(loop: Loop, model: Model) -> Analysis:
    """Run a loop through a model."""
    document = json.loads(report(loop, model, "-json", "-instruction-info", "-resource-pressure"))
    region = document["CodeRegions"][0]
    summary, latencies = region["SummaryView"], region["InstructionInfoView"]["InstructionList"]
    pressure = {port: cycles for index, port, cycles in _uses(document) if index == len(latencies)}
    return Analysis(
        simulated=summary["TotalCycles"] / ITERATIONS,
        dispatch=summary["TotaluOps"] / summary["DispatchWidth"] / ITERATIONS,
        pressure=pressure,
        latencies=tuple(each["Latency"] for each in latencies),
    )
