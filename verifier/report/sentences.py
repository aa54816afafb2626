"""The sentences that all formats share. They are plain text; each format escapes them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest

from verifier.report.marks import Mark, mark
from verifier.results import (
    FaultyAccess,
    FaultyThread,
    Finding,
    Kind,
    Need,
    Place,
    Triple,
    Undecided,
    Verdict,
)
from verifier.run.outcome import (
    JudgedFinding,
    JudgedNeed,
    JudgedUndecided,
    KnownFinding,
    Outcome,
    Report,
    Status,
)

DetailRow = tuple[str, str]  # a label and its text; an empty label continues the one above

NEVER_CHECKED = ("floating-point results", "races between streams")
_EXCUSES = {"expect": "expected", "baseline": "in the baseline"}
_MOST_FRAMES = 12
_MOST_ONES = 8

# Controls, line separators, marks that reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Return one line that cannot steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", "    "))


def count(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else re.sub('y$', 'ie', noun) + 's'}"


def some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def assignments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def sizes(values: Mapping[str, int]) -> str:
    """A long list leaves out its ones."""
    others = {name: value for name, value in values.items() if value != 1}
    if len(values) - len(others) <= _MOST_ONES:
        return assignments(values)
    return f"{assignments(others)}, the rest 1" if others else "all 1"


def title(spec: str, instance: Mapping[str, int | str]) -> str:
    return f"{spec} [{assignments(instance)}]" if instance else spec or "guardproof"


def location(place: Place | Finding | Undecided | Need) -> str:
    numbers = (place.line, place.column) if place.line else ()
    return ":".join([place.file, *(str(number) for number in numbers if number)])


def excuse(finding: JudgedFinding) -> str | None:
    return finding.excuse and _EXCUSES.get(finding.excuse, "excused")


def verdict(outcome: Outcome) -> str:
    """The verdict, with why it passes where that is a surprise."""
    reasons = list(filter(None, map(excuse, outcome.findings)))
    reasons += ["waived" for place in outcome.undecided if place.waiver]
    reasons += [_EXCUSES["baseline"]] * bool(outcome.excuse)
    if outcome.verdict is Verdict.PROVED and outcome.needs and (outcome.scanned or outcome.has_new_needs):
        scope = ", host only" if outcome.host_only else ", with limits" * bool(outcome.limits)
        return f"proved (under {'new ' * outcome.has_new_needs}needs{scope})"
    if outcome.exit_status is Status.PASSED and reasons:
        return f"{outcome.verdict} ({', '.join(dict.fromkeys(reasons))})"
    if (
        outcome.verdict is Verdict.PROVED
        and outcome.exit_status is not Status.PASSED
        and not outcome.weakened
    ):
        return "proved (unexpected)"
    if outcome.verdict is Verdict.PROVED and outcome.host_only:
        return "proved (host only)"
    return "proved (with limits)" if outcome.verdict is Verdict.PROVED and outcome.limits else outcome.verdict


def summary(report: Report) -> str:
    verdicts = Counter(verdict(outcome) for outcome in report.results)
    return ending(report, [f"{number} {name}" for name, number in sorted(verdicts.items())])


def ending(report: Report, counts: Iterable[str]) -> str:
    parts = list(counts)
    if report.unchanged:
        parts.append(f"{len(report.unchanged)} unchanged and not checked")
    if report.missing:
        parts.append(f"{len(report.missing)} missing")
    word = "interrupted" if report.interrupted else "passed" if report.passed else "failed"
    shard = f"shard {report.shard.index}/{report.shard.count} " if report.shard else ""
    return f"{shard}{word}: {', '.join(parts) or 'nothing to check'}"


def missing_text(path: str, why: str) -> str:
    return f"not checked: {path}: {why}"


def finding_mark(finding: JudgedFinding) -> Mark | None:
    return mark(finding.source_line, finding.column, target_only=finding.access is not None)


def undecided_mark(place: JudgedUndecided) -> Mark | None:
    is_access = place.kind in (Kind.OUT_OF_BOUNDS, Kind.MISALIGNED, Kind.UNCOVERED)
    return mark(place.source_line, place.column, target_only=is_access)


def finding_details(finding: JudgedFinding) -> list[DetailRow]:
    details = []
    if finding.typical and finding.typical != finding.witness:
        details.append(("typical size", sizes(finding.typical)))
    if finding.recorded:
        details.append(("recorded", finding.recorded))
    details.append(("smallest size", sizes(finding.witness) or "any"))
    if finding.known_witness is not None:
        details.append(("easier now", f"its smallest size was {assignments(finding.known_witness)}"))
    if arithmetic := _arithmetic(finding):
        details.append(("arithmetic", arithmetic))
    if finding.access:
        details.append(("access", _access(finding.access, finding.kind)))
    if finding.used_at:
        details.append(("used at", _frame(finding.used_at)))
    is_triton = finding.file.endswith(".py")
    if launch := finding.launch:
        shared = f", {launch.shared_bytes} shared bytes" if launch.shared_bytes else ""
        order = f" (launch {launch.number + 1})" if launch.number else ""
        shape = f"grid {_triple(launch.grid)}" + f", block {_triple(launch.block)}{shared}" * (not is_triton)
        details.append(("launch", f"{launch.kernel}{order}: {shape}"))
    if thread := finding.thread:
        details.append(("thread", _thread(thread, is_triton)))
    if other := finding.other:
        where = f" at {location(other.place)}" if other.place else ""
        details.append(("other thread", f"{_thread(other.thread, is_triton)} {other.action}{where}"))
    if finding.floats:
        details.append(("with", assignments(finding.floats)))
    if finding.device:
        details.append(("device", assignments(finding.device)))
    contents = [
        f"{buffer} holds {value} at byte {offset}"
        for buffer, values in finding.contents.items()
        for offset, value in values.items()
    ]
    details += listed("contents", contents + [f"{buffer} is null" for buffer in finding.null_buffers])
    details += listed(
        "base", [f"{name} is {skew} bytes past a multiple of 256" for name, skew in finding.skews.items()]
    )
    if finding.memory_bytes:
        details.append(("memory", _bytes(finding.memory_bytes)))
    others = [f"{location(place)}  {line.strip()}".rstrip() for place, line in related_places(finding)]
    details += listed("also at", others)
    frames = [_frame(place) for place in finding.stack]
    if len(frames) > _MOST_FRAMES:
        half = _MOST_FRAMES // 2
        frames[half:-half] = [f"({len(frames) - 2 * half} more frames; the JSON report has all)"]
    details += listed("call stack", frames or [finding.function] * bool(finding.function))
    if finding.reproduce:
        details.append(("reproduce", finding.reproduce))
    return details


def related_places(finding: JudgedFinding) -> list[tuple[Place, str]]:
    """Each with its source line."""
    return [
        (place, line or "") for place, line in zip_longest(finding.related, finding.related_lines) if place
    ]


def need_details(need: JudgedNeed) -> list[DetailRow]:
    where = f" (relied on at {location(need)})" * bool(need.file)
    check = [("", f"  {line}") for line in need.check.splitlines()]
    return [("new need" if need.is_new else "needs", need.text + where), *check]


def undecided_text(place: JudgedUndecided) -> str:
    text = f"{place.kind}: {place.reason}" if place.kind else place.reason
    return f"{text} (waived: {place.waiver})" if place.waiver else text


def not_judged_text(place: Undecided) -> str:
    return f"{location(place)}: {place.kind}: {place.reason}"


def fixed_text(entry: KnownFinding) -> str:
    where = f" in {entry.function}" if entry.function else ""
    return f"{entry.kind}{where}, at `{entry.code}`; --update-baseline drops it"


def why_vacuous(outcome: Outcome) -> str:
    none = "no size" if outcome.scanned else "no size that the spec allows"
    return f"{_subject(outcome)} accepts {none}, so a proof would say nothing"


def obligations(outcome: Outcome) -> list[DetailRow]:
    kinds = ", ".join(f"{number} {kind}" for kind, number in outcome.proved.items() if number)
    return [("proved", f"{count(sum(outcome.proved.values()), 'obligation')}: {kinds}")] if kinds else []


def outcome_details(outcome: Outcome) -> list[DetailRow]:
    """What was proved, under which assumptions, and what was left out."""
    details: list[DetailRow] = []
    if outcome.verdict is Verdict.PROVED:
        scope = "within the limits below, " if outcome.limits else ""
        scope += "where callers meet the needs below, " * bool(outcome.needs)
        scope += "but for what is not judged, " * bool(outcome.not_judged)
        where = "on the host" if outcome.host_only else "in every thread"
        claim = f"rejects each size or runs it without a fault, {where}"
        details.append(("claim", f"{scope}{_subject(outcome)} {claim}"))
    elif outcome.verdict is Verdict.VACUOUS:
        details.append(("why", why_vacuous(outcome)))
    if outcome.verdict in (Verdict.PROVED, Verdict.UNKNOWN):
        details += obligations(outcome)
        if outcome.kernels:
            details.append(("kernels", ", ".join(outcome.kernels)))
        if outcome.accepted:
            details.append(("accepts e.g.", assignments(outcome.accepted)))
    details += [row for need in outcome.needs for row in need_details(need)]
    details += listed("not judged", [not_judged_text(place) for place in outcome.not_judged])
    details += listed("assuming", list(outcome.assumptions))
    details += listed("limits", list(outcome.limits))
    if outcome.verdict is Verdict.PROVED or (outcome.exit_status is Status.PASSED and not outcome.findings):
        details.append(("never checked", ", ".join(NEVER_CHECKED)))
    details += listed("fixed", [fixed_text(entry) for entry in outcome.fixed])
    return details + listed("note", list(outcome.notes))


def flattened(details: list[DetailRow]) -> list[str]:
    return [f"{label}: {text}" if label else f"  {text}" for label, text in details]


def without(details: Iterable[DetailRow], labels: Collection[str]) -> list[DetailRow]:
    kept, label = [], ""
    for row in details:
        label = row[0] or label
        if label not in labels:
            kept.append(row)
    return kept


def _subject(outcome: Outcome) -> str:
    return " on ".join(filter(None, (outcome.entry or "the entry", outcome.target)))


def listed(label: str, texts: list[str]) -> list[DetailRow]:
    return [("" if number else label, text) for number, text in enumerate(texts)]


def _frame(place: Place) -> str:
    return f"{place.function} at {location(place)}" if place.function else location(place)


def _thread(thread: FaultyThread, is_triton: bool) -> str:
    if is_triton:
        return f"program {_triple(thread.block)}"
    return f"blockIdx {_triple(thread.block)}, threadIdx {_triple(thread.thread)}"


def _triple(values: Triple) -> str:
    return f"({values[0]}, {values[1]}, {values[2]})"


def _bytes(number: int) -> str:
    for shift, unit in ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if number >> shift:
            return f"{(number * 10 >> shift) / 10:g} {unit}" if number < 2**80 else count(number, "byte")
    return count(number, "byte")


def _access(access: FaultyAccess, kind: Kind) -> str:
    what = f"{access.mode} of {count(access.width, 'byte')} at byte {access.offset} of {access.buffer}"
    return f"{'no ' * (kind is Kind.UNCOVERED)}{what}, which has {count(access.buffer_bytes, 'byte')}"


def _arithmetic(finding: JudgedFinding) -> str:
    """Return `row * cols = 65536 * 32768 = 2147483648 > INT_MAX`, or as much of it as is known."""
    arithmetic = finding.arithmetic
    if arithmetic is None:
        return ""
    numbers = [f"({value})" if value < 0 else str(value) for value in arithmetic.operands]
    if arithmetic.operator == "convert":
        steps = [", ".join(map(str, arithmetic.operands))]
    else:
        filled = (
            f" {arithmetic.operator} ".join(numbers)
            if len(numbers) > 1
            else arithmetic.operator + "".join(numbers)
        )
        steps = [filled] if arithmetic.result is None else [filled, str(arithmetic.result)]
        marked = finding_mark(finding)
        if marked and marked.operator.removesuffix("=") == arithmetic.operator:
            left = finding.source_line[marked.start : marked.point].strip()
            right = finding.source_line[marked.point + len(marked.operator) : marked.end].strip()
            if marked.operator != arithmetic.operator and " " in right:
                right = f"({right})"
            if left and right:
                steps.insert(0, f"{left} {arithmetic.operator} {right}")
    return f"{' = '.join(dict.fromkeys(steps))} {arithmetic.limit}".strip()
