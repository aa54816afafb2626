"""Baselines with the real engine: what counts as the same fault, and as easier to reach."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from verifier.report.json import read
from verifier.results import Kind
from verifier.run.finding_pairs import is_easier
from verifier.run.outcome import KnownFinding
from verifier.run.runner import Options, run

LAUNCH = "clear<<<(n + 255L) / 256, 256>>>(x, n);"
SECOND_KERNEL = (
    ("void run", "__global__ void edge(float* x, int n) { if (n > 9000) put(x, n); }\nvoid run"),
    (LAUNCH, LAUNCH + "\nedge<<<1, 1>>>(x, n);"),
)


@pytest.fixture
def gate(tmp_path):
    """Edit and check a project whose baseline and report the first release wrote."""
    shutil.copytree(Path(__file__).with_name("format_1"), tmp_path, dirs_exist_ok=True)

    def gate(*edits, update=False):
        source = tmp_path / "pad.cu"
        for old, new in edits:
            assert old in source.read_text()
            source.write_text(source.read_text().replace(old, new))
        options = Options(baseline=tmp_path / "baseline.json", update_baseline=update)
        (result,) = run([tmp_path / "pad.toml"], options).results
        return result

    return gate


def test_format_1_opens_and_an_update_migrates_it(gate, tmp_path):
    before = gate()
    assert (before.exit_status, "--update-baseline records" in before.notes[0]) == (0, True)
    (stored,) = read(tmp_path / "report.json").results[0].findings
    assert (stored.fingerprint, stored.witness) == (before.findings[0].fingerprint, {"n": 5001})
    assert gate(update=True).notes == ()
    written = json.loads((tmp_path / "baseline.json").read_text())
    assert (written["format"], [each["witness"] for each in written["findings"]]) == (2, [{"n": 5001}])


def test_an_entry_of_format_1_excuses_one_finding_only(gate):
    assert gate(*SECOND_KERNEL).exit_status == 1


@pytest.mark.parametrize(
    "edits",
    [
        SECOND_KERNEL,
        [("put(x, i);", "put(x, i);\n    if (n > 9000) put(x, i + 1);")],
        [("put(x, i);", "{ put(x, i);\n x[i] += 2; }")],
        [("n > 5000", "n > 4999")],
        [("if (i < n || n > 5000) ", "")],
    ],
)
def test_another_kernel_call_or_line_fails_and_so_does_a_smaller_size(gate, edits):
    gate(update=True)
    assert gate(*edits).exit_status == 1


@pytest.mark.parametrize(
    "edit",
    [
        ("__device__", "// moved\n\n__device__"),
        ("n > 5000", "n > 6000"),
        (LAUNCH, "clear<<<(255L + n) / 256,\n 256>>>(\n x, /* count */ n);"),
    ],
)
def test_a_moved_or_rarer_fault_stays_known(gate, edit):
    gate(update=True)
    result = gate(edit)
    assert (result.exit_status, result.fixed) == (0, ())


def test_an_easier_fault_shows_its_earlier_size_and_is_not_called_fixed(gate):
    gate(update=True)
    result = gate(("n > 5000", "n > 50"))
    assert (result.findings[0].known_witness, result.fixed) == ({"n": 5001}, ())


def test_a_known_launch_limit_does_not_excuse_another(gate):
    safe = ("i < n || n > 5000", "i < n && blockIdx.y + threadIdx.y == 0")
    assert (
        gate(safe, (LAUNCH, "int block = 1;\nclear<<<dim3(1, n), block>>>(x, n);"), update=True).exit_status
        == 0
    )
    result = gate(("block = 1;", "block = n / 100000 + 1024;"))
    assert (result.exit_status, [f.excuse for f in result.findings].count("baseline")) == (1, 1)


@pytest.mark.parametrize(
    ("witness", "expected"),
    [
        ({"rows": 1000, "cols": 999}, True),
        ({"rows": 2000, "cols": 490}, False),
        ({"rows": 2000, "cols": 400}, True),
        ({"rows": 1000, "cols": 1000, "flag": 0}, False),
        ({"height": 1000, "width": 1000}, False),
        ({"height": 1, "width": 1}, True),
    ],
)
def test_sizes_may_trade_against_each_other_but_not_fall(witness, expected):
    known = KnownFinding("a", {}, "", Kind.WRAP, identity="x", witness={"rows": 1000, "cols": 1000})
    assert is_easier(replace(known, witness=witness), known) == expected


@pytest.mark.parametrize(
    "harder", [{"witness": {"a": 1, "b": 999}}, {"null_buffers": ("x",)}, {"earlier_call": {"a": 1, "b": 1}}]
)
def test_a_fault_can_be_easier_to_reach_with_the_same_memory(harder):
    now = KnownFinding("a", {}, "", Kind.WRAP, identity="x", witness={"a": 2, "b": 1}, memory_bytes=64)
    assert (is_easier(now, replace(now, **harder)), is_easier(replace(now, **harder), now)) == (True, False)
