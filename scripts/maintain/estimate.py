"""Estimate each kernel's cycles per byte by running its round loops through llvm-mca."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from groestl_lab.kernels import Kernel, assembler, find_kernels
from groestl_lab.output import write_lines
from groestl_lab.pipeline import mca
from groestl_lab.pipeline.loops import Loop, round_loops
from groestl_lab.pipeline.mca import MODELS, Model, cycles_per_byte
from groestl_lab.targets import TARGETS
from groestl_lab.tools import ROOT, LabError, matches

FORMAT = 1
EXAMPLES = """\
examples:
  %(prog)s
      every kernel on every model; replaces the files in results/estimated
  %(prog)s --cpu neoverse-v2 --kernel 'neon-aes*'
      a few figures, printed only
  %(prog)s --cpu znver3 --measured results/amd-25-1.json
      the model beside a measurement of the same CPU
"""

Figures = Mapping[tuple[str, int], float]  # cycles per byte, by kernel name and bits


@dataclass(frozen=True)
class Estimate:
    """A kernel's loops, and its cycles per byte on each model that can run it."""

    kernel: Kernel
    loops: Sequence[Loop]
    cycles_per_byte: Mapping[Model, float]

    @property
    def vector_operations(self) -> float:
        """Vector operations for one round of 16 columns."""
        return fmean(16 * loop.vector_operations() / loop.column_rounds for loop in self.loops)


def estimate(kernel: Kernel, models: Iterable[Model]) -> Estimate:
    """Assemble a kernel and model its loops."""
    loops = round_loops(kernel)
    figures = {}
    for model in models:
        if model.runs(kernel):
            costs = (mca.cycles_per_iteration(loop, model) / loop.column_rounds for loop in loops)
            figures[model] = round(cycles_per_byte(costs, kernel.rounds), 2)
    return Estimate(kernel, loops, figures)


def result_file(model: Model, estimates: Iterable[Estimate]) -> dict[str, object]:
    """Return one model's figures in the lab's result format."""
    return {
        "format": FORMAT,
        "program": "groestl-lab",
        "cpu": {"name": model.name, "architecture": model.architecture},
        "method": {
            "command": f"scripts/maintain/run estimate --cpu {model.name}",
            "scope": "round loops only, taken from the object file; modelled, not measured",
            "assembler": " ".join(assembler(model.architecture)),
            "tool": "llvm-mca",
            "version": mca.version(),
            "options": model.options(),
        },
        "results": [
            {
                "kernel": each.kernel.name,
                "algorithm": "groestl",
                "bits": each.kernel.bits,
                "messages": each.kernel.lanes,
                "length": "long",
                "cycles_per_byte": each.cycles_per_byte.get(model),
                "spread": None,
                "clock": "estimated",
                "cache": "warm",
                "status": "ok" if model in each.cycles_per_byte else "unsupported",
            }
            for each in estimates
        ],
    }


