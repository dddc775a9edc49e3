"""The calls that a kernel is run with, and what an observer of its branches, addresses and crashes would see."""

import io
import random
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from ...kernels import Kernel
from .code import Code, Flow
from .findings import Finding, Property, Timing

_SLOT = 1 << 12
# One for each state, each array of pointers, and each lane's blocks and last block, between pages that fault.
SLOTS = [range(start, start + _SLOT) for start in range(_SLOT, 40 * _SLOT, 2 * _SLOT)]
WORKSPACE = SLOTS[-1].stop + _SLOT
_SECRET = 1 << 14


class Place(StrEnum):
    """Where each buffer lies in its slot."""

    START = "just after a page that faults"
    END = "just before a page that faults"
    ODD = "at odd addresses"


@dataclass(frozen=True)
class Call:
    """All that is public about a call."""

    entry: str
    blocks: int = 0
    last: bool = False
    place: Place = Place.START
    claimed: int | None = None  # the count, if it is not that of the blocks

    def __str__(self) -> str:
        count = "" if self.entry == "permute" else f" with a count of {self.blocks}{' and NULL' * (not self.blocks)}"
        return f"{self.entry}{count}, on buffers {self.place}"

    def arrange(self, kernel: Kernel, secret: bytes, base: int) -> tuple[dict[int, bytes], list[int]]:
        """Return the buffers of the workspace at `base` by address, and the four arguments."""
        block, slots, supply = kernel.bits // 4, iter(SLOTS), io.BytesIO(secret)
        buffers: dict[int, bytes] = {}

        def put(content: bytes, alignment: int = 1) -> int:
            offset = {Place.START: 0, Place.END: _SLOT - len(content), Place.ODD: alignment}[self.place]
            buffers[address := base + next(slots).start + offset] = content
            return address

        def message(count: int) -> int:
            if not count:
                return 0
            lanes = [put(supply.read(count * block)) for _ in range(kernel.lanes)]
            return lanes[0] if kernel.lanes == 1 else put(struct.pack(f"<{kernel.lanes}Q", *lanes), 8)

        states = put(supply.read(kernel.lanes * block))
        second = put(supply.read(kernel.lanes * block)) if self.entry == "permute" else message(self.blocks)
        return buffers, [states, second, self.claimed or self.blocks, message(self.last)]


_PLACED_CALLS = (
    *(Call("compress"), Call("finish")),
    *(Call(entry, 1, entry == "finish", place) for place in Place for entry in ("compress", "finish", "permute")),
)
_SECRET_CALLS = (
    *(Call("compress"), Call("compress", 2, place=Place.ODD)),
    *(Call("finish", 2), Call("finish", 0, True, Place.ODD), Call("permute")),
)
# For kernels with more paths than those calls take.
_MORE_CALLS = (
    *(Call(entry, blocks, True) for entry in ("compress", "finish") for blocks in (1, 3, 17)),
    *(Call("finish"), Call("permute", place=Place.ODD)),
)


class Crash(Exception):
    """The kernel did not return."""

    def __init__(self, what: str, address: int | None) -> None:
        super().__init__(what)
        self.finding = Finding(Property.BUFFERS, what, address)


class Tracer(Protocol):
    """A way to run a kernel."""

    method: str
    secrets: int  # how many it can afford for each call

    def trace(self, call: Call, secret: bytes) -> bytes:
        """Return pairs of 64-bit words: an instruction's address, and where it branched or what it addressed."""

    def survive(self, call: Call, secret: bytes) -> object:
        """Run a call that may well raise Crash."""


def _secrets(count: int) -> Iterator[bytes]:
    """Return contents for the buffers. Between them, every bit takes both values."""
    yield from (bytes(_SECRET), b"\xff" * _SECRET)
    generator = random.Random(1)
    for _ in range(count - 2):
        yield generator.randbytes(_SECRET)


def try_buffers(tracer: Tracer) -> Iterator[Finding]:
    """Raise Crash if the kernel strays from its buffers. With a count past 32 bits, it must run off their end."""
    *_, secret = _secrets(3)
    for call in _PLACED_CALLS:
        tracer.survive(call, secret)
    for entry in ("compress", "finish"):
        with suppress(Crash):
            tracer.survive(Call(entry, 1, place=Place.END, claimed=2**32 + 1), secret)
            yield Finding(Property.BUFFERS, f"{entry} takes a count of 2^32 + 1 for 1")


def _events(trace: bytes) -> Iterator[tuple[int, int]]:
    return struct.iter_unpack("<QQ", trace)


def _differences(code: Code, first: bytes, second: bytes) -> Iterator[Finding]:
    seen = set()
    for (site, value), (other_site, other) in zip(_events(first), _events(second), strict=False):
        if (site, value) != (other_site, other) and site not in seen:
            seen.add(site)
            instruction = code.instructions.get(site)
            what = "address" if instruction and instruction.flow is Flow.NEXT else "branch"
            yield Finding(Property.CONSTTIME, f"this {what} changes with the secret", site)
            if what == "branch" or site != other_site:  # from here on the traces are out of step
                return
    if not seen:
        yield Finding(Property.CONSTTIME, "the length of the trace changes with the secret")


def compare(tracer: Tracer, code: Code) -> Timing:
    """Trace each call with each secret. A branch that only ever goes one way could be waiting for a rare secret."""
    branches = [each for each in code.instructions.values() if each.flow is Flow.BRANCH]
    ways: dict[int, set[int]] = defaultdict(set)
    for calls in (_SECRET_CALLS, _MORE_CALLS):
        for call in calls:
            traces = (tracer.trace(call, secret) for secret in _secrets(tracer.secrets))
            first = next(traces)
            if (other := next((trace for trace in traces if trace != first), None)) is not None:
                return Timing(tracer.method, leaks=tuple(_differences(code, first, other)))
            for site, value in set(_events(first)):
                ways[site].add(value)
        one_way = [each.address for each in branches if not ways[each.address] >= set(each.successors)]
        if not one_way:
            break
    doubts = (Finding(Property.CONSTTIME, "no call took this branch both ways", address) for address in one_way)
    return Timing(tracer.method, doubts=tuple(doubts))
