"""Running the assemblers and LLVM tools that the Python commands depend on."""

import shutil
import subprocess
from collections.abc import Sequence


class LabError(Exception):
    """A failure whose message tells the user what to do."""


def find_tool(*names: str) -> str:
    """Return the first of the programs that is on PATH."""
    for name in names:
        if shutil.which(name):
            return name
    raise LabError(f"{' or '.join(names)} is needed, but is not on PATH")


def llvm_tool(name: str) -> str:
    """Return an LLVM program, preferring the release that the committed estimates come from."""
    return find_tool(f"{name}-19", name)


def run(command: Sequence[str], stdin: str = "") -> str:
    """Run a program and return its output."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise LabError(f"`{' '.join(command)}` failed:\n{done.stderr.strip()}")
    return done.stdout