def write_json(path: Path, content: object) -> None:
    """Replace a file in one step, so that an interrupted run leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_lines(path, [json.dumps(content, indent=2)])


def read_measured(path: Path, kernels: Iterable[Kernel]) -> Figures:
    """Return a result file's warm, long-message figures, from runs that filled the kernel's lanes."""
    lanes = {(kernel.name, kernel.bits): kernel.lanes for kernel in kernels}
    figures: dict[tuple[str, int], float] = {}
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
        if content["format"] != FORMAT:
            raise LabError(f"{path} has format {content['format']}, and this program reads format {FORMAT}")
        for row in sorted(content["results"], key=lambda row: row["messages"], reverse=True):
            key = (row["kernel"], row["bits"])
            comparable = (row["algorithm"], row["length"], row["cache"]) == ("groestl", "long", "warm")
            real = row["clock"] not in ("estimated", "emulated") and row["status"] == "ok"
            if comparable and real and key in lanes and row["messages"] % lanes[key] == 0:
                figures[key] = float(row["cycles_per_byte"])
    except (ValueError, KeyError, TypeError) as error:
        raise LabError(f"{path} is not a result file of groestl-lab ({error!r})") from None
    if not figures:
        raise LabError(f"{path} has no measured long-message figure for these kernels")
    return figures


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _identity(kernel: Kernel) -> list[str]:
    return [f"`{kernel.name}`", str(kernel.bits), str(kernel.lanes)]


def estimate_table(estimates: Iterable[Estimate], models: Sequence[Model]) -> str:
    """Return a Markdown table with a column for each model."""
    rows = [
        [
            *_identity(each.kernel),
            f"{round(each.vector_operations, 1):g}",
            *(f"{each.cycles_per_byte[model]:.2f}" if model in each.cycles_per_byte else "-" for model in models),
        ]
        for each in estimates
    ]
    return _markdown(["Kernel", "Bits", "Messages", "Vector operations", *(model.name for model in models)], rows)


def trust_table(estimates: Iterable[Estimate], model: Model, measured: Figures) -> str:
    """Return a Markdown table that sets a model beside measurements."""
    rows = []
    for each in estimates:
        modelled, real = each.cycles_per_byte.get(model), measured.get((each.kernel.name, each.kernel.bits))
        if modelled and real:
            rows.append([*_identity(each.kernel), f"{modelled:.2f}", f"{real:.2f}", f"{real / modelled:.2f}"])
    return _markdown(["Kernel", "Bits", "Messages", f"Estimated, {model.name}", "Measured", "Ratio"], rows)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/maintain/run estimate",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--cpu", action="append", choices=MODELS, metavar="NAME", help=f"may repeat; any of {', '.join(MODELS)}")
    add("--architecture", choices=TARGETS, help="only the models of this architecture")
    add("--kernel", action="append", metavar="GLOB", help="may repeat; such a partial run writes no files")
    add("--measured", type=Path, metavar="FILE", help="a result file to set beside the model of the one --cpu")
    add("--asm", type=Path, default=ROOT / "asm", metavar="FOLDER", help="kernel sources (default: asm)")
    add("--output", type=Path, metavar="FOLDER", help="where NAME.json goes (default: results/estimated)")
    options = parser.parse_args(arguments)
    if options.measured and len(options.cpu or ()) != 1:
        parser.error("--measured needs exactly one --cpu, such as --cpu znver3")
    if options.kernel and options.output:
        parser.error("a run with --kernel writes no files, so it takes no --output")
    return options


def _run_architecture(architecture: str, options: argparse.Namespace) -> bool:
    """Print and save one architecture's estimates. Return whether there were any."""
    models = [MODELS[name] for name in options.cpu or MODELS if MODELS[name].architecture == architecture]
    kernels = [
        kernel
        for kernel in (find_kernels(options.asm, architecture) if models else [])
        if matches(kernel.name, options.kernel)
    ]
    if not kernels:
        return False
    measured = read_measured(options.measured, kernels) if options.measured else None
    estimates = []
    for kernel in kernels:
        print(f"modelling {architecture} {kernel.source.stem}", file=sys.stderr)
        estimates.append(estimate(kernel, models))
    print(f"Estimated cycles/byte on {architecture}, for long messages (llvm-mca {mca.version()}, not measured)\n")
    print(estimate_table(estimates, models))
    if measured:
        print(trust_table(estimates, models[0], measured))
    if not options.kernel:
        for model in models:
            folder = options.output or ROOT / "results" / "estimated"
            write_json(folder / f"{model.name}.json", result_file(model, estimates))
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parse(arguments)
    try:
        found = [_run_architecture(name, options) for name in TARGETS if options.architecture in (None, name)]
        if not any(found):
            raise LabError(f"no kernel in {options.asm} matches the options")
    except (LabError, OSError) as error:
        print(f"estimate: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
