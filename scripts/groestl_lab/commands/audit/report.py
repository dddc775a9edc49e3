"""The audit's table, and the words under it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from ... import table
from . import dataflow, emulator, probes
from .examine import PART, UNKNOWN, Remark, Result

_UNSEEN = "No method sees instructions whose own time depends on their operands, speculation, or power."
METHODS = {
    probes.METHOD: (
        f"This CPU ran a probed copy of the kernel on {probes.Tracer.secrets} secrets for each call, and its branches "
        "and addresses were compared. That proves nothing of other secrets."
    ),
    dataflow.METHOD: (
        "The secret was followed through every path of the machine code, for any count. That assumes that pointers "
        "stay within their objects, and that the decoder knows what each instruction reads and writes."
    ),
    emulator.METHOD: (
        f"Unicorn ran the kernel on {emulator.Tracer.secrets} secrets for each call, and its branches and addresses "
        "were compared. That proves nothing of other secrets, or of a real core."
    ),
}
_VERDICTS = {
    PART: "No fault was found, but the check was not complete. Without a run, only the buffers' alignment is checked.",
    UNKNOWN: "Another fault prevented the check.",
}


def _row(result: Result) -> dict[str, object]:
    return {
        "target": result.kernel.architecture,
        "kernel": result.kernel.name,
        "bits": result.kernel.bits,
        **{str(name): verdict for name, verdict in result.verdicts.items()},
        "method": "+".join(result.methods) or None,
        "code": result.code_bytes,
        "tables": result.table_bytes,
        "stack": result.stack_bytes,
    }


def _name(result: Result) -> str:
    return f"{result.kernel.architecture} {result.kernel.source.stem}"


def _lines(result: Result, remark: Remark) -> Iterator[str]:
    method = f" ({remark.method})" if remark.method else ""
    first, *rest = remark.message.splitlines()
    yield f"{_name(result)}: {remark.about}{method}: {first}"
    yield from (f"    {line}" for line in rest)
    if remark.place:
        more = f", and {remark.occurrences - 1} more" if remark.occurrences > 1 else ""
        parts = (remark.source, remark.instruction)
        yield f"    {': '.join(filter(None, parts))}  (at {remark.place}{more})"


def _paragraphs(results: Sequence[Result], left_out: Mapping[str, str]) -> Iterator[str]:
    for method, meaning in METHODS.items():
        if any(method in result.methods for result in results):
            yield f"{method}: {meaning}"
    yield f"{_UNSEEN} Sizes are in bytes; the stack is derived on x86_64, and measured in the emulator on aarch64."
    for reason in dict.fromkeys(result.not_run for result in results if result.not_run):
        names = ", ".join(result.kernel.source.stem for result in results if result.not_run == reason)
        yield f"Not run, as {reason}: {names}."
    for verdict, meaning in _VERDICTS.items():
        if any(verdict in result.verdicts.values() for result in results):
            yield f"{verdict}: {meaning}"
    yield from (f"Left out: {target}, as {reason}." for target, reason in left_out.items())


def _summary(results: Sequence[Result]) -> str:
    failed = [_name(result) for result in results if not result.passed]
    if failed:
        return f"FAILED: {len(failed)} of {len(results)}: {', '.join(failed)}"
    return f"Passed: {len(results)} of {len(results)}. Each kernel is what its tags say."


def explanation(results: Sequence[Result], left_out: Mapping[str, str], *, markdown: bool = False) -> str:
    """Return the findings, what the methods do not prove, what was left out, and the verdict."""
    findings = [table.plain(line) for result in results for remark in result.remarks for line in _lines(result, remark)]
    if markdown:
        blocks = ["\n".join(f"    {line}" for line in findings)]
        blocks += map(table.markdown_text, (*_paragraphs(results, left_out), _summary(results)))
    else:
        wrapper = textwrap.TextWrapper(116, subsequent_indent="    ", break_on_hyphens=False)
        notes = "\n".join(wrapper.fill(table.plain(each)) for each in _paragraphs(results, left_out))
        blocks = ["\n".join(findings), notes, wrapper.fill(table.plain(_summary(results)))]
    return "".join(f"\n{block}\n" for block in blocks if block)


def print_table(results: Sequence[Result], form: str) -> None:
    """Print a row for each kernel."""
    table.print_rows([_row(result) for result in results], form)


def print_json(results: Sequence[Result], left_out: Mapping[str, str]) -> None:
    """Print the rows with their findings."""
    kernels = [
        _row(each) | {"passed": each.passed, "not_run": each.not_run, "findings": list(map(asdict, each.remarks))}
        for each in results
    ]
    methods = {method: f"{meaning} {_UNSEEN}" for method, meaning in METHODS.items()}
    passed = all(result.passed for result in results)
    table.print_json({"passed": passed, "kernels": kernels, "left_out": left_out, "methods": methods})
