"""Trace an x86-64 kernel on this CPU.

A copy of the kernel runs with a probe before each memory access and on each way out of a branch. That needs no
ptrace, and is fast enough for many secrets. A probe changes no register, no flag and nothing on the stack.
"""

# iced's stubs have types for its enumerations, but their values are plain integers.
# mypy: disable-error-code="arg-type"

import ctypes
import faulthandler
import mmap
import os
import pickle
import platform
import resource
import signal
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import TypeVar

from iced_x86 import BlockEncoder, Code, Instruction, MemoryOperand, Register, RegisterExt

from ...kernels import Kernel
from . import code as paths
from . import traces
from .image import ENTRIES, PAGE, Image, round_up
from .x86 import Operation, repeats, whole

METHOD = "cpu"
_Answer = TypeVar("_Answer")
_STACK, _LOG = 1 << 20, 1 << 26
_PRESERVED = (Register.RBX, Register.RBP, Register.R12, Register.R13, Register.R14, Register.R15)
_STORES = (
    (RegisterExt.is_k, Code.VEX_KMOVQ_M64_KR),
    (RegisterExt.is_mm, Code.MOVQ_MMM64_MM),
    (RegisterExt.is_zmm, Code.EVEX_VMOVDQU64_ZMMM512_K1Z_ZMM),
    (lambda register: Register.YMM16 <= register <= Register.YMM31, Code.EVEX_VMOVDQU64_YMMM256_K1Z_YMM),
    (lambda register: Register.XMM16 <= register <= Register.XMM31, Code.EVEX_VMOVDQU64_XMMM128_K1Z_XMM),
    (RegisterExt.is_ymm, Code.VEX_VMOVDQU_YMMM256_YMM),
    (RegisterExt.is_xmm, Code.MOVDQU_XMMM128_XMM),
    (RegisterExt.is_gpr, Code.MOV_RM64_R64),
)


class CannotRun(Exception):
    """This host cannot run the kernel, which is not the kernel's fault."""


def _at(address: int) -> MemoryOperand:
    return MemoryOperand(Register.RIP, displ=address, displ_size=8)


def _load(register: int, place: MemoryOperand) -> Instruction:
    return Instruction.create_reg_mem(Code.MOV_R64_RM64, register, place)


def _store(place: MemoryOperand, register: int) -> Instruction:
    return Instruction.create_mem_reg(Code.MOV_RM64_R64, place, register)


def _jump(target: int, how: int = Code.JMP_REL32_64) -> Instruction:
    return Instruction.create_branch(how, target)


def _labelled(label: int, instructions: list[Instruction]) -> list[Instruction]:
    first = instructions[0].copy()
    first.ip = label
    return [first, *instructions[1:]]


class _Copy:
    """The probed code, and the layout of its memory: the image, then the areas below, in this order."""

    def __init__(self, image: Image) -> None:
        self.variables = round_up(len(image.memory))
        self.cursor, self.host_stack, self.rax, self.rcx, self.value = (self.variables + 64 * n for n in range(5))
        self.workspace = self.variables + PAGE
        self.stack_top = self.workspace + round_up(traces.WORKSPACE) + _STACK
        self.log = self.stack_top + PAGE
        self.start = self.log + _LOG  # being read-only, the code also stops a kernel that never ends
        self._labels = count(1 << 40)
        self._open = [_store(_at(self.rax), Register.RAX), _load(Register.RAX, _at(self.cursor))]
        self._close = [
            Instruction.create_reg_mem(Code.LEA_R64_M, Register.RAX, MemoryOperand(Register.RAX, displ=16)),
            *(_store(_at(self.cursor), Register.RAX), _load(Register.RAX, _at(self.rax))),
        ]

    def _record(self, site: int, value: list[Instruction]) -> list[Instruction]:
        mark = Instruction.create_mem_i32(Code.MOV_RM64_IMM32, MemoryOperand(Register.RAX), site)
        return [*self._open, mark, *value, *self._close]

    def _way(self, site: int, target: int) -> list[Instruction]:
        value = Instruction.create_mem_i32(Code.MOV_RM64_IMM32, MemoryOperand(Register.RAX, displ=8), target)
        return [*self._record(site, [value]), _jump(target)]

    def _probe(self, site: int, register: int) -> list[Instruction]:
        register = whole(register) if RegisterExt.is_gpr(register) else register
        store = next(store for fits, store in _STORES if fits(register))
        probe = [Instruction.create_mem_reg(store, _at(self.value), register), _store(_at(self.rcx), Register.RCX)]
        for word in range(self.value, self.value + RegisterExt.size(register), 8):
            value = [_load(Register.RCX, _at(word)), _store(MemoryOperand(Register.RAX, displ=8), Register.RCX)]
            probe += self._record(site, value)
        return [*probe, _load(Register.RCX, _at(self.rcx))]

    def _probed(self, instruction: paths.Instruction, operation: Operation) -> list[Instruction]:
        site, raw = instruction.address, operation.raw.copy()
        raw.ip = 0
        if instruction.flow is paths.Flow.JUMP:
            return self._way(site, instruction.target)
        if instruction.flow is paths.Flow.BRANCH:
            raw.near_branch64 = taken = next(self._labels)
            return [raw, *self._way(site, instruction.end), *_labelled(taken, self._way(site, instruction.target))]
        before = [each for register in operation.addressing for each in self._probe(site, register)]
        return [*before, raw, *(self._probe(site, Register.RCX) if repeats(raw) else ())]

    def _driver(self, entries: Mapping[str, int]) -> Iterator[Instruction]:
        """Call the entry point that the fifth argument names, on a stack that is the same each time."""
        dispatch = next(self._labels)
        yield from (Instruction.create_reg(Code.PUSH_R64, register) for register in _PRESERVED)
        yield _store(_at(self.host_stack), Register.RSP)
        yield Instruction.create_reg_mem(Code.LEA_R64_M, Register.RSP, _at(self.stack_top))
        yield _jump(dispatch, Code.CALL_REL32_64)
        yield _load(Register.RSP, _at(self.host_stack))
        yield from (Instruction.create_reg(Code.POP_R64, register) for register in reversed(_PRESERVED))
        yield from map(Instruction.create, (Code.CLD, Code.EMMS, Code.RETNQ))
        yield from _labelled(dispatch, [Instruction.create_reg_i32(Code.CMP_RM32_IMM8, Register.R8D, 1)])
        for entry, how in zip(ENTRIES, (Code.JB_REL32_64, Code.JE_REL32_64, Code.JMP_REL32_64), strict=True):
            yield _jump(entries[entry], how)

    def encode(self, code: paths.Code, operations: Mapping[int, Operation], entries: Mapping[str, int]) -> bytes:
        """Return the machine code for `start`. Each instruction's probes take over its address as a label."""
        encoder = BlockEncoder(64)
        encoder.add_many(list(self._driver(entries)))
        for address, instruction in code.instructions.items():
            encoder.add_many(_labelled(address, self._probed(instruction, operations[address])))
        return encoder.encode(self.start)


