"""Joins what a check found with what was inferred for it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from verifier.results import (
    ARITHMETIC_KINDS,
    BAD_INDEX,
    IN_THE_DEVICE,
    FaultyPlace,
    Finding,
    Kind,
    Result,
    Undecided,
    Verdict,
)
from verifier.run.job import JobResult
from verifier.scan import tuning
from verifier.scan.entries import Entry
from verifier.scan.index import LAUNCH, plain_name
from verifier.scan.plan import FIRST_FORM, Inferred, Plan
from verifier.spec.python_sources import is_python
from verifier.trace.regions import NULL

_TOO_LARGE = "the kernels of {} take too much to compile, so none is checked; see --timeout and --max-memory"


def with_inferred(result: Result, inferred: Inferred) -> Result:
    """Never a better verdict than the check's own."""
    doubts = [(each, _doubt(each, inferred)) for each in result.findings]
    findings = tuple(each for each, doubt in doubts if not doubt)
    doubtful = [place for each, doubt in doubts if doubt for place in _left_open(each, doubt, result)]
    return replace(
        result,
        instance={**inferred.label, **result.instance, **({"side": "host"} if inferred.host_only else {})},
        verdict=Verdict.UNKNOWN if doubtful and not findings else result.verdict,
        findings=findings,
        limits=(*result.limits, *inferred.limits),
        inferred=inferred.body,
        undecided=(*result.undecided, *doubtful),
        needs=tuple({each.text: each for each in (*inferred.needs, *result.needs)}.values()),
    )


def completed(result: Result, entry: Entry, inferred: Inferred) -> Result:
    """A proof in which nothing is accepted or launched only shows that the inference failed."""
    result = _of_entry(with_inferred(result, inferred), entry)
    is_idle = result.verdict is Verdict.PROVED and not result.kernels and set(entry.kernels) - {LAUNCH}
    if result.verdict is not Verdict.VACUOUS and not is_idle:
        return result
    reason = f"no arguments were found that {'lead to a launch' if is_idle else 'it accepts'}"
    place = _refused(inferred, result) or _at_entry(entry, reason)
    return replace(result, verdict=Verdict.UNKNOWN, undecided=(*result.undecided, place))


def _refused(inferred: Inferred, result: Result) -> Undecided | None:
    reason, check = f"no arguments were found that pass this check on {result.target}", inferred.refusal
    return Undecided(check.file, check.line, check.column, reason, function=check.function) if check else None


def with_refusal(entry: Entry, checked: Sequence[tuple[Inferred, JobResult]]) -> list[JobResult]:
    """A fault on the way to a rejection decides nothing of the kernels that lie beyond it."""
    answers = [answer for _, answer in checked]
    results = [each.result for each in answers]
    attempts = (finding for each in results for finding in each.findings if finding.kind is Kind.LAUNCH)
    if not checked or not entry.kernels or any(attempts) or any(x.kernels or x.undecided for x in results):
        return answers
    if not (place := _refused(checked[0][0], results[0])):
        return answers
    return [replace(answers[0], result=replace(results[0], undecided=(place,))), *answers[1:]]


def with_unlaunched(entry: Entry, answers: Sequence[JobResult]) -> list[JobResult]:
    """Name the kernels that no instance launches, so that a baseline sees a path that is not inferred."""
    launched = {plain_name(kernel) for each in answers for kernel in each.result.kernels}
    named = () if is_python(entry.units[0].source) else entry.kernels
    limits = [
        f"no inferred arguments lead to {x}, so it is not checked"
        for x in named
        if x not in {*launched, LAUNCH}
    ]
    return [
        replace(x, result=replace(x.result, limits=(*x.result.limits, *limits))) if x.result.kernels else x
        for x in answers
    ]


def faulty_places(results: Iterable[Result]) -> tuple[FaultyPlace, ...]:
    findings = (each for result in results for each in result.findings)
    places = (FaultyPlace.of(x.kind, at) for x in findings for at in (x, x.used_at, *x.related) if at)
    return tuple(dict.fromkeys(places))


