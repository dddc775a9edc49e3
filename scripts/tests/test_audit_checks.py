"""Each check of the audit fails a kernel that was broken for it, and only that check does."""

import random
import re

import pytest
from conftest import ROOT

from groestl_lab.commands.audit import aarch64, x86
from groestl_lab.commands.audit.examine import examine
from groestl_lab.kernels import read_kernel
from groestl_lab.proof import paths
from groestl_lab.proof.findings import Property
from groestl_lab.targets import TARGETS


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(paths, "MOST_STEPS", 20_000)


def audit(folder, architecture, edits):
    """Audit the sample after edits to it, to abi.inc or to the notes. A `|` starts a new line."""
    sample = ROOT / "scripts/tests/audit" / f"sample-256{TARGETS[architecture].suffix}"
    texts = {f"own/{path.name}": path.read_text() for path in (sample, ROOT / "asm" / architecture / "abi.inc")}
    texts["common/gas/notes.inc"] = (ROOT / "asm/common/gas/notes.inc").read_text()
    for old, new in edits.items():
        old = {"body": "(;|//) body", "tail": "(;|//) tail", "requires": "(?<=@requires  ).*"}.get(old, old)
        name = next(name for name, text in texts.items() if re.search(old, text))
        texts[name] = re.sub(old, new.replace("|", "\n"), texts[name])
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return examine(read_kernel(folder / "own" / sample.name, architecture))


def failures(result):
    return " ".join(name for name, verdict in result.verdicts.items() if verdict == "FAIL")


def words(result):
    return "\n".join(f"{each.method}: {each.message}: {each.instruction}" for each in result.remarks)


WIDE = {"requires": "avx2", "VECTOR 16": "VECTOR 32|%define VEX"}
AVX512 = WIDE | {"requires": "avx512"}

# The columns that must fail, words of the report, and the edits.
BROKEN_X86 = [
    ("isa", "needs SSSE3", {"body": "pshufb xmm0, xmm1"}),
    ("isa", "needs SSE3", {"requires": "ssse3", "body": "movddup xmm0, xmm1"}),
    ("isa", "needs AVX512VL", WIDE | {"body": "vpaddb ymm16, ymm0, ymm0"}),
    ("isa", "needs VAES", WIDE | {"requires": "avx2 aes", "body": "vaesenc ymm0, ymm0, ymm0"}),
    ("isa", "needs AVX512_VBMI,", AVX512 | {"body": "vpermb zmm0, zmm0, zmm0"}),
    ("isa", "system instruction", {"body": "hlt"}),
    ("vex", "legacy SSE", WIDE | {"body": "vpxor ymm0, ymm0, ymm1|pxor xmm1, xmm2"}),
    ("vex", "without vzeroupper", WIDE | {"VECTOR 16": "VECTOR 16|%define VEX", "body": "vpxor ymm0, ymm0, ymm1"}),
    ("data ports", ".bss is writable", {"tail": "section .bss|resb 8"}),
    ("data", "writes to the section .rodata", {"body": "mov [r8], al"}),
    ("text", "takes data from a code section", {"body": "mov eax, [.block]"}),
    ("text", "code that no path reaches", {"tail": "section .text|dd 0x01020304"}),
    ("text", "indirect branch", {"; permute": "call rsi"}),
    ("pic", "R_X86_64_32S", {"body": "mov al, [table + rbx * 8]"}),
    ("pic", "outside the kernel", {"body": "extern other|mov al, [other]"}),
    ("nx", "no .note.GNU-stack", {"section .note.GNU-stack.*": ""}),
    ("nx", "asks for an executable stack", {"(GNU-stack noalloc) noexec": r"\1 exec"}),
    ("pads", "does not start with endbr64", {"endbr64": "nop"}),
    ("pads", "no property note", {"0xc0000002, 4, 3": "0xc0000002, 4, 1"}),
    ("symbols", "has no size", {r"(function hidden) \(.*": r"\1"}),
    ("symbols", "groestl256_sample_permute is missing", {"ENTRY permute": "ENTRY permutes"}),
    ("symbols", "the global table", {"table:": "global table|table:"}),
    ("symbols", "-DPREFIX does not rename", {"%define BITS": "%undef PREFIX|%define BITS"}),
    ("unwind", "no unwind data covers", {r"dd \.end - symbol": "dd 4"}),
    ("unwind", "caller's frame", {"0x0d, 6": "0x0d, 7"}),
    ("unwind", "caller's rbx", {r"2 \+ slot_of": "3 + slot_of", "body": "mov ebx, 1"}),
    ("unwind abi ports", "returns without the caller's r12", {"body": "mov r12, 1"}),
    ("abi ports", "without emms", {"body": "pxor mm0, mm1"}),
    ("abi ports", "below rsp", {"body": "mov [rsp - 136], rax"}),
    ("abi ports", "may not return", {"; permute": "mov qword [rbp + 8], 0"}),
    ("ports", "on Win64, uses memory below rsp", {"body": "mov [rsp - 8], rax"}),
    ("ports", "without the caller's xmm6", {"VECTOR 16": "VECTOR 0", "body": "pxor xmm6, xmm0"}),
    ("ports", "without the caller's xmm15", {"(RESTORE_XMM, .*), 15": r"\1", "body": "pxor xmm15, xmm0"}),
    ("ports", "without the caller's rsi", {"pushed rsi, ": "pushed "}),
    ("ports", "no entry in .pdata", {"section .pdata": "section .other"}),
    ("ports", "larger than a page", {"FRAME  64": "FRAME 8192"}),
    ("ports", "for Win64, it does not assemble", {"tail": "%ifdef WIN64|%error no|%endif"}),
    ("buffers", "to be aligned to 16 bytes: pxor xmm0, [rsi]", {"body": "pxor xmm0, [rsi]"}),
    ("buffers", "to be aligned to 64 bytes: vmovdqa64", AVX512 | {"body": "vmovdqa64 [rdi], zmm0"}),
    ("buffers", "reads past the end of `blocks`: mov al, [rsi+0x40]", {"body": "mov al, [rsi + 64]"}),
    ("buffers", "writes before the start of `h`: mov [rdi-1], al", {"body": "mov [rdi - 1], al"}),
    ("buffers", "reads past the end of `blocks`", {"test    rdx": "mov al, [rsi]|test rdx"}),
    ("buffers", "past the end of `blocks`", {"dec     rdx": "dec edx"}),
    ("consttime", "the secret flows into this address", {"body": "mov al, [r8 + rax]"}),
    ("buffers", "does not end", {"; permute": ".again: test rdi, rdi|jnz .again"}),
]

