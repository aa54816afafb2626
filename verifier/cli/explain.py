"""`guardproof explain`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from verifier.cli.answers import SpecArgument, Style, StyleOption, TimeoutOption, conclude, record
from verifier.cli.options import ClangOption, RunPythonOption
from verifier.cli.progress import progress
from verifier.report.places import fault_lines, place_lines
from verifier.report.sentences import DetailRow, assignments, count, location
from verifier.report.text import BOLD, DIM, GREEN, RED, YELLOW, StyledLine, details_lines
from verifier.run.inputs import load_one
from verifier.run.outcome import Status
from verifier.spec import Spec, instances
from verifier.spec.model import INSTANCE

if TYPE_CHECKING:
    from verifier.questions.explanation import Dispatched, Explanation
    from verifier.questions.queries import Queries, Query
    from verifier.questions.replies import Reply

    Answered = tuple[Query, Reply[list[Explanation]], Explanation | None]

_FATES = {
    "safe": ("accepted and safe", GREEN, Status.PASSED),
    "rejected": ("rejected", GREEN, Status.PASSED),
    "fails": ("fails", RED, Status.FAILED),
    "unknown": ("unknown", YELLOW, Status.UNDECIDED),
    "excluded": ("outside the spec", YELLOW, Status.UNDECIDED),
}
_MOST_LINES = 10


def explain(
    path: SpecArgument,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME=VALUE... | COMMAND | LOG",
            help="Sizes, a command that fits the spec's 'reproduce', or a file of them ('-' for stdin).",
        ),
    ] = None,
    style: StyleOption = Style.TEXT,
    timeout: TimeoutOption = None,
    clang: ClangOption = None,
    run_python: RunPythonOption = False,
) -> None:
    """Say whether a size is accepted, which line rejects it, what is launched, and whether that is safe.

    Exits with 0 if each size is safe or rejected, 1 if one fails, 2 on wrong input, and 3 otherwise.
    """
    from verifier.questions.queries import read_queries

    spec = load_one(path, clang)
    queries = read_queries(spec, words or ())
    answers = _answers(spec, queries.asked, timeout)
    results = [
        {**record(reply, explanation), "size": query.values, "lines": query.lines, "notes": query.notes}
        for query, reply, explanation in answers
    ]
    conclude(
        style,
        (_fate(explanation)[2] for _, _, explanation in answers),
        [*(_lines(*answer) for answer in answers), _summary(answers, queries)],
        {"results": results, "skipped": [{"line": line, "reason": why} for line, why in queries.skipped]},
    )


def _answers(spec: Spec, queries: "list[Query]", timeout: float | None) -> "list[Answered]":
    from verifier.questions import explanation
    from verifier.questions.replies import ask

    if spec.instances and (position := queries[0].values.get(INSTANCE)) is not None:
        spec = replace(
            spec,
            fixed={**spec.fixed, INSTANCE: position},
            origins={f"fixed.{INSTANCE}": "explain", **spec.origins},
        )
    groups = [(each, [query for query in queries if each in query.instances]) for each in instances(spec)]
    groups = [(instance, asked) for instance, asked in groups if asked]
    questions = [
        (spec, instance, partial(explanation.explain, sizes=[query.values for query in asked]))
        for instance, asked in groups
    ]
    with progress() as observer:
        replies = ask(questions, timeout, observer)
    answers = [
        (query, reply, reply.answer[number] if reply.answer else None)
        for (_, asked), reply in zip(groups, replies, strict=True)
        for number, query in enumerate(asked)
    ]
    return sorted(answers, key=lambda answer: answer[0].lines)


def _fate(explanation: "Explanation | None") -> tuple[str, str, Status]:
    word, style, status = _FATES[explanation.fate if explanation else "unknown"]
    is_mixed = explanation and explanation.fate == "safe" and explanation.refusal
    return "safe or rejected" if is_mixed else word, style, status


def _lines(
    query: "Query", reply: "Reply[list[Explanation]]", found: "Explanation | None"
) -> Iterator[StyledLine]:
    word, style, _ = _fate(found)
    instance = f" [{assignments(reply.instance)}]" if reply.instance else ""
    numbers = ", ".join(map(str, query.lines[:_MOST_LINES])) + ", ..." * (len(query.lines) > _MOST_LINES)
    source = f" (line{'s' * (len(query.lines) > 1)} {numbers})" if query.lines else ""
    yield [(word, style), (f": {assignments(query.values) or 'any size'}{instance}", BOLD), (source, DIM)]
    details = (
        [*_details(found), *(("note", note) for note in query.notes)] if found else [("why", reply.stopped)]
    )
    yield from details_lines(details)
    if found and (refusal := found.refusal):
        example = f", for example at {assignments(refusal.size)}" if found.open else ""
        yield from place_lines(refusal.place, f"rejected by {refusal.how}{example}")
    if found and found.result:
        yield from fault_lines(found.result)


def _details(found: "Explanation") -> Iterator[DetailRow]:
    if found.reason:
        yield "why", found.reason
    if found.open:
        yield "not given", f"{', '.join(found.open)}; the answer covers every value that the spec allows"
    if found.accepted is not None and found.open:
        yield "for example", assignments(found.accepted)
    if found.accepted is not None and found.fate != "safe":
        yield "guard", "nothing rejects it"
    for number, launch in enumerate(found.launches):
        yield "" if number else "launches", _launch(launch)
    if found.fate == "safe" and not found.launches:
        yield "launches", "nothing"
    if found.device:
        yield "on a device", assignments(found.device)
    yield from (("limits", limit) for limit in found.limits)


def _launch(launch: "Dispatched") -> str:
    shape = f"grid {launch.grid}, block {launch.block}" if launch.grid else "a shape that is not tracked"
    shared = f", {launch.shared_bytes} shared bytes" if launch.shared_bytes else ""
    loop = ", in the first iteration of a loop" if launch.in_loop else ""
    return f"{launch.kernel} at {location(launch.place)}: {shape}{shared}{loop}"


def _summary(answers: "list[Answered]", queries: "Queries") -> Iterator[StyledLine]:
    for line, why in queries.skipped[:_MOST_LINES]:
        yield [(f"line {line} does not fit 'reproduce': {why}", DIM)]
    if len(answers) > 1 or queries.skipped:
        fates = Counter(_fate(explanation)[0] for _, _, explanation in answers)
        skipped = f"; {count(len(queries.skipped), 'line')} skipped" if queries.skipped else ""
        yield [(", ".join(f"{word}: {number}" for word, number in sorted(fates.items())) + skipped, BOLD)]
