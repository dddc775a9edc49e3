"""Assemble a kernel as another project would: with a prefix, for Win64, or for a CPU that is not its own."""

import struct
from collections.abc import Iterator

from iced_x86 import Register

from ...kernels import Kernel, assemble
from ...proof.contracts import REQUIRED
from ...proof.findings import Finding, Property
from ...proof.image import Image, Layout, Relocation, Symbol
from ...proof.x86 import WIN64
from ...tools import LabError
from . import flow, linkage, x86
from .code import Code, Flow, follow

_PREFIX = "acme_"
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
            target = places[to][1] + struct.unpack_from("<i", self.memory, at)[0]
            self.relocations[at] = Relocation(str(kind), places[to][0], target)
            struct.pack_into("<I", self.memory, at, (target - (at + 4) * (kind == self._REL32)) % (1 << 32))
        tables = b"".join(
            self.memory[each.span.start : each.span.stop] for each in self.sections if each.name == ".pdata"
        )
        self.unwindable = [range(*ends) for ends in struct.iter_unpack("<II4x", tables[: len(tables) // 12 * 12])]


def _unprefixed(layout: Layout) -> Iterator[Finding]:
    for symbol in layout.symbols:
        if symbol.exported and not symbol.name.startswith(_PREFIX):
            yield Finding(Property.SYMBOLS, f"-DPREFIX does not rename {symbol.name}")


def _on_win64(code: Code, findings: list[Finding]) -> Iterator[Finding]:
    """The addresses would mean nothing in the ELF object, so the first instruction goes into the message."""
    for message, address in {
        each.message: each.address for each in sorted(findings, key=lambda each: -(each.address or 0))
    }.items():
        instruction = code.instructions.get(address or 0)
        yield Finding(Property.PORTS, f"on Win64, {message}" + (f" (`{instruction.text}`)" if instruction else ""))


def _win64(kernel: Kernel) -> Iterator[Finding]:
    coff = _Coff(assemble(kernel, "-f", "win64", f"-DPREFIX={_PREFIX}"))
    yield from _unprefixed(coff)
    entries = coff.entries(kernel.symbol) | coff.entries(_PREFIX + kernel.symbol)
    code = follow(coff, entries.values(), x86.decode)
    missing = (Finding(Property.PORTS, f"{entry} is missing") for entry in REQUIRED if entry not in entries)
    if not (findings := [*missing, *code.dead_ends]):
        operations = x86.operations(coff, code)
        outcome = flow.follow(kernel, coff, entries, WIN64)
        findings = [*(each for each in outcome.findings if each.about is Property.ABI), *linkage.writable_data(coff)]
        if outcome.stack_bytes > _WINDOWS_PAGE:
            findings.append(Finding(Property.PORTS, "a frame larger than a page can step over the stack's guard"))
        for address, operation in operations.items():
            moves_stack = Register.RSP in (each.register for each in operation.registers if each.access in x86.WRITES)
            moves_stack &= code.instructions[address].flow is not Flow.RETURN
            if moves_stack and not any(address in span for span in coff.unwindable):
                findings.append(Finding(Property.PORTS, "a function with a frame has no entry in .pdata", address))
    yield from _on_win64(code, findings)


def _another_cpu(kernel: Kernel) -> Iterator[Finding]:
    yield from _unprefixed(Image(assemble(kernel, f"-DPREFIX={_PREFIX}")))
    empty = Image(assemble(kernel, "-U__aarch64__"))
    if empty.code_bytes:
        yield Finding(Property.PORTS, "no `#if` keeps the code out of a build for another CPU")
    for finding in linkage.executable_stack(empty):
        yield Finding(Property.PORTS, f"in a build for another CPU, {finding.message}")


def check(kernel: Kernel) -> list[Finding]:
    """Find what would go wrong in those builds."""
    is_x86 = kernel.architecture == "x86_64"
    try:
        return list(_win64(kernel) if is_x86 else _another_cpu(kernel))
    except LabError as error:
        return [Finding(Property.PORTS, f"{'for Win64' if is_x86 else 'with a prefix, or for another CPU'}, {error}")]
