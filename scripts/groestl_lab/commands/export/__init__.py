"""`groestl-lab export`: kernels as a folder of source files for another project."""

import argparse
import os
import re
import sys
from pathlib import Path

from ...options import command_parser, families
from ...targets import TARGETS
from ...tools import ROOT, WrongCall
from . import library, rust, selection, supercop
from .folder import check_folder, write_folder
from .sources import Export, Files, read

APIS = ("groestl", "none", *library.FRONTS, "supercop", "rust")
DESCRIPTION = "Writes kernels, with the C glue around them, as a folder that drops into another project."
EXAMPLES = (
    "groestl-lab export --kernel 'avx*' --prefix acme_ --output acme && make -C acme test",
    "groestl-lab export --target x86_64,aarch64 --api sphlib --output groestl",
    "groestl-lab export --kernel aesni --bits 512 --api none --syntax nasm --output kernel",
    "groestl-lab export --api rust --prefix acme_ --output acme_groestl",
)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser("export", DESCRIPTION, EXAMPLES, "--output FOLDER")
    add = parser.add_argument
    add("--output", required=True, metavar="FOLDER", help="new, empty, or holding an earlier export and nothing else")
    add("--kernel", action="append", metavar="GLOB", help="may repeat (default: all)")
    add("--bits", metavar="LIST", help="the families: 256, 512 or both (default)")
    add("--target", action="append", metavar="LIST", help=f"of {', '.join(selection.TARGETS)} (default: this lab's)")
    add("--prefix", metavar="NAME", help="a C identifier that goes before every global symbol")
    add("--api", choices=APIS, metavar="NAME", help=f"{', '.join(APIS)} (default: groestl)")
    add("--syntax", choices=("gas", "nasm"), help="gas (default) needs only a C compiler; nasm is the source for x86")
    return parser


def _prefix(options: argparse.Namespace) -> str:
    if options.prefix is None:
        return "monero_" if options.api == "monero" else ""  # Monero has a groestl.h of its own
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", options.prefix):
        raise WrongCall(
            f"--prefix {options.prefix!r} is no C identifier: give up to 100 letters, digits and _, and no digit first"
        )
    return str(options.prefix)


def _commit() -> str:
    commit = os.environ.get("GROESTL_LAB_COMMIT", "unknown commit")
    return "unknown (the lab was built outside Git)" if commit == "unknown commit" else commit


def _device_files(options: argparse.Namespace, target: str, commit: str) -> Files:
    for option in ("api", "syntax", "bits"):
        if getattr(options, option) is not None:
            raise WrongCall(f"--{option} does not apply to --target {target}")
    names = selection.choose_names([target], options.kernel)
    files: Files = selection.device(target).files(ROOT, names, _prefix(options), commit)
    return files


def _kernel_files(options: argparse.Namespace, targets: list[str], commit: str) -> Files:
    api, syntax = options.api or "groestl", options.syntax or "gas"
    if syntax == "nasm" and api in ("supercop", "rust"):
        raise WrongCall(f"--api {api} is built without NASM, so it takes only --syntax gas")
    if syntax == "nasm" and all(TARGETS[target].suffix != ".asm" for target in targets):
        raise WrongCall(f"NASM is for x86, so --target {','.join(targets)} takes only --syntax gas")
    if api == "rust" and (others := [target for target in targets if target not in rust.ARCHITECTURES]):
        raise WrongCall(f"--api rust has kernels for {' and '.join(rust.ARCHITECTURES)}, not for {others[0]}")
    prefix = _prefix(options)
    kernels = selection.choose_kernels(
        targets, options.kernel, families("256,512" if options.bits is None else options.bits), api
    )
    if api in library.FRONTS:
        selection.check_front(kernels, api)
    export = Export(kernels, prefix, api, syntax, commit)
    return {"supercop": supercop.files, "rust": rust.files}.get(api, library.files)(export)


def main(lab: Path, arguments: list[str]) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    if not options.output:
        raise WrongCall("--output needs a folder's name")
    folder = Path(options.output)
    targets = selection.targets(options.target)
    check_folder(folder)
    if targets[0] in selection.DEVICES:
        files = _device_files(options, targets[0], _commit())
    else:
        files = _kernel_files(options, targets, _commit())
    files = {"LICENSE": read(ROOT / "LICENSE"), **files}
    write_folder(folder, files)
    print(f"Exported to {folder}; its README.md says how to use it", file=sys.stderr)
    return 0
