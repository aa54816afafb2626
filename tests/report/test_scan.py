import json
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from report.samples import OVERFLOW, PROVED, scan_saying
from report.test_formats import AWKWARD, tags

from verifier.report import Format, render
from verifier.report.json import read
from verifier.report.paths import relative_to
from verifier.results import Kind, Place, Verdict
from verifier.run import shards
from verifier.run.outcome import JudgedNeed, JudgedUndecided, Outcome, Report, Shard, Status, file_failure

CHECK = "TORCH_CHECK(y.sizes() == x.sizes());"
NEED = JudgedNeed("y.shape == x.shape", "a.cu", 17, 3, CHECK, "y[i] = x[i];")


def entry(name, verdict=Verdict.PROVED, dtype="float", source="a.cu", **fields):
    status = {Verdict.PROVED: Status.PASSED, Verdict.REFUTED: Status.FAILED}.get(verdict, Status.UNDECIDED)
    fields = {"exit_status": status, "kernels": (f"ops::{name}_kernel<{dtype}>",), **fields}
    return Outcome(
        f"{source}::{name}", {"dtype": dtype}, verdict, entry=name, source=source, scanned=True, **fields
    )


def refuted(name, finding=OVERFLOW, **fields):
    return entry(name, Verdict.REFUTED, findings=(finding,), **fields)


def unknown(name, reason, **fields):
    return entry(name, Verdict.UNKNOWN, undecided=(JudgedUndecided("b.cu", 5, 1, reason),), **fields)


def text(*results, **options):
    return render(Report(results), Format.TEXT, **options)


@pytest.mark.parametrize("style", [style for style in Format if style is not Format.JSON])
def test_a_proof_under_needs_reads_as_such_with_each_line_and_check(style):
    shown = render(Report((entry("copy", needs=(NEED,)),)), style)
    assert re.search(r"proved \(?under needs", shown)
    assert (NEED.text in shown, CHECK in shown, "17" in shown) == (True, True, True)


@pytest.mark.parametrize("style", Format)
def test_a_check_lists_its_needs(style):
    assert CHECK in render(Report((replace(PROVED, needs=(NEED,)), PROVED)), style)


@pytest.mark.parametrize("style", Format)
def test_a_finding_shows_its_typical_size_and_its_other_places(style):
    finding = replace(OVERFLOW, typical={"rows": 524289}, related=(Place("other.cu", 77),))
    shown = render(Report((refuted("scale", finding),)), style)
    assert ("524289" in shown, "other.cu" in shown) == (True, True)


def test_dtypes_and_entries_share_one_cause_and_ordinary_shapes_come_first():
    beneath = replace(OVERFLOW, line=5, memory_bytes=2**40)
    everyday = replace(OVERFLOW, kind=Kind.LAUNCH, line=90, ordinary=True, memory_bytes=2**41)
    above = replace(OVERFLOW, related=(Place(OVERFLOW.file, 5, OVERFLOW.column),))
    results = refuted("a", above), refuted("a", dtype="half"), refuted("b", beneath), refuted("c", everyday)
    shown = text(*results)
    assert re.findall(r"^\S+:(\d+):26: ", shown, re.MULTILINE) == ["90", "4"]
    assert re.search(r"entry +a \[dtype = float\], and 1 other instance\n +also from +b\n", shown)
    assert shown.endswith("failed: 2 findings (1 at ordinary shapes)\n")
    assert len(json.loads(render(Report(results), Format.SARIF))["runs"][0]["results"]) == 2


def test_the_steps_of_one_lines_arithmetic_are_one_cause_and_its_accesses_are_not():
    def on_one_line(kind):
        return text(*(refuted("a", replace(OVERFLOW, kind=kind, column=column)) for column in (22, 26)))

    assert on_one_line(Kind.OVERFLOW).endswith("1 finding\n")
    assert on_one_line(Kind.OUT_OF_BOUNDS).endswith("2 findings\n")


