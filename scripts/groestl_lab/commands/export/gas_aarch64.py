"""AArch64 machine code as text, for Rust: the sources need a C preprocessor, and their macros would clash there."""

from collections.abc import Iterator

from capstone import CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, Cs

from .lines import name_labels, short_name, statement, table_address, unwind_directives
from .objects import Function, Object

_MACROS = {275: "groestl_page", 277: "groestl_add_page_offset"}  # by relocation: ADR_PREL_PG_HI21, ADD_ABS_LO12_NC


def _target(operands: str) -> int:
    return int(operands.rpartition("#")[2], 0)


def _is_branch(mnemonic: str) -> bool:
    return mnemonic.partition(".")[0] in ("b", "cbz", "cbnz", "tbz", "tbnz")


def body(source: Object, function: Function) -> Iterator[str]:
    """Return a function's lines."""
    decoder = Cs(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN)
    code = list(decoder.disasm_lite(source.code[function.start : function.end], function.start))
    if 4 * len(code) != function.end - function.start:
        raise source.refuse(f"{function.name} has bytes that are no instruction")
    labels = name_labels(source, function, (_target(each[3]) for each in code if _is_branch(each[2])))
    subroutines = {
        each.start: f"{source.kernel.symbol}_{short_name(source, each)}"
        for each in source.functions
        if not each.is_entry
    }
    yield statement(".cfi_startproc")
    for at, size, mnemonic, operands in code:
        if at in labels:
            yield f"{labels[at]}:"
        if reference := source.references.get(at):
            if reference.symbol != ".rodata" or reference.kind not in _MACROS:
                raise source.refuse(f"`{mnemonic} {operands}` is not a relative reference to its own tables")
            registers = operands.rpartition(",")[0]
            yield statement(_MACROS[reference.kind], f"{registers}, {table_address(source, reference.offset)}")
        elif _is_branch(mnemonic):
            yield statement(mnemonic, operands.rpartition("#")[0] + labels[_target(operands)])
        elif mnemonic == "bl":
            yield statement("groestl_call", subroutines[_target(operands)])
        else:
            yield statement(mnemonic, operands)
        yield from unwind_directives(source, at + size)
    yield statement(".cfi_endproc")
