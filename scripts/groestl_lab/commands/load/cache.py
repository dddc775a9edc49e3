"""Folders' builds and the logs of failures, kept between runs. The lab also works where they cannot be written."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...libraries import cache_folder

KEPT_DAYS = 30  # after an entry's last use


def _folder() -> Path:
    return cache_folder() / "builds"


def keep(name: str, content: bytes) -> Path | None:
    """Write a file in one step, and return its path."""
    with suppress(OSError, RuntimeError):  # the second if the user has no home
        _folder().mkdir(parents=True, exist_ok=True)
        (draft := _folder() / f"{name}.{os.getpid()}").write_bytes(content)
        return draft.replace(_folder() / name)
    return None


def store(key: str, facts: dict[str, Any], code: bytes) -> None:
    """Keep a shared object, after a line that describes it."""
    keep(key, json.dumps(facts | {"size": len(code)}).encode() + b"\n" + code)


def find(key: str) -> tuple[dict[str, Any], bytes] | None:
    """Return what `store` kept, if it is whole."""
    with suppress(OSError, RuntimeError, ValueError, KeyError):
        line, _, code = (_folder() / key).read_bytes().partition(b"\n")
        facts = json.loads(line)
        if facts.pop("size") == len(code):
            with suppress(OSError):
                (_folder() / key).touch()
            return facts, code
    return None


def prune() -> None:
    """Remove what has long been unused."""
    with suppress(OSError, RuntimeError):
        for path in _folder().iterdir():
            if path.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                path.unlink()
