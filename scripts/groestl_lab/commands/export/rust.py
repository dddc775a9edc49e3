"""A no_std crate on global_asm!."""

import re

from ...kernels import Kernel
from ...targets import features_of, spellings
from .library import known_answers
from .readme import readme
from .sources import TEMPLATES, Export, Files, fill, read

RUST = TEMPLATES / "rust"
_FILLED = ("Cargo.toml", "tests/rustcrypto.rs", "benches/speed.rs")

# The kernels need vector registers and an object format that the macros know. Miri runs no assembly.
ARCHITECTURES = {
    "x86_64": 'target_arch = "x86_64", target_feature = "sse2", not(target_os = "cygwin")',
    "aarch64": 'target_arch = "aarch64", target_feature = "neon", target_endian = "little", not(windows)',
}
_EVERYWHERE = 'target_pointer_width = "64", not(any(miri, target_os = "uefi"))'
_APPLE = 'target_vendor = "apple"'
_MACROS = {
    "x86_64": {
        _APPLE: ("gas/macho.inc", "gas/sysv.inc"),
        "windows": ("gas/coff.inc", "gas/win64.inc"),
        f"not(any({_APPLE}, windows))": ("gas/elf.inc", "gas/sysv.inc"),
    },
    "aarch64": {
        _APPLE: ("gas/macho.inc", "rust/aarch64-macho.inc"),
        f"not({_APPLE})": ("gas/elf.inc", "rust/aarch64-elf.inc"),
    },
}


def _condition(architecture: str, *more: str) -> str:
    return f"#[cfg(all({', '.join((ARCHITECTURES[architecture], _EVERYWHERE, *more))}))]"


def _path(kernel: Kernel) -> str:
    return f"asm/{kernel.architecture}/{kernel.source.stem}.s"


def _in_order(export: Export, bits: int, *, many: bool) -> list[tuple[Kernel, str]]:
    """A kernel that is best for some core stands twice: first for that core alone, then at its rank."""
    kernels = [kernel for kernel in export.kernels if (kernel.bits, kernel.lanes > 1) == (bits, many)]
    entries = [(kernel, core) for kernel in kernels if kernel.consttime or not many for core in {kernel.bestfor, ""}]
    return sorted(entries, key=lambda entry: (not entry[0].consttime, not entry[1], -entry[0].rank))


def _table(export: Export, name: str, bits: int, *, many: bool) -> str:
    lines = [f"pub(crate) static {name}: &[{'Lanes' if many else 'Kernel'}<{bits // 4}>] = &["]
    for kernel, core in _in_order(export, bits, many=many):
        needs = ", ".join(f'"{feature}"' for feature in spellings(kernel.requires) if feature != "neon")
        fields = [f'"{kernel.name}"', f'"{kernel.symbol}"', str(bits // 4), f"rank {kernel.rank}"]
        fields.append(f"{kernel.minlanes}..={kernel.lanes}" if many else str(kernel.consttime).lower())
        fields.append(f"[{needs}; is_{core}]" if core else f"[{needs}]")
        lines += [
            f"    {_condition(kernel.architecture)}",
            f"    {'lanes' if many else 'kernel'}!({', '.join(fields)}),",
        ]
    return "\n".join(("#[rustfmt::skip]", *lines, *["    portable::kernel(),"] * (not many), "];\n"))


def _notice(export: Export, bits: int) -> str:
    safe = dict.fromkeys(kernel.architecture for kernel, _ in _in_order(export, bits, many=False) if kernel.consttime)
    conditions = ", ".join(f"all({ARCHITECTURES[architecture]}, {_EVERYWHERE})" for architecture in safe)
    return fill(read(RUST / "notice.rs.in"), bits=str(bits), safe=conditions)


def _assembly(export: Export, architecture: str, system: str, macro_files: tuple[str, ...]) -> str:
    # Link-time optimisation joins all crates' assembly, so the macros must not outlive the kernels.
    macros = [name for each in macro_files for name in re.findall(r"^\.macro (\w+)", read(TEMPLATES / each), re.M)]
    paths = [f"asm/{each.partition('/')[2]}" for each in macro_files]
    paths += [_path(kernel) for kernel in export.kernels if kernel.architecture == architecture]
    is_x86 = architecture == "x86_64"
    arguments = (
        []
        if is_x86
        else [f'".arch_extension {name}"' for name in spellings(features_of(architecture)) if name != "neon"]
    )
    arguments += [f'include_str!("{path}")' for path in paths] + [f'".purgem {name}"' for name in macros]
    arguments += ["options(att_syntax, raw)" if is_x86 else "options(raw)"]
    listed = "".join(f"    {argument},\n" for argument in arguments)
    return f"#[rustfmt::skip]\n{_condition(architecture, system)}\ncore::arch::global_asm!(\n{listed});\n"


def files(export: Export) -> Files:
    """Return the crate."""
    from .gas import for_rust  # only this needs the libraries

    sources = {source.name: read(source) for source in (RUST / "src").glob("*.rs")}
    sources |= dict(zip(map(_path, export.kernels), export.for_each_kernel(for_rust), strict=True))
    parts = []
    for name, bits in (("SHORT", 256), ("LONG", 512)):
        parts += [_table(export, name, bits, many=False), _table(export, f"{name}_LANES", bits, many=True)]
        parts.append(_notice(export, bits))
    for architecture in export.architectures:
        for system, macro_files in _MACROS[architecture].items():
            parts.append(_assembly(export, architecture, system, macro_files))
            sources |= {f"asm/{each.partition('/')[2]}": read(TEMPLATES / each) for each in macro_files}
    sources["kernels.rs"] = fill(sources["kernels.rs"], kernels="\n".join(parts))
    sources["answers.txt"] = "".join(
        f"{digest}:{message[: bits // 4]}\n" for bits, message, digest in known_answers() if bits % 8 == 0
    )
    return {
        **{f"src/{name}": export.rename(text) for name, text in sources.items()},
        **{name: fill(read(RUST / name), name=export.name, version=export.version) for name in _FILLED},
        "README.md": readme(export),
    }
