"""The libraries of the commands. One that the system lacks goes into a per-user environment on first use."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from .tools import ROOT, LabError, say

_MODULES = {"iced-x86": "iced_x86", "pyelftools": "elftools"}  # of the libraries whose module has another name
_REQUIREMENT = re.compile(r'"([\w-]+)>=([\d.]+),<([\d.]+)"')
_WANTED = {
    _MODULES.get(library, library): (library, least, limit)
    for library, least, limit in _REQUIREMENT.findall((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
}
_PIP_FAILURES = {
    "No space left|Permission denied|Read-only file system": "its folder cannot be written",
    "NewConnectionError|ProxyError|SSLError|timed out|name resolution": "the package index cannot be reached",
    "build(ing)? wheel|subprocess-exited-with-error|metadata-generation-failed": (
        "it has no wheel for this machine, and does not build from source here"
    ),
    "No matching distribution": "the package index has no release of it for this machine and this Python",
}


def _release(text: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", text)]


class ReleaseGuard:
    """An import hook that refuses a library in a release that pyproject.toml does not allow."""

    def find_spec(self, module: str, path: object = None, target: object = None) -> None:
        """Raise ImportError, or else leave the finding to Python."""
        if module not in _WANTED:
            return
        from importlib.metadata import PackageNotFoundError, version  # slow to import, and few commands need it

        library, least, limit = _WANTED[module]
        try:
            suits = _release(least) <= _release(version(library)) < _release(limit)
        except PackageNotFoundError:
            suits = False
        if not suits:
            raise ImportError(f"{library} is missing, or does not suit this lab", name=module)


def cache_folder() -> Path:
    """Return the user's folder for what the lab can make again."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "groestl-lab"


def _environment() -> Path:
    return cache_folder() / f"python-{sys.version_info.major}.{sys.version_info.minor}"


def _output_of_failed(*command: str | Path) -> str | None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode(errors="replace") if done.returncode else None


def _install(folder: Path, requirement: str, command: str) -> None:
    log = folder.parent / "pip.log"
    say(f"{command} needs the Python library {requirement}. Installing it, once, in {folder}")
    if not (folder / "bin" / "pip").exists() and _output_of_failed(sys.executable, "-Im", "venv", "--clear", folder):
        shutil.rmtree(folder, ignore_errors=True)
        raise LabError("Python's venv failed (Debian and Ubuntu: install python3-venv)")
    pip = (folder / "bin" / "python3", "-Im", "pip", "install", "--disable-pip-version-check", "--prefer-binary")
    if output := _output_of_failed(*pip, requirement):
        log.write_text(output, encoding="utf-8")
        cause = next((cause for signs, cause in _PIP_FAILURES.items() if re.search(signs, output)), "pip failed")
        raise LabError(f"cannot install {requirement}: {cause}. See {log}")


def start_again_with(missing: ImportError, command: str) -> NoReturn:
    """Run the command again in the environment, after giving that the library if it lacks it."""
    module, folder = (missing.name or "").partition(".")[0], _environment()
    if module == __package__:
        raise LabError(f"{command} is not wholly installed: {missing}")
    if module in _WANTED:
        requirement = "{}>={},<{}".format(*_WANTED[module])
        stamp = folder / f"installed {requirement}"
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            is_new = not (stamp.exists() and (folder / "bin" / "python3").exists())
            if is_new:
                _install(folder, requirement, command)
                stamp.touch()  # last, so that an interrupted attempt is made again
    else:
        is_new = False  # a library of the system is broken, which the environment's own copy may mend
    python = folder / "bin" / "python3"
    if not is_new and (Path(sys.prefix).resolve() == folder.resolve() or not python.exists()):
        raise LabError(f"{missing}. " + (f"Remove {folder} and try again" if python.exists() else "Install it"))
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); from groestl_lab import launch; launch.main()"
    os.execv(python, [str(python), "-IB", "-c", start, str(Path(__file__).parents[1]), *sys.argv[1:]])
