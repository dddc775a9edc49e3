"""`groestl-lab explain`: what a kernel's round is made of, what bounds its speed, and how close it comes."""

import json
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from statistics import fmean

from ... import results, table, targets
from ...kernels import Kernel, architecture_of, find_kernels, read_own_kernel
from ...options import add_format, command_parser, families
from ...pipeline import mca
from ...pipeline.loops import Loop, round_loops
from ...pipeline.mca import MODELS, Model, cycles_per_byte
from ...results.fields import Fields
from ...targets import TARGETS
from ...tools import ROOT, LabError, WrongCall, say, warn
from .chain import longest_chain, loses_track
from .listing import Step, steps
from .mix import Share, instruction_mix

TARGET = targets.of_this_lab()


@dataclass(frozen=True)
class Figure:
    """One answer to how long a round takes."""

    name: str
    cycles_per_round: float
    cycles_per_byte: float
    clock: str
    detail: str


@dataclass(frozen=True)
class Explanation:
    """Everything that is shown of one kernel."""

    kernel: Kernel
    model: Model
    mix: Sequence[Share]
    listing: Sequence[Step]
    bounds: Sequence[Figure]
    simulated: Figure
    measured: Figure | None
    not_measured: str  # the reason

    @property
    def figures(self) -> list[Figure]:
        """The bounds, the simulation and the measurement."""
        return [*self.bounds, self.simulated, *filter(None, [self.measured])]

    @property
    def tightest(self) -> Figure:
        """The bound that decides."""
        return max(self.bounds, key=lambda bound: bound.cycles_per_round)


def _columns(kernel: Kernel) -> int:
    """Count the columns of a round: those of P and of Q, in every lane."""
    return kernel.bits // 16 * kernel.lanes


def _estimates(kernel: Kernel, loops: Sequence[Loop], model: Model) -> tuple[list[Figure], list[Step]]:
    analyses = {loop: mca.analyse(loop, model) for loop in loops}
    chains = {loop: longest_chain(loop, model, each.latencies) for loop, each in analyses.items()}
    listing = [step for loop, each in analyses.items() for step in steps(loop, model, each.latencies, chains[loop][1])]

    def figure(name: str, cycles: Callable[[Loop, mca.Analysis], float], detail: str) -> Figure:
        costs = [cycles(loop, analysis) / loop.column_rounds for loop, analysis in analyses.items()]
        per_round, per_byte = fmean(costs) * _columns(kernel), cycles_per_byte(costs, kernel.rounds)
        return Figure(name, round(per_round, 2), round(per_byte, 3), "estimated", detail)

    pressure = analyses[loops[0]].pressure
    busiest = [port for port, cycles in pressure.items() if cycles >= 0.97 * max(pressure.values())]
    is_partial = any(loses_track(loop, kernel.architecture) for loop in loops)
    return [
        figure("port bound", lambda _, each: max(each.pressure.values()), f"busiest: {' '.join(busiest)}"),
        figure("dispatch bound", lambda _, each: each.dispatch, "micro-operations over the core's width"),
        figure(
            "dependency bound",
            lambda loop, _: chains[loop][0],
            "the longest chain "
            + ("in registers; the one through memory is left out" if is_partial else "of latencies"),
        ),
        figure("llvm-mca", lambda _, each: each.simulated, "its simulation of the round loop"),
    ], listing


