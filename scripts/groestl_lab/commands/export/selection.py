"""Which targets and kernels a call names."""

import importlib
from collections.abc import Iterable, Sequence
from types import ModuleType

from ...kernels import Kernel, find_kernels
from ...targets import TARGETS as CPUS
from ...targets import named, of_this_lab
from ...tools import ROOT, WrongCall, matches
from . import lean
from .sources import Front

DEVICES = ("avr", "rtl")  # each has a module here that writes its own folder
TARGETS = (*CPUS, *DEVICES)
PORTABLE = "portable"


def device(target: str) -> ModuleType:
    """Return the module that exports for a microcontroller or for hardware."""
    return importlib.import_module(f"{__package__}.{target}")


def targets(lists: Sequence[str] | None) -> list[str]:
    """Return the targets of the --target options, in a fixed order."""
    words = ",".join(lists or [of_this_lab()]).split(",")
    names = list(map(named, words))
    for word in names:
        if word not in TARGETS:
            raise WrongCall(f"there are no kernels for {word!r}; --target takes {', '.join(TARGETS)}")
        if word in DEVICES and len(set(names)) > 1:
            raise WrongCall(f"--target {word} needs a folder of its own")
    return [target for target in TARGETS if target in names]


def _names(target: str) -> list[str]:
    if target in DEVICES:
        return list(device(target).names(ROOT))
    return [*dict.fromkeys(kernel.name for kernel in find_kernels(ROOT / "asm", target)), PORTABLE]


def choose_names(chosen_targets: Sequence[str], patterns: Sequence[str] | None) -> list[str]:
    """Return the names that match. Each pattern must match one."""
    names = list(dict.fromkeys(name for target in chosen_targets for name in _names(target)))
    for pattern in patterns or ["*"]:
        if any(matches(name, [pattern]) for name in names):
            continue
        others = [target for target in TARGETS if any(matches(name, [pattern]) for name in _names(target))]
        advice = f"--target {' or '.join(others)} has one" if others else f"there are {', '.join(names) or 'none'}"
        raise WrongCall(f"no kernel for {' or '.join(chosen_targets)} matches {pattern!r}; {advice}")
    return [name for name in names if matches(name, patterns)]


def choose_kernels(
    chosen_targets: Sequence[str], patterns: Sequence[str] | None, bits: set[int], front: Front, is_lean: bool
) -> list[Kernel]:
    """Return the assembly kernels to export. Each pattern and each target must contribute."""
    names = choose_names(chosen_targets, patterns)
    only_reached = is_lean or not front.fallback  # else the whole library comes along
    if only_reached and not (bits := bits & set(front.families)):
        raise WrongCall(f"--api {front.name} calls only kernels of {_sizes(front.families)} bits")
    kernels = [
        kernel
        for target in chosen_targets
        for kernel in find_kernels(ROOT / "asm", target)
        if kernel.name in names and kernel.bits in bits and (front.reaches(kernel) or not only_reached)
        if patterns or not is_lean or matches(kernel.name, lean.KERNELS.get(target))
    ]
    kind = "one-message kernel" if only_reached and not front.batches else "kernel"
    usable = [kernel.name for kernel in kernels] + [PORTABLE] * front.fallback
    for pattern in patterns or ["*"]:
        if not any(matches(name, [pattern]) for name in usable):
            raise WrongCall(
                f"{pattern!r} matches no assembly {kind} of {_sizes(bits)} bits, which --api {front.name} needs"
            )
    for target in chosen_targets if kernels else []:
        own = [kernel for kernel in kernels if kernel.architecture == target]
        if not own:
            raise WrongCall(f"no --kernel matches a {kind} for {target}; there are {', '.join(_names(target))}")
        if front.entries and not any(kernel.lanes == 1 and front.reaches(kernel) for kernel in own):
            raise WrongCall(
                f"--api {front.name} calls one-message kernels of {_sizes(front.families)} bits, "
                f"and none is chosen for {target}"
            )
    return kernels


def _sizes(bits: Iterable[int]) -> str:
    return " or ".join(map(str, sorted(bits)))
