"""A kernel's ELF object, read back: its functions, labels, tables and unwind data."""

import io
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile

from ...kernels import Kernel, assemble
from ...tools import LabError

# DWARF's call-frame instructions, by opcode. From 0x40 on, the low six bits are an operand.
_NOP, _ADVANCES, _OFFSETS = 0x00, (0x02, 0x03, 0x04, 0x40), (0x05, 0x11, 0x80)
_PLAIN = {
    0x06: "restore",
    0x0A: "remember_state",
    0x0B: "restore_state",
    0x0C: "def_cfa",
    0x0D: "def_cfa_register",
    0x0E: "def_cfa_offset",
    0x2D: "negate_ra_state",
    0xC0: "restore",
}


@dataclass(frozen=True)
class Function:
    """An entry point, or a local subroutine."""

    name: str
    start: int
    end: int
    is_entry: bool


@dataclass(frozen=True)
class Reference:
    """A relocation in the code."""

    kind: int
    symbol: str  # or the section's name
    offset: int  # from the start of the section; on i386 the code holds a further addend


@dataclass(frozen=True)
class Object:
    """All offsets are from the start of the code or of the tables."""

    kernel: Kernel
    code: bytes
    tables: bytes
    table_alignment: int
    functions: list[Function]
    code_labels: dict[int, list[str]]
    table_labels: dict[int, list[str]]
    references: dict[int, Reference]
    unwind: dict[int, list[str]]  # the .cfi directives that follow the instruction which ends there

    def refuse(self, reason: str) -> LabError:
        """Return the error for a kernel that cannot be rewritten."""
        return LabError(f"{self.kernel.source} cannot be rewritten for the GNU assembler: {reason}")


def _unwind(kernel: Kernel, elf: Any, functions: list[Function]) -> dict[int, list[str]]:
    entries = elf.get_dwarf_info(relocate_dwarf_sections=False).EH_CFI_entries() if elf.has_dwarf_info() else []
    frames: list[Any] = [entry for entry in entries if isinstance(entry, FDE)]
    if [frame["address_range"] for frame in frames] != [function.end - function.start for function in functions]:
        raise LabError(f"{kernel.source}: each function needs a size and unwind data, which abi.inc provides")
    directives = defaultdict(list)
    for function, frame in zip(functions, frames, strict=True):
        at = function.start
        for instruction in frame.instructions:
            opcode, operands = instruction.opcode & 0xC0 or instruction.opcode, instruction.args
            if opcode in _ADVANCES:
                at += operands[0] * frame.cie["code_alignment_factor"]
            elif opcode in _OFFSETS:
                directives[at].append(f".cfi_offset {operands[0]}, {operands[1] * frame.cie['data_alignment_factor']}")
            elif opcode in _PLAIN:
                directives[at].append(f".cfi_{_PLAIN[opcode]} {', '.join(map(str, operands))}".strip())
            elif opcode != _NOP:
                raise LabError(f"{kernel.source}: its unwind data has opcode {opcode:#x}, which export does not know")
    return dict(directives)


def _read(kernel: Kernel, elf: Any) -> Object:
    sections = list(elf.iter_sections())
    for section in sections:
        is_loaded = section["sh_flags"] & 2 and section["sh_size"]
        is_known = section.name in (".text", ".rodata", ".eh_frame", ".note.gnu.property")
        if (is_loaded and not is_known) or section.name in (".rel.rodata", ".rela.rodata"):
            raise LabError(f"{kernel.source}: a kernel has only code and constants, and no section {section.name}")
    symbols = list(elf.get_section_by_name(".symtab").iter_symbols())

    def home(symbol: Any) -> str:
        return str(sections[symbol["st_shndx"]].name if isinstance(symbol["st_shndx"], int) else symbol.name)

    functions = []
    labels: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for symbol in sorted(symbols, key=lambda symbol: symbol["st_value"]):
        start, info = symbol["st_value"], symbol["st_info"]
        if info["type"] == "STT_FUNC":
            functions.append(Function(symbol.name, start, start + symbol["st_size"], info["bind"] == "STB_GLOBAL"))
        elif info["type"] != "STT_SECTION" and not symbol.name.startswith("$"):
            labels[home(symbol)].setdefault(start, []).append(symbol.name.removeprefix(".L").rpartition(".")[2])
    references = {}
    relocations = elf.get_section_by_name(".rela.text") or elf.get_section_by_name(".rel.text")
    for each in relocations.iter_relocations() if relocations else []:
        symbol = symbols[each["r_info_sym"]]
        offset = symbol["st_value"] + (each["r_addend"] if each.is_RELA() else 0)
        references[each["r_offset"]] = Reference(each["r_info_type"], home(symbol), offset)
    tables = elf.get_section_by_name(".rodata")
    return Object(
        kernel,
        elf.get_section_by_name(".text").data(),
        tables.data() if tables else b"",
        tables["sh_addralign"] if tables else 1,
        functions,
        labels[".text"],
        labels[".rodata"],
        references,
        _unwind(kernel, elf, functions),
    )


def read_object(kernel: Kernel, *options: str) -> Object:
    """Assemble a kernel and read the result."""
    return _read(kernel, ELFFile(io.BytesIO(assemble(kernel, *options))))