def test_a_known_finding_does_not_hide_the_same_place_from_a_new_entry():
    known = refuted("old", replace(OVERFLOW, excuse="baseline"), exit_status=Status.PASSED)
    assert "scale.cu" not in text(known)
    assert re.search(r"entry +new", text(known, refuted("new")))


def test_three_hundred_entries_take_a_screen_or_two_and_what_is_new_is_still_shown():
    results = [entry(f"p{n}", dtype=dtype, needs=(NEED,)) for n in range(200) for dtype in ("float", "half")]
    results += [unknown(f"u{n}", f"the call to f{n % 30} is not modelled") for n in range(60)]
    results += [refuted(f"r{n}", replace(OVERFLOW, line=n % 20 + 1)) for n in range(40)]
    new = entry("late", needs=(replace(NEED, text="n > 0", known=False),), exit_status=Status.FAILED)
    shown = text(*results, new, unknown("lost", "a loop", notes=("it is decided in the baseline",)))
    assert len(shown.splitlines()) < 60
    assert "a.cu:17:3: new need: n > 0" in shown
    assert "not decided: lost" in shown
    assert "200 needs of 200 entries" in shown
    assert text(*results, whole=True).count(CHECK) == 200


def test_the_summary_gives_shares_and_causes_by_frequency(write):
    results = (
        entry("one"),
        entry("two", needs=(NEED,)),
        entry("mixed", source="b.cu"),
        unknown("mixed", "a loop", dtype="half", source="b.cu"),
        unknown("mixed", "a loop", dtype="double", source="b.cu"),
        *(unknown(name, "inline assembly", source="b.cu", kernels=()) for name in ("x", "y")),
        file_failure("c.cu", "cannot compile c.cu\nc.cu:3:1: error: unknown type name 'T'"),
    )
    files = {"a.cu": ("one_kernel", "two_kernel"), "b.cu": ("mixed_kernel", "x_kernel"), "d.cu": ("idle",)}
    files["bindings.cpp"] = ()
    halves = [Report(results[n::2], shard=Shard(n + 1, 2), files=files) for n in (0, 1)]
    merged = shards.merge(
        [read(write(f"{n}.json", render(each, Format.JSON))) for n, each in enumerate(halves)]
    )
    assert """Not decided, by cause:
  2 entries      inline assembly (b.cu:5)
  1 entry        a loop (b.cu:5)
  1 file         unknown type name 'T' (c.cu:3)

files    1 of 4 decided (25%): 4 of 5 scanned compile
entries  2 of 5 decided (40%): 1 proved, 1 proved under needs
kernels  2 of 5 decided (40%): 2 never reached
""" in render(merged, Format.TEXT)


def test_what_the_baseline_knows_opens_no_alert():
    known = {"exit_status": Status.PASSED, "excuse": "baseline"}
    results = entry("a", needs=(replace(NEED, known=True),)), unknown("b", "a loop", **known)
    report = Report((*results, replace(file_failure("c.cu", "error: no"), **known)))
    assert json.loads(render(report, Format.SARIF))["runs"][0]["results"] == []
    assert not re.search("^::error", render(report, Format.GITHUB), re.MULTILINE)


def test_paths_are_relative_in_all_that_a_scan_adds(tmp_path):
    source = str(tmp_path / "a.cu")
    finding = replace(OVERFLOW, related=(Place(source, 1),))
    report = Report(
        (refuted("a", finding, source=source, needs=(replace(NEED, file=source),)),), files={source: ()}
    )
    assert str(tmp_path) not in render(relative_to(tmp_path, report), Format.JSON)


@pytest.mark.parametrize("style", Format)
def test_a_users_text_stays_text(style):
    awkward = AWKWARD.unchanged[0].replace("::", ":")
    shown = render(scan_saying(awkward), style, whole=True)
    assert shown.replace("\n", "").isprintable()
    if style in (Format.HTML, Format.MARKDOWN):
        page = shown if style is Format.HTML else MarkdownIt().render(shown)
        assert not {"u", "a"} & {tag for tag, _ in tags(page)}