LEAF = "subroutine leaf|{}|end_subroutine leaf"
SIGNED = "paciasp|.cfi_negate_ra_state|{}|autiasp|.cfi_negate_ra_state"
BROKEN_AARCH64 = [
    ("isa", "does not grant: aese", {"body": "aese v0.16b, v1.16b"}),
    ("isa", "does not grant: eor3", {"requires": "neon aes", "body": "eor3 v0.16b, v1.16b, v2.16b, v3.16b"}),
    ("isa", "does not grant: pmull", {"requires": "neon aes", "body": "pmull v0.1q, v1.1d, v2.1d"}),
    ("isa", "does not grant: ldaddb", {"body": "ldaddb w9, w10, [x0]"}),
    ("isa", "does not grant: stp d8", {"requires": "none"}),
    ("isa", "system instruction", {"body": "mrs x10, tpidr_el0"}),
    ("data", ".data is writable", {"tail": ".data|.long 1"}),
    ("data", "common variable", {"tail": ".comm scratch, 8"}),
    ("text", "takes data from a code section", {"body": "ldr x10, =0x123456789abcdef"}),
    ("text", "code that no path reaches", {"tail": ".long 0x01020304"}),
    ("pic", "R_AARCH64_ABS64", {r"\.zero   256": ".quad table"}),
    ("pic symbols", "another library can replace", {"read_only table": ".globl table|read_only table"}),
    ("nx ports", "no .note.GNU-stack", {".section .note.GNU-stack.*": ""}),
    ("pads", "does not start with bti c", {"hint    25": "nop|hint 25"}),
    *(("pads", "declares BTI, PAC and GCS", {"0xc0000000, 7": f"0xc0000000, {bits}"}) for bits in (3, 5, 6)),
    ("pads", "leaves x30 unsigned: stp x29, x30", {"hint    2[59]": "hint 34", ".cfi_negate_ra_state": ""}),
    ("pads", "leaves x30 unsigned: mov x9, x30", {"// permute": "bl leaf", "tail": LEAF.format("mov x9, x30")}),
    ("pads abi", "without authenticating", {"hint    29.*\n.*": "nop"}),
    (
        "abi",
        "may not authenticate",
        {"// permute": "bl leaf|nop", "tail": LEAF.format(SIGNED.format("add x30, x30, 4"))},
    ),
    ("unwind", "whether x30 is signed", {".cfi_negate_ra_state": ""}),
    ("symbols", "has no size", {r"\.size .*": ""}),
    ("symbols", "-DPREFIX does not rename", {"#define KERNEL": "#undef PREFIX|#define KERNEL"}),
    ("unwind", "no unwind data covers", {r"(#define CFI\(...\)) __VA_ARGS__": r"\1"}),
    ("unwind", "caller's frame", {"cfa_offset frame_size": "cfa_offset 16"}),
    ("unwind", "caller's x30", {"x30, 8": "x30, 16"}),
    ("abi", "uses x18", {"body": "mov w18, 1"}),
    ("unwind abi", "without the caller's x19", {"body": "mov x19, 1"}),
    ("unwind abi", "without the caller's v8", {"SAVE_VECTORS, 112": "SAVE_INTEGERS, 112", "body": "movi v8.16b, 1"}),
    ("abi", "below sp", {"body": "stur x9, [sp, -8]"}),
    ("ports", "no `#if` keeps the code out", {"#endif\n$": "#else|.text|nop|#endif|"}),
    ("buffers", "reads past the end of `blocks`: ldrb w10, [x1, #0x40]", {"body": "ldrb w10, [x1, 64]"}),
    ("buffers", "reads past the end of `blocks`", {"cbz ": "ldr x9, [x1]|cbz "}),
    ("buffers", "past the end of `blocks`", {"subs    x2, x2": "subs w2, w2"}),
    ("buffers", "does not end", {"// permute": "3: cbnz x0, 3b"}),
    ("consttime", "the secret flows into this address: ldrb w10, [x8, x9]", {"body": "ldrb w10, [x8, x9]"}),
    ("consttime", "the secret flows into this address: prfm", {"body": "prfm pldl1keep, [x8, x9]"}),
    ("consttime", "the secret flows into this branch: tbz", {"body": "tbz w9, 0, 3f|nop|3:"}),
    ("consttime", "this address: ldrsb", {"body": "ldrsb w10, [x8, w9, uxtw]"}),  # outlines, for want of a meaning
    ("consttime", "this branch: b.vs", {"body": "mul x10, x9, x2|cmn x10, 1|b.vs 3f|nop|3:"}),
    ("abi", "store to the stack is not known", {"body": "st1 {v0.b}[3], [sp]"}),
    (
        "consttime",
        "this branch: b.ne",
        {"body": "ldr w9, [x1]|cmp w9, 1234|b.ne 3f|nop|3:"},
    ),  # a secret that no call has
]
BROKEN = [("x86_64", *case) for case in BROKEN_X86] + [("aarch64", *case) for case in BROKEN_AARCH64]


