"""What the integer instructions of x86-64 do, after Intel's manual.

In a pattern, R and M stand for a register and memory of each size in turn, i for an immediate, m for an address that is
not accessed, and t for a branch's target.
"""

from collections.abc import Callable
from functools import partial

from . import integers, words
from .algebra import blur
from .instructions import Immediate, Meaning, Memory, Operand, Register, forms, nothing
from .integers import FLAGS, Condition, Test, compare, holds, set_flags
from .linear import Number, Word, constant, integer, settled, word
from .machine import Machine

FORMS: dict[str, Meaning] = {}
RSP, RBP = Register("rsp", 8), Register("rbp", 8)
_TOP = Memory(8, Number(), ((RSP, 1),))
_TWO = ("R, R/M/i", "M, R/i")


def _define(names: str, meaning: Meaning, *patterns: str, sizes: tuple[int, ...] = (8, 16, 32, 64)) -> None:
    for pattern in patterns:
        for bits in sizes:
            spelt = pattern.replace("R", f"r{bits}").replace("M", f"m{bits}")
            FORMS.update(dict.fromkeys(forms(names, spelt), meaning))


def _bits(m: Machine, operand: Operand) -> Word:
    return settled(operand.read(m), m.bounds)


# Moves


def _move(m: Machine, target: Operand, source: Operand) -> None:
    target.write(m, source.read(m))


def _exchange(m: Machine, first: Operand, second: Operand) -> None:
    a, b = first.read(m), second.read(m)
    first.write(m, b)
    second.write(m, a)


def _load_address(m: Machine, target: Operand, source: Memory) -> None:
    total = word(source.offset)
    for register, scale in source.parts:
        total = integers.add(m, total, integers.multiply(m, register.read(m), constant(scale)))
    target.write(m, total)


def _push(m: Machine, value: Word) -> None:
    RSP.write(m, integers.add(m, RSP.read(m), constant(-8)))
    _TOP.write(m, value)


def _pop(m: Machine) -> Word:
    value = _TOP.read(m)
    RSP.write(m, integers.add(m, RSP.read(m), constant(8)))
    return value


def _leave(m: Machine) -> None:
    _move(m, RSP, RBP)
    RBP.write(m, _pop(m))


_define("mov", _move, *_TWO)
_define("movabs", _move, "r64, i")
_define("movzx", _move, "R, r8/m8/r16/m16", sizes=(32, 64))
_define("xchg", _exchange, "R, R", sizes=(32, 64))
_define("bswap", lambda m, a: a.write(m, _bits(m, a)[::-1]), "R", sizes=(32, 64))
_define("lea", _load_address, "R, m", sizes=(32, 64))
_define("push", lambda m, a: _push(m, a.read(m)), "r64/m64/i")
_define("pop", lambda m, a: a.write(m, _pop(m)), "r64")
_define("leave", _leave, "")
_define("nop", nothing, "", "m16/m32")
_define("endbr64", nothing, "")
_define("prefetcht0 prefetcht1 prefetcht2 prefetchnta", lambda m, a: m.prefetch(a.address(m)), "m8")


# Arithmetic


def _add(m: Machine, target: Operand, source: Operand) -> None:
    a, b = target.read(m), source.read(m)
    target.write(m, total := integers.add(m, a, b))
    set_flags(m, total, Test.NEGATIVE, a, b)


def _subtract(m: Machine, target: Operand, source: Operand) -> None:
    a, b = target.read(m), source.read(m)
    target.write(m, integers.add(m, a, b, -1))
    compare(m, a, b)


def _step(by: int, m: Machine, target: Operand) -> None:
    """INC and DEC leave the carry as it was."""
    a, less = target.read(m), constant(-by, target.size)
    target.write(m, integers.add(m, a, constant(1, target.size), by))
    compare(m, a, less, Test.GREATER, blur(*m.registers[FLAGS]))


def _negate(m: Machine, target: Operand) -> None:
    a, zero = target.read(m), constant(0, target.size)
    target.write(m, integers.add(m, zero, a, -1))
    compare(m, zero, a)


