"""A scan's results against a baseline."""

from dataclasses import replace

import pytest

from verifier.report.scan.causes import causes
from verifier.results import Finding, Kind, Need, Place, Result, Undecided, Verdict
from verifier.run.baseline import Baseline
from verifier.run.excerpts import Excerpts
from verifier.run.gate import judge_scan
from verifier.run.job import JobResult
from verifier.run.outcome import Outcome, Status, file_failure, worst

CODE = "void scale() {\n  y[i] = x[i];\n  int at = row * cols;\n  z[at] = 0;\n  log(x);\n  sum(x);\n}\n"


class Library:
    def __init__(self, folder):
        self.source, self.baseline = folder / "scale.cu", folder / "baseline.json"
        self.file, self.name = str(self.source), f"{self.source}::scale"
        self.source.write_text(CODE)

    def result(self, verdict=Verdict.PROVED, **fields):
        instance = fields.pop("instance", {"dtype": "float"})
        return Result(self.name, instance, verdict, entry="scale", source=self.file, scanned=True, **fields)

    def needing(self, *texts, line=2, **fields):
        return self.result(needs=tuple(Need(text, self.file, line) for text in texts), **fields)

    def refuted(self, *lines):
        def at(line):
            others = tuple(Place(self.file, each, 16) for each in lines if each != line)
            return Finding(Kind.OVERFLOW, self.file, line, 16, "overflows", {"rows": 9}, related=others)

        return self.result(Verdict.REFUTED, findings=tuple(map(at, lines or [3])))

    def open_at(self, *lines):
        return self.result(
            Verdict.UNKNOWN, undecided=tuple(Undecided(self.file, n, 3, "a call") for n in lines)
        )

    def timed_out(self):
        place = Undecided(self.name, 0, 0, "time ran out")
        return JobResult(self.result(Verdict.UNKNOWN, undecided=(place,)), finished=False)

    def judged(self, *results, record=False):
        answers = (each if isinstance(each, JobResult | Outcome) else JobResult(each) for each in results)
        outcomes = [each if isinstance(each, Outcome) else Excerpts().outcome(each) for each in answers]
        baseline = Baseline.read(self.baseline) if self.baseline.exists() else Baseline(self.baseline)
        found = [self.file, *(outcome.spec for outcome in outcomes)]
        outcomes = judge_scan(outcomes, baseline, record=record, found=found)
        if record:
            baseline.write()
        self.gone = baseline.gone(found)
        return outcomes

    def status(self, *results, record=False):
        return worst(outcome.exit_status for outcome in self.judged(*results, record=record))

    def record(self, *results):
        assert self.status(*results, record=True) is Status.PASSED


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


def test_with_no_baseline_needs_pass_and_nothing_else_does(library):
    results = library.needing("y.shape == x.shape"), library.refuted(), library.open_at(5)
    outcomes = judge_scan([Excerpts().outcome(JobResult(each)) for each in results], None)
    assert [outcome.exit_status for outcome in outcomes] == [Status.PASSED, Status.FAILED, Status.UNDECIDED]


def test_a_new_or_stronger_need_fails_and_a_dropped_one_passes(library):
    library.record(library.needing("y.size(0) >= n", "x.dim() == 1"))
    assert library.status(library.needing("x.dim() == 1")) is Status.PASSED
    assert library.status(library.needing("y.size(0) >= n + 1", "x.dim() == 1")) is Status.FAILED
    assert library.status(library.needing("x.dim() == 1", instance={"dtype": "half"})) is Status.PASSED


def test_a_need_that_one_dtype_has_is_new_to_a_known_dtype_without_it(library):
    half = {"dtype": "half"}
    library.record(library.needing("x is aligned to 4", instance=half), library.result())
    assert library.status(library.needing("x is aligned to 4")) is Status.FAILED


def test_moved_lines_change_nothing(library):
    def result(shift):
        needs, undecided = (
            library.needing("n > 0", line=2 + shift).needs,
            library.open_at(5 + shift).undecided,
        )
        return replace(library.refuted(3 + shift, 4 + shift), needs=needs, undecided=undecided)

    library.record(result(0))
    library.source.write_text("// a licence\n\n" + CODE)
    assert library.status(result(2)) is Status.PASSED


def test_each_place_of_a_cause_is_known_by_itself(library):
    library.record(library.refuted(3, 4))
    assert library.status(library.refuted(4)) is Status.PASSED
    assert library.status(library.refuted(2)) is Status.FAILED
    (cause,) = causes(library.judged(library.refuted(3, 2, 4)))
    assert (cause.finding.line, cause.finding.excuse) == (2, None)


def test_an_entry_that_is_no_longer_decided_fails(library):
    library.record(library.result())
    host_only = library.result(limits=("only the host side was checked",))
    for result in (library.open_at(5), library.timed_out(), library.result(Verdict.VACUOUS), host_only):
        assert library.status(result) is Status.UNDECIDED


def test_known_undecided_places_pass_and_one_more_does_not(library):
    library.record(library.open_at(5))
    assert library.status(library.open_at(5)) is library.status(library.result()) is Status.PASSED
    assert library.status(library.open_at(5, 6)) is library.status(library.timed_out()) is Status.UNDECIDED


def test_a_known_time_out_passes_but_hides_no_finding(library):
    library.record(library.timed_out())
    assert library.status(library.open_at(5)) is Status.PASSED
    assert library.status(library.refuted()) is Status.FAILED
    assert library.judged(library.timed_out())[0].undecided[0].file == library.file


def test_an_update_forgets_a_time_out_of_the_inference_that_is_over(library):
    timed_out = library.timed_out()
    timed_out = replace(timed_out, result=replace(timed_out.result, instance={}))
    library.record(timed_out)
    library.record(library.result())
    assert library.status(timed_out) is Status.UNDECIDED


def test_a_file_that_stops_compiling_fails_until_it_is_recorded(library):
    broken = file_failure(library.file, "error: unknown type name 'x'")
    library.record(library.result())
    (outcome,) = library.judged(broken)
    assert (outcome.exit_status, outcome.notes[0].endswith("no longer checked: scale")) == (
        Status.ERROR,
        True,
    )
    library.record(broken)
    assert library.status(broken) is Status.PASSED
    library.record(library.result())
    assert library.status(broken) is Status.ERROR


def test_an_entry_that_is_overlooked_fails_and_a_deleted_one_is_listed(library):
    library.record(library.refuted())
    assert library.status() is Status.UNDECIDED
    library.source.write_text("// scale was here\n")
    assert (library.status(), list(library.gone)) == (Status.PASSED, [library.name])
    library.record()
    assert "scale" not in library.baseline.read_text()


def test_an_update_by_one_shard_keeps_the_entries_of_the_others(library):
    library.record(library.needing("n > 0"))
    baseline = Baseline.read(library.baseline)
    assert judge_scan([], baseline, record=True, found=[library.file, library.name]) == []
    baseline.write()
    assert library.status(library.needing("n > 0")) is Status.PASSED