@pytest.mark.parametrize(("architecture", "columns", "expected", "edits"), BROKEN)
def test_a_broken_kernel_fails(tmp_path, architecture, columns, expected, edits):
    result = audit(tmp_path, architecture, edits)
    assert expected in words(result)
    assert failures(result) == columns, words(result)
    assert not result.passed


def test_every_column_has_a_broken_kernel():
    def proved(cases):
        return {column for columns, _, _ in cases for column in columns.split()}

    assert proved(BROKEN_X86) == set(Property)
    assert proved(BROKEN_AARCH64) == set(Property) - {Property.VEX}


# The secret is in eax, and r8 points at a table. The last line leaks, unless a label follows it.
LEAKS = [
    "mov al, [r8 + rax]",
    "prefetcht0 [r8 + rax]",
    "test al, 1|jz .skip|nop|.skip:",
    "mov [rsp], rax|mov r9, [rsp]|mov al, [r8 + r9]",
    "push rax|pop r9|mov al, [r8 + r9]",
    "movd xmm0, eax|movd r9d, xmm0|mov al, [r8 + r9]",
    "lea r9, [r8 + 64]|test al, al|cmovz r9, r8|mov al, [r9]",
    "xor r9d, r9d|cmp al, 128|setc r9b|mov al, [r8 + r9]",
    "bt [r8], eax",
    "bsf r9, rax|mov al, [r8 + r9]",
    "adc rax, 0|jo .skip|nop|.skip:",
    "mov rbx, r8|xlatb",
    "mov al, [r8 + r10]|movzx r10d, byte [rsi]",  # only from the second block on
]


@pytest.mark.parametrize("body", LEAKS)
def test_a_leak_is_found_at_its_instruction(tmp_path, body):
    result = audit(tmp_path, "x86_64", {"lea     r8": "xor r10d, r10d|lea r8", "body": body})
    assert failures(result) == "consttime"
    (traced,) = (remark for remark in result.remarks if remark.about == "consttime")
    assert re.match(r"(mov al,|prefetcht0|bt) \[|j[ezo] |xlat", traced.instruction)


