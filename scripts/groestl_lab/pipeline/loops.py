"""The round loops of an object file.

A loop starts at a symbol whose name contains `round_loop_N`, where N is the number of columns times
rounds in one iteration. It ends at the branch back to that symbol.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from ..kernels import Kernel, line_numbers, object_file
from ..tools import LabError, llvm_tool, run

_MARKER = re.compile(r"^([0-9a-f]+) .{7} (\S+)\t[0-9a-f]+ (?:\.hidden )?(\S*round_loop_(\d+)\S*)$", re.MULTILINE)
_LISTED = re.compile(r"^; (.+:\d+)$|^ *([0-9a-f]+): *\t(.+)$", re.MULTILINE)  # a place, or an instruction
_COMMENT = re.compile(r"\s+(?://|# |@ ).*")
_TARGET = re.compile(r"0x([0-9a-f]+) <[^>]*>$")
_ARM_VECTOR = re.compile(r"\bv\d+\.")
_ARM32_VECTOR = re.compile(r"v(?!ld|st)\S+ [dq]\d")
_X86_VECTOR = re.compile(r"%[xyz]mm\d")
_X86_MEMORY_MOVE = re.compile(r"v?(?:mov|p?broadcast)\S* .*\(")
LABEL = "loop"


@dataclass(frozen=True)
class Loop:
    """A loop's instructions in GAS syntax, with every branch aimed at LABEL."""

    symbol: str
    column_rounds: int
    instructions: tuple[str, ...]
    places: tuple[str, ...] = ()  # each instruction's FILE:LINE, or "" if the object does not say

    def assembly(self) -> str:
        """Return the loop as text that an assembler or llvm-mca accepts."""
        return "\n".join((f"{LABEL}:", *self.instructions, ""))

    def vector_operations(self) -> int:
        """Count the vector instructions, apart from plain loads and stores."""
        return sum(map(_is_vector_operation, self.instructions))


def _is_vector_operation(instruction: str) -> bool:
    if _X86_VECTOR.search(instruction):
        return not _X86_MEMORY_MOVE.match(instruction)
    if _ARM32_VECTOR.match(instruction):
        return True
    return bool(_ARM_VECTOR.search(instruction)) and not instruction.startswith(("ld", "st"))


def _cut_loop(disassembly: str, start: int, symbol: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    body: list[str] = []
    places: list[str] = []
    place = ""
    for new_place, address, text in _LISTED.findall(disassembly):
        place = new_place or place
        if new_place or int(address, 16) < start:
            continue
        instruction = " ".join(_COMMENT.sub("", text).split())
        if instruction.startswith(("ret", "bx lr")):
            break
        if instruction.startswith(("call", "bl ", "blr ", "blx ")):
            raise LabError(f"{symbol} makes a call, which the model cannot follow")
        target = _TARGET.search(instruction)
        body.append(_TARGET.sub(LABEL, instruction))
        places.append(place)
        if target and int(target[1], 16) == start:
            return tuple(body), tuple(places)
    raise LabError(f"nothing branches back to {symbol}")


def _loops_in(path: Path) -> list[Loop]:
    """Return the marked loops of an ELF object, in the order of their addresses."""
    objdump = llvm_tool("llvm-objdump")
    loops = []
    for address, section, symbol, work in sorted(_MARKER.findall(run([objdump, "--syms", str(path)]))):
        listing = run([objdump, "-dl", "--no-show-raw-insn", f"--section={section}", str(path)])
        loops.append(Loop(symbol, int(work), *_cut_loop(listing, int(address, 16), symbol)))
    if not loops:
        raise LabError(
            "no round loop is marked. Start the one in compress with a label such as round_loop_16, where the number "
            "is that of the columns that one pass takes through a round: 16 for P with Q in Grøstl-256"
        )
    return loops


def round_loops(kernel: Kernel) -> list[Loop]:
    """Assemble a kernel and return its marked loops."""
    with object_file(kernel.source, kernel.architecture, *line_numbers(kernel)) as path:
        try:
            return _loops_in(path)
        except LabError as failure:
            raise LabError(f"{kernel.source}: {failure}") from None
