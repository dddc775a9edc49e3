"""Outlines of the instructions that the prover does not know: all that one writes may depend on all that it reads.

That is enough for the audit, which asks where the secret can go. `prove` never uses them.
"""

# iced's stubs have types for its enumerations, but their values are plain integers.
# mypy: disable-error-code="arg-type"

import re
from dataclasses import replace
from functools import partial

import iced_x86 as iced
from iced_x86 import FlowControl, MemorySizeExt, OpAccess, Register

from ...proof import aarch64, integers, words, x86
from ...proof.algebra import SECRET
from ...proof.findings import Property
from ...proof.image import Layout
from ...proof.instructions import Instruction, Memory
from ...proof.instructions import Register as Part
from ...proof.integers import FLAGS, Test
from ...proof.linear import Number, Word, signed
from ...proof.machine import Machine
from ...proof.paths import Decoder
from .x86 import BIT_TESTS, WRITES, Operation, needs_alignment, operation, repeats

_NAMES = {number: re.sub(r"(?<=\d)l$", "b", name.lower()) for name, number in vars(Register).items() if name.isupper()}
_READS = (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE, OpAccess.COND_WRITE)
_UNBOUNDED = "uses memory at an address that is not known to be in bounds"


def _parts(*registers: int) -> list[Part]:
    """Return those of iced's registers that the machine has."""
    return [x86.REGISTERS[_NAMES[each]][1] for each in registers if _NAMES[each] in x86.REGISTERS]


def _x86_memory(image: Layout, raw: iced.Instruction, used: iced.UsedMemory) -> Memory | None:
    size = MemorySizeExt.size(used.memory_size)
    if raw.is_vsib or repeats(raw) or not size or raw.segment_prefix or raw.mnemonic in BIT_TESTS:
        return None
    offset = Number(signed(used.displacement))
    if raw.is_ip_rel_memory_operand:
        offset = image.pointer(range(raw.ip, raw.next_ip), raw.ip_rel_memory_address)
    parts = [(part, scale) for each, scale in ((used.base, 1), (used.index, used.scale)) for part in _parts(each)]
    return Memory(size, offset, tuple(parts), size if needs_alignment(raw) else 1)


def _x86_outline(image: Layout, details: Operation, m: Machine) -> None:
    raw = details.raw
    m.reveal("address", sum((part.read(m) for part in _parts(*details.addressing)), Word()))
    inputs = [part.read(m) for used in details.registers if used.access in _READS for part in _parts(used.register)]
    inputs += [m.registers[FLAGS]] if raw.rflags_read else []
    steps = words.blurred(8, *(part.read(m) for part in _parts(*details.addressing)))
    places = [(_x86_memory(image, raw, used), used.access) for used in details.memory]
    for place, access in places:
        if not place:
            m.fault(Property.BUFFERS, _UNBOUNDED, certain=False)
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


def _decode_x86(image: Layout, address: int) -> Instruction:
    if (known := x86.decode(image, address)).meaning:
        return known
    details = operation(image, address)
    return Instruction(details.raw.len, known.text, partial(_x86_outline, image, details))


def _aarch64_outline(text: str, m: Machine) -> None:
    name, _, operands = text.partition(" ")
    before, is_access, address = re.sub(r"\[\d\w*\]", "", operands).partition("[")
    named, addressing = (
        [
            re.sub("^w", "x", re.sub("^[bhsdq](?=\\d)", "v", each))
            for each in re.findall(r"\b(?:[wxbhsdqv]\d+|sp)\b", part)
        ]
        for part in (before, address)
    )
    only_compares = re.fullmatch(r"f?c?cm[np]e?|tst|msr", name)
    replaces = not only_compares and re.match(r"[wx]\d", operands) and not name.startswith(("bf", "aut", "pac", "xpac"))
    inputs = [m.registers[each] for each in named[bool(replaces) :]]
    inputs += [m.registers[FLAGS]] if re.fullmatch(r"b\.\w+|f?c(s|c|in|neg).*|(adc|sbc|ngc)s?|mrs", name) else []
    written = [] if only_compares else named[:1]
    if is_access:
        m.reveal("address", sum((m.registers[each] for each in addressing), Word()))
        m.fault(Property.BUFFERS, _UNBOUNDED, certain=False)
        only_reads = re.fullmatch(r"ld(\dr?|[nx]?p|[uta]?rs?[bhw]?|psw)|prfu?m", name)
        if not only_reads and m.split_pointer(m.number(m.registers[addressing[0]]) or Number())[0] in m.shared.views:
            raise m.stuck(Property.ABI, "this store to the stack is not known, so the frame cannot be followed")
        written, inputs = [] if name.startswith("st") else named, [(SECRET,)]
        if not address.endswith("]"):  # writeback
            m.registers[addressing[0]] = words.blurred(8, *(m.registers[each] for each in addressing))
    result = words.blurred(16, *inputs)
    if name.startswith("b."):
        integers.branch(m, result[0], int(operands.lstrip("#"), 0))
    m.registers |= {each: result[: len(m.registers[each])] for each in written}
    if only_compares or re.fullmatch(r"(add|sub|adc|sbc|and|bic|neg|ngc)s", name):
        integers.set_flags(m, (), Test.NOTHING, result)


def _decode_aarch64(image: Layout, address: int) -> Instruction:
    known = aarch64.decode(image, address)
    return known if known.meaning else Instruction(4, known.text, partial(_aarch64_outline, known.text))


DECODERS: dict[str, Decoder] = {"x86_64": _decode_x86, "aarch64": _decode_aarch64}
