"""An x86-64 kernel as another project would assemble it: with a prefix, and for Win64."""

import struct
from collections.abc import Iterator

from iced_x86 import Register

from ...kernels import Kernel, assemble
from ...proof.contracts import REQUIRED
from ...proof.findings import Finding, Property
from ...proof.image import Layout, Relocation, Symbol
from ...proof.x86 import WIN64
from . import flow, linkage, x86, x86_outlines
from .code import Code, Flow, follow
from .linkage import PREFIX

_WINDOWS_PAGE = 4096


class _Coff(Layout):
    """A Win64 object, relocated."""

    _SECTION, _SYMBOL, _RELOCATION = map(struct.Struct, ("<8s8xIII4xH2xI", "<8sIh2xBB", "<IIH"))
    _EXECUTE, _WRITE, _EXTERNAL, _REL32 = 1 << 29, 1 << 31, 2, 4

    def __init__(self, content: bytes) -> None:
        super().__init__()
        section_count, table, symbol_count = struct.unpack_from("<2xH4xII", content)
        relocations: list[tuple[int, int, int]] = []
        for name, size, data, first, count, flags in self._SECTION.iter_unpack(content[20 : 20 + 40 * section_count]):
            name, data = name.rstrip(b"\0").decode(errors="replace"), content[data : data + size]
            rights = {"executable": bool(flags & self._EXECUTE), "writable": bool(flags & self._WRITE)}
            start = self.add_section(name, data, 1, **rights).span.start
            found = self._RELOCATION.iter_unpack(content[first : first + 10 * count])
            relocations += [(start + offset, symbol, kind) for offset, symbol, kind in found]
        places, index = {}, 0
        while index < symbol_count:
            name, value, section, storage, extra = self._SYMBOL.unpack_from(content, table + 18 * index)
            if name.startswith(bytes(4)):  # a long one, in the strings after the table
                start = table + 18 * symbol_count + int.from_bytes(name[4:], "little")
                name = content[start : content.index(0, start)]
            if section > 0:
                address = self.sections[section - 1].span.start + value
                places[index] = self.sections[section - 1], address
                text = name.rstrip(b"\0").decode(errors="replace")
                self.symbols.append(Symbol(text, range(address, address), False, storage == self._EXTERNAL))
            index += 1 + extra
        for at, to, kind in (each for each in relocations if each[1] in places):
            target = (
                places[to][1] + struct.unpack_from("<i", self.memory, at)[0] - 4 * (kind == self._REL32)
            )  # as in ELF
            self.relocations[at] = Relocation(str(kind), places[to][0], target)
            struct.pack_into("<I", self.memory, at, (target - at * (kind == self._REL32)) % (1 << 32))
        tables = b"".join(
            self.memory[each.span.start : each.span.stop] for each in self.sections if each.name == ".pdata"
        )
        self.unwindable = [range(*ends) for ends in struct.iter_unpack("<II4x", tables[: len(tables) // 12 * 12])]


def _on_win64(code: Code, findings: list[Finding]) -> Iterator[Finding]:
    """The addresses would mean nothing in the ELF object, so the first instruction goes into the message."""
    last_to_first = sorted(findings, key=lambda each: -(each.address or 0))
    for message, address in {each.message: each.address for each in last_to_first}.items():
        instruction = code.instructions.get(address or 0)
        yield Finding(Property.PORTS, f"on Win64, {message}" + (f" (`{instruction.text}`)" if instruction else ""))


def check(kernel: Kernel) -> Iterator[Finding]:
    """Find what would go wrong on Windows, or with a prefix."""
    coff = _Coff(assemble(kernel, "-f", "win64", f"-DPREFIX={PREFIX}"))
    yield from linkage.unprefixed(coff)
    entries = coff.entries(kernel.symbol) | coff.entries(PREFIX + kernel.symbol)
    code = follow(coff, entries.values(), x86.decode)
    missing = (Finding(Property.PORTS, f"{entry} is missing") for entry in REQUIRED if entry not in entries)
    if not (findings := [*missing, *code.dead_ends]):
        operations = x86.operations(coff, code)
        outcome = flow.follow(kernel, coff, entries, x86_outlines.decode, WIN64)
        findings = [*(each for each in outcome.findings if each.about is Property.ABI), *linkage.writable_data(coff)]
        if outcome.stack_bytes > _WINDOWS_PAGE:
            findings.append(Finding(Property.PORTS, "a frame larger than a page can step over the stack's guard"))
        for address, operation in operations.items():
            moves_stack = Register.RSP in (each.register for each in operation.registers if each.access in x86.WRITES)
            moves_stack &= code.instructions[address].flow is not Flow.RETURN
            if moves_stack and not any(address in span for span in coff.unwindable):
                findings.append(Finding(Property.PORTS, "a function with a frame has no entry in .pdata", address))
    yield from _on_win64(code, findings)
