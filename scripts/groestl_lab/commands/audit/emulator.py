"""Trace an AArch64 kernel under Unicorn, on any host."""

# Unicorn has few types.
# mypy: disable-error-code="attr-defined, no-untyped-call"

import re
from array import array
from collections.abc import Iterator, Mapping
from typing import Any

import unicorn
from unicorn import arm64_const as arm

from ...kernels import Kernel
from . import traces
from .code import Code, Flow
from .findings import Finding, Property
from .image import PAGE, FrameRule, Image, round_up

METHOD = "emulator"
_STACK = 1 << 20
_MOST_WORDS = 1 << 20  # in a trace
_UNBALANCED = "does not return to where it was called from, which GCS forbids"
_PRESERVED = [*(f"x{n}" for n in range(19, 30)), *(f"d{n}" for n in range(8, 16))]
_DWARF_REGISTERS = dict(enumerate([*(f"x{n}" for n in range(31)), "sp"])) | {64 + n: f"d{n}" for n in range(32)}


def _register(name: str) -> int:
    return int(getattr(arm, f"UC_ARM64_REG_{name.upper()}"))


class Tracer:
    """Runs the kernel's own bytes. On the way it measures the stack, and checks the frames and the registers."""

    method, secrets = METHOD, 4

    def __init__(self, kernel: Kernel, image: Image, code: Code, entries: Mapping[str, int]) -> None:
        self.kernel, self.image, self.code, self.entries = kernel, image, code, entries
        self.findings: set[Finding] = set()
        self._exit = round_up(len(image.memory))
        self._workspace = self._exit + 2 * PAGE
        bottom = self._workspace + round_up(traces.WORKSPACE)
        self._stack = range(bottom, bottom + _STACK)
        self._planted = {name: 0x0123456789ABCD00 + n for n, name in enumerate(_PRESERVED)} | {"x30": self._exit}
        self._unwound: set[int] = set()  # the addresses whose rule this call has tried
        self._lowest = self._pointer = self._stack.stop
        self._frames: list[int] = []  # the stack pointer at each call in progress
        self._returns: list[int] = []  # what a guarded control stack would hold
        self._log = array("Q")
        self._branch = 0  # the last instruction of the current block

        self._cpu: Any = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        self._cpu.ctl_set_cpu_model(arm.UC_CPU_ARM64_MAX)
        slots = ((self._workspace + slot.start, len(slot)) for slot in traces.SLOTS)
        for start, size in ((PAGE, self._exit), (self._stack.start, _STACK + PAGE), *slots):
            self._cpu.mem_map(start, size)
        self._cpu.mem_write(PAGE, bytes(image.memory[PAGE:]))
        self._cpu.hook_add(unicorn.UC_HOOK_BLOCK, self._on_block)
        self._cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._on_access)
        for address in self._frame_changes():
            self._cpu.hook_add(unicorn.UC_HOOK_CODE, self._on_frame_change, begin=address, end=address)
        for address, each in code.instructions.items():
            if each.text.startswith(("prfm", "prfum")):  # to the emulator a no-op, but not to a cache
                registers = [_register(name) for name in re.findall(r"\b(?:[xw]\d+|sp)\b", each.text)]
                self._cpu.hook_add(unicorn.UC_HOOK_CODE, self._on_prefetch, registers, address, address)

    @property
    def stack_bytes(self) -> int:
        """The most that any call so far has used."""
        return self._stack.stop - self._lowest

    def _frame_changes(self) -> set[int]:
        """Return the ways out of branches, and where sp, x29 or the unwind rule may just have changed."""
        rules, changes = self.image.frame_rules, set(self.entries.values())
        for each in self.code.instructions.values():
            moves = re.match(r"\w+ (sp|[xw]29|\w+, [xw]29),|.*\[sp.*(!|\], .*)$", each.text)
            changes |= {to for to in each.successors if moves or rules.get(to) != rules.get(each.address)}
            changes.update(each.successors if each.flow is not Flow.NEXT else ())
        return changes

    def _on_block(self, cpu: Any, address: int, size: int, _: object) -> None:
        self._log.extend((self._branch, address))
        came_by = self.code.instructions.get(self._branch)
        if came_by and came_by.flow is Flow.CALL:
            self._frames.append(cpu.reg_read(arm.UC_ARM64_REG_SP))
            self._returns.append(came_by.end)
        elif came_by and came_by.flow is Flow.RETURN and len(self._frames) > 1:
            self._frames.pop()
            if self._returns.pop() != address:
                self.findings.add(Finding(Property.PADS, _UNBALANCED, came_by.address))
        self._branch = address + size - 4
        if len(self._log) > _MOST_WORDS:
            cpu.emu_stop()

    def _on_access(self, cpu: Any, _kind: int, address: int, _size: int, _value: int, _: object) -> None:
        site = cpu.reg_read(arm.UC_ARM64_REG_PC)
        self._log.extend((site, address))
        if self._stack.start <= address < self._pointer and address < cpu.reg_read(arm.UC_ARM64_REG_SP):
            self._lowest = min(self._lowest, address)
            instruction = self.code.instructions.get(site)
            if not (instruction and instruction.text.endswith("!")):  # that is a push
                self.findings.add(Finding(Property.ABI, "uses memory below sp, which a signal may overwrite", site))

    def _on_prefetch(self, cpu: Any, address: int, _size: int, registers: list[int]) -> None:
        for register in registers:
            self._log.extend((address, cpu.reg_read(register)))

    def _on_frame_change(self, cpu: Any, address: int, _size: int, _: object) -> None:
        self._pointer = cpu.reg_read(arm.UC_ARM64_REG_SP)
        self._lowest = min(self._lowest, self._pointer)
        if address not in self._unwound and (rule := self.image.frame_rules.get(address)):
            self._unwound.add(address)
            for lost in self._lost_by(rule):
                message = f"the unwind data does not lead to the caller's {lost}"
                self.findings.add(Finding(Property.UNWIND, message, address))

    def _lost_by(self, rule: FrameRule) -> Iterator[str]:
        cpu, top = self._cpu, self._frames[-1]
        base = _DWARF_REGISTERS.get(rule.register)
        if not base or cpu.reg_read(_register(base)) + rule.offset != top:
            yield "frame"
        elif len(self._frames) == 1:
            saved = {_DWARF_REGISTERS.get(column): offset for column, offset in rule.saved.items()}
            for name, value in self._planted.items():
                if name not in saved:
                    found = cpu.reg_read(_register(name))
                elif (offset := saved[name]) is not None:
                    found = top + offset in self._stack and int.from_bytes(cpu.mem_read(top + offset, 8), "little")
                else:
                    continue
                if found != value:
                    yield name

    def trace(self, call: traces.Call, secret: bytes) -> bytes:
        """Run one call."""
        cpu = self._cpu
        buffers, arguments = call.arrange(self.kernel, secret, self._workspace)
        for address, content in buffers.items():
            cpu.mem_write(address, content)
        planted = self._planted | {"sp": self._stack.stop}
        for name, value in (planted | {f"x{n}": argument for n, argument in enumerate(arguments)}).items():
            cpu.reg_write(_register(name), value)
        self._log, self._branch, self._frames, self._pointer = array("Q"), 0, [self._stack.stop], self._stack.stop
        self._unwound.clear()
        self._returns.clear()
        try:
            cpu.emu_start(self.entries[call.entry], self._exit)
        except unicorn.UcError:
            raise traces.Crash(f"crashes in {call}", cpu.reg_read(arm.UC_ARM64_REG_PC)) from None
        if cpu.reg_read(arm.UC_ARM64_REG_PC) != self._exit:
            raise traces.Crash(f"does not end in {call}", self._branch)
        if self._returns:
            self.findings.add(Finding(Property.PADS, _UNBALANCED, self._branch))
        for name in (name for name in (*_PRESERVED, "sp") if cpu.reg_read(_register(name)) != planted[name]):
            self.findings.add(Finding(Property.ABI, f"{call.entry} returns without the caller's {name}"))
        return self._log.tobytes()

    survive = trace
