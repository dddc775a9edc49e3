"""The hardware cores, as rtl/cores.txt lists them."""

import re
from dataclasses import dataclass
from pathlib import Path

from .tools import LabError

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


@dataclass(frozen=True)
class Core:
    """A line of rtl/cores.txt."""

    name: str
    algorithm: str
    bits: int
    clocks: int
    lanes: int
    aes_clocks: int
    module: str
    parameters: dict[str, str]
    technique: str

    @property
    def full_name(self) -> str:
        """Return a name that no other core has."""
        return f"{self.name}-{self.algorithm}-{self.bits}"

    @property
    def block_bits(self) -> int:
        """Return the size of what the core takes in `clocks` clocks."""
        return 32 if self.algorithm == "fugue256" else 2 * self.bits

    @property
    def overrides(self) -> str:
        """Return the parameters as an instance of the module has them."""
        return f"#({', '.join(f'.{name}({value})' for name, value in self.parameters.items())})"


def read_cores(root: Path) -> list[Core]:
    """Return every core, in the order of the list."""
    path, cores = root / "rtl" / "cores.txt", []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            name, algorithm, bits, clocks, lanes, aes_clocks, module, settings, technique = map(
                str.strip, line.split("|")
            )
            parameters = dict(setting.split("=") for setting in settings.split())
            counts = int(bits), int(clocks), int(lanes), int(aes_clocks)
        except ValueError:
            raise LabError(f"{path}:{number}: the line does not fit the columns at the file's head") from None
        cores.append(Core(name, algorithm, *counts, module, parameters, technique))
    return cores


def words(source: str) -> list[str]:
    """Return SystemVerilog's names and signs, without comments and layout."""
    return re.findall(r"\w+|\S", _COMMENT.sub(" ", source))


def sources(root: Path, core: Core) -> list[Path]:
    """Return the files that a core is made of, without ports.svh: each after those that it uses."""
    parts = {path.stem: path for path in sorted((root / "rtl" / "parts").glob("*.sv"))}
    found: list[Path] = []

    def visit(path: Path) -> None:
        code = " ".join(words(path.read_text("utf-8", "replace")))
        for name, part in parts.items():
            if part != path and part not in found and re.search(rf"(?<![.\w]){name} (: :|#|\w+ \()", code):
                visit(part)
        found.append(path)

    visit(root / "rtl" / "cores" / f"{core.module}.sv")
    return found