def _and(m: Machine, first: Operand, second: Operand) -> Word:
    return first.read(m) if first == second else integers.bit_and(m, first.read(m), second.read(m))


def _logic(function: Callable[[Machine, Operand, Operand], Word], m: Machine, target: Operand, source: Operand) -> None:
    target.write(m, result := function(m, target, source))
    set_flags(m, result, Test.ABOVE)


def _shift(function: Callable[[Machine, Word, int], Word], m: Machine, target: Operand, count: Operand) -> None:
    """The flags are left as unknown, which covers a count of 0 too."""
    a, by = target.read(m), _bits(m, count)[:1]
    known = integer(by)
    target.write(m, words.blurred(len(a), a, by) if known is None else function(m, a, known % max(32, 8 * len(a))))
    set_flags(m, (), Test.NOTHING, a, by, m.registers[FLAGS])


def _multiply(m: Machine, target: Operand, source: Operand, factor: Immediate) -> None:
    target.write(m, integers.multiply(m, a := source.read(m), factor.read(m)))
    set_flags(m, (), Test.NOTHING, a, m.registers[FLAGS])


_define("add", _add, *_TWO)
_define("sub", _subtract, *_TWO)
_define("cmp", lambda m, a, b: compare(m, a.read(m), b.read(m)), *_TWO)
_define("inc", partial(_step, 1), "R/M")
_define("dec", partial(_step, -1), "R/M")
_define("neg", _negate, "R/M")
_define("imul", _multiply, "R, R/M, i", sizes=(32, 64))
_define("not", lambda m, a: a.write(m, words.bit_not(_bits(m, a))), "R/M")
_define("and", partial(_logic, _and), *_TWO)
_define("or", partial(_logic, lambda m, a, b: words.bit_or(_bits(m, a), _bits(m, b))), *_TWO)
_define("xor", partial(_logic, lambda m, a, b: words.xor(_bits(m, a), _bits(m, b))), *_TWO)
_define("test", lambda m, a, b: set_flags(m, _and(m, a, b), Test.ABOVE), "R/M, R/i")
_SHIFTS: dict[str, Callable[[Machine, Word, int], Word]] = {
    "shl": integers.shift_left,
    "shr": lambda m, a, n: words.shift_right(settled(a, m.bounds), n),
    "ror": lambda m, a, n: words.rotate_right(settled(a, m.bounds), n),
    "rol": lambda m, a, n: words.rotate_right(settled(a, m.bounds), -n),
}
for _name, _function in _SHIFTS.items():
    _define(_name, partial(_shift, _function), "R/M, i/r8")
_define("rorx", lambda m, a, b, n: a.write(m, words.rotate_right(_bits(m, b), n.value)), "R, R/M, i", sizes=(32, 64))


# Conditions and branches


def _call(m: Machine, target: int) -> None:
    link = m.link()
    m.call(target, link)
    _push(m, link)


def _jump(condition: Condition, m: Machine, target: int) -> None:
    integers.branch(m, holds(m, condition), target)


def _set(condition: Condition, m: Machine, target: Operand) -> None:
    target.write(m, integers.flag(holds(m, condition), 1))


def _move_if(condition: Condition, m: Machine, target: Operand, source: Operand) -> None:
    target.write(m, integers.choose(holds(m, condition), source.read(m), target.read(m)))


_define("jmp", lambda m, target: integers.branch(m, True, target), "t")
_define("call", _call, "t")
_define("ret", lambda m: m.leave(_pop(m)), "")
for _test, _suffixes in {
    Test.EQUAL: "e ne",
    Test.NEGATIVE: "s ns",
    Test.LESS: "l ge",
    Test.GREATER: "g le",
    Test.BELOW: "b ae",
    Test.ABOVE: "a be",
}.items():
    for _suffix, _answer in zip(_suffixes.split(), (True, False), strict=True):
        _define(f"j{_suffix}", partial(_jump, (_test, _answer)), "t")
        _define(f"set{_suffix}", partial(_set, (_test, _answer)), "r8/m8")
        _define(f"cmov{_suffix}", partial(_move_if, (_test, _answer)), "R, R/M", sizes=(32, 64))
