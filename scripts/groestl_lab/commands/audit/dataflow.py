"""Follow the secret through every path of an x86-64 kernel, without running it.

The same pass follows the stack pointer and the caller's registers, so it also gives the stack size, and checks the
unwind data, the calling convention and what the kernel assumes of its buffers.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from iced_x86 import Register, RflagsBits

from . import effects
from .code import Code, Flow
from .findings import Finding, Property, Timing
from .image import FrameRule
from .values import Kind, Level, Machine, Value, mix, number
from .x86 import Operation, needs_alignment, repeats

METHOD = "static"
_DWARF_ORDER = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", *(f"r{n}" for n in range(8, 16))]
_REGISTERS: dict[str, int] = {name: getattr(Register, name.upper()) for name in _DWARF_ORDER}
_DWARF_REGISTERS = dict(enumerate(_REGISTERS.values()))
_REGISTERS |= {f"xmm{n}": Register.ZMM0 + n for n in range(16)}
_RETURN_ADDRESS = Value(Level.PUBLIC, Kind.CALLERS, Register.RIP)


class Convention(NamedTuple):
    """How a platform calls a function."""

    arguments: list[str]
    preserved: list[str]
    red_zone: int


SYSTEM_V = Convention(["rdi", "rsi", "rdx", "rcx"], ["rbx", "rbp", "r12", "r13", "r14", "r15"], 128)
WIN64 = Convention(
    ["rcx", "rdx", "r8", "r9"], [*SYSTEM_V.preserved, "rsi", "rdi", *(f"xmm{n}" for n in range(6, 16))], 0
)


class Frame(NamedTuple):
    """A call in progress."""

    resume: int | None  # None for the entry point's
    stack: Value  # points at the return address


Point = tuple[int, tuple[Frame, ...]]  # a subroutine is followed anew for each call of it


@dataclass
class Outcome:
    """What the paths showed."""

    findings: list[Finding] = field(default_factory=list)
    leaks: list[Finding] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)
    stack_bytes: int | None = 0

    @property
    def timing(self) -> Timing:
        """The opinion on constant time."""
        return Timing(METHOD, tuple(self.leaks), tuple(self.doubts))


def _callers(name: str) -> Value:
    return Value(Level.PUBLIC, Kind.CALLERS, _REGISTERS[name])


def _at_entry(entry: str, lanes: int, convention: Convention) -> Machine:
    buffer, count = Value(Level.PUBLIC, Kind.BUFFER), Value(Level.PUBLIC)
    blocks = Value(Level.PUBLIC, Kind.POINTERS) if lanes > 1 else buffer
    arguments = {
        "compress": [buffer, blocks, count],
        "finish": [buffer, blocks, count, blocks],
        "permute": [buffer] * 2,
    }
    registers = {_REGISTERS[name]: _callers(name) for name in convention.preserved}
    registers |= zip((_REGISTERS[name] for name in convention.arguments), arguments[entry], strict=False)
    registers |= {Register.RSP: Value(Level.PUBLIC, Kind.STACK, 0), -RflagsBits.DF: number(0)}
    machine = Machine(registers)
    machine.store(registers[Register.RSP], 8, _RETURN_ADDRESS)
    return machine


class Analysis:
    """One object's code, under one convention."""

    def __init__(
        self,
        code: Code,
        operations: Mapping[int, Operation],
        convention: Convention,
        frame_rules: Mapping[int, FrameRule | None],
    ) -> None:
        self.code, self.operations, self.convention, self.frame_rules = code, operations, convention, frame_rules
        self.targets = {each.target for each in code.instructions.values() if each.flow is not Flow.NEXT}
        self.outcome = Outcome()

    def follow(self, entries: Mapping[str, int], lanes: int) -> Outcome:
        """Follow all entry points, for any count of blocks."""
        for entry, address in entries.items():
            self._explore(address, _at_entry(entry, lanes, self.convention))
        return self.outcome

    def _explore(self, start: int, machine: Machine) -> None:
        """Widen the machine at each branch target until none changes, then judge every instruction."""
        first: Point = (start, (Frame(None, machine.registers[Register.RSP]),))
        machines, waiting = {first: machine}, {first}
        while waiting:
            point = min(waiting, key=lambda point: [*(frame.resume for frame in point[1][1:]), point[0]])
            waiting.remove(point)
            for successor, after in self._run(point, machines[point].copy(), judge=False):
                joined = machines[successor].join(after) if successor in machines else after.copy()
                if joined != machines.get(successor):
                    machines[successor] = joined
                    waiting.add(successor)
        for point, machine in machines.items():
            self._run(point, machine, judge=True)

    def _run(self, point: Point, machine: Machine, *, judge: bool) -> list[tuple[Point, Machine]]:
        """Apply the instructions up to the next branch or target, and return where they lead."""
        address, frames = point
        while True:
            instruction, operation = self.code.instructions[address], self.operations[address]
            stack = effects.read(machine, Register.RSP)
            if judge:
                self._judge_timing(address, machine)
                self.outcome.findings += self._memory_faults(address, machine)
                self.outcome.findings += self._unwind_faults(address, machine, frames)
            if instruction.flow is Flow.RETURN:
                if judge:
                    self.outcome.findings += self._return_faults(address, machine, frames[-1])
                machine.registers[Register.RSP] = stack.plus(number(8))
                return [] if frames[-1].resume is None else [((frames[-1].resume, frames[:-1]), machine)]
            if instruction.flow is Flow.CALL:
                if stack.on_stack is None or any(frame.resume == instruction.end for frame in frames):
                    self._give_up("a call that is recursive, or on an unknown stack, cannot be followed", address)
                    return []
                stack = machine.registers[Register.RSP] = stack.plus(number(-8))
                machine.store(stack, 8, _RETURN_ADDRESS)
                return [((instruction.target, (*frames, Frame(instruction.end, stack))), machine)]
            effects.execute(machine, operation)
            address = instruction.end
            if instruction.flow is not Flow.NEXT or address in self.targets:
                return [((successor, frames), machine) for successor in instruction.successors]

    def _give_up(self, why: str, address: int) -> None:
        self.outcome.findings.append(Finding(Property.ABI, why, address))
        self.outcome.doubts.append(Finding(Property.CONSTTIME, why, address))
        self.outcome.stack_bytes = None

    def _judge_timing(self, address: int, machine: Machine) -> None:
        operation = self.operations[address]
        shown = {"address": mix(*(effects.read(machine, register) for register in operation.addressing))}
        compares = repeats(operation.raw) and operation.raw.rflags_modified
        if self.code.instructions[address].flow is Flow.BRANCH or compares:
            shown["branch"] = effects.inputs(machine, operation)
        for what, value in shown.items():
            if value.level is Level.SECRET:
                self.outcome.leaks.append(Finding(Property.CONSTTIME, f"the secret flows into this {what}", address))
            elif value.level is Level.DOUBTFUL:
                self.outcome.doubts.append(Finding(Property.CONSTTIME, f"the secret may reach this {what}", address))

    def _memory_faults(self, address: int, machine: Machine) -> Iterator[Finding]:
        operation, stack = self.operations[address], effects.read(machine, Register.RSP)
        if stack.on_stack is None:
            self._give_up("the stack pointer is not known here, so the frame has no bound", address)
            return
        touched = [effects.address_of(machine, operation.raw, used) for used in operation.memory]
        depth, *depths = (each.slack - each.on_stack for each in (stack, *touched) if each.on_stack is not None)
        if self.outcome.stack_bytes is not None:
            self.outcome.stack_bytes = max(self.outcome.stack_bytes, 8 + max([depth, *depths]))
        pushed = max(0, -operation.raw.stack_pointer_increment)
        if any(each > depth + pushed + self.convention.red_zone for each in depths):
            yield Finding(Property.ABI, "uses memory below rsp, which the system may overwrite", address)
        for place, used in zip(touched, operation.memory, strict=True):
            if place.kind in (Kind.BUFFER, Kind.POINTERS) and needs_alignment(operation.raw):
                yield Finding(Property.BUFFERS, "needs the caller's buffer to be aligned", address)
            if place.kind in (Kind.TABLE, Kind.POINTERS) and used.access in effects.WRITES:
                yield Finding(Property.DATA, "writes to a table, or to the caller's array of pointers", address)

    def _unwind_faults(self, address: int, machine: Machine, frames: tuple[Frame, ...]) -> Iterator[Finding]:
        if not (rule := self.frame_rules.get(address)):
            return
        top = effects.read(machine, _DWARF_REGISTERS.get(rule.register, Register.NONE)).plus(number(rule.offset))
        # A subroutine may go by its caller's rule: the backtrace then only leaves out a line.
        if not any(top.plus(number(-8))[1:] == frame.stack[1:] for frame in frames):
            yield Finding(Property.UNWIND, "the unwind data does not lead to the caller's frame", address)
        elif len(frames) == 1:
            for name in self.convention.preserved:
                if (column := _DWARF_ORDER.index(name)) not in rule.saved:
                    found = effects.read(machine, _REGISTERS[name])
                elif (offset := rule.saved[column]) is not None:
                    found = machine.load(top.plus(number(offset)), 8)
                else:
                    continue
                if found[1:] != _callers(name)[1:]:
                    yield Finding(Property.UNWIND, f"the unwind data does not lead to the caller's {name}", address)

    def _return_faults(self, address: int, machine: Machine, frame: Frame) -> Iterator[Finding]:
        stack = effects.read(machine, Register.RSP)
        if stack[1:] != frame.stack[1:] or machine.load(stack, 8)[1:] != _RETURN_ADDRESS[1:]:
            self._give_up("this may not return to the caller", address)
        if frame.resume is not None:
            return
        for name in self.convention.preserved:
            if effects.read(machine, _REGISTERS[name])[1:] != _callers(name)[1:]:
                yield Finding(Property.ABI, f"returns without the caller's {name}", address)
        for owed in sorted(machine.owed):
            yield Finding(Property.VEX if owed == "vzeroupper" else Property.ABI, f"returns without {owed}", address)