class Tracer:
    """Runs the probed copy. Its memory is shared, so the log outlives a child process that the kernel crashes."""

    method, secrets = METHOD, 64

    def __init__(
        self,
        kernel: Kernel,
        image: Image,
        code: paths.Code,
        operations: Mapping[int, Operation],
        entries: Mapping[str, int],
    ) -> None:
        if platform.machine().lower() not in ("x86_64", "amd64") or ctypes.sizeof(ctypes.c_void_p) != 8:
            raise CannotRun("this host is not x86-64")
        self.kernel, self.copy = kernel, _Copy(image)
        text = self.copy.encode(code, operations, entries)
        self.memory = mmap.mmap(-1, self.copy.start + len(text), mmap.MAP_SHARED)
        self.memory[: len(image.memory)], self.memory[self.copy.start :] = image.memory, text
        self.base = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        self.cursor = ctypes.c_uint64.from_buffer(self.memory, self.copy.cursor)
        self._protect(self.copy.start, len(text), mmap.PROT_READ | mmap.PROT_EXEC)
        self._protect(self.copy.workspace, traces.WORKSPACE, 0)
        for slot in traces.SLOTS:
            self._protect(self.copy.workspace + slot.start, len(slot), mmap.PROT_READ | mmap.PROT_WRITE)
        self.function = ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * 5)(self.base + self.copy.start)

    def _protect(self, start: int, size: int, rights: int) -> None:
        if ctypes.CDLL(None).mprotect(ctypes.c_void_p(self.base + start), ctypes.c_size_t(size), rights) != 0:
            raise CannotRun("this host forbids making memory executable")

    def trace(self, call: traces.Call, secret: bytes) -> bytes:
        """Run one call in this process."""
        buffers, arguments = call.arrange(self.kernel, secret, self.base + self.copy.workspace)
        for address, content in buffers.items():
            ctypes.memmove(address, content, len(content))
        self.cursor.value = self.base + self.copy.log
        self.function(*arguments, ENTRIES.index(call.entry))
        return self.memory[self.copy.log : self.cursor.value - self.base]

    def survive(self, call: traces.Call, secret: bytes) -> object:
        """Run one call in a child process."""
        return self.apart(lambda: len(self.trace(call, secret)), str(call))

    def apart(self, job: Callable[[], _Answer], what: str) -> _Answer:
        """Do a job in a child process, which the kernel is free to crash."""
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            try:
                faulthandler.disable()
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                with os.fdopen(writer, "wb") as pipe:
                    pickle.dump(job(), pipe)
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            pickled = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGILL:  # the caller has made sure that each instruction is one that the tags declare
            raise CannotRun("this CPU lacks a feature that it requires")
        if status != 0:
            end = self.cursor.value - self.base
            site = int.from_bytes(self.memory[end - 16 : end - 8], "little") or None  # of the last probe
            raise traces.Crash(f"{'does not end' if end >= self.copy.start else 'crashes'} in {what}", site)
        answer: _Answer = pickle.loads(pickled)
        return answer
