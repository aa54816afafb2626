"""A scan for a terminal. What fails against a baseline is always shown; long lists of the rest are cut."""

from collections.abc import Iterator, Sequence

from verifier.report import chain, sentences, text
from verifier.report.scan.causes import Cause, causes
from verifier.report.scan.entries import Entry, entries, is_bad_input
from verifier.report.scan.shares import obstacles, shares, unreached
from verifier.report.scan.summary import summary
from verifier.report.text import BOLD, DIM, PLAIN, RED, YELLOW, StyledLine
from verifier.results import Verdict
from verifier.run.outcome import JudgedNeed, Outcome, Report, Status

_MOST_IN_FULL = 10  # findings that only extreme sizes reach, entries that are not decided, errors
_MOST_WITH_NEEDS = 20  # entries
_MOST_OBSTACLES = 10
_MOST_PLACES = 3
_LEFT_OUT = ("launch", "thread", "call stack")


def render(report: Report, *, colour: bool = False, whole: bool = False) -> str:
    """`whole` cuts no list."""
    found = entries(report.results)
    blocks = [
        *_findings([cause for cause in causes(report.results) if whole or not _is_known(cause)], whole),
        *_needs_and_open_places(found, whole),
        list(not_judged_lines(found, whole)),
        *_errors(report.results, whole),
        list(unreached_lines(report, whole)),
        list(remarks(report)),
        list(_obstacles(report, whole)),
        list(_totals(report)),
    ]
    return text.joined([line for block in blocks if block for line in (*block, [])], colour)


def cause_lines(cause: Cause) -> Iterator[StyledLine]:
    left_out = [each for each in _LEFT_OUT if each != "thread" or not cause.finding.other]
    details = sentences.without(chain.other_details(cause.finding), left_out)
    yield from text.finding_lines(cause.finding, [*cause.reached_by(), *details])


def need_lines(entry: Entry, needs: Sequence[JudgedNeed]) -> Iterator[StyledLine]:
    yield _heading(entry)
    for need in needs:
        label = ("new need", RED) if need.is_new else ("needs", YELLOW)
        yield [(f"  {sentences.location(need)}: ", PLAIN), label, (f": {need.text}", PLAIN)]
        yield from ([(f"      {line}", DIM)] for line in need.check.splitlines())
    yield from ([(f"  limits: {limit}", PLAIN)] for limit in entry.limits if not is_open(entry))


def open_lines(entry: Entry, most_places: int | None = None) -> Iterator[StyledLine]:
    yield _heading(entry)
    rows = [f"{sentences.location(p)}: undecided: {sentences.undecided_text(p)}" for p in entry.undecided]
    if most_places and len(rows) > most_places + 1:
        rows[most_places:] = [f"and {len(rows) - most_places} more places"]
    for outcome in entry.outcomes:
        if outcome.verdict is Verdict.VACUOUS:
            rows.append(sentences.title(sentences.why_vacuous(outcome), outcome.instance))
    errors = dict.fromkeys(outcome.error for outcome in entry.outcomes if outcome.error)
    rows += [line for error in errors for line in error.split("\n")]
    rows += [f"limits: {limit}" for limit in entry.limits] + [f"note: {note}" for note in entry.notes]
    yield from ([(f"  {row}", PLAIN)] for row in rows)


def not_judged_lines(found: Sequence[Entry], whole: bool) -> Iterator[StyledLine]:
    places = list(dict.fromkeys(sentences.not_judged_text(p) for entry in found for p in entry.not_judged))
    shown = places if whole else places[:_MOST_IN_FULL]
    if places:
        amount = sentences.count(sum(bool(entry.not_judged) for entry in found), "entry")
        yield [(f"Not judged for races, divergence or hangs, in {amount}:", BOLD)]
    yield from ([(f"  {each}", PLAIN)] for each in shown)
    if len(shown) < len(places):
        yield [(f"  and {sentences.count(len(places) - len(shown), 'more place')}; --all lists them", DIM)]


def unreached_lines(report: Report, whole: bool) -> Iterator[StyledLine]:
    rows = [
        f"{file}: {sentences.some(names, len(names) if whole else _MOST_PLACES)}"
        for file, names in unreached(report).items()
    ]
    if rows:
        yield [("Kernels that no checked call reaches:", BOLD)]
    yield from ([(f"  {each}", PLAIN)] for each in (rows if whole else rows[:_MOST_IN_FULL]))
    if not whole and (more := len(rows[_MOST_IN_FULL:])):
        yield [(f"  and those of {sentences.count(more, 'more file')}; --all lists them", DIM)]


