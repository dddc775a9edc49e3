"""`explain`: its counts and bounds, on kernels and on loops whose answers are plain to see."""

import json
import re
import shutil

import pytest
from conftest import ROOT, csv_rows

from groestl_lab.commands.explain.chain import longest_chain, loses_track
from groestl_lab.pipeline import mca
from groestl_lab.pipeline.loops import Loop
from groestl_lab.pipeline.mca import MODELS


def explained(lab, *arguments):
    done = lab("explain", *arguments, "--seconds", 0.05, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["kernels"]


def figures_of(kernel):
    return {figure["name"]: figure for figure in kernel["figures"]}


def test_the_48_xors_show_with_a_measured_figure(lab):
    text = lab("explain", "--kernel", "aesni", "--seconds", 0.05).stdout
    assert re.search(r"^XOR +48 +pxor +\w+ 8, \w+ 16, \w+ 8, \w+ 16$", text, re.M)  # x, z, y and b, each by its macro
    assert re.search(r"^XOR that reduces a doubling +16 .*\nAES +8 +aesenclast +\w+$", text, re.M)
    assert re.search(r"^port bound .* estimated .*^dependency bound .* estimated ", text, re.M | re.S)
    assert re.search(r"^measured +[\d.]+ +[\d.]+ +(counter|calibrated) ", text, re.M)
    assert re.search(r"The measured figure is [\d.]+ times the \w+ bound", text)


@pytest.mark.parametrize(
    ("kernel", "cpu"),
    [
        ("ttable", "icelake-server"),
        ("avx512-gfni*", "icelake-server"),
        ("neon-aes", "neoverse-n1"),
        ("neon-vperm", "cortex-a57"),
        ("mmx", "znver3"),
    ],
)
def test_no_bound_exceeds_the_simulation(lab, kernel, cpu):
    for each in explained(lab, "--kernel", kernel, "--cpu", cpu):
        figures = figures_of(each)
        figures.pop("measured", None)
        assert {figure["clock"] for figure in figures.values()} == {"estimated"}
        simulated = figures.pop("llvm-mca")["cycles_per_round"]
        assert [1 < figure["cycles_per_round"] <= 1.01 * simulated for figure in figures.values()] == [True] * 3


def test_a_round_is_of_p_and_q_in_every_lane(lab):
    wide, many = explained(lab, "--kernel", "avx", "--kernel", "avx2-vaes-many", "--bits", 512, "--cpu", "znver3")
    for kernel, columns, per_register in ((wide, 32, 16), (many, 64, 32)):
        assert kernel["columns"] == columns
        assert (
            sum(each["count"] for each in kernel["instructions"] if each["kind"] == "AES") == 8 * columns / per_register
        )
        for figure in kernel["figures"]:
            per_byte = 14 * figure["cycles_per_round"] / (128 * kernel["lanes"])
            assert figure["cycles_per_byte"] == pytest.approx(per_byte, abs=0.01)


def test_another_architectures_kernel_is_not_measured(lab):
    (kernel,) = explained(lab, "--kernel", "neon-aes")
    assert (kernel["architecture"], "measured" in figures_of(kernel)) == ("aarch64", False)
    assert "aarch64" in kernel["not_measured"]
    rows = csv_rows(lab("explain", "--kernel", "neon-aes*", "--cpu", "cortex-a53", "--format", "csv"))
    assert {row["kernel"] for row in rows} == {"neon-aes", "neon-aes-many"}


def test_a_users_kernel_is_explained_and_measured_beside_ours(lab, tmp_path):
    mine = shutil.copy(ROOT / "asm/x86_64/ttable-512.asm", tmp_path / "mine-512.asm")
    found = [(k["kernel"], k["bits"], k["not_measured"]) for k in explained(lab, "--load", mine, "--kernel", "ttable")]
    assert found == [("mine", 512, None), ("ttable", 512, None)]


BARE = """; @contract 1
; @requires avx512 gfni
; @lanes 1
; @consttime yes
global groestl256_bare_compress
groestl256_bare_compress:
.block:
    mov eax, 10
.round:
    {step} zmm0, zmm0, zmm3, 0x63
    vpxorq zmm4, zmm2, zmm3
    vpermb zmm0, zmm2, zmm0
    {step} zmm1, zmm1, zmm3, 0x63
    dec eax
    jnz .round
    dec rdx
    jnz .block
    ret
"""


def test_an_unmarked_loop_is_found_and_listed_with_its_ports_and_critical_path(lab, tmp_path):
    (tmp_path / "bare.asm").write_text(BARE.format(step="vgf2p8affineinvqb"))
    call = "--load", tmp_path / "bare.asm", "--cpu", "icelake-server"
    (kernel,) = explained(lab, *call)
    listing = [(step["instruction"].split()[0], step["critical"]) for step in kernel["listing"]]
    assert listing[:4] == [
        ("vgf2p8affineinvqb", True),
        ("vpxorq", False),
        ("vpermb", True),
        ("vgf2p8affineinvqb", False),
    ]
    on_path = sum(step["latency"] for step in kernel["listing"] if step["critical"])
    assert (len(listing), on_path) == (6, figures_of(kernel)["dependency bound"]["cycles_per_round"])
    assert re.search(r"^> +vpermb zmm0, zmm2, zmm0 +3 +\w+5 +bare.asm:12$", lab("explain", *call).stdout, re.M)
    assert "vpermb zmm0" not in lab("explain", *call, "--brief").stdout
    (tmp_path / "bare.asm").write_text(BARE.format(step="vpternlogq"))
    assert "a label such as round_loop_16" in lab("explain", *call).stderr


# On this model a XOR or a shuffle takes 1 cycle, AESENCLAST 4, and an integer load 5.
@pytest.mark.parametrize(
    ("text", "cycles"),
    [
        ("aesenclast %xmm1, %xmm0; pxor %xmm1, %xmm0", 5),
        ("aesenclast %xmm1, %xmm0; aesenclast %xmm1, %xmm2", 4),
        ("vaesenclast %xmm1, %xmm2, %xmm0", 0),
        ("aesenclast (%rax), %xmm0; vpxor (%rax), %ymm0, %ymm0", 5),
        ("aesenclast %xmm1, %xmm0; pxor %xmm0, %xmm0", 0),
        ("vpternlogq $0x96, %zmm1, %zmm2, %zmm0", 1),
        ("vpxorq %zmm1, %zmm2, %zmm0 {%k1}", 1),
        ("vpxorq %zmm1, %zmm2, %zmm0 {%k1} {z}", 0),
        ("movzbl %ah, %ebx; movq (%r9,%rbx,8), %rax", 6),
        ("movdqu (%rsp), %xmm0; aesenclast %xmm1, %xmm0; movdqu %xmm0, (%rsp)", 4),
        ("movdqu (%rsp), %xmm0; aesenclast %xmm1, %xmm0; movdqu %xmm0, 0x10(%rsp)", 0),
        ("movdqu (%rsi), %xmm0; aesenclast %xmm1, %xmm0; movdqu %xmm0, (%rdi); xchgq %rsi, %rdi", 4),
        ("vaesenclast %xmm3, %xmm0, %xmm2; vmovdqa %xmm1, %xmm0; vmovdqa %xmm2, %xmm1", 2),
    ],
)
def test_the_dependency_bound_on_x86(text, cycles):
    loop, model = Loop("test", 1, tuple(text.split("; "))), MODELS["znver4"]
    assert longest_chain(loop, model, mca.analyse(loop, model).latencies)[0] == cycles


@pytest.mark.parametrize(
    ("cpu", "text", "links"),
    [
        ("neoverse-v2", "aese v0.16b, v1.16b; eor v1.16b, v0.16b, v2.16b", 2),
        ("neoverse-v2", "tbl v0.16b, { v1.16b, v2.16b }, v3.16b", 0),
        ("neoverse-v2", "tbx v0.16b, { v1.16b, v2.16b }, v3.16b", 1),
        ("neoverse-v2", "ubfx w1, w2, #8, #8; ldp x3, x2, [x1]; cmp x2, x3", 2),
        ("cortex-a9", "veor q0, q1, q2; vtbl.8 d3, {d8}, d1", 2),
        ("cortex-a9", "veor q0, q1, q2; vtbl.8 d3, {d8}, d7", 0),
    ],
)
def test_the_dependency_bound_on_arm(cpu, text, links):
    loop = Loop("test", 1, tuple(text.split("; ")))
    assert longest_chain(loop, MODELS[cpu], [1] * len(loop.instructions))[0] == links


def test_a_store_through_a_moving_pointer_is_noticed():
    assert loses_track(Loop("test", 1, ("vst1.8 {d16, d17}, [r5:128]!",)), "armv7")
    assert not loses_track(Loop("test", 1, ("vst1.8 {d16, d17}, [r5:128]",)), "armv7")


def test_the_pressure_is_that_of_the_whole_loop():
    analysis = mca.analyse(Loop("test", 1, ("vpermb %zmm1, %zmm2, %zmm0",) * 3), MODELS["icelake-server"])
    assert list(analysis.pressure.values()) == [3]  # one port has them all
