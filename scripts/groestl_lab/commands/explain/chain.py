"""The dependency bound: the longest chain of latencies that one pass through a loop hands to the next.

llvm-mca gives each instruction's latency, but not its operands' roles, so those are read from the text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ...pipeline import mca
from ...pipeline.loops import Loop
from ...pipeline.mca import Model

PASSES = 48  # a multiple of the short periods with which a chain may wander through the registers

_X86_REGISTER = re.compile(r"%(\w+)")
_X86_NO_RESULT = re.compile(r"(cmp|test|bt)[bwlq]?$|j|nop|push|prefetch")
_X86_OVERWRITES = re.compile(r"mov(?![lh]p)|lea|pshuf(d|w|[lh]w)|pmov|pextr|pabs|pop|rorx|s[ah][lr]x|andn[lq]|bextr")
_AVX_ACCUMULATES = re.compile(r"vpternlog|vperm[it]2|vpsh[lr]dv|vp?gather")
_X86_ZEROES = re.compile(r"v?p?xor")

_ARM_REGISTER = re.compile(r"\b([xwrvqdsbh])(\d+)\b|\b(sp|lr)\b")
_ARM_NO_RESULT = re.compile(r"v?st|cm[pn]$|tst$|ccmp|b(\.?(eq|ne|[hl][sio]|[gl][te]|mi|pl))?$|[ct]bn?z|nop|prfm|pld")
_ARM_ACCUMULATES = re.compile(r"aes[ed]$|v?(tbx|bsl|bit|bif|sli|sri|ml[as]$)|[usv]r?sra|bfi|bfxil|mov[kt]")
_ARM_EXCHANGES = re.compile(r"v(zip|uzp|trn|swp)")


@dataclass(frozen=True)
class Flow:
    """Where an instruction's values come from and go. An address is the text of a memory operand."""

    reads: frozenset[str]
    writes: frozenset[str]
    address: str = ""
    pointers: frozenset[str] = frozenset()  # the registers in the address
    stores: bool = False
    moves_pointer: bool = False
    swaps: bool = False  # the two registers that it reads
    load_form: str = ""  # the kind of register, if the instruction both loads and computes


def split(instruction: str) -> tuple[str, list[str]]:
    """Return the mnemonic and the operands."""
    mnemonic, _, rest = instruction.partition(" ")
    operands = re.findall(r"(?:\([^)]*\)|\[[^]]*\]|\{[^}]*\}|[^,])+", rest)
    return mnemonic, [operand.strip() for operand in operands]


def _x86_registers(*operands: str) -> frozenset[str]:
    def whole(name: str) -> str:
        name = re.sub(r"^[xyz]mm", "v", name)
        name = re.sub(r"^(r\d+)[dwb]$", r"\1", name)
        return re.sub(r"^[re]?(?:([abcd])[xlh]|([sd]i|[sb]p)l?)$", r"\1\2", name)

    return frozenset(whole(name) for operand in operands for name in _X86_REGISTER.findall(operand))


def _x86_flow(instruction: str) -> Flow:
    mnemonic, operands = split(instruction)
    address = next((operand for operand in operands if "(" in operand and not mnemonic.startswith("lea")), "")
    pointers = _x86_registers(address)
    values = [operand for operand in operands if operand != address]
    if not operands or _X86_NO_RESULT.match(mnemonic):
        return Flow(_x86_registers(*values), frozenset(), address, pointers)
    if mnemonic.startswith("xchg") and not address:
        return Flow(_x86_registers(*values), frozenset(), swaps=True)
    if operands[-1] == address:
        return Flow(_x86_registers(*values), frozenset(), address, pointers, stores=True)

    result, _, mask = values.pop().partition("{")
    if mnemonic.startswith(("v", "k")):
        accumulates = bool(_AVX_ACCUMULATES.match(mnemonic)) or (bool(mask) and "{z}" not in mask)
    else:
        accumulates = not _X86_OVERWRITES.match(mnemonic)
    values += [result] * accumulates
    if _X86_ZEROES.match(mnemonic) and len(values) == 2 and values[0] == values[1]:
        values = []
    vector = re.match(r"%([xyz]?mm)", result)
    load_form = "" if not address or not _x86_registers(*values) else vector[1] if vector else "integer"
    return Flow(_x86_registers(*values, mask), _x86_registers(result), address, pointers, load_form=load_form)


def _arm_registers(architecture: str, *operands: str) -> frozenset[str]:
    names = set()
    for kind, number, special in _ARM_REGISTER.findall(" ".join(operands)):
        if special or kind in "xwr":
            names.add(special or f"r{number}")
        elif architecture == "aarch64" or kind == "d":
            names.add(f"v{number}")
        else:  # on ARMv7, a q register is two d registers, and an s register half of one
            names |= {f"v{2 * int(number) + half}" for half in (0, 1)} if kind == "q" else {f"v{int(number) // 2}"}
    return frozenset(names)