def remarks(report: Report) -> Iterator[StyledLine]:
    fixed = (sentences.fixed_text(known) for outcome in report.results for known in outcome.fixed)
    yield from ([(f"fixed: {each}", DIM)] for each in dict.fromkeys(fixed))
    yield from ([(sentences.missing_text(*each), YELLOW)] for each in report.missing.items())


def is_open(entry: Entry) -> bool:
    """Whether something other than a finding or a need has to be told."""
    return not entry.decided or bool(entry.notes)


def _is_known(cause: Cause) -> bool:
    return cause.finding.excuse == "baseline"


def _is_recorded(entry: Entry) -> bool:
    return any(need.known for need in entry.needs)


def _heading(entry: Entry) -> StyledLine:
    where = f" in {entry.file}" * (entry.file != entry.name)
    return [(entry.state, text.COLOURS[entry.status]), (f": {entry.name}", BOLD), (where, DIM)]


def _findings(found: Sequence[Cause], whole: bool) -> Iterator[list[StyledLine]]:
    extreme = [cause for cause in found if not (cause.finding.ordinary or cause.finding.recorded)]
    if whole or len(extreme) <= _MOST_IN_FULL:
        yield from (list(cause_lines(cause)) for cause in found)
        return
    yield from (list(cause_lines(cause)) for cause in found if cause not in extreme)
    yield [
        [("No ordinary shape was found to reach these; --all explains each:", BOLD)],
        *map(_brief, extreme),
    ]


def _brief(cause: Cause) -> StyledLine:
    finding = cause.finding
    size = sentences.sizes(finding.typical or finding.witness)
    return [
        (f"{sentences.location(chain.head(finding))}: ", PLAIN),
        (finding.kind.value, RED),
        (f" from {sentences.some(cause.entries, 1)}", PLAIN),
        (f" at {size}" * bool(size), DIM),
    ]


def _needs_and_open_places(found: Sequence[Entry], whole: bool) -> Iterator[list[StyledLine]]:
    """An entry has one block. Those with open places come last."""
    candidates = list(filter(is_open, found))
    failing = [e for e in candidates if any(not (o.excuse or o.conclusive) for o in e.outcomes)]
    told = [e for e in candidates if whole or e.notes or (len(failing) <= _MOST_IN_FULL and e in failing)]
    unjudged = sum(any(need.known is None for need in entry.needs) for entry in found)
    few = unjudged <= _MOST_WITH_NEEDS
    hidden, last = [], []
    for entry in found:
        shown = [need for need in entry.needs if whole or need.is_new or (few and need.known is None)]
        if entry in told:
            _, *needs = need_lines(entry, shown)
            last.append([*open_lines(entry, None if whole else _MOST_PLACES), *needs])
        elif shown or (entry.decided and entry.limits and (whole or (few and not _is_recorded(entry)))):
            yield list(need_lines(entry, shown))
        if left := len(entry.needs) - len(shown):
            hidden.append(left)
    if hidden:
        amount = f"{sentences.count(sum(hidden), 'need')} of {sentences.count(len(hidden), 'entry')}"
        known = "" if unjudged else ", as in the baseline"
        yield [[(f"Assumed{known}: {amount}. --all lists each, with a check to paste.", YELLOW)]]
    yield from last


def _errors(outcomes: Sequence[Outcome], whole: bool) -> Iterator[list[StyledLine]]:
    errors = [each for each in outcomes if is_bad_input(each) and (whole or each.exit_status is Status.ERROR)]
    for outcome in errors:
        if whole or len(errors) <= _MOST_IN_FULL or outcome.weakened or not outcome.scanned:
            yield list(text.outcome_lines(outcome))


def _obstacles(report: Report, whole: bool) -> Iterator[StyledLine]:
    found = obstacles(report.results)
    shown = found if whole else found[:_MOST_OBSTACLES]
    if found:
        yield [("Not decided, by cause:", BOLD)]
    for each in shown:
        yield [(f"  {each.amount:13}  ", YELLOW), (each.reason, PLAIN), (f" ({each.example})", DIM)]
    if len(shown) < len(found):
        yield [(f"  and {sentences.count(len(found) - len(shown), 'rarer cause')}; --all lists them", DIM)]


def _totals(report: Report) -> Iterator[StyledLine]:
    yield from ([(f"{share.noun:9}", DIM), (share.text, PLAIN)] for share in shares(report))
    yield [(f"No proof covers {', '.join(sentences.NEVER_CHECKED)}.", DIM)]
    cached = f" ({report.cached} from the cache)" if report.cached else ""
    yield [(summary(report), text.COLOURS[report.exit_status]), (cached, DIM)]
