"""Reading a command line as the lab's own program does."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from . import table
from .tools import WrongCall


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise WrongCall(f"{message}; see {self.prog} --help")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def start_section(self, heading: str | None) -> None:
        super().start_section({"positional arguments": "Arguments", "options": "Options"}.get(heading or "", heading))

    def format_help(self) -> str:
        return super().format_help().replace("usage:", "Usage:", 1)


def command_parser(name: str, description: str, examples: Sequence[str], operands: str = "") -> argparse.ArgumentParser:
    """Return a parser that speaks as the lab's other commands do. Each example is a whole command line."""
    return _Parser(
        prog=f"groestl-lab {name}",
        usage=f"%(prog)s [OPTION...] {operands}".strip(),
        description=description,
        epilog="\n  ".join(("Examples:", *examples)),
        formatter_class=_Formatter,
    )


def add_format(parser: argparse.ArgumentParser) -> None:
    """Add --format."""
    help_text = "table (default), markdown, csv or json"
    parser.add_argument("--format", choices=table.FORMATS, default="table", metavar="NAME", help=help_text)


def families(text: str) -> set[int]:
    """Return the families that serve the digest sizes of --bits."""
    sizes = [size.strip() for size in text.split(",")]
    for size in sizes:
        if size not in map(str, range(8, 513, 8)):
            raise WrongCall(f"bad --bits '{size}': give a multiple of 8 from 8 to 512")
    return {256 if int(size) <= 256 else 512 for size in sizes}
