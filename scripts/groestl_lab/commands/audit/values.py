"""What the data-flow check knows of a register or a stack slot, and of a whole machine."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import NamedTuple


class Level(IntEnum):
    """Whether a value can depend on the secret."""

    PUBLIC = auto()
    DOUBTFUL = auto()  # the check lost track
    SECRET = auto()


class Kind(Enum):
    """What a value points into."""

    NUMBER = auto()  # nothing
    TABLE = auto()
    BUFFER = auto()  # a state or a message
    POINTERS = auto()  # an array with a buffer for each lane
    STACK = auto()
    CALLERS = auto()  # it is a register's value at entry, and the offset names the register
    UNKNOWN = auto()


class Value(NamedTuple):
    """A number, or a pointer. On the stack, offsets count from the stack pointer at entry."""

    level: Level
    kind: Kind = Kind.NUMBER
    offset: int | None = None
    base: tuple[int, int] = (0, 0)  # after aligning: the offset that was aligned, and how far it may have dropped

    @property
    def on_stack(self) -> int | None:
        """The highest offset on the stack that this can be."""
        return self.offset if self.kind is Kind.STACK else None

    @property
    def slack(self) -> int:
        """How much lower it can be."""
        return self.base[1]

    def plus(self, other: "Value") -> "Value":
        """Return the sum. A pointer plus a number stays in its object."""
        pointer, number = (other, self) if self.kind is Kind.NUMBER else (self, other)
        if number.kind is not Kind.NUMBER or pointer.kind is Kind.CALLERS:
            return mix(self, other)
        level = max(self.level, other.level)
        if pointer.offset is None or number.offset is None:
            return Value(level, pointer.kind)
        return Value(level, pointer.kind, pointer.offset + number.offset, pointer.base)

    def times(self, factor: int) -> "Value":
        """Return a multiple."""
        if factor == 1:
            return self
        if self.kind is Kind.NUMBER and self.offset is not None:
            return Value(self.level, Kind.NUMBER, self.offset * factor)
        return mix(self)

    def aligned(self, unit: int) -> "Value":
        """Return this rounded down to a power of two. At entry, rsp is 8 more than a multiple of 16."""
        if self.on_stack is None or self.slack:
            return Value(self.level, self.kind) if self.kind is Kind.STACK else mix(self)
        offset = self.on_stack - (self.on_stack + 8) % min(unit, 16)
        return Value(self.level, Kind.STACK, offset, (offset, unit - 16) if unit > 16 else (0, 0))

    def doubted(self) -> "Value":
        """Return this as it is after a store that may have hit it."""
        return self._replace(level=max(self.level, Level.DOUBTFUL))

    def join(self, other: "Value") -> "Value":
        """Return what covers both."""
        if self == other:
            return self
        level = max(self.level, other.level)
        if self[1:] == other[1:]:
            return self._replace(level=level)
        kinds = {value.kind for value in (self, other) if value[1:] != ZERO[1:]}  # NULL fits any pointer
        return Value(level, kinds.pop() if len(kinds) == 1 else Kind.UNKNOWN)


def number(value: int) -> Value:
    """Return a constant."""
    return Value(Level.PUBLIC, Kind.NUMBER, value)


def mix(*values: Value) -> Value:
    """Return any function of the values."""
    level, kind = Level.PUBLIC, Kind.NUMBER
    for value in values:
        level = max(level, value.level)
        kind = kind if value.kind is Kind.NUMBER else Kind.UNKNOWN
    return Value(level, kind)


ZERO = number(0)
SECRET = Value(Level.SECRET)
LOST = Value(Level.DOUBTFUL, Kind.UNKNOWN)


class Slot(NamedTuple):
    """Bytes of the stack."""

    base: tuple[int, int]
    start: int
    size: int

    def may_overlap(self, other: "Slot") -> bool:
        """Tell whether the two share a byte, at some alignment of the stack."""
        mine, theirs = (0, 0) if self.base == other.base else (self.base[1], other.base[1])
        return self.start - mine < other.start + other.size and other.start - theirs < self.start + self.size

    def holds(self, other: "Slot") -> bool:
        """Tell whether the other is a part of this."""
        return self.base == other.base and self.start <= other.start <= self.start + self.size - other.size


@dataclass
class Machine:
    """Registers, flags and stack. Whatever it does not list is secret."""

    registers: dict[int, Value]  # a flag is listed under the negative of its bit
    slots: dict[Slot, Value] = field(default_factory=dict)
    owed: frozenset[str] = frozenset()  # the instructions that must come before returning

    def copy(self) -> "Machine":
        """Return a machine that can change on its own."""
        return Machine(dict(self.registers), dict(self.slots), self.owed)

    def join(self, other: "Machine") -> "Machine":
        """Return what covers both."""
        return Machine(
            {key: value.join(other.registers[key]) for key, value in self.registers.items() if key in other.registers},
            {key: value.join(other.slots[key]) for key, value in self.slots.items() if key in other.slots},
            self.owed | other.owed,
        )

    def load(self, address: Value, size: int) -> Value:
        """Return what `size` bytes hold. A size of 0 is not known."""
        if address.kind is Kind.TABLE:
            return Value(address.level)
        if address.kind is Kind.POINTERS:
            return Value(address.level, Kind.BUFFER if size == 8 else Kind.UNKNOWN)
        if address.kind not in (Kind.BUFFER, Kind.STACK):
            return mix(address, LOST)
        if address.on_stack is None or not size:
            return SECRET
        wanted = Slot(address.base, address.on_stack, size)
        for slot, value in self.slots.items():
            if slot.holds(wanted):
                value = value if slot == wanted else mix(value)
                return value._replace(level=max(value.level, address.level))
        return LOST if any(slot.may_overlap(wanted) for slot in self.slots) else SECRET

    def store(self, address: Value, size: int, value: Value, *, certain: bool = True) -> None:
        """Note a store. Only the stack needs it: a buffer is secret whatever goes into it."""
        if address.kind is Kind.BUFFER:
            return
        if address.on_stack is None or not size:
            self.slots = {slot: old.doubted() for slot, old in self.slots.items()}
            return
        written = Slot(address.base, address.on_stack, size)
        for slot in [slot for slot in self.slots if slot.may_overlap(written)]:
            if written.holds(slot) and (certain or value.level is Level.SECRET):
                del self.slots[slot]
            else:
                self.slots[slot] = LOST
        if certain and value.level is not Level.SECRET:
            self.slots = {written: value, **self.slots}  # first, so that it hides a larger slot around it
