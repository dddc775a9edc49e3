"""What an x86-64 instruction does to the data-flow check's machine.

Moves and additions keep track of pointers. For the rest, whatever the decoder says that an instruction writes
depends on all that the decoder says that it reads.
"""

# iced's stubs have types for its enumerations, but their values are plain integers.
# mypy: disable-error-code="arg-type"

import re
from functools import cache

import iced_x86 as iced
from iced_x86 import MemorySizeExt, Mnemonic, OpAccess, OpKind, Register, RegisterExt

from .values import LOST, SECRET, ZERO, Kind, Level, Machine, Value, mix, number
from .x86 import Operation, repeats, whole

READS = (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
_CERTAIN_WRITES = (OpAccess.WRITE, OpAccess.READ_WRITE)
WRITES = (*_CERTAIN_WRITES, OpAccess.COND_WRITE, OpAccess.READ_COND_WRITE)
_IMMEDIATES = (OpKind.IMMEDIATE8TO64, OpKind.IMMEDIATE32TO64, OpKind.IMMEDIATE64)
_CONDITIONAL_MOVES = {value for name, value in vars(Mnemonic).items() if name.startswith("CMOV")}
_STRING_REGISTERS = (Register.RSI, Register.RDI, Register.RCX)
_WIDE = {*range(Register.YMM0, Register.YMM16), *range(Register.ZMM0, Register.ZMM16)}
_VECTOR_MOVES = {number for name, number in vars(Mnemonic).items() if re.match("V?MOV(DQ[AU]|[AU]P[SD])", name)}
_CLEANERS = {Mnemonic.VZEROUPPER: "vzeroupper", Mnemonic.VZEROALL: "vzeroupper", Mnemonic.EMMS: "emms"}


@cache
def flags(bits: int) -> list[int]:
    """Return the machine's names for some flags."""
    return [-(1 << n) for n in range(bits.bit_length()) if bits >> n & 1]


def _signed(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def read(machine: Machine, register: int) -> Value:
    """Return a register's value. A part of a register is no longer a pointer."""
    value = machine.registers.get(whole(register), SECRET)
    if register == whole(register):
        return value
    fits = RegisterExt.is_gpr32(register) and value.kind is Kind.NUMBER and 0 <= (value.offset or 0) < 1 << 31
    return value if fits else mix(value)


def _address(machine: Machine, raw: iced.Instruction, base: int, index: int, scale: int, displacement: int) -> Value:
    if raw.segment_prefix in (Register.FS, Register.GS):
        return LOST
    if raw.is_ip_rel_memory_operand and base in (Register.NONE, Register.RIP):
        return Value(Level.PUBLIC, Kind.TABLE)
    address = number(_signed(displacement))
    if base != Register.NONE:
        address = address.plus(read(machine, base))
    if index != Register.NONE:
        address = address.plus(mix(read(machine, index)) if raw.is_vsib else read(machine, index).times(scale))
    return address


def address_of(machine: Machine, raw: iced.Instruction, used: iced.UsedMemory) -> Value:
    """Return where an access goes."""
    address = _address(machine, raw, used.base, used.index, used.scale, used.displacement)
    if raw.mnemonic in (Mnemonic.BT, Mnemonic.BTC, Mnemonic.BTR, Mnemonic.BTS) and raw.op1_kind == OpKind.REGISTER:
        return address.plus(mix(read(machine, raw.op1_register)))
    return address


def inputs(machine: Machine, operation: Operation) -> Value:
    """Return a mix of everything that an instruction reads. Of an address, only the level matters."""
    raw = operation.raw
    operands = {raw.op_register(n) for n in range(raw.op_count) if raw.op_kind(n) == OpKind.REGISTER}
    values = [machine.registers.get(flag, SECRET) for flag in flags(raw.rflags_read)]
    for used in operation.registers:
        if used.access in READS:
            value = machine.registers.get(whole(used.register), SECRET)
            only_addresses = used.register in operation.addressing and used.register not in operands
            values.append(Value(value.level) if only_addresses and used.access == OpAccess.READ else value)
    for memory in operation.memory:
        if memory.access in READS:
            values.append(machine.load(address_of(machine, raw, memory), _size(raw, memory)))
    return SECRET if raw.mnemonic in (Mnemonic.STMXCSR, Mnemonic.VSTMXCSR) else mix(*values)


def _size(raw: iced.Instruction, used: iced.UsedMemory) -> int:
    return 0 if repeats(raw) else MemorySizeExt.size(used.memory_size)


def _operand(machine: Machine, operation: Operation, n: int) -> Value:
    raw = operation.raw
    if raw.op_kind(n) == OpKind.REGISTER:
        return read(machine, raw.op_register(n))
    if raw.op_kind(n) == OpKind.MEMORY:
        return machine.load(address_of(machine, raw, operation.memory[0]), _size(raw, operation.memory[0]))
    return number(_signed(raw.immediate(n)))


def _exact_result(machine: Machine, operation: Operation) -> Value | None:
    """Return the result of a move or an addition of 64 bits, or of loading a constant."""
    raw, name = operation.raw, operation.raw.mnemonic
    to_register = raw.op_count > 0 and raw.op0_kind == OpKind.REGISTER
    if name in (Mnemonic.XOR, Mnemonic.SUB) and to_register and raw.op0_register == raw.op1_register:
        return ZERO
    if name == Mnemonic.MOV and to_register and raw.op1_kind == OpKind.IMMEDIATE32:
        return number(raw.immediate32)
    if name == Mnemonic.PUSH and raw.stack_pointer_increment == -8:
        return _operand(machine, operation, 0)
    if name in (Mnemonic.POP, Mnemonic.LEAVE) and len(operation.memory) == 1:
        return machine.load(address_of(machine, raw, operation.memory[0]), _size(raw, operation.memory[0]))
    if not (RegisterExt.is_gpr64(raw.op0_register) if to_register else MemorySizeExt.size(raw.memory_size) == 8):
        return None
    if name == Mnemonic.MOV:
        return _operand(machine, operation, 1)
    if name == Mnemonic.LEA:
        parts = (raw.memory_base, raw.memory_index, raw.memory_index_scale, raw.memory_displacement)
        return _address(machine, raw, *parts)
    if name in (Mnemonic.ADD, Mnemonic.SUB):
        addend = _operand(machine, operation, 1).times(1 if name == Mnemonic.ADD else -1)
        return _operand(machine, operation, 0).plus(addend)
    if name in (Mnemonic.INC, Mnemonic.DEC):
        return _operand(machine, operation, 0).plus(number(1 if name == Mnemonic.INC else -1))
    if name == Mnemonic.AND and raw.op1_kind in _IMMEDIATES:
        unit = -_signed(raw.immediate(1))
        return _operand(machine, operation, 0).aligned(unit) if unit > 0 and unit.bit_count() == 1 else None
    if name in _CONDITIONAL_MOVES:
        either = _operand(machine, operation, 0).join(_operand(machine, operation, 1))
        return either._replace(level=inputs(machine, operation).level)
    return None


def _write(machine: Machine, register: int, value: Value, *, certain: bool) -> None:
    old = machine.registers.get(whole(register), SECRET)
    if register != whole(register):  # the rest stays, but the next read may well take only this part
        value = mix(value, old._replace(level=min(old.level, Level.DOUBTFUL)))
    machine.registers[whole(register)] = value if certain else value.join(old)


def _write_flags(machine: Machine, raw: iced.Instruction, result: Value) -> None:
    by_count = repeats(raw) or any(raw.op_register(n) == Register.CL for n in range(1, raw.op_count))
    for flag in flags(raw.rflags_modified):
        may_stay = by_count or -flag & raw.rflags_undefined  # a count of 0 changes no flag
        old = machine.registers.get(flag, SECRET).level if may_stay else Level.PUBLIC
        machine.registers[flag] = Value(max(result.level, old))


def _note_debts(machine: Machine, operation: Operation) -> None:
    raw = operation.raw
    named = [raw.op_register(n) for n in range(raw.op_count)]
    if named and named[0] in _WIDE:
        machine.owed |= {"vzeroupper"}
    if any(map(RegisterExt.is_mm, named)):
        machine.owed |= {"emms"}


def _moves_callers_xmm(machine: Machine, operation: Operation) -> bool:
    """Apply the saving or restoring of an xmm register that is the caller's, if that is what this is."""
    raw = operation.raw
    if raw.mnemonic not in _VECTOR_MOVES or raw.op_mask or MemorySizeExt.size(raw.memory_size) != 16:
        return False
    loads = raw.op1_kind == OpKind.MEMORY
    value = _operand(machine, operation, 1) if loads else read(machine, whole(raw.op1_register))
    if value.kind is Kind.CALLERS and raw.op0_kind == OpKind.MEMORY:
        machine.store(address_of(machine, raw, operation.memory[0]), 16, value)
    elif value.kind is Kind.CALLERS:
        machine.registers[whole(raw.op0_register)] = value
    return value.kind is Kind.CALLERS


def execute(machine: Machine, operation: Operation) -> None:
    """Apply an instruction that is no call or return."""
    raw, registers = operation.raw, machine.registers
    if raw.mnemonic in _CLEANERS:
        machine.owed -= {_CLEANERS[raw.mnemonic]}
        if raw.mnemonic == Mnemonic.VZEROALL:
            registers |= dict.fromkeys(range(Register.ZMM0, Register.ZMM16), ZERO)
        return
    if _moves_callers_xmm(machine, operation):
        return
    _note_debts(machine, operation)
    if raw.mnemonic == Mnemonic.XCHG and RegisterExt.is_gpr64(raw.op0_register):
        first, second = raw.op0_register, raw.op1_register
        registers[first], registers[second] = read(machine, second), read(machine, first)
        return
    mixed = inputs(machine, operation)
    result = _exact_result(machine, operation) or mixed
    moved: dict[int, Value] = {}  # pointers that only step
    if raw.mnemonic == Mnemonic.LEAVE:
        moved[Register.RSP] = read(machine, Register.RBP).plus(number(8))
    elif raw.stack_pointer_increment:
        popped = raw.mnemonic == Mnemonic.POP and raw.op0_register == Register.RSP
        moved[Register.RSP] = (
            result if popped else read(machine, Register.RSP).plus(number(raw.stack_pointer_increment))
        )
    elif raw.is_string_instruction:
        steps = mix(read(machine, Register.RCX)) if repeats(raw) else Value(Level.PUBLIC)
        moved = {register: read(machine, register).plus(steps) for register in _STRING_REGISTERS}
    for memory in operation.memory:
        if memory.access in WRITES:
            certain = memory.access in _CERTAIN_WRITES and not raw.op_mask
            certain &= not any(map(RegisterExt.is_vector_register, operation.addressing))
            machine.store(address_of(machine, raw, memory), _size(raw, memory), result, certain=certain)
    for used in operation.registers:
        if used.access in WRITES:
            value = moved.get(used.register, result)
            _write(machine, used.register, value, certain=used.access in _CERTAIN_WRITES)
    _write_flags(machine, raw, mixed)
