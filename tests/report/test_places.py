"""Where a finding points when its fault lies in someone else's header."""

import json

import pytest

from verifier.report import sarif, text
from verifier.report.chain import abridged
from verifier.run.excerpts import Excerpts
from verifier.run.job import JobResult
from verifier.run.outcome import Report

LIBRARY = """\
inline int ceil_div(int a, int b) { return (a + b - 1) / b; }
inline int tiles(int n, int tile) { return ceil_div(n, tile); }
"""
USER = """\
#include <tiles.h>
int count(int n, int tile) { return tiles(n, tile); }
void run(int n, int tile) { count(n, tile); }
"""
DOMAIN = 'assume = ["n >= 0", "0 <= tile <= 8"]\n'


def report_of(result):
    return Report((Excerpts().outcome(JobResult(result)),))


def shown(result, folder):
    return text.render(report_of(result)).replace(f"{folder}/", "").splitlines()


def test_a_fault_in_a_system_include_is_headed_by_the_users_line(check, write):
    folder = write("vendor/tiles.h", LIBRARY).parent.parent
    result = check(USER, f'{DOMAIN}flags = ["-isystem", "vendor"]')
    assert sorted(finding.kind for finding in result.findings) == ["div-zero", "overflow"]
    lines = shown(result, folder)
    start = lines.index("code.cu:2:37: div-zero: the divisor is zero")
    assert lines[start + 1 : start + 6] == [
        "  calls          code.cu:3:29 in run",
        "                 > code.cu:2:37 in count",
        "                 > vendor/tiles.h:2:44 in tiles",
        "                 > vendor/tiles.h:1:56 in ceil_div",
        "    1 | inline int ceil_div(int a, int b) { return (a + b - 1) / b; }",
    ]
    for each in json.loads(sarif.render(report_of(result)))["runs"][0]["results"]:
        place = each["locations"][0]["physicalLocation"]
        assert (place["artifactLocation"]["uri"][-7:], place["region"]["startLine"]) == ("code.cu", 2)


@pytest.mark.parametrize("flags", ['"-Ivendor"', '"-isystem", ".", "-Ivendor"'])
def test_a_fault_in_the_users_own_header_is_headed_there(check, write, flags):
    folder = write("vendor/tiles.h", LIBRARY).parent.parent
    lines = shown(check(USER, f"{DOMAIN}flags = [{flags}]"), folder)
    start = lines.index("vendor/tiles.h:1:56: div-zero: the divisor is zero")
    assert lines[start + 3] == "  calls          code.cu:3:29 in run"


def test_a_fault_in_the_standard_library_shows_its_frames_below_the_users_line(check, tmp_path):
    code = (
        "#include <numeric>\nvoid run(int n) {\n  int two[] = {n, n};\n  std::accumulate(two, two + 2, 0);\n}"
    )
    result = check(code)
    (finding,) = result.findings
    assert (finding.kind, finding.line) == ("overflow", 4)
    assert any("> <__numeric/accumulate.h>:" in line for line in shown(result, tmp_path))


def test_only_long_template_arguments_are_left_out():
    long = "Op<ck::Sequence<1, 4, 8, 2>, ck::Sequence<0, 3, 1, 2>>"
    assert abridged(f"ck::{long}::Run<2, false>") == "ck::Op<...>::Run<2, false>"
    assert abridged(f"{long}::operator<<") == "Op<...>::operator<<"
    assert abridged(f"operator<{long[2:]}").startswith("operator<")
