"""A tree for SUPERCOP, with one implementation for each kernel."""

from ...kernels import ENTRIES, Kernel
from ...targets import TARGETS
from ...tools import ROOT
from .library import c_files
from .sources import LIBRARY, TEMPLATES, Export, Files, read


def _implementation(export: Export, kernel: Kernel, text: str) -> Files:
    names = "".join(f"#define {export.prefix}{kernel.symbol}_{entry} CRYPTO_NAMESPACE({entry})\n" for entry in ENTRIES)
    goals = {"goal-constbranch": "", "goal-constindex": ""} if kernel.consttime else {}
    return {
        **c_files(export, [LIBRARY / "include" / "groestl.h", LIBRARY / "kernel.h", LIBRARY / "padding.h"]),
        "hash.c": export.rename(read(TEMPLATES / "supercop" / "hash.c")).replace(
            "padding.h", f"{export.name}_padding.h"
        ),
        "kernel.S": f"{names}\n{text}",
        "api.h": f"#define CRYPTO_BYTES {kernel.bits // 8}\n",
        "architectures": "".join(f"{abi}\n" for abi in sorted(TARGETS[kernel.architecture].supercop)),
        "LICENSE": read(ROOT / "LICENSE"),
        **goals,
    }


def files(export: Export) -> Files:
    """Return the folder."""
    tree = {"README.md": export.readme(TEMPLATES / "supercop" / "usage.md")}
    for kernel, text in zip(export.kernels, export.kernel_texts(), strict=True):
        folder = f"crypto_hash/groestl{kernel.bits}/{export.prefix or 'lab-'}{kernel.architecture}-{kernel.name}"
        tree |= {f"{folder}/{name}": each for name, each in _implementation(export, kernel, text).items()}
    return tree
