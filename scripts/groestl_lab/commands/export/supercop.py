"""A tree for SUPERCOP, with one implementation for each kernel."""

from ...kernels import ENTRIES, Kernel
from ...targets import TARGETS
from ...tools import ROOT
from .assembly import kernel_text, platform_files
from .glue import PUBLIC_HEADER, c_files, c_text, pruned
from .readme import readme
from .sources import LIBRARY, Export, Files, read


def _implementation(export: Export, kernel: Kernel) -> Files:
    entries = export.entries or ENTRIES
    names = "".join(f"#define {export.prefix}{kernel.symbol}_{entry} CRYPTO_NAMESPACE({entry})\n" for entry in entries)
    goals = {"goal-constbranch": "", "goal-constindex": ""} if kernel.consttime else {}
    main = c_text(export, export.front.folder / "hash.c")
    headers = c_files(export, [PUBLIC_HEADER, LIBRARY / "kernel.h", LIBRARY / "padding.h"])
    return {
        **(dict(zip(headers, pruned(list(headers.values()), main), strict=True)) if export.lean else headers),
        "hash.c": main,
        "kernel.S": f"{names}\n{kernel_text(export, kernel)}",
        **platform_files(export, [kernel]),
        "api.h": f"#define CRYPTO_BYTES {kernel.bits // 8}\n",
        "architectures": "".join(f"{abi}\n" for abi in sorted(TARGETS[kernel.architecture].supercop)),
        "implementors": read(export.front.folder / "implementors"),
        "LICENSE": read(ROOT / "LICENSE"),
        **goals,
    }


def files(export: Export) -> Files:
    """Return the folder."""
    tree = {"README.md": readme(export)}
    implementations = export.for_each_kernel(lambda kernel: _implementation(export, kernel))
    for kernel, implementation in zip(export.kernels, implementations, strict=True):
        folder = f"crypto_hash/groestl{kernel.bits}/{export.prefix or 'lab-'}{kernel.architecture}-{kernel.name}"
        tree |= {f"{folder}/{name}": text for name, text in implementation.items()}
    return tree
