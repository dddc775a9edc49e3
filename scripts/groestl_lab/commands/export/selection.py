"""Which targets and kernels a call names."""

import importlib
from collections.abc import Sequence
from types import ModuleType

from ...kernels import Kernel, find_kernels
from ...targets import TARGETS as CPUS
from ...targets import named, of_this_lab
from ...tools import ROOT, WrongCall, matches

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
    chosen_targets: Sequence[str], patterns: Sequence[str] | None, bits: set[int], api: str
) -> list[Kernel]:
    """Return the assembly kernels to export. Each pattern and each target must contribute."""
    names = choose_names(chosen_targets, patterns)
    one_message, has_portable = api in ("supercop", "rust"), api not in ("supercop", "none")
    kernels = [
        kernel
        for target in chosen_targets
        for kernel in find_kernels(ROOT / "asm", target)
        if kernel.name in names and kernel.bits in bits and (kernel.lanes == 1 or not one_message)
    ]
    kind = "one-message kernel" if one_message else "kernel"
    usable = [kernel.name for kernel in kernels] + [PORTABLE] * has_portable
    for pattern in patterns or ["*"]:
        if not any(matches(name, [pattern]) for name in usable):
            sizes = " or ".join(map(str, sorted(bits)))
            raise WrongCall(f"{pattern!r} matches no assembly {kind} of {sizes} bits, which --api {api} needs")
    for target in chosen_targets:
        if kernels and all(kernel.architecture != target for kernel in kernels):
            raise WrongCall(f"no --kernel matches a {kind} for {target}; there are {', '.join(_names(target))}")
    return kernels


def check_front(kernels: Sequence[Kernel], api: str) -> None:
    """Refuse kernels that a front would never call: it would run on the C fallback, unnoticed."""
    bits = (256,) if api == "monero" else (256, 512)
    for target in dict.fromkeys(kernel.architecture for kernel in kernels):
        if not any(each.architecture == target and each.lanes == 1 and each.bits in bits for each in kernels):
            sizes = " or ".join(map(str, bits))
            raise WrongCall(f"--api {api} calls one-message kernels of {sizes} bits, and none is chosen for {target}")
