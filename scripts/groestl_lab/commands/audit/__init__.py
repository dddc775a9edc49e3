"""Check that kernels are safe to take into another program, and are what their tags say."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from fnmatch import fnmatchcase
from multiprocessing import get_context
from pathlib import Path

from ...kernels import Kernel, architecture_of, assembler, find_kernels, read_own_kernel
from ...options import add_format, command_parser, families
from ...targets import TARGETS
from ...tools import ROOT, LabError, WrongCall
from . import report
from .examine import ARCHITECTURES, Result, examine

EXAMPLES = (
    "groestl-lab audit",
    "groestl-lab audit --kernel ttable --bits 256 --target x86_64",
    "groestl-lab audit my-own-256.asm",
    "groestl-lab audit --format json > audit.json",
)


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = command_parser("audit", __doc__, EXAMPLES, "[FILE...]")
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="a kernel of your own: x86-64 .asm, or AArch64 .S")
    add("--load", action="append", default=[], type=Path, metavar="FILE", help="the same as the operand FILE")
    add("--kernel", action="append", default=[], metavar="GLOB", help="the lab's kernels of that name; may repeat")
    add(
        "--bits",
        type=families,
        default="256,512",
        metavar="LIST",
        help="digest sizes, which choose the families (default: 256,512)",
    )
    add("--target", metavar="LIST", help="x86_64, aarch64 or both (default: those that have an assembler here)")
    add("--static", action="store_true", help="run no kernel on this CPU: x86-64 gets the data-flow check alone")
    add_format(parser)
    options = parser.parse_intermixed_args(arguments)
    options.files += options.load
    options.targets = list(ARCHITECTURES) if options.target is None else options.target.split(",")
    for target in set(options.targets) - set(ARCHITECTURES):
        parser.error(f"the audit knows the targets {' and '.join(ARCHITECTURES)}, not `{target}`")
    return options


def _own_kernel(path: Path) -> Kernel:
    architecture = architecture_of(path, list(ARCHITECTURES))
    if architecture and architecture not in ARCHITECTURES:
        raise WrongCall(f"{path}: the audit knows the targets {' and '.join(ARCHITECTURES)}, not `{architecture}`")
    if not architecture:
        raise WrongCall(f"{path}: the audit needs a kernel's source, with its tags: .asm for x86-64, .S for AArch64")
    return read_own_kernel(path, architecture)


def _check_tags(kernel: Kernel) -> None:
    known = ARCHITECTURES[kernel.architecture].FEATURES
    for word in sorted(kernel.requires - set(known)):
        raise LabError(f"{kernel.source}: @requires has `{word}`, but {kernel.architecture} has {' '.join(known)}")


def _no_match(pattern: str, targets: Sequence[str]) -> str:
    others = (name for name in TARGETS if name not in ARCHITECTURES)
    there = [
        name for name in others if any(fnmatchcase(each.name, pattern) for each in find_kernels(ROOT / "asm", name))
    ]
    hint = f"; the audit knows {' and '.join(ARCHITECTURES)}, but not {' or '.join(there)}" if there else ""
    return f"no assembly kernel for {' or '.join(targets)} matches `{pattern}`{hint}"


def _choose(options: argparse.Namespace) -> list[Kernel]:
    def wanted(kernel: Kernel) -> bool:
        return kernel.architecture in options.targets and kernel.bits in options.bits

    own = [_own_kernel(path) for path in dict.fromkeys(options.files)]
    for kernel in own:
        if not wanted(kernel):
            raise WrongCall(f"--target and --bits leave out {kernel.source}")
    patterns = options.kernel or ([] if own else ["*"])
    ours = [kernel for name in ARCHITECTURES if patterns for kernel in find_kernels(ROOT / "asm", name)]
    ours = [kernel for kernel in ours if wanted(kernel)]
    for pattern in options.kernel:
        if not any(fnmatchcase(kernel.name, pattern) for kernel in ours):
            raise WrongCall(_no_match(pattern, options.targets))
    return [kernel for kernel in ours if any(fnmatchcase(kernel.name, pattern) for pattern in patterns)] + own


def _left_out(kernels: Sequence[Kernel], options: argparse.Namespace) -> dict[str, str]:
    """Return the targets that cannot be audited, with the reasons. One that the user named is an error."""
    reasons = {}
    for target in dict.fromkeys(kernel.architecture for kernel in kernels):
        try:
            assembler(target)
        except LabError as error:
            reasons[target] = f"{'aarch64-linux-gnu-gcc or ' * (target == 'aarch64')}{error}"
            if options.target or any(path.suffix == TARGETS[target].suffix for path in options.files):
                raise LabError(f"cannot audit {target}: {reasons[target]}") from None
    if not (options.target or options.kernel or options.files):
        others = (name for name in TARGETS if name not in ARCHITECTURES and (ROOT / "asm" / name).is_dir())
        reasons |= dict.fromkeys(others, "the audit does not know that architecture")
    return reasons


def _examine_all(kernels: Sequence[Kernel], objects: Path, *, static: bool) -> list[Result]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quiet_interrupt = (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(min(cores, len(kernels)), get_context("fork"), signal.signal, quiet_interrupt)
    try:
        jobs = [pool.submit(examine, kernel, objects, static=static) for kernel in kernels]
        for done, _ in enumerate(as_completed(jobs), 1):
            if sys.stderr.isatty():
                print(f"\raudited {done} of {len(jobs)}", end="", file=sys.stderr, flush=True)
        return [job.result() for job in jobs]
    finally:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        pool.shutdown(cancel_futures=True)


def main(lab: Path, arguments: list[str]) -> int:
    """Run `groestl-lab audit`, and return its exit status."""
    options = _parse(arguments)
    kernels = _choose(options)
    for kernel in kernels:
        _check_tags(kernel)
    left_out = _left_out(kernels, options)
    kernels = [kernel for kernel in kernels if kernel.architecture not in left_out]
    if not kernels:
        reasons = "; ".join(f"{target}: {reason}" for target, reason in left_out.items())
        raise LabError(f"nothing was audited: {reasons or f'there is no kernel in {ROOT}/asm'}")
    results = _examine_all(kernels, lab.parent / "generated", static=options.static)
    if options.format == "json":
        report.print_json(results, left_out)
    else:
        report.print_table(results, options.format)
        explanation = report.explanation(results, left_out, markdown=options.format == "markdown")
        print(explanation, end="", file=sys.stderr if options.format == "csv" else sys.stdout)
    return 0 if all(result.passed for result in results) else 1
