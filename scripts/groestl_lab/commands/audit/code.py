"""The instructions that a kernel can reach, whatever the architecture."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from ...proof.findings import Finding, Property
from ...proof.image import Layout


class Flow(Enum):
    """Where an instruction passes control."""

    NEXT = auto()
    BRANCH = auto()  # to the target, or to the next
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    INDIRECT = auto()


@dataclass(frozen=True)
class Instruction:
    """What every decoder tells of an instruction."""

    address: int
    size: int
    text: str
    flow: Flow = Flow.NEXT
    target: int = 0
    data: int | None = None  # the address that a PC-relative operand stands for
    padding: bool = False

    @property
    def end(self) -> int:
        """The address of the next instruction."""
        return self.address + self.size

    @property
    def successors(self) -> list[int]:
        """The addresses that can follow."""
        goes_on = self.flow in (Flow.NEXT, Flow.BRANCH, Flow.CALL)
        return [self.end] * goes_on + [self.target] * (self.flow in (Flow.BRANCH, Flow.JUMP, Flow.CALL))


Decoder = Callable[[Layout, int], Instruction | None]


@dataclass
class Code:
    """Instructions by address, and the places where the paths through them were lost."""

    instructions: dict[int, Instruction] = field(default_factory=dict)
    dead_ends: list[Finding] = field(default_factory=list)

    def holding(self, address: int) -> Instruction | None:
        """Return the instruction that an address is part of."""
        return next((each for each in self.instructions.values() if each.address <= address < each.end), None)


def follow(image: Layout, roots: Iterable[int], decode: Decoder) -> Code:
    """Decode every path from the roots. A sweep through the section would take data for instructions."""
    code = Code()
    waiting = [(root, root) for root in roots]
    while waiting:
        origin, address = waiting.pop()
        if address in code.instructions:
            continue
        if not image.is_code(address):
            code.dead_ends.append(Finding(Property.TEXT, "control leaves the kernel's code", origin))
        elif not (instruction := decode(image, address)):
            code.dead_ends.append(Finding(Property.TEXT, "control reaches bytes that are no instruction", address))
        else:
            code.instructions[address] = instruction
            waiting += [(address, successor) for successor in instruction.successors]
            if instruction.flow is Flow.INDIRECT:
                code.dead_ends.append(Finding(Property.TEXT, "an indirect branch cannot be followed", address))
    code.instructions = dict(sorted(code.instructions.items()))
    return code
