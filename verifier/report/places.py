"""Lines of a terminal's answer that point into the source."""

from collections.abc import Iterator

from verifier.report import sentences
from verifier.report.text import BOLD, PLAIN, StyledLine, excerpt_lines, finding_lines, undecided_lines
from verifier.results import Place, Result
from verifier.run.excerpts import Excerpts, read_lines
from verifier.run.job import JobResult


def place_lines(place: Place, text: str, source_line: str | None = None) -> Iterator[StyledLine]:
    if source_line is None:
        source_line = "".join(read_lines(place.file)[place.line - 1 : place.line])
    yield [(f"{sentences.location(place)}: ", BOLD), (text, PLAIN)]
    yield from excerpt_lines(place.line, source_line, None, PLAIN)


def fault_lines(result: Result) -> Iterator[StyledLine]:
    outcome = Excerpts().outcome(JobResult(result))
    for finding in outcome.findings:
        yield from ([], *finding_lines(finding))
    for place in outcome.undecided:
        yield from ([], *undecided_lines(place))
