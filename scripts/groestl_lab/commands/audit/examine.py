"""Put one kernel through every check."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...kernels import Kernel
from ...tools import LabError
from . import aarch64, dataflow, emulator, linkage, ports, probes, traces, x86
from .code import follow
from .findings import Finding, Property, Timing
from .image import ENTRIES, Image
from .objects import load

ARCHITECTURES = {"x86_64": x86, "aarch64": aarch64}
OK, FAIL, LEAKS, PART, UNKNOWN, NOT_APPLICABLE = "ok", "FAIL", "leaks", "part", "?", "-"


@dataclass(frozen=True)
class Remark:
    """A finding as the user sees it, standing for all that have the same message."""

    about: str
    method: str | None
    message: str
    instruction: str | None = None
    place: str | None = None
    source: str | None = None
    occurrences: int = 1


@dataclass
class Result:
    """A kernel's row, and the reasons for it."""

    kernel: Kernel
    verdicts: dict[Property, str] = field(default_factory=lambda: dict.fromkeys(Property, UNKNOWN))
    remarks: list[Remark] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    not_run: str | None = None  # why there is no trace
    code_bytes: int | None = None
    table_bytes: int | None = None
    stack_bytes: int | None = None

    @property
    def passed(self) -> bool:
        """Whether every property was checked, and is as the tags say."""
        return not {FAIL, UNKNOWN} & set(self.verdicts.values())


