"""Follow every path of a kernel with the prover's engine, for any count of blocks, but without its results.

That shows the buffers, the calling convention, the unwind data, the stack's size and constant time. With every byte of
the data simply secret it is quick, and an instruction whose meaning the prover lacks needs only an outline.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...kernels import Kernel
from ...proof import aarch64_forms
from ...proof.algebra import SECRET
from ...proof.contracts import CONTRACTS, calls, secrets
from ...proof.findings import Finding, Property, Stuck
from ...proof.image import FrameRule, Image, Layout
from ...proof.linear import Word, word
from ...proof.machine import STACK, Convention, Machine, callers
from ...proof.paths import Decoder, Explorer
from ...proof.theorem import ARCHITECTURES

METHOD = "static"
_X86_COLUMNS = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", *(f"r{n}" for n in range(8, 16))]
_DWARF_REGISTERS = {
    "x86_64": dict(enumerate(_X86_COLUMNS)),
    "aarch64": dict(enumerate([*(f"x{n}" for n in range(31)), "sp"])) | {64 + n: f"v{n}" for n in range(32)},
}


@dataclass
class Outcome:
    """What the paths showed."""

    findings: set[Finding] = field(default_factory=set)
    doubts: set[Finding] = field(default_factory=set)  # what could be neither shown nor refuted
    stack_bytes: int = 0
    finished: bool = True  # whether every path was followed to its end

    def note(self, finding: Finding) -> None:
        """Keep a finding, and go on."""
        (self.findings if finding.certain else self.doubts).add(finding)


def unplaced(address: int) -> Finding:
    """Return the doubt about an access that an outline cannot place."""
    return Finding(Property.BUFFERS, "uses memory at an address that is not known to be in bounds", address, False)


def _lost_by(rule: FrameRule, m: Machine, registers: Mapping[int, str]) -> Iterator[str]:
    """Yield what an unwinder would get wrong here."""
    base = m.number(m.registers[registers[rule.register]][:8]) if rule.register in registers else None
    # A subroutine may go by its caller's rule: the backtrace then only leaves out a line.
    if not base or not any(word(base.plus(rule.offset)) == frame.stack for frame in m.frames):
        yield "frame"
    elif len(m.frames) == 1:
        convention, link = m.shared.convention, m.frames[0].link
        wanted: dict[str, list[Word | None]] = {name: [callers(name)] for name in convention.preserved}
        if convention.link_register:
            wanted[convention.link_register] = [link, aarch64_forms.signed(link, m.frames[0].stack, m)]
        for column, name in registers.items():
            if name not in wanted or (offset := rule.saved.get(column, 0)) is None:
                continue
            found = m.registers[name][:8]
            if column in rule.saved and offset >= m.floor(STACK):  # a slot that has been popped is past caring about
                found = tuple(m.memory.get(STACK, {}).get(offset + n, SECRET) for n in range(8))
            if found not in wanted[name]:
                yield name


def follow(
    kernel: Kernel, image: Layout, entries: Mapping[str, int], decode: Decoder, convention: Convention | None = None
) -> Outcome:
    """Follow all entry points, by default under the ELF platforms' convention."""
    architecture, outcome = ARCHITECTURES[kernel.architecture], Outcome()
    explorer = Explorer(image, decode)
    rules = image.frame_rules if isinstance(image, Image) else {}
    unwound: set[object] = set()

    def unwind(m: Machine) -> None:
        if (rule := rules.get(m.at)) and (place := (m.at, len(m.frames))) not in unwound:
            unwound.add(place)
            for lost in _lost_by(rule, m, _DWARF_REGISTERS[kernel.architecture]):
                m.fault(Property.UNWIND, f"the unwind data does not lead to the caller's {lost}")

    for entry, address in entries.items():
        if entry not in CONTRACTS:
            outcome.doubts.add(
                Finding(Property.BUFFERS, f"{entry} has no known contract, so was not followed", address)
            )
            continue
        for call in calls(entry, kernel.bits, kernel.lanes, secrets):
            start = call.start(image, address, convention or architecture.CONVENTION, outcome.note)
            try:
                for _ in explorer.returns(call, start, unwind):
                    pass
            except Stuck as stuck:
                outcome.findings.add(stuck.finding)
                outcome.finished = False
                break
            outcome.stack_bytes = max(outcome.stack_bytes, start.shared.stack_bytes)
    return outcome
