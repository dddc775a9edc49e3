"""A tree for SUPERCOP, with one implementation for each kernel."""

from collections.abc import Sequence

from ...kernels import ENTRIES, Kernel
from ...targets import TARGETS
from ...tools import ROOT
from .assembly import kernel_text, platform_files
from .glue import PUBLIC_HEADER, c_text, exported_name, pruned, without_extras
from .readme import readme
from .sources import LIBRARY, Export, Files, fill, read


def _c_files(export: Export, entries: Sequence[str]) -> Files:
    """The library's names that are global go into SUPERCOP's name space, as the kernel's do."""
    fields = "".join(f"\n        .{entry} = CRYPTO_NAMESPACE({entry})," for entry in entries if entry != "permute")
    main = fill(c_text(export, export.front.folder / "hash.c.in"), entries=fields)
    texts = {path: read(path) for path in (PUBLIC_HEADER, LIBRARY / "kernel.h", LIBRARY / "padding.h")}
    if export.lean:
        texts = dict(zip(texts, pruned([*map(without_extras, texts.values())], main), strict=True))
    else:
        texts[LIBRARY / "known.c"] = read(LIBRARY / "known.c")
        names = "".join(f"#define groestl_known_{bits} CRYPTO_NAMESPACE(known_{bits})\n" for bits in (256, 512))
        texts[LIBRARY / "padding.h"] = f"{names}\n{texts[LIBRARY / 'padding.h']}"
    return {"hash.c": main} | {
        exported_name(export, path.name): c_text(export, path, text) for path, text in texts.items()
    }


def _implementation(export: Export, kernel: Kernel) -> Files:
    entries = export.entries or (*ENTRIES, *kernel.optional)
    names = "".join(f"#define {export.prefix}{kernel.symbol}_{entry} CRYPTO_NAMESPACE({entry})\n" for entry in entries)
    goals = {"goal-constbranch": "", "goal-constindex": ""} if kernel.consttime else {}
    return {
        **_c_files(export, entries),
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