def _measure(lab: Path, kernel: Kernel, loaded: bool, seconds: str) -> Figure | str:
    """Return the figure for long messages that fill the lanes, or why there is none."""
    if kernel.architecture != TARGET or TARGET not in targets.run_by(targets.host()):
        return f"this lab does not run {kernel.architecture} code on this CPU"
    if not lab.is_file():
        return "groestl-lab is not on PATH"
    which = [f"--load={kernel.source}", f"--kernel={kernel.source}"] if loaded else [f"--kernel={kernel.name}"]
    sizes = [f"--bits={kernel.bits}", f"--messages={kernel.lanes}", "--lengths=long", f"--seconds={seconds}"]
    command = [str(lab), "bench", *which, *sizes, "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    complaint = done.stderr.strip().removeprefix("groestl-lab: ")
    if done.returncode == 2:  # the CPU lacks a feature, or the build the kernel
        return complaint
    if done.returncode != 0:
        raise LabError(complaint)
    (row,) = results.lab.read(Fields(json.loads(done.stdout))).rows
    if not row.figure:
        return "this is an emulator" if row.setup.clock == "emulated" else "the machine was too busy"
    cost, noisy = row.figure, ", noisy" * (row.status == "noisy")
    per_round = cost * _columns(kernel) / cycles_per_byte([1], kernel.rounds)
    return Figure("measured", round(per_round, 2), cost, row.setup.clock, f"the whole hash of long messages{noisy}")


def _needs(kernel: Kernel) -> str:
    return " ".join(sorted(kernel.requires))


def _model(name: str, architecture: str) -> Model:
    return replace(MODELS.get(name, Model(name, architecture)), architecture=architecture)


def explain(lab: Path, kernel: Kernel, options: Namespace) -> Explanation:
    """Count, model and, where the model is of this CPU, measure a kernel."""
    host = mca.host_cpu() if kernel.architecture in targets.run_by(targets.host()) else ""
    loops = round_loops(kernel)
    for loop in loops:
        if "round_loop" not in loop.symbol:
            name, work = table.plain(kernel.name), f"its S-boxes do {loop.column_rounds} columns"
            say(f"{name} marks no round loop, so {loop.symbol} is taken: {work}")
    outcome: Figure | str = "the model is not of this CPU"
    if options.cpu in (None, host):
        outcome = _measure(lab, kernel, kernel.source in options.load, options.seconds)
    measured, reason = (outcome, "") if isinstance(outcome, Figure) else (None, outcome)
    model = _model(options.cpu or (host if measured else "") or TARGETS[kernel.architecture].model, kernel.architecture)
    try:
        (*bounds, simulated), listing = _estimates(kernel, loops, model)
    except LabError as failure:
        cause = str(failure).splitlines()[1:2] or [str(failure)]
        known = (
            ", ".join(name for name, each in MODELS.items() if each.runs(kernel)) or TARGETS[kernel.architecture].model
        )
        error = WrongCall if options.cpu else LabError
        raise error(f"llvm-mca cannot model {kernel.name} on {model.name}: {cause[0]}; try --cpu {known}") from None
    if options.cpu and options.cpu not in MODELS and kernel.requires and not measured:
        warn(f"llvm-mca does not check that {model.name} has {_needs(kernel)}")
    mix = instruction_mix(loops, kernel.architecture, _columns(kernel))
    return Explanation(kernel, model, mix, listing, bounds, simulated, measured, reason)


def _totals(shares: Iterable[Share], key: Callable[[Share], str]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for share in shares:
        totals[key(share)] = totals.get(key(share), 0) + share.count
    return totals


def _number(count: float) -> str:
    return f"{round(count, 1):g}"


def _listing(shares: Sequence[Share], key: Callable[[Share], str]) -> str:
    totals = _totals(shares, key)
    parts = [name if len(totals) == 1 else f"{name} {_number(count)}" for name, count in totals.items() if name]
    return ", ".join(parts)


def _kinds(explanation: Explanation) -> list[tuple[str, float, list[Share]]]:
    mix = explanation.mix
    totals = _totals(mix, lambda share: share.kind)
    return [(kind, count, [share for share in mix if share.kind == kind]) for kind, count in totals.items()]


def _mix_table(explanation: Explanation, markdown: bool) -> str:
    columns, rows = _columns(explanation.kernel), []
    for kind, count, shares in (*_kinds(explanation), ("all", sum(share.count for share in explanation.mix), [])):
        row = {"instructions": kind, "a round": _number(count)}
        if columns != 16:
            row["for 16 columns"] = _number(count * 16 / columns)
        row["mnemonics"] = _listing(shares, lambda share: share.mnemonic)
        if any(share.macro for share in explanation.mix):
            row["from the macros"] = _listing(shares, lambda share: share.macro)
        rows.append(row)
    return table.aligned(rows, markdown=markdown, right=("a round", "for 16 columns"))


def _verdict(explanation: Explanation) -> str:
    bound, measured = explanation.tightest, explanation.measured
    if not measured:
        return f"The {bound.name} is the tightest. Nothing was measured: {explanation.not_measured}."
    ratio = measured.cycles_per_byte / bound.cycles_per_byte
    comment = (
        "The model is too slow for this CPU."
        if ratio < 1
        else "It includes each block's work outside the round loop, which the bounds leave out."
    )
    return f"The measured figure is {ratio:.2f} times the {bound.name}, which is the tightest.\n{comment}"


def _print_listing(explanation: Explanation, markdown: bool) -> None:
    text = table.markdown_text if markdown else table.plain
    for loop, same in groupby(explanation.listing, lambda step: step.loop):
        name = loop[max(loop.find("round_loop"), 0) :]
        print(text(f"One pass of {name} on {explanation.model.name}, with > on the critical path:"), end="\n\n")
        keys = "instruction", "latency", "ports", "line"
        rows = [{"": ">" * step.critical} | {key: getattr(step, key) for key in keys} for step in same]
        print(table.aligned(rows, markdown=markdown))


def _print_for_people(explanation: Explanation, markdown: bool, brief: bool) -> None:
    kernel, text = explanation.kernel, table.markdown_text if markdown else table.plain
    print(text(f"{kernel.name}, Grøstl-{kernel.bits}, {kernel.architecture}: {kernel.technique}"), end="\n\n")
    if not brief:
        _print_listing(explanation, markdown)
    messages = f" for {kernel.lanes} messages" if kernel.lanes > 1 else ""
    print(f"A round is one of P and one of Q{messages}: {_columns(kernel)} columns.\n")
    print(_mix_table(explanation, markdown))
    print(f"Estimates are from llvm-mca {mca.version()}, with its model of {text(explanation.model.name)}.\n")
    rows = [
        {
            "figure": figure.name,
            "cycles/round": f"{figure.cycles_per_round:.1f}",
            "cycles/byte": f"{figure.cycles_per_byte:.2f}",
            "clock": figure.clock,
            "": figure.detail,
        }
        for figure in explanation.figures
    ]
    print(table.aligned(rows, markdown=markdown, right=("cycles/round", "cycles/byte")))
    print(_verdict(explanation))


def _identity(explanation: Explanation) -> dict[str, object]:
    kernel = explanation.kernel
    return {
        "kernel": kernel.name,
        "bits": kernel.bits,
        "lanes": kernel.lanes,
        "architecture": kernel.architecture,
        "cpu": explanation.model.name,
    }


def _as_json(explanation: Explanation) -> dict[str, object]:
    return _identity(explanation) | {
        "columns": _columns(explanation.kernel),
        "instructions": [asdict(share) for share in explanation.mix],
        "listing": [asdict(step) for step in explanation.listing],
        "figures": [asdict(figure) for figure in explanation.figures],
        "not_measured": explanation.not_measured or None,
    }


def _as_csv(explanation: Explanation, brief: bool) -> list[table.Row]:
    keys = ("section", "name", "per_round", "cycles_per_byte", "clock", "detail")
    rows: list[tuple[object, ...]] = [
        ("instructions", kind, round(count, 2), None, None, _listing(shares, lambda share: share.mnemonic))
        for kind, count, shares in _kinds(explanation)
    ]
    rows += [("cycles", *asdict(figure).values()) for figure in explanation.figures]
    blank = _identity(explanation) | dict.fromkeys((*keys, "latency", "ports", "critical"))
    listed = [
        {"section": "listing", "name": step.instruction, "detail": step.line}
        | {"latency": step.latency, "ports": step.ports, "critical": step.critical}
        for step in (() if brief else explanation.listing)
    ]
    return [blank | row for row in (*(dict(zip(keys, row, strict=True)) for row in rows), *listed)]


def _architectures(cpu: str | None) -> list[str]:
    """Return where to look for a kernel: first among this lab's own."""
    if TARGET not in TARGETS and not cpu:
        raise WrongCall(f"llvm-mca has no model for {TARGET}; for another architecture's kernels, give --cpu")
    candidates = sorted(TARGETS, key=lambda architecture: (architecture != TARGET, "64" not in architecture))
    if cpu not in MODELS:
        return candidates
    own = MODELS[cpu].architecture
    return [architecture for architecture in candidates if architecture in targets.run_by(own)]


def _runnable(kernels: Sequence[Kernel], cpu: str | None) -> list[Kernel]:
    found = [kernel for kernel in kernels if not cpu or _model(cpu, kernel.architecture).runs(kernel)]
    if not found:
        raise WrongCall(f"{cpu} cannot run {kernels[0].name}, which needs {_needs(kernels[0])}")
    return found


def _choose(options: Namespace) -> list[Kernel]:
    architectures = _architectures(options.cpu)
    own = []
    for path in options.load:
        if not (architecture := architecture_of(path, architectures)):
            raise WrongCall(f"{path}: explain takes a kernel's {TARGETS[architectures[0]].suffix} file")
        own += _runnable([read_own_kernel(path, architecture)], options.cpu)
    sizes = options.bits or {kernel.bits for kernel in own} or {256}
    known = [[k for k in find_kernels(ROOT / "asm", each) if k.bits in sizes] for each in architectures]
    chosen = own
    for pattern in options.kernel:
        matches = ([kernel for kernel in kernels if fnmatchcase(kernel.name, pattern)] for kernels in known)
        if not (found := next(filter(None, matches), None)):
            where = f" for {options.cpu}" if options.cpu else ""
            raise WrongCall(f"unknown kernel '{pattern}'{where}; explain takes the kernels that are in assembly")
        chosen += [kernel for kernel in _runnable(found, options.cpu) if kernel not in chosen]
    return chosen


def _seconds(text: str) -> str:
    with suppress(ValueError):
        if 0.01 <= float(text) <= 3600:
            return str(float(text))
    raise WrongCall(f"bad --seconds '{text}': give a number from 0.01 to 3600")


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _parse(arguments: list[str]) -> Namespace:
    parser = command_parser(
        "explain",
        "Shows the instructions of a kernel's round with their ports and critical path, the bounds that\n"
        "llvm-mca's model of a CPU puts on its speed, and how close the measured figure comes.",
        (
            "groestl-lab explain --kernel avx",
            "groestl-lab explain --kernel neon-aes --bits 512 --cpu cortex-a55",
            "groestl-lab explain --load my-own-256.asm --kernel avx --brief",
        ),
    )
    add = parser.add_argument
    add("--kernel", action="append", default=[], metavar="GLOB", help="These kernels, of any architecture; may repeat")
    add("--load", action="append", default=[], type=_absolute, metavar="FILE", help="Your kernel's source; may repeat")
    add("--bits", type=families, metavar="LIST", help="Digest sizes for --kernel (default: those loaded, or 256)")
    add("--brief", action="store_true", help="Leave out the list of instructions")
    add("--cpu", metavar="NAME", help=f"The model (default: this CPU's): {', '.join(MODELS)} or another of LLVM's")
    add("--seconds", type=_seconds, default="2", metavar="S", help="How long to measure each kernel (default 2)")
    add_format(parser)
    options = parser.parse_args(arguments)
    if not options.kernel and not options.load:
        parser.error("give --kernel or --load")
    return options


def main(lab: Path, arguments: list[str]) -> int:
    """Run the command."""
    options = _parse(arguments)
    explanations = (explain(lab, kernel, options) for kernel in _choose(options))
    if options.format == "json":
        table.print_json({"llvm_mca": mca.version(), "kernels": [_as_json(each) for each in explanations]})
    elif options.format == "csv":
        table.print_rows([row for each in explanations for row in _as_csv(each, options.brief)], "csv")
    else:
        for number, each in enumerate(explanations):
            print(end="\n\n" if number else "")
            _print_for_people(each, options.format == "markdown", options.brief)
            sys.stdout.flush()
    return 0
