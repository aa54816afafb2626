import json
import os
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from report.samples import EVERYTHING, OVERFLOW, REFUTED, saying

from verifier.errors import InputError
from verifier.report import Format, html, render
from verifier.report.json import read
from verifier.report.size_map import MapAxis, SizeMap, SizeState
from verifier.results import Kind
from verifier.run.outcome import Report

AWKWARD = saying(
    '::a, 50%0A\n::warning::b\r##[c]\x1b[2J\x00\x9b\u202e\udcff "><u id=d>]]>&e;'
    "\n```\n[f](g) `h` @i {0}\n````"
)
HARMLESS = saying("text")


def tags(page: str) -> list[tuple[str, list[str]]]:
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, [name for name, _ in attributes]))
    parser.feed(page)
    return found


@pytest.mark.parametrize("style", Format)
def test_every_format_shows_witnesses_errors_limits_waivers_and_fixes(style):
    shown = render(EVERYTHING, style)
    for part in ("65537", "unknown key", "bounds were not checked", "only a fence", "n * 4u", "vacuous"):
        assert part in shown


@pytest.mark.parametrize("style", Format)
def test_no_format_passes_on_a_control_character(style):
    assert render(AWKWARD, style).replace("\n", "").isprintable()


@pytest.mark.parametrize("report", [EVERYTHING, AWKWARD])
def test_json_reads_back_as_it_was_written(write, report):
    assert read(write("report.json", render(report, Format.JSON))) == report


def test_a_report_stored_by_the_first_release_still_opens():
    assert read(Path(__file__).with_name("format_1.json")) == EVERYTHING


def test_json_with_unknown_keys_opens_and_an_absent_status_is_no_pass(write):
    result = {"spec": "a", "instance": {}, "verdict": "proved", "later": 1}
    assert not read(write("r.json", json.dumps({"format": 1, "results": [result], "later": 1}))).passed


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 1, "results": [{"spec": 1}]}'])
def test_other_json_is_refused(write, text):
    with pytest.raises(InputError, match="not a guardproof report"):
        read(write("r.json", text))


def test_text_holds_no_command_for_a_ci_system():
    assert not re.search(r"^\s*::|##\[", render(AWKWARD, Format.TEXT), re.MULTILINE)


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason=".ci/run fetches the schema and names it here")
@pytest.mark.parametrize("report", [EVERYTHING, AWKWARD, Report(())])
def test_sarif_is_valid(report):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    errors = jsonschema.Draft7Validator(schema).iter_errors(json.loads(render(report, Format.SARIF)))
    assert [error.message for error in errors] == []


def test_sarif_has_regions_weaknesses_and_fingerprints_that_survive_moved_lines():
    moved = replace(REFUTED, findings=(replace(OVERFLOW, line=40),))
    before, after = (json.loads(render(Report((o,)), Format.SARIF))["runs"][0] for o in (REFUTED, moved))
    (result,) = before["results"]
    region = {"startLine": 4, "endLine": 4, "startColumn": 22, "endColumn": 32}
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "src/scale.cu"}, "region": region}}
    ]
    assert (
        "external/cwe/cwe-190" in before["tool"]["driver"]["rules"][result["ruleIndex"]]["properties"]["tags"]
    )
    assert result["partialFingerprints"] == after["results"][0]["partialFingerprints"]


def test_junit_counts_the_undecided_as_failures():
    suite = ElementTree.fromstring(render(EVERYTHING, Format.JUNIT))[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["6", "2", "1", "1"]


def test_a_users_text_adds_no_xml():
    awkward, harmless = (ElementTree.fromstring(render(r, Format.JUNIT)) for r in (AWKWARD, HARMLESS))
    assert [element.tag for element in awkward.iter()] == [element.tag for element in harmless.iter()]


def test_an_annotation_points_at_the_expression():
    expected = "::error file=src/scale.cu,line=4,col=22,endColumn=31,title=guardproof overflow::signed mul"
    assert render(EVERYTHING, Format.GITHUB).startswith(expected)


def test_a_users_text_adds_no_annotation_or_property():
    *commands, _ = render(AWKWARD, Format.GITHUB).splitlines()
    assert len(commands) == len(render(HARMLESS, Format.GITHUB).splitlines()) - 1
    for command in commands:
        assert re.match(r"::(error|notice) (,?(file|line|col|endColumn|title)=[^,:]+)+::", command)
        assert "50%0A" not in command


def test_a_users_text_stays_inside_markdown_code():
    awkward, harmless = (MarkdownIt().render(render(r, Format.MARKDOWN)) for r in (AWKWARD, HARMLESS))
    assert tags(awkward) == tags(harmless)
    assert "@i" not in re.sub("<code.*?</code>", "", awkward, flags=re.DOTALL)


def test_a_users_text_adds_no_html_and_the_page_needs_nothing_else():
    found = tags(render(AWKWARD, Format.HTML))
    assert found == tags(render(HARMLESS, Format.HTML))
    assert not [tag for tag, attributes in found if tag == "script" or {"src", "href"} & set(attributes)]


def test_html_shows_the_source_around_a_finding_only_while_it_is_unchanged(write):
    file = write("scale.cu", f"one\ntwo\nabove\n{OVERFLOW.source_line}\nbelow\n")
    report = Report((replace(REFUTED, findings=(replace(OVERFLOW, file=str(file)),)),))
    assert re.search("above.*<mark>row \\* cols</mark>.*below", html.render(report))
    file.write_text("one\ntwo\nabove\nedited\nbelow\n")
    assert "above" not in html.render(report)


def test_html_draws_a_map_of_sizes_with_y_upwards():
    states = ((SizeState.ACCEPTED, SizeState.REJECTED), (SizeState.FAILING, SizeState.UNKNOWN))
    page = html.render(Report((REFUTED,)), {0: SizeMap(MapAxis("n", (1, 2)), MapAxis("c", (3, 4)), states)})
    assert re.findall('<td [^>]*title="(.*?)"', page) == [
        "n = 1, c = 4: failing",
        "n = 2, c = 4: unknown",
        "n = 1, c = 3: accepted",
        "n = 2, c = 3: rejected",
    ]


def test_sarif_has_what_github_needs_and_no_result_for_what_is_excused():
    known = replace(REFUTED, findings=(replace(OVERFLOW, excuse="baseline", message="an old one"),))
    (run,) = json.loads(render(Report((*EVERYTHING.results, known)), Format.SARIF))["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert all(rules[kind]["fullDescription"]["text"] and rules[kind]["help"]["text"] for kind in Kind)
    assert all("endLine" in each["locations"][0]["physicalLocation"]["region"] for each in run["results"])
    for text in ("an old one", "only a fence"):
        assert (text in json.dumps(run["results"]), text in json.dumps(run["invocations"])) == (False, True)
