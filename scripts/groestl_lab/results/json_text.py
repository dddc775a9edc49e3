"""JSON that arrives in pieces. One list in it may be of any length, since its elements are handed on one by one."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NoReturn

from .model import BadFile

LARGEST = 8 << 20  # of one value, and of all that is kept
ROWS_FACTOR = 8  # the lab's own rows may be this much more; `bench` writes up to a KiB for each
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_DECODER = json.JSONDecoder()
_TOO_LARGE = f"has over {LARGEST >> 20} MiB of JSON, or {ROWS_FACTOR * LARGEST >> 20} MiB of the lab's rows: split it"


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    head = next(chunks, b"")
    encoding = json.detect_encoding(head)
    try:
        yield from codecs.iterdecode(chain([head], chunks), encoding)
    except UnicodeDecodeError as error:
        cut = error.reason in ("unexpected end of data", "truncated data")
        raise BadFile("is cut off within a character" if cut else f"is not valid {encoding.upper()}") from None


class _Cursor:
    """A place in the text, with so much read ahead that a value is whole unless it is too large."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.pieces, self.text, self.ended = _decoded(chunks), "", False
        self.at = self.lines_before = self.kept = 0

    def peek(self) -> str:
        while True:
            found = _NOT_SPACE.search(self.text, self.at)
            self.at = found.start() if found else len(self.text)
            if self.ended or len(self.text) - self.at > LARGEST:
                return self.text[self.at : self.at + 1]
            piece = next(self.pieces, "")
            self.lines_before += self.text.count("\n", 0, self.at)
            self.text, self.at, self.ended = self.text[self.at :] + piece, 0, not piece

    def line(self, at: int) -> int:
        return self.lines_before + self.text.count("\n", 0, at) + 1

    def fail(self, cause: str, at: int) -> NoReturn:
        if not cause.startswith("Unterminated") and not re.fullmatch(r"[\w.+\\-]*\s*", self.text[at:]):
            raise BadFile(f"is not valid JSON at line {self.line(at)}: {cause.removesuffix(' at').lower()}") from None
        raise BadFile(f"is cut off: its JSON stops at line {self.line(at)}" if self.ended else _TOO_LARGE) from None

    def take(self, sign: str) -> bool:
        found = self.peek() == sign
        self.at += found
        return found

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            self.fail(f"expecting '{sign}'", self.at)

    def value(self, *, weight: float = 1) -> object:
        self.peek()
        start = self.at
        try:
            value, self.at = _DECODER.raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            self.fail(error.msg, error.pos)
        except (ValueError, RecursionError):
            raise BadFile("is JSON with a number too long or a nesting too deep for a result file") from None
        self.kept += int(weight * (self.at - start)) + bool(weight)
        if self.kept > LARGEST:
            raise BadFile(_TOO_LARGE)
        return value

    def items(self, closer: str) -> Iterator[None]:
        """Stop before each item of a list or an object that has been opened."""
        if not self.take(closer):
            yield
            while not self.take(closer):
                self.expect(",")
                yield


def load(chunks: Iterator[bytes], long_list: str, consume: Callable[[object], None]) -> dict[str, object] | None:
    """Return a document's members, with `long_list` emptied into `consume`. Return None if it is not an object."""
    cursor, members = _Cursor(chunks), dict[str, object]()
    if not cursor.take("{"):
        return None
    for _ in cursor.items("}"):
        if cursor.peek() != '"':
            cursor.fail("expecting a name in double quotes", cursor.at)
        key = str(cursor.value())
        cursor.expect(":")
        if key == long_list and cursor.take("["):
            members[key] = []
            for _ in cursor.items("]"):
                consume(cursor.value(weight=0))
        elif key == "results" and cursor.take("["):
            members[key] = [cursor.value(weight=1 / ROWS_FACTOR) for _ in cursor.items("]")]
        else:
            members[key] = cursor.value()
    if cursor.peek():
        raise BadFile(f"goes on after its JSON ends, at line {cursor.line(cursor.at)}: give each run a file")
    return members
