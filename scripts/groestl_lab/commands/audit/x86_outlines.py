"""Outlines of x86-64 instructions that the prover does not know: all that one writes may depend on all it reads.

That is enough for the audit, which asks where the secret can go. `prove` never uses them.
"""

# iced's stubs have types for its enumerations, but their values are plain integers.
# mypy: disable-error-code="arg-type"

import re
from dataclasses import replace
from functools import partial

import iced_x86 as iced
from iced_x86 import FlowControl, MemorySizeExt, OpAccess, Register

from ...proof import integers, words, x86
from ...proof.algebra import SECRET
from ...proof.image import Layout
from ...proof.instructions import Instruction, Memory, Unknown
from ...proof.instructions import Register as Part
from ...proof.integers import FLAGS, Test
from ...proof.linear import Number, Word, signed
from ...proof.machine import Machine
from .flow import unplaced
from .x86 import BIT_TESTS, WRITES, Operation, needs_alignment, operation, repeats

_NAMES = {number: re.sub(r"(?<=\d)l$", "b", name.lower()) for name, number in vars(Register).items() if name.isupper()}
_READS = (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE, OpAccess.COND_WRITE)


def _parts(*registers: int) -> list[Part]:
    """Return those of iced's registers that the machine has."""
    return [x86.REGISTERS[_NAMES[each]][1] for each in registers if _NAMES[each] in x86.REGISTERS]


def _memory(image: Layout, raw: iced.Instruction, used: iced.UsedMemory) -> Memory | None:
    size = MemorySizeExt.size(used.memory_size)
    if raw.is_vsib or repeats(raw) or not size or raw.segment_prefix or raw.mnemonic in BIT_TESTS:
        return None
    offset = Number(signed(used.displacement))
    if raw.is_ip_rel_memory_operand:
        try:
            offset = image.pointer(range(raw.ip, raw.next_ip), raw.ip_rel_memory_address)
        except Unknown:
            return None
    parts = [(part, scale) for each, scale in ((used.base, 1), (used.index, used.scale)) for part in _parts(each)]
    return Memory(size, offset, tuple(parts), size if needs_alignment(raw) else 1)


def _outline(image: Layout, details: Operation, m: Machine) -> None:
    raw = details.raw
    m.reveal("address", sum((part.read(m) for part in _parts(*details.addressing)), Word()))
    inputs = [part.read(m) for used in details.registers if used.access in _READS for part in _parts(used.register)]
    inputs += [m.registers[FLAGS]] if raw.rflags_read else []
    steps = words.blurred(8, *(part.read(m) for part in _parts(*details.addressing)))
    places = [(_memory(image, raw, used), used.access) for used in details.memory]
    for place, access in places:
        if not place:
            m.shared.report(unplaced(m.at))
        if access in _READS:
            inputs.append(place.read(m) if place else (SECRET,))
    result = words.blurred(64, *inputs)
    if raw.flow_control == FlowControl.CONDITIONAL_BRANCH:
        integers.branch(m, result[0], raw.near_branch_target)
    elif repeats(raw) and raw.rflags_modified:
        m.reveal("branch", result)
    for place, access in places:
        if place and access in WRITES:
            place.write(m, result)
    for used in details.registers:
        for part in _parts(used.register) if used.access in WRITES else ():
            keeps = part.name.startswith("xmm") and raw.encoding == iced.EncodingKind.LEGACY
            only_steps = raw.is_string_instruction and part.name != "rax"
            replace(part, clears=part.clears and not keeps).write(m, steps if only_steps else result)
    if raw.rflags_modified:
        integers.set_flags(m, (), Test.NOTHING, result, m.registers[FLAGS])
    named = " ".join(_NAMES[raw.op_register(n)] for n in range(raw.op_count))
    m.owed |= {debt for debt, signs in x86.DEBTS.items() if signs.search(named)}


def decode(image: Layout, address: int) -> Instruction:
    """Return an instruction with its meaning, or else its outline."""
    if (known := x86.decode(image, address)).meaning:
        return known
    details = operation(image, address)
    return Instruction(details.raw.len, known.text, partial(_outline, image, details))
