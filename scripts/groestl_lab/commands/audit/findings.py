"""What the audit can find."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Property(StrEnum):
    """The table's columns of verdicts."""

    ISA = auto()
    VEX = auto()
    DATA = auto()
    TEXT = auto()
    PIC = auto()
    NX = auto()
    PADS = auto()
    SYMBOLS = auto()
    UNWIND = auto()
    ABI = auto()
    PORTS = auto()
    BUFFERS = auto()
    CONSTTIME = auto()


@dataclass(frozen=True)
class Finding:
    """One way in which a kernel lacks a property."""

    about: Property
    message: str
    address: int | None = None  # of the instruction at fault


@dataclass(frozen=True)
class Timing:
    """One method's opinion on constant time. With neither leaks nor doubts, it is yes."""

    method: str
    leaks: tuple[Finding, ...] = ()
    doubts: tuple[Finding, ...] = ()
