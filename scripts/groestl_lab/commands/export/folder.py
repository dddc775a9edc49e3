"""Writing the folder: all of it or nothing, and never over someone's work."""

import contextlib
import hashlib
import tempfile
from pathlib import Path

from ...tools import LabError
from .origin import licence_line
from .sources import Files

MANIFEST = "MANIFEST.sha256"


def _line(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}\n".encode(errors="surrogateescape")


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but the unchanged files of an export."""
    if not folder.is_dir():
        if folder.exists() or folder.is_symlink():
            raise LabError(f"{folder} is not a folder")
        return
    manifest = folder / MANIFEST
    lines = manifest.read_bytes().splitlines(keepends=True) if manifest.is_file() else []
    names = {line.partition(b"  ")[2].rstrip(b"\n").decode(errors="replace") for line in lines}
    parents = {parent.as_posix() for name in names for parent in Path(name).parents}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if not path.is_symlink():
            if (path.is_dir() and name in parents) or (path == manifest and any(names)):
                continue
            if path.is_file() and name in names:
                if _line(name, path.read_bytes()) in lines:
                    continue
                raise LabError(f"{path} was changed after its export; move it away, or choose another --output")
        advice = "run `make clean` there, move them away" if "Makefile" in names else "move them away"
        raise LabError(f"{folder} holds other files, such as {name}; {advice}, or choose another --output")


def _replace_contents(folder: Path, contents: dict[str, bytes]) -> None:
    # The folder itself stays, since it may be a mount point or someone's working directory.
    old_entries = list(folder.iterdir())
    with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as staging:
        new, old = Path(staging, "new"), Path(staging, "old")
        old.mkdir()
        for name, content in contents.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        moves = [(path, old / path.name) for path in old_entries]
        moves += [(path, folder / path.name) for path in new.iterdir()]
        done: list[tuple[Path, Path]] = []
        try:
            for source, destination in moves:
                done.append((source, source.rename(destination)))
        except BaseException:
            for source, destination in reversed(done):
                destination.rename(source)
            raise


def write_folder(folder: Path, files: Files) -> None:
    """Make the folder hold these files and their manifest. After a failure it is as it was."""
    contents = {name: files[name].encode() for name in sorted(files)}
    lines = (_line(name, content) for name, content in contents.items())
    contents[MANIFEST] = licence_line(MANIFEST).encode() + b"".join(lines)
    check_folder(folder)
    folder = folder.resolve()
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _replace_contents(folder, contents)
    except BaseException:
        for path in missing:
            with contextlib.suppress(OSError):
                path.rmdir()
        raise
