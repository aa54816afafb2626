"""A scan's outcome in one line."""

from collections import Counter

from verifier.report import sentences
from verifier.report.scan.causes import causes
from verifier.report.scan.entries import State, entries, is_bad_input
from verifier.run.outcome import Report, Status


def summary(report: Report) -> str:
    findings = [cause.finding for cause in causes(report.results)]
    found, excuses = [each for each in findings if not each.excuse], Counter(each.excuse for each in findings)
    scanned = entries(report.results)
    states = [entry.state for entry in scanned]
    new_needs = sum(need.is_new for entry in scanned for need in entry.needs)
    errors = sum(is_bad_input(each) and each.exit_status is not Status.PASSED for each in report.results)
    ordinary = sum(finding.ordinary for finding in found)
    parts = [
        (
            len(found),
            sentences.count(len(found), "finding") + f" ({ordinary} at ordinary shapes)" * bool(ordinary),
        ),
        (new_needs, sentences.count(new_needs, "new need")),
        (errors, sentences.count(errors, "error")),
        (excuses["expect"], sentences.count(excuses["expect"], "expected finding")),
        (excuses["baseline"], sentences.count(excuses["baseline"], "known finding")),
        *(
            (states.count(state), f"{sentences.count(states.count(state), 'entry')} {state}")
            for state in (State.PROVED, State.UNDER_NEEDS, State.OPEN)
        ),
    ]
    return sentences.ending(report, [text for number, text in parts if number])
