"""`guardproof suggest`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verifier.cli.answers import (
    SpecArgument,
    Style,
    StyleOption,
    TimeoutOption,
    conclude,
    heading,
    record,
    stopped_lines,
)
from verifier.cli.options import ClangOption, RunPythonOption
from verifier.cli.progress import progress
from verifier.report.places import place_lines
from verifier.report.sentences import DetailRow, assignments, location
from verifier.report.text import BOLD, GREEN, RED, YELLOW, StyledLine, details_lines
from verifier.results import Place
from verifier.run.inputs import load_one
from verifier.run.outcome import Status
from verifier.spec import Spec, instances
from verifier.spec.check_macro import check_macro
from verifier.spec.python_sources import is_python

if TYPE_CHECKING:
    from verifier.questions.replies import Reply
    from verifier.repair.suggestion import Repair, Suggestion

_OUTCOMES = {
    "not-needed": ("nothing to repair", GREEN, Status.PASSED),
    "guard": ("proved repair", GREEN, Status.PASSED),
    "not-a-guard": ("a guard is the wrong cure", RED, Status.FAILED),
    "not-found": ("no repair found", YELLOW, Status.UNDECIDED),
}


def suggest(
    path: SpecArgument,
    style: StyleOption = Style.TEXT,
    timeout: TimeoutOption = None,
    clang: ClangOption = None,
    run_python: RunPythonOption = False,
) -> None:
    """Print the clauses that the guard lacks, once the code has been compiled and proved under them.

    Exits with 0 for a repair or if none is needed, 1 if no guard can cure the fault, 2 on wrong input,
    and 3 if no repair was found.
    """
    from verifier.questions.replies import ask
    from verifier.repair import suggestion

    spec = load_one(path, clang)
    with progress() as observer:
        replies = ask([(spec, each, suggestion.suggest) for each in instances(spec)], timeout, observer)
    conclude(
        style,
        (_OUTCOMES[reply.answer.cure][2] if reply.answer else Status.UNDECIDED for reply in replies),
        (_lines(reply, reply.answer) if reply.answer else stopped_lines(reply) for reply in replies),
        {"results": [record(reply, reply.answer) for reply in replies]},
    )


def _lines(reply: "Reply[Suggestion]", suggestion: "Suggestion") -> Iterator[StyledLine]:
    word, style, _ = _OUTCOMES[suggestion.cure]
    yield heading(word, style, reply)
    result, repair = suggestion.result, suggestion.repair
    details: list[DetailRow] = []
    if repair:
        yield from ([], *_clause_lines(repair, reply.spec), [])
        details += _claims(repair, reply.spec.must_accept is not None)
    elif suggestion.reason:
        details.append(("why", suggestion.reason))
        details += [("for example", assignments(suggestion.size))] if suggestion.size else []
    for number, finding in enumerate(result.findings):
        label = "" if number else "prevents" if repair else "faults"
        details.append(
            (label, f"{location(finding)}: {finding.kind} at {assignments(finding.witness) or 'any size'}")
        )
    for number, place in enumerate(() if repair else result.undecided):
        details.append(("" if number else "undecided", f"{location(place)}: {place.reason}"))
    details += [("limits", limit) for limit in result.limits]
    yield from details_lines(details)
    if suggestion.advice:
        lead = (
            "The clauses avoid the fault, but a guard may be the wrong cure:"
            if repair
            else "Change the code:"
        )
        yield from ([], [(lead, BOLD)])
    for advice in suggestion.advice:
        yield from place_lines(advice.place, advice.text)


def _clause_lines(repair: "Repair", spec: Spec) -> Iterator[StyledLine]:
    function = repair.function
    where = f"{function.function} ({location(Place(function.file, function.line))})"
    if is_python(spec.source):
        where = f"the forward of {where}" if function.function.endswith(".backward") else where
        yield from ([(f"At the start of {where}, add:", "")], [])
        yield from ([(f"    assert {clause}", BOLD)] for clause in repair.clauses)
        return
    if spec.tensors and not spec.guards:
        macro = check_macro(function.file)
        yield from ([(f"At the start of {where}, add:", "")], [])
        yield from ([(f"    {macro}({clause});", BOLD)] for clause in repair.clauses)
        return
    if spec.launch:
        yield [("Make the code that launches this kernel require:", "")]
    elif spec.guards:
        order = "before anything else" if repair.goes_first else "after its other clauses"
        yield [(f"Make {where} require, {order}:", "")]
    else:
        yield [(f"At the start of {where}, reject a size unless:", "")]
    yield []
    for number, clause in enumerate(repair.clauses, start=1):
        text = f"({clause})" if "||" in clause else clause
        yield [(f"    {text}{' &&' * (number < len(repair.clauses))}", BOLD)]


def _claims(repair: "Repair", has_must_accept: bool) -> Iterator[DetailRow]:
    yield "proved", "the code, compiled with this, has no fault" + ", and must_accept holds" * has_must_accept
    if repair.is_exact:
        yield "exact", "yes: every size that it newly rejects can fail"
    elif repair.loses:
        yield "exact", f"no: it also rejects {assignments(repair.loses)}, which is safe"
    else:
        yield "exact", "not proved, though no safe size was found that it rejects"
    if repair.needs:
        yield "note", f"{repair.function.function} does not take {', '.join(repair.needs)} yet"
    if repair.relies_on_buffers:
        yield "note", "it is free of overflow only while the buffers fit in max_bytes"
