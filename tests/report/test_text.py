import re
from dataclasses import replace
from pathlib import Path

import pytest
from report.samples import EVERYTHING, OVERFLOW, PROVED, REFUTED, WAIVED

from verifier.report import sentences, text
from verifier.report.marks import mark
from verifier.report.paths import relative_to
from verifier.results import Arithmetic
from verifier.run.outcome import Report, failure


def test_a_finding_reads_as_a_compilers_message():
    assert text.render(Report((REFUTED,))).splitlines() == [
        "refuted: scale.toml [TILE = 64]",
        "",
        "src/scale.cu:4:26: overflow: signed multiplication overflows int",
        "    4 | const int base = row * cols + col;",
        "      |                  ~~~~^~~~~~",
        "  smallest size  rows = 65537, cols = 32768",
        "  arithmetic     row * cols = 65536 * 32768 = 2147483648 > INT_MAX",
        "  launch         scale_kernel<float>: grid (65537, 1, 1), block (256, 1, 1)",
        "  thread         blockIdx (65536, 0, 0), threadIdx (0, 0, 0)",
        "  memory         8 GiB",
        "  call stack     offset at src/scale.cu:4:26",
        "                 scale_kernel<float> at src/scale.cu:9:7",
        "  reproduce      bench 65537 32768",
    ]


@pytest.mark.parametrize("report", [Report((PROVED,)), EVERYTHING])
def test_a_proof_states_its_assumptions_its_limits_and_what_no_proof_covers(report):
    shown = text.render(report)
    for part in ("proved (with limits)", "n >= 1", "bounds were not checked", *sentences.NEVER_CHECKED):
        assert part in shown


def test_a_fault_that_instances_share_is_explained_once_and_listed_for_each():
    shown = text.render(Report((REFUTED, replace(REFUTED, instance={"TILE": 128}))))
    assert (shown.count("> INT_MAX"), shown.count("src/scale.cu:4:26: overflow")) == (1, 2)


def test_colour_adds_nothing_but_colour():
    coloured = text.render(EVERYTHING, colour=True)
    assert "\x1b[1;31m" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured).split() == text.render(EVERYTHING).split()


@pytest.mark.parametrize(
    "line",
    [
        "int i = «row @* cols» + col;",
        "int i = «a * b @+ c * d» + e;",
        "x[«(a + b) * p.c[2] @* f(d, e)»] = 0;",
        "return «(int64_t)a @* -b» < c;",
        "if (ok) «total @+= a * b»;",
        "n = «static_cast<int>(a) @/ std::max<int>(b, 1)», m = 2;",
        "y = c ? «a @<< s» : 0; // a * b",
        "for (int i = 0; i < n; «@++i»)",
        "for (;; «i@++»)",
        "float v = 2 * «@x[i + 1]» + 1;",
        "float v = (float)«@x[i]»;",
        "v = «p.@x[i]» * 2;",
        "«@kernel<T><<<n / 4, 256>>>(x, n)»;",
        "/* größe 尺寸 */\tint i = «a @* b»;",
        "    «@* cols» + col;",
        "f(«a @*» ",
        "void f(int n) «@{»",
    ],
)
def test_the_whole_expression_at_a_column_is_marked(line):
    plain = re.sub("[«»@]", "", line)
    column = len(line[: line.index("@")].replace("«", "").encode()) + 1
    marked = mark(plain, column)
    assert plain[marked.start : marked.end] == re.search("«(.*)»", line)[1].replace("@", "")


def test_a_store_marks_where_it_goes():
    marked = mark("if (i) y[i + 1] = x[i];", 17, target_only=True)
    assert (marked.start, marked.end) == (7, 15)


@pytest.mark.parametrize(
    ("line", "column", "arithmetic", "expected"),
    [
        ("a / b", 3, Arithmetic("/", (7, 0)), "a / b = 7 / 0"),
        ("a *= b + 1;", 3, Arithmetic("*", (2, -3), -6, "< 0"), "a * (b + 1) = 2 * (-3) = -6 < 0"),
        ("MUL(a, b)", 1, Arithmetic("*", (2, 3), 6, "> 5"), "2 * 3 = 6 > 5"),
        ("int i = n;", 9, Arithmetic("convert", (300,), 44, "> 255"), "300 > 255"),
    ],
)
def test_arithmetic_quotes_the_source_only_where_it_holds_that_operator(line, column, arithmetic, expected):
    finding = replace(OVERFLOW, source_line=line, column=column, arithmetic=arithmetic)
    assert dict(sentences.finding_details(finding))["arithmetic"] == expected


def test_only_paths_under_the_folder_are_shortened():
    report = Report((failure("/p/a.toml", "/p/a.toml: no /q/p/b.cu or /pp/c.cu"),))
    (result,) = relative_to(Path("/p"), report).results
    assert (result.spec, result.error) == ("a.toml", "a.toml: no /q/p/b.cu or /pp/c.cu")


def test_beside_a_finding_places_that_are_open_for_one_reason_are_explained_once():
    first = replace(WAIVED.undecided[0], line=7, column=3)
    shown = text.render(Report((replace(REFUTED, undecided=(first, replace(first, line=9))),)))
    assert shown.count(first.reason) == 1
    assert re.search(r"likewise +9:3", shown)
