"""`groestl-lab export`: kernels as a folder of source files for another project."""

import argparse
import re
import shlex
import sys
from pathlib import Path

from ...options import command_parser, families
from ...targets import TARGETS
from ...tools import ROOT, WrongCall
from . import origin, selection
from .folder import check_folder, write_folder
from .fronts import FRONTS
from .sources import Export, Files, read

DESCRIPTION = "Writes kernels, with the C glue around them, as a folder that drops into another project."
EXAMPLES = (
    "groestl-lab export --kernel 'avx*' --prefix acme_ --output acme && make -C acme test",
    "groestl-lab export --target x86_64,aarch64 --api sphlib --lean --output groestl",
    "groestl-lab export --kernel aesni --bits 512 --api none --syntax nasm --output kernel",
    "groestl-lab export --api rust --crate-version 0.11.0 --output groestl",
    "groestl-lab export --api python --lean --output groestl && pip install ./groestl",
)
_FOR_CPUS = ("api", "syntax", "bits", "lean", "crate-version")
_NUMBER = "(0|[1-9][0-9]{0,17})"
_LABELS = rf"({_NUMBER}|\d*[A-Za-z-][\w-]*)(\.({_NUMBER}|\d*[A-Za-z-][\w-]*))*"
_SEMANTIC_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_LABELS})?(\+[\w-]+(\.[\w-]+)*)?", re.ASCII)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser("export", DESCRIPTION, EXAMPLES, "--output FOLDER")
    add = parser.add_argument
    add("--output", required=True, metavar="FOLDER", help="new, empty, or holding an earlier export and nothing else")
    add("--kernel", action="append", metavar="GLOB", help="may repeat (default: all, or a few with --lean)")
    add("--bits", metavar="LIST", help="the families: 256, 512 or both (default)")
    add("--target", action="append", metavar="LIST", help=f"of {', '.join(selection.TARGETS)} (default: this lab's)")
    add("--prefix", metavar="NAME", help="a C identifier that goes before every global symbol")
    add("--api", choices=FRONTS, metavar="NAME", help=f"{', '.join(FRONTS)} (default: groestl)")
    add("--syntax", choices=("gas", "nasm"), help="gas (default) needs only a C compiler; nasm is the source for x86")
    add("--lean", action="store_true", default=None, help="only the kernels, entry points and C that the --api needs")
    add("--crate-version", metavar="VERSION", help="for --api rust; 0.11.0 can replace RustCrypto's crate")
    return parser


def _prefix(options: argparse.Namespace, default: str = "") -> str:
    if options.prefix is None:
        return default
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", options.prefix):
        raise WrongCall(
            f"--prefix {options.prefix!r} is no C identifier: give up to 100 letters, digits and _, and no digit first"
        )
    return str(options.prefix)


def _given(options: argparse.Namespace, *names: str) -> dict[str, str | bool]:
    values = {name: getattr(options, name.replace("-", "_")) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def _command(options: argparse.Namespace, targets: list[str]) -> str:
    """Return the call in the user's own words, so that a later lab adds the kernels that match them."""
    words = ["groestl-lab", "export", "--target", ",".join(targets)]
    for name, value in _given(options, *_FOR_CPUS, "prefix").items():
        words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    words += [word for pattern in options.kernel or [] for word in ("--kernel", pattern)]
    return shlex.join([*words, "--output", "FOLDER"])


def _device_files(options: argparse.Namespace, target: str) -> Files:
    for option in _given(options, *_FOR_CPUS):
        raise WrongCall(f"--{option} does not apply to --target {target}")
    names = selection.choose_names([target], options.kernel)
    files: Files = selection.device(target).files(ROOT, names, _prefix(options))
    return files


def _kernel_files(options: argparse.Namespace, targets: list[str]) -> Files:
    front, syntax = FRONTS[options.api or "groestl"], options.syntax or "gas"
    if syntax == "nasm" and not front.nasm:
        raise WrongCall(f"--api {front.name} is built without NASM, so it takes only --syntax gas")
    if syntax == "nasm" and all(TARGETS[target].suffix != ".asm" for target in targets):
        raise WrongCall(f"NASM is for x86, so --target {','.join(targets)} takes only --syntax gas")
    if others := [target for target in targets if target not in front.targets]:
        raise WrongCall(f"--api {front.name} has kernels for {' and '.join(front.targets)}, not for {others[0]}")
    if options.crate_version is not None:
        if not front.crate:
            raise WrongCall(f"--crate-version does not apply to --api {front.name}, which writes no crate")
        if not _SEMANTIC_VERSION.fullmatch(options.crate_version) or "_" in options.crate_version:
            raise WrongCall(f"--crate-version {options.crate_version!r} is no version for Cargo, such as 0.11.0")
    prefix, lean = _prefix(options, front.prefix), bool(options.lean)
    bits = families("256,512" if options.bits is None else options.bits)
    kernels = selection.choose_kernels(targets, options.kernel, bits, front, lean)
    return front.files(Export(front, kernels, prefix, syntax, lean, options.crate_version or origin.version()))


def main(lab: Path, arguments: list[str]) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    if not options.output:
        raise WrongCall("--output needs a folder's name")
    folder = Path(options.output)
    targets = selection.targets(options.target)
    check_folder(folder)
    files = _device_files(options, targets[0]) if targets[0] in selection.DEVICES else _kernel_files(options, targets)
    files["README.md"] += "\n" + origin.section(_command(options, targets))
    files["LICENSE"] = read(ROOT / "LICENSE")
    write_folder(folder, {name: origin.licence_line(name) + text for name, text in files.items()})
    print(f"Exported to {folder}; its README.md says how to use it", file=sys.stderr)
    return 0
