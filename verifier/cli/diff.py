"""`guardproof diff`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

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
from verifier.report.sentences import assignments, count, location
from verifier.report.text import (
    BOLD,
    GREEN,
    RED,
    YELLOW,
    StyledLine,
    details_lines,
    finding_lines,
    undecided_lines,
)
from verifier.results import Verdict
from verifier.run.inputs import load_one, with_clang
from verifier.run.outcome import Status
from verifier.spec import Instance, Spec, instances
from verifier.spec.model import DATABASE_ENTRY, TARGET

if TYPE_CHECKING:
    from verifier.questions.difference import Difference, MovedSize
    from verifier.questions.replies import Reply

_STYLES = {Status.PASSED: GREEN, Status.FAILED: RED, Status.UNDECIDED: YELLOW}


def diff(
    path: SpecArgument,
    base: Annotated[str, typer.Option(metavar="REV", help="The git revision to compare the work tree with.")],
    style: StyleOption = Style.TEXT,
    timeout: TimeoutOption = None,
    clang: ClangOption = None,
    run_python: RunPythonOption = False,
) -> None:
    """Show sizes that a change newly accepts, rejects or breaks, and findings gained and lost.

    Exits with 1 if a finding is gained or a size newly fails, 2 on wrong input, and 3 if undecided.
    """
    from verifier.questions.difference import difference
    from verifier.questions.replies import ask
    from verifier.questions.revisions import revision

    spec = load_one(path, clang)
    with revision(base, spec) as earlier, progress() as observer:
        old = with_clang(earlier.version_of(spec), clang)
        pairs = [(instance, _counterpart(old, spec, instance)) for instance in instances(spec)]
        questions = [
            (spec, now, partial(difference, base=earlier, earlier=None if then is None else (old, then)))
            for now, then in pairs
        ]
        replies = ask(questions, timeout, observer)
    kept = [then for _, then in pairs]
    dropped = [instance for instance in instances(old) if instance not in kept]
    blocks = [
        list(_lines(each, each.answer, base)) if each.answer else stopped_lines(each) for each in replies
    ]
    blocks.append([[(f"no longer checked: [{assignments(instance)}]", YELLOW)] for instance in dropped])
    conclude(
        style,
        (_status(reply.answer) if reply.answer else Status.UNDECIDED for reply in replies),
        blocks,
        {"base": base, "results": [record(reply, reply.answer) for reply in replies], "dropped": dropped},
    )


def _counterpart(old: Spec, new: Spec, instance: Instance) -> Instance | None:
    """The earlier instance with the same macros, which may have moved between `defines` and `matrix`."""
    macros = {**new.defines, **instance}
    then = {name: macros.get(name, values[0]) for name, values in old.matrix.items()}
    if DATABASE_ENTRY in instance:
        then |= {name: value for name, value in instance.items() if name in (DATABASE_ENTRY, TARGET)}
    is_same = all(old.defines.get(name, value) == value for name, value in instance.items())
    return then if is_same and then in instances(old) else None


def _status(found: "Difference") -> Status:
    moves = filter(None, (found.newly_accepted, found.newly_rejected))
    if found.gained or found.newly_fails is not None or (found.newly_accepted and found.newly_accepted.fails):
        return Status.FAILED
    is_open = found.undecided or found.after is Verdict.VACUOUS or not all(move.is_decided for move in moves)
    return Status.UNDECIDED if is_open else Status.PASSED


def _lines(reply: "Reply[Difference]", found: "Difference", base: str) -> Iterator[StyledLine]:
    then = f"{found.before} at {base}" if found.before else f"not checked at {base}"
    yield heading(f"{then}, {found.after} now", _STYLES[_status(found)], reply)
    if found.newly_accepted and found.newly_rejected:
        yield from _move_lines("newly accepts", found.newly_accepted, f"rejected here at {base}", "fails")
        yield from _move_lines("newly rejects", found.newly_rejected, "rejected here", f"failed at {base}")
    details = (
        [] if found.newly_fails is None else [("newly fails", assignments(found.newly_fails) or "any size")]
    )
    details += [("findings", f"{len(found.gained)} gained, {len(found.lost)} lost")]
    details += [
        ("" if number else "lost", f"{location(each)} at {base}: {each.kind} at {assignments(each.witness)}")
        for number, each in enumerate(found.lost)
    ]
    yield from details_lines(details + [("note", note) for note in found.notes])
    if found.gained:
        yield from ([], [(f"{count(len(found.gained), 'finding')} gained:", BOLD)])
    for finding in found.gained:
        yield from ([], *finding_lines(finding))
    for place in found.undecided:
        yield from ([], *undecided_lines(place))


def _move_lines(label: str, move: "MovedSize", where: str, failure: str) -> Iterator[StyledLine]:
    if move.size is None or move.rejected_at is None:
        text = "nothing (proved)" if move.is_decided else "unknown: no such size was found, and no proof"
        yield from details_lines([(label, text)])
        return
    yield from details_lines([(label, assignments(move.size) + f", which {failure}" * move.fails)])
    yield from ([("    ", ""), *line] for line in place_lines(move.rejected_at, where, move.source_line))
