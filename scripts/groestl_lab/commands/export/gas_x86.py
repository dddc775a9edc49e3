"""x86 machine code as AT&T text."""

import re
from collections.abc import Iterator

from iced_x86 import Code, Decoder, EncodingKind, FlowControl, Formatter, FormatterSyntax, Instruction, Mnemonic, OpKind

from .lines import Line, Placed, name_labels, statement, subroutine_label, table_address, unwind_directives
from .objects import Function, Object

_PC32 = 2  # the relocation's number, for both i386 and x86-64
_BRANCHES = (OpKind.NEAR_BRANCH32, OpKind.NEAR_BRANCH64)
_ENDS = (FlowControl.RETURN, FlowControl.UNCONDITIONAL_BRANCH)
_DISPLACEMENT = re.compile(r"-?\w*\(%rip\)")
_IMMEDIATE = re.compile(r"\$-?\w+")
_VEX_MNEMONICS = {name.split("_")[1].lower() for name in dir(Code) if name.startswith("VEX_")}
_NEEDS_EVEX = re.compile(r"\{|%k|%zmm|%[xy]mm(1[6-9]|[23]\d)")


def _formatter() -> Formatter:
    formatter = Formatter(FormatterSyntax.GAS)
    formatter.space_after_operand_separator = True
    formatter.first_operand_char_index = 8
    formatter.rip_relative_addresses = True
    formatter.signed_immediate_operands = True
    formatter.uppercase_hex = False
    return formatter


def _text(formatter: Formatter, instruction: Instruction) -> str:
    """Return an instruction, pinned to EVEX if the source chose that where VEX would do."""
    # A byte that is a pattern of bits stays unsigned: newer GNU assemblers refuse a negative one.
    kinds = map(instruction.op_kind, range(instruction.op_count))
    formatter.signed_immediate_operands = OpKind.IMMEDIATE8 not in kinds
    text = formatter.format(instruction)
    has_choice = text.split()[0] in _VEX_MNEMONICS and not _NEEDS_EVEX.search(text)
    return f"{{evex}} {text}" if instruction.encoding == EncodingKind.EVEX and has_choice else text


def _alignment(source: Object, offset: int) -> str:
    """Return the boundary that ALIGN_CODE asked for at an offset, or nothing."""
    marks = [label for label in source.code_labels.get(offset, []) if label.startswith("aligned_")]
    return marks[0].removeprefix("aligned_") if marks else ""


def _symbolic(source: Object, instruction: Instruction, text: str, anchor: int | None, labels: dict[int, str]) -> str:
    """Replace the numbers in an instruction that stand for addresses."""
    if instruction.op0_kind in _BRANCHES:
        if any(at in source.references for at in range(instruction.ip, instruction.next_ip)):
            raise source.refuse(f"`{text}` leaves the kernel")
        return f"{text.rpartition(' ')[0]} {labels[instruction.near_branch_target]}"
    for at in range(instruction.ip, instruction.next_ip):
        if reference := source.references.get(at):
            if (reference.kind, reference.symbol) != (_PC32, ".rodata"):
                raise source.refuse(f"`{text}` is not a relative reference to its own tables")
            if instruction.is_ip_rel_memory_operand:
                address = table_address(source, reference.offset + instruction.next_ip - at)
                return _DISPLACEMENT.sub(f"{address}(%rip)", text)
            if anchor is None or instruction.op1_kind != OpKind.IMMEDIATE32:
                raise source.refuse(f"`{text}` does not add a table's distance to a return address")
            addend = int.from_bytes(source.code[at : at + 4], "little", signed=True)
            address = table_address(source, reference.offset + addend - (at - anchor))
            return _IMMEDIATE.sub(f"$({address} - {labels[anchor]})", text)
    if instruction.is_ip_rel_memory_operand:
        raise source.refuse(f"`{text}` refers to data among the code")
    return text