def once_for_each_place(answers: Sequence[JobResult]) -> list[JobResult]:
    """A refuted instance does not list as undecided a place where another has a finding."""
    faulty = set(faulty_places(each.result for each in answers))

    def trimmed(result: Result) -> Result:
        left = tuple(x for x in result.undecided if FaultyPlace.of(x.kind, x) not in faulty)
        return replace(result, undecided=left)

    return [replace(x, result=trimmed(x.result)) if x.finished and x.result.findings else x for x in answers]


def unplanned(entry: Entry, answer: JobResult) -> list[JobResult]:
    """A result for what the inference did not get to, if there is any."""
    plan = answer.result
    if isinstance(plan, Plan) and answer.finished:
        too_many = (
            f"{plan.left_out} choices of dtypes and ranks were left out, beyond {tuning.MOST_INSTANCES}"
        )
        reasons = [too_many] * bool(plan.left_out) + list(plan.gaps)
    elif plan.error:
        reasons = [plan.error.replace(f"{entry.label}: ", "")]
    else:
        reasons = [each.reason for each in plan.undecided]
    reasons[:0] = (_TOO_LARGE.format(each.source.name) for each in entry.units if each.host_only)
    if isinstance(plan, Plan) and answer.finished and not reasons:
        return []
    places = tuple(_at_entry(entry, each) for each in reasons)
    result = Result(entry.label, {}, Verdict.UNKNOWN, undecided=places, entry=entry.name, target=plan.target)
    return [replace(answer, result=_of_entry(result, entry))]


def undecided_entry(entry: Entry, reason: str) -> Result:
    result = Result(entry.label, {}, Verdict.UNKNOWN, undecided=(_at_entry(entry, reason),), entry=entry.name)
    return _of_entry(result, entry)


def _of_entry(result: Result, entry: Entry) -> Result:
    first = entry.units[0]
    return replace(result, source=str(first.source), scanned=True, target=result.target or first.target)


def _at_entry(entry: Entry, reason: str) -> Undecided:
    return Undecided(entry.place.file, entry.place.line, 0, reason, function=entry.place.function)


def _left_open(finding: Finding, doubt: str, result: Result) -> Iterator[Undecided]:
    """The places beneath it stay open too, unless they are judged by witnesses of their own."""
    judged = {(each.file, each.line, each.column) for each in result.findings}
    yield Undecided(finding.file, finding.line, finding.column, doubt, finding.kind, finding.function)
    reason = f"this fails at the same sizes as line {finding.line}, where {doubt}"
    yield from (
        Undecided(x.file, x.line, x.column, reason, finding.kind, x.function)
        for x in finding.related
        if (x.file, x.line, x.column) not in judged
    )


def _doubt(finding: Finding, inferred: Inferred) -> str:
    """The need whose lack may be all that a finding shows. Such a one fails at the smallest sizes already."""
    is_small = max(map(abs, finding.witness.values()), default=0) < tuning.SMALL_WITNESS
    if FIRST_FORM in inferred.limits and IN_THE_DEVICE in finding.message:
        return "the search for the tensors that are on the CPU did not end"
    if finding.kind is Kind.OUT_OF_BOUNDS and finding.access:
        buffer = finding.access.buffer
        is_absent = buffer == NULL.name and bool(finding.null_buffers)
        if (buffer in inferred.unbounded and is_small and not is_absent) or (
            inferred.host_only and buffer in finding.buffer_bytes
        ):
            return f"no need was found that keeps this access within '{buffer}'"
    if (
        finding.kind is Kind.RACE
        and finding.access
        and finding.access.buffer in inferred.unbounded
        and is_small
    ):
        return f"no need was found that keeps the threads apart in '{finding.access.buffer}'"
    if finding.kind is Kind.UNCOVERED and finding.access and finding.access.buffer in inferred.scratch:
        return f"'{finding.access.buffer}' is not always written in full, and some path does not return it"
    if finding.message == BAD_INDEX and is_small and not finding.contents:
        return "no need was found that keeps these indices within the tensor"
    if finding.clause == "values":
        return "the code stores a value here that the need inferred for that table does not allow"
    tables = [name for name in inferred.loose_tables if name in finding.contents or name in finding.filled]
    if tables and is_small and finding.kind in (*ARITHMETIC_KINDS, Kind.OUT_OF_BOUNDS, Kind.UNCOVERED):
        return f"no need was found for the indices in '{tables[0]}', some of which fail here"
    return ""