@pytest.mark.parametrize(
    ("body", "instruction"),
    [
        ("cmp dword [rsi], 1234|jne .skip|nop|.skip:", "jne"),  # a secret that no call has
        ("vpmovzxbd zmm1, [rsi]|kxnorw k1, k0, k0|vpgatherdd zmm0{k1}, [r8 + zmm1]", "vpgatherdd"),
        ("kmovd k1, eax|vmovdqu8 zmm0{k1}{z}, [r8]", "vmovdqu8"),
        ("vmovdqu8 zmm17, [rsi]|vptestmb k1, zmm17, zmm17|kortestq k1, k1|jz .skip|nop|.skip:", "j"),
        ("vmovdqu8 zmm17, [rsi]|vmovdqa64 [rsp], zmm17|movzx eax, byte [rsp + 9]|mov al, [r8 + rax]", "mov al"),
    ],
)
def test_a_leak_is_found_in_avx512(tmp_path, body, instruction):
    result = audit(tmp_path, "x86_64", AVX512 | {"body": body})
    assert failures(result) == "consttime"
    assert result.remarks[-1].instruction.startswith(instruction)


@pytest.mark.parametrize(
    ("architecture", "edits"),
    [
        ("x86_64", {}),
        ("x86_64", {"body": "xor eax, eax|mov al, [r8 + rax]"}),
        ("x86_64", {"body": "mov [rsp], rdx|mov [rsp + 8], rax|mov rdx, [rsp]"}),
        ("x86_64", {"body": "movdqu xmm6, [rsi]|pxor xmm6, [r8]|movdqa [rsp], xmm6"}),
        ("x86_64", {"body": "cmp rdx, 17|jne .skip|nop|.skip:"}),
        (
            "x86_64",
            AVX512 | {"body": "mov r9d, 5|kmovd k1, r9d|vmovdqu8 zmm20{k1}{z}, [rsi]|vpxorq zmm0, zmm20, [rdi]"},
        ),
        ("x86_64", {"body": "movsx r9, byte [r8]|add r9, rax|pmaddwd xmm0, [r8]|mov r9d, 3|bsf r10, r9"}),
        ("aarch64", {}),
        ("aarch64", {"body": "mul x10, x2, x2|cmn x10, 1|b.vs 3f|umax v0.16b, v0.16b, v1.16b|3:"}),
        ("aarch64", {"body": "ld1 {v0.16b}, [x1]|tbl v0.16b, {v1.16b}, v0.16b|cmp w9, 1|csel x9, x9, x2, eq"}),
        ("aarch64", {"body": "cmp x2, 17|b.ne 3f|nop|3:"}),
    ],
)
def test_sound_code_passes(tmp_path, architecture, edits):
    result = audit(tmp_path, architecture, edits)
    assert result.passed, words(result)
    assert (result.verdicts[Property.CONSTTIME], result.remarks) == ("ok", [])


@pytest.mark.parametrize(
    ("architecture", "instruction", "size", "frame", "stack"),
    [("x86_64", "mov eax, 1", 5, {"FRAME  64": "FRAME 320"}, 400), ("aarch64", "mov x9, 1", 4, {"112": "320"}, 320)],
)
def test_sizes(tmp_path, architecture, instruction, size, frame, stack):
    before = audit(tmp_path, architecture, {})
    after = audit(tmp_path, architecture, frame | {"(;|//) permute": "|".join([instruction] * 64)})
    assert after.code_bytes - before.code_bytes in range(64 * size, 64 * size + 48)  # a larger frame may take more
    # On x86-64: the frame, the return address, rbp and rbx, and at most 56 bytes to align it.
    assert (after.table_bytes, after.stack_bytes) == (256, stack)


def test_an_access_that_cannot_be_placed_leaves_the_buffers_in_doubt(tmp_path):
    result = audit(tmp_path, "x86_64", {"; permute": "mov ecx, 64|rep movsb|mov al, [rsi - 1]"})
    assert (result.passed, result.verdicts[Property.BUFFERS], result.verdicts[Property.CONSTTIME]) == (
        True,
        "part",
        "ok",
    )
    assert "not known to be in bounds: rep movsb" in words(result)


def test_every_feature_of_the_library_is_known():
    header = (ROOT / "harness/library/cpu.h").read_text()
    assert set(re.findall(r" X\((\w+)\)", header)) == {*x86.FEATURES, *aarch64.FEATURES}


@pytest.mark.parametrize(("architecture", "directive"), [("x86_64", "dd"), ("aarch64", ".long")])
def test_random_code_gets_a_verdict(tmp_path, architecture, directive):
    generator = random.Random(1)
    for _ in range(20):
        body = f"{directive} {generator.getrandbits(32)}, {generator.getrandbits(32)}"
        result = audit(tmp_path, architecture, {"body": body})
        assert result.code_bytes, words(result)
        assert result.passed or result.remarks