def _arm_flow(instruction: str, architecture: str) -> Flow:
    mnemonic, operands = split(instruction)
    at = next((i for i, operand in enumerate(operands) if operand.startswith("[")), len(operands))
    values, address = operands[:at], ", ".join(operands[at:])
    moves_pointer = address.endswith("!") or len(operands) > at + 1
    results = 1
    if _ARM_NO_RESULT.match(mnemonic):
        results = 0
    elif address or _ARM_EXCHANGES.match(mnemonic):
        results = len(values)
    elif architecture == "armv7" and mnemonic == "vmov" and len(values) == 3 and values[0].startswith("r"):
        results = 2
    one_lane = bool(results and values and re.search(r"\[\d+\]", values[0]))
    accumulates = one_lane or _ARM_ACCUMULATES.match(mnemonic) or _ARM_EXCHANGES.match(mnemonic)
    return Flow(
        _arm_registers(architecture, *values[0 if accumulates else results :]),
        _arm_registers(architecture, *values[:results]),
        address,
        _arm_registers(architecture, address),
        stores=mnemonic.startswith(("st", "vst")),
        moves_pointer=moves_pointer,
    )


def flow_of(instruction: str, architecture: str) -> Flow:
    """Read an instruction as llvm-objdump prints it."""
    return _x86_flow(instruction) if architecture in ("x86_64", "i386") else _arm_flow(instruction, architecture)


@cache
def _load_latencies(model: Model) -> Mapping[str, int]:
    """Return what a memory operand adds to a latency. Register operands do not wait for that part."""
    forms = {"integer": "xorl {}, %eax", "mm": "pxor {}, %mm0", "xmm": "pxor {}, %xmm0"}
    forms |= {"ymm": "vpxor {}, %ymm0, %ymm0"}
    lines = []
    for form, line in forms.items():
        lines += [line.format("(%ecx)"), line.format("%ecx" if form == "integer" else f"%{form}1")]
    latencies = mca.analyse(Loop("probe", 1, tuple(lines)), model).latencies
    added = {form: latencies[2 * i] - latencies[2 * i + 1] for i, form in enumerate(forms)}
    return added | {"zmm": added["ymm"]}  # a model without AVX-512 could not be asked


def _flows(loop: Loop, architecture: str) -> list[Flow]:
    return [flow_of(instruction, architecture) for instruction in loop.instructions]


def _changing(flows: Iterable[Flow]) -> set[str]:
    return {name for flow in flows for name in flow.writes | (flow.pointers if flow.moves_pointer else set())}


def loses_track(loop: Loop, architecture: str) -> bool:
    """Say whether the loop stores through a pointer that moves. The bound does not follow those values."""
    flows = _flows(loop, architecture)
    changing = _changing(flows)
    return any(flow.stores and flow.pointers & changing for flow in flows)


class _Link(NamedTuple):
    """A value: when it is ready, which instruction of which pass made it, and the operand that it waited for."""

    ready: float = 0
    turn: int = -1
    place: int = -1
    before: "_Link | None" = None


def longest_chain(loop: Loop, model: Model, latencies: Sequence[int]) -> tuple[float, set[int]]:
    """Return the cycles of one pass on a core with no limit but the latencies, and no cost for a trip to memory.

    With them come the indices of the instructions that the chain runs through in one pass.
    """
    flows = _flows(loop, model.architecture)
    changing = _changing(flows)
    homes = {name: name for flow in flows for name in flow.reads | flow.writes | flow.pointers}  # these trade places
    values: dict[object, _Link] = defaultdict(_Link)  # by home, or by slot in memory
    ends = []
    for turn in range(2 * PASSES):
        for index, (flow, latency) in enumerate(zip(flows, latencies, strict=True)):
            if flow.swaps:
                names = sorted(flow.reads)
                homes.update(zip(names, [homes[name] for name in reversed(names)], strict=True))
                continue
            pointers = frozenset(homes[name] for name in flow.pointers)
            is_fixed = flow.address and not flow.pointers & changing
            slots = [(_X86_REGISTER.sub("", flow.address), pointers)] if is_fixed else []
            own = max(latency - _load_latencies(model)[flow.load_form], 1) if flow.load_form else latency
            waits = [(values[homes[name]], 0 if flow.stores else own) for name in flow.reads]
            waits += [(values[name], latency) for name in pointers]
            waits += [(values[slot], own if flow.load_form else 0) for slot in slots if not flow.stores]
            last, wait = max(waits, key=lambda each: (each[0].ready + each[1], each[0][1:3]), default=(_Link(), 0))
            for result in slots if flow.stores else [homes[name] for name in flow.writes]:
                values[result] = _Link(last.ready + wait, turn, index, last)
        ends.append(max(values.values(), key=lambda link: link[:3], default=_Link()))
    link, path = ends[-1], set()
    while link.before and link.turn >= PASSES:
        path |= {link.place} if link.turn == PASSES else set()
        link = link.before
    return (ends[-1].ready - ends[PASSES - 1].ready) / PASSES, path
