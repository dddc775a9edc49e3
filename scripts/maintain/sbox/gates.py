"""Circuits of two-input gates, and short XOR programs for linear maps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from statistics import fmean
from typing import NamedTuple

TRIES = 60
LEVEL_COST = 2  # in gates: the round waits for its longest paths


class Gate(NamedTuple):
    """`result = left OP right`. NOT_AND complements `left`."""

    op: str
    result: str
    left: str
    right: str


@dataclass
class Circuit:
    """Gates in an order that can be evaluated."""

    gates: list[Gate] = field(default_factory=list)
    depths: dict[str, int] = field(default_factory=dict)

    def depth(self, signal: str) -> int:
        """Count the gates on the longest path from an input."""
        return self.depths.get(signal, 0)

    def add(self, op: str, result: str, left: str, right: str) -> str:
        """Append a gate. A result that ends in `#` gets the next free number there."""
        if result.endswith("#"):
            result = f"{result[:-1]}{sum(name.rstrip('0123456789') == result[:-1] for name in self.depths)}"
        self.gates.append(Gate(op, result, left, right))
        self.depths[result] = 1 + max(self.depth(left), self.depth(right))
        return result

    def rename(self, old: str, new: str) -> None:
        """Give a signal another name."""
        self.gates = [Gate(*(new if name == old else name for name in gate)) for gate in self.gates]
        self.depths[new] = self.depths[old]

    def add_sum(self, terms: Iterable[str], helper: str) -> str:
        """Append the shallowest tree of XORs."""
        rest = sorted(terms, key=self.depth)
        while len(rest) > 1:
            rest = sorted([self.add("SUM", helper, *rest[:2]), *rest[2:]], key=self.depth)
        return rest[0]


Step = tuple[int, int]  # two known bit vectors, whose sum becomes known


def xor_program(width: int, targets: Sequence[int], random: Random) -> list[Step]:
    """Return few steps that make every target from the unit vectors: greedily, within a random depth."""
    limit = random.randint(4, 7)
    depths = {1 << i: 0 for i in range(width)}
    steps = []
    while missing := [target for target in targets if target not in depths]:
        usable = {vector for vector, depth in depths.items() if depth < limit}
        pairs = [(a, b) for a, b in combinations(sorted(usable), 2) if a ^ b not in depths]
        random.shuffle(pairs)
        levels = {pair: 1 + max(depths[pair[0]], depths[pair[1]]) for pair in pairs}
        if ready := [(a, b) for a, b in pairs if a ^ b in missing]:
            a, b = min(ready, key=levels.__getitem__)
        else:  # a helper that brings the most targets within one step, give or take one
            helpers = [pair for pair in pairs if levels[pair] < limit]
            a, b = max(helpers, key=lambda p: sum(p[0] ^ p[1] ^ t in usable for t in missing) + 1.5 * random.random())
        depths[a ^ b] = levels[a, b]
        steps.append((a, b))
    needed = set(targets)
    for a, b in reversed(steps):
        if a ^ b in needed:
            needed |= {a, b}
    return [(a, b) for a, b in steps if a ^ b in needed]


def _append_best(circuit: Circuit, append: Callable[[Circuit], list[str]]) -> list[str]:
    """Try a random construction many times, and keep the one with the fewest gates and levels."""
    trials = [Circuit(list(circuit.gates), dict(circuit.depths)) for _ in range(TRIES)]
    best, results = min(
        ((trial, append(trial)) for trial in trials),
        key=lambda pair: len(pair[0].gates) + LEVEL_COST * fmean(map(pair[0].depth, pair[1])),
    )
    circuit.gates, circuit.depths = best.gates, best.depths
    return results


def spread(circuit: Circuit, inputs: Sequence[str], forms: dict[str, int], helper: str, random: Random) -> list[str]:
    """Append gates for many sums of few inputs. Bit i of a form selects input i. Return the sums' signals."""
    names = {form: name for name, form in forms.items()}

    def append(trial: Circuit) -> list[str]:
        signals = {1 << i: name for i, name in enumerate(inputs)}
        for a, b in xor_program(len(inputs), list(names), random):
            signals[a ^ b] = trial.add("SUM", names.get(a ^ b, helper), signals[a], signals[b])
        return [signals[form] for form in forms.values()]

    return _append_best(circuit, append)


def gather(circuit: Circuit, weights: dict[str, int], outputs: Sequence[str], helper: str, random: Random) -> None:
    """Append gates for few sums of many signals. Bit i of a weight adds its signal to output i.

    This is the transpose of `spread`, so it runs that program backwards.
    """

    def append(trial: Circuit) -> list[str]:
        terms: dict[int, list[str]] = {}
        for signal, weight in weights.items():
            terms.setdefault(weight, []).append(signal)
        for a, b in reversed(xor_program(len(outputs), list(terms), random)):
            signal = trial.add_sum(terms[a ^ b], helper)
            terms.setdefault(a, []).append(signal)
            terms.setdefault(b, []).append(signal)
        return [trial.add_sum(terms[1 << i], helper) for i in range(len(outputs))]

    for signal, output in zip(_append_best(circuit, append), outputs, strict=True):
        circuit.rename(signal, output)
