"""Put one kernel through every check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...kernels import Kernel
from ...proof import survey
from ...proof.contracts import REQUIRED
from ...proof.findings import Finding, Property
from ...proof.image import Image
from ...tools import LabError
from . import flow, linkage
from .architectures import architecture
from .code import follow

OK, FAIL, LEAKS, PART, UNKNOWN, NOT_APPLICABLE = "ok", "FAIL", "leaks", "part", "?", "-"
_ON_PATHS = (Property.VEX, Property.UNWIND, Property.ABI, Property.BUFFERS, Property.CONSTTIME)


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
    method: str | None = None
    code_bytes: int | None = None
    table_bytes: int | None = None
    stack_bytes: int | None = None

    @property
    def passed(self) -> bool:
        """Whether every property was checked, and is as the tags say."""
        return not {FAIL, UNKNOWN} & set(self.verdicts.values())


class _Examination:
    def __init__(self, kernel: Kernel, image: Image) -> None:
        self.kernel, self.image, self.architecture = kernel, image, architecture(kernel.architecture)
        self.entries = image.entries(kernel.symbol)
        roots = [*self.entries.values(), *(symbol.span.start for symbol in image.symbols if symbol.function)]
        self.code = follow(image, roots, self.architecture.decode)
        self.result = Result(kernel, code_bytes=image.code_bytes, table_bytes=image.table_bytes)
        self.complete = self.entries.keys() >= set(REQUIRED) and not self.code.dead_ends and not image.link_faults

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

    def check_object(self) -> None:
        image, code = self.image, self.code
        missing = (f"{self.kernel.symbol}_{entry}" for entry in REQUIRED if entry not in self.entries)
        self.settle(
            (Property.DATA, Property.TEXT, Property.PIC, Property.NX, Property.PADS, Property.SYMBOLS),
            (Finding(Property.SYMBOLS, f"the entry point {name} is missing") for name in missing),
            linkage.writable_data(image),
            code.dead_ends or linkage.data_in_code(image, code, self.architecture.decode),
            image.link_faults,
            linkage.executable_stack(image),
            linkage.landing_pads(image, self.entries, self.architecture.protection),
            linkage.symbols(image, code, f"{self.kernel.symbol}_"),
            linkage.missing_unwind_data(image, code),
        )

    def check_instructions(self) -> None:
        if self.kernel.architecture != "x86_64":
            self.result.verdicts[Property.VEX] = NOT_APPLICABLE
        decoded = [] if self.code.dead_ends else [Property.ISA]
        self.settle(decoded, self.architecture.faults(self.kernel, self.image, self.code))

    def check_ports(self) -> None:
        try:
            findings = list(self.architecture.ports(self.kernel))
        except LabError as error:
            findings = [Finding(Property.PORTS, f"{self.architecture.other_builds}, {error}")]
        self.settle([Property.PORTS], findings)

    def check_paths(self) -> None:
        outcome = flow.follow(self.kernel, self.image, self.entries, self.architecture.decode_to_run)
        verdicts = self.result.verdicts
        leaks = {each for each in outcome.findings if each.about is Property.CONSTTIME}
        self.settle(_ON_PATHS if outcome.finished else (), outcome.findings - leaks)
        self.remark(outcome.doubts)
        verdicts |= {each.about: PART for each in outcome.doubts if verdicts[each.about] == OK}
        self.remark(leaks, flow.METHOD)
        if leaks:
            verdicts[Property.CONSTTIME] = FAIL if self.kernel.consttime else LEAKS
        elif outcome.finished and not self.kernel.consttime:
            self.remark([Finding(Property.CONSTTIME, "no leak was found, though @consttime is no")])
        self.result.method = flow.METHOD
        self.result.stack_bytes = outcome.stack_bytes if outcome.finished else None


def examine(kernel: Kernel, objects: Path | None = None) -> Result:
    """Audit a kernel. `objects` is where the build may have left it."""
    try:
        examination = _Examination(kernel, survey.load(kernel, objects))
        examination.check_object()
        examination.check_instructions()
        if examination.complete:
            examination.check_ports()
            examination.check_paths()
    except LabError as error:
        return Result(kernel, remarks=[Remark("object", None, str(error))])
    return examination.result