def _lines(source: Object, function: Function, code: list[Instruction]) -> Iterator[tuple[Instruction, list[str]]]:
    formatter = _formatter()
    subroutines = {each.start: subroutine_label(source, each) for each in source.functions if not each.is_entry}
    targets = {each.near_branch_target for each in code if each.op0_kind in _BRANCHES}
    labels = name_labels(source, function, targets - subroutines.keys()) | subroutines
    anchor = None  # i386 learns its own address from a call to the next instruction
    padding = set()
    for each in reversed(code):
        if each.mnemonic == Mnemonic.NOP and (each.next_ip in padding or _alignment(source, each.next_ip)):
            padding.add(each.ip)
    for each in code:
        if each.flow_control == FlowControl.CALL:
            anchor = each.near_branch_target
        lines = [statement(".balign", boundary)] if (boundary := _alignment(source, each.ip)) else []
        lines += [f"{labels[each.ip]}:"] if each.ip in labels else []
        if each.ip not in padding:
            lines.append(statement(_symbolic(source, each, _text(formatter, each), anchor, labels)))
        yield each, lines


def _saved_registers(source: Object, function: Function, code: list[Instruction]) -> list[str]:
    """Return what ENTRY pushed after rbp, once the frame has proved to be the one that the macros rebuild."""
    formatter = _formatter()
    texts = [" ".join(formatter.format(each).split()) for each in code]
    entered = [at for at, each in enumerate(code) if "entered" in source.code_labels.get(each.ip, [])]
    saved = [text.removeprefix("push ") for text in texts[3 : entered[0]]] if entered else []
    prologue = ["endbr64", "push %rbp", "mov %rsp, %rbp", *(f"push {register}" for register in saved)]
    restores = [f"mov -{8 * slot:#x}(%rbp), {register}".replace("0x8(", "8(") for slot, register in enumerate(saved, 1)]
    epilogue = [*restores, "leave", "ret"]
    if texts[: len(prologue)] != prologue or texts[-len(epilogue) :] != epilogue or texts.count("ret") > 1:
        raise source.refuse(f"{function.name} does not have the frame of ENTRY and RETURN")
    return saved


def _decoded(source: Object, function: Function) -> list[Instruction]:
    bitness = 64 if source.kernel.architecture == "x86_64" else 32
    code = list(Decoder(bitness, source.code[function.start : function.end], ip=function.start))
    if any(each.is_invalid for each in code):
        raise source.refuse(f"{function.name} has bytes that are no instruction")
    return code


def body(source: Object, function: Function) -> Iterator[Line]:
    """Return a function's lines."""
    code, is_64 = _decoded(source, function), source.kernel.architecture == "x86_64"
    lines = list(_lines(source, function, code))
    if is_64 and not function.is_entry:
        if any(function.start < at <= function.end for at in source.unwind) or code[-1].flow_control not in _ENDS:
            raise source.refuse(f"the subroutine {function.name} must leave the stack alone, and end with ret or jmp")
        yield statement("groestl_leaf")
        yield from (Placed(each.ip, text) for each, text in lines if text)
        yield statement("groestl_end_leaf")
        return
    if not is_64:
        yield statement(".cfi_startproc")
        for each, text in lines:
            yield Placed(each.ip, [*text, *unwind_directives(source, each.next_ip)])
        yield statement(".cfi_endproc")
        return

    # Win64 needs another frame, so macros stand for the prologue and the epilogue.
    saved = _saved_registers(source, function, code)
    reached = code + [each for other in source.functions if not other.is_entry for each in _decoded(source, other)]
    has_vectors = any(re.search("[xyz]mm", str(each)) for each in reached)
    has_vex = any(each.encoding != EncodingKind.LEGACY for each in reached)
    frame = ", ".join(("none" if not has_vectors else "vmovaps" if has_vex else "movaps", str(len(saved)), *saved))
    first, end = 3 + len(saved), len(lines) - 2 - len(saved)
    yield statement("groestl_prologue", f"GLOBAL({function.name}), {frame}")
    yield from (Placed(each.ip, text) for each, text in lines[first:end] if text)
    yield from lines[end][1][:-1]  # a label on the epilogue
    yield statement("groestl_epilogue", frame)