class _Examination:
    def __init__(self, kernel: Kernel, image: Image, *, static: bool) -> None:
        self.kernel, self.image, self.static = kernel, image, static
        self.entries = image.entries(kernel.symbol)
        roots = [*self.entries.values(), *(symbol.span.start for symbol in image.symbols if symbol.function)]
        self.code = follow(image, roots, ARCHITECTURES[kernel.architecture].decode)
        self.result = Result(kernel, code_bytes=image.code_bytes, table_bytes=image.table_bytes)
        self.complete = len(self.entries) == len(ENTRIES) and not self.code.dead_ends and not image.link_faults

    def remark(self, findings: Iterable[Finding], method: str | None = None) -> None:
        groups: dict[tuple[Property, str], set[int | None]] = {}
        for finding in findings:
            groups.setdefault((finding.about, finding.message), set()).add(finding.address)
        for (about, message), addresses in sorted(groups.items()):
            address = min((each for each in addresses if each is not None), default=None)
            if address is None:
                self.result.remarks.append(Remark(about, method, message))
                continue
            instruction = self.code.holding(address)
            address, text = (instruction.address, instruction.text) if instruction else (address, None)
            where = (self.image.place(address), self.image.source_line(address))
            self.result.remarks.append(Remark(about, method, message, text, *where, len(addresses)))

    def settle(self, properties: Iterable[Property], *sources: Iterable[Finding]) -> None:
        """Fail whatever the findings are about. Pass those of the properties that nothing has failed."""
        findings, verdicts = [finding for source in sources for finding in source], self.result.verdicts
        verdicts |= {each: OK for each in properties if verdicts[each] == UNKNOWN}
        verdicts |= {finding.about: FAIL for finding in findings}
        self.remark(findings)

    def settle_timing(self, opinions: list[Timing]) -> None:
        """A leak that any method sees is a leak. Otherwise one method without doubts is enough."""
        leaking = [each for each in opinions if each.leaks]
        certain = [each for each in opinions if not each.doubts]
        self.result.methods = [each.method for each in leaking or certain or opinions]
        for each in leaking or ([] if certain else opinions):
            self.remark(each.leaks or each.doubts, each.method)
        if leaking or not certain:
            verdict = FAIL if self.kernel.consttime else LEAKS if leaking else PART
        else:
            verdict = OK
            if not self.kernel.consttime:
                self.remark([Finding(Property.CONSTTIME, "no leak was found, though @consttime is no")])
        self.result.verdicts[Property.CONSTTIME] = verdict

    def check_object(self) -> None:
        image, code, architecture = self.image, self.code, ARCHITECTURES[self.kernel.architecture]
        missing = (f"{self.kernel.symbol}_{entry}" for entry in ENTRIES if entry not in self.entries)
        self.settle(
            (Property.DATA, Property.TEXT, Property.PIC, Property.NX, Property.PADS, Property.SYMBOLS),
            (Finding(Property.SYMBOLS, f"the entry point {name} is missing") for name in missing),
            linkage.writable_data(image),
            code.dead_ends or linkage.data_in_code(image, code, architecture.decode),
            image.link_faults,
            linkage.executable_stack(image),
            linkage.landing_pads(image, self.entries, architecture.PROTECTION),
            linkage.symbols(image, code, f"{self.kernel.symbol}_"),
            linkage.missing_unwind_data(image, code),
        )
        if self.complete:
            self.settle([Property.PORTS], ports.check(self.kernel))

    def check_x86(self) -> None:
        operations = x86.operations(self.image, self.code)
        undeclared = list(x86.undeclared(operations, self.kernel.requires))
        self.settle([] if self.code.dead_ends else [Property.ISA], undeclared, x86.mixed_encodings(operations))
        if not self.complete:
            return
        analysis = dataflow.Analysis(self.code, operations, dataflow.SYSTEM_V, self.image.frame_rules)
        outcome = analysis.follow(self.entries, self.kernel.lanes)
        self.settle((Property.VEX, Property.UNWIND, Property.ABI), outcome.findings)
        self.result.stack_bytes = outcome.stack_bytes
        self.settle_timing([*self._trace_x86(operations, runnable=not undeclared), outcome.timing])

    def _trace_x86(self, operations: Mapping[int, x86.Operation], *, runnable: bool) -> list[Timing]:
        try:
            if self.static or not runnable:
                raise probes.CannotRun("--static was given" if self.static else "it has undeclared instructions")
            tracer = probes.Tracer(self.kernel, self.image, self.code, operations, self.entries)
            self.settle([Property.BUFFERS], traces.try_buffers(tracer))
            return [tracer.apart(lambda: traces.compare(tracer, self.code), "the calls with different secrets")]
        except probes.CannotRun as reason:
            self.result.not_run = str(reason)
            if self.result.verdicts[Property.BUFFERS] != FAIL:
                self.result.verdicts[Property.BUFFERS] = PART
        except traces.Crash as crash:
            self.settle((), [crash.finding])
        return []

    def check_aarch64(self) -> None:
        self.result.verdicts[Property.VEX] = NOT_APPLICABLE
        undeclared = aarch64.undeclared(self.image, self.code, self.kernel.requires)
        self.settle([] if self.code.dead_ends else [Property.ISA], undeclared, aarch64.reserved_register(self.code))
        self.settle((), aarch64.unsigned_returns(self.image, self.code, self.entries.values()))
        if not self.complete:
            return
        tracer = emulator.Tracer(self.kernel, self.image, self.code, self.entries)
        try:
            self.settle([Property.BUFFERS], traces.try_buffers(tracer))
            timing = traces.compare(tracer, self.code)
        except traces.Crash as crash:
            self.settle((), tracer.findings, [crash.finding])
            return
        self.settle((Property.UNWIND, Property.ABI), tracer.findings)
        self.result.stack_bytes = tracer.stack_bytes
        self.settle_timing([timing])


def examine(kernel: Kernel, objects: Path | None = None, *, static: bool = False) -> Result:
    """Audit a kernel. `objects` is where the build may have left it; `static` keeps its code off this CPU."""
    try:
        examination = _Examination(kernel, load(kernel, objects), static=static)
        examination.check_object()
        if kernel.architecture == "x86_64":
            examination.check_x86()
        else:
            examination.check_aarch64()
    except LabError as error:
        return Result(kernel, remarks=[Remark("object", None, str(error))])
    return examination.result
