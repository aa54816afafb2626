"""What a run says where no terminal is watching."""

import json
import subprocess
import sys

import pytest
from run.fake_engine import check

import verifier
from verifier.cli import progress
from verifier.results import Finding, Kind
from verifier.run.instance_check import check_instance
from verifier.run.job import Job


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_change_neither_status_nor_report(scale, tmp_path, closing):
    command = [sys.executable, "-m", "verifier", "check", scale(), "--no-cache", "-o", "json=r.json"]
    assert subprocess.run(["sh", "-c", f'"$@" {closing}', "sh", *command], cwd=tmp_path).returncode == 0
    assert json.loads((tmp_path / "r.json").read_text())["results"][0]["verdict"] == "proved"


def test_a_long_run_prints_progress_to_a_log(write, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_LOG_SECONDS", 0)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    write("a.cu", "NAP 1")
    with progress.progress() as observer:
        check(write("a.toml", 'source = "a.cu"\nentry = "f"'), observer=observer)
    out, log = capsys.readouterr()
    assert (out, "guardproof: 0 of 1 checked" in log, "a.toml: at line 1" in log) == ("", True, True)


def test_a_finding_is_printed_once_while_its_check_still_runs(scale, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_FINDING_SECONDS", 0)
    job = Job(verifier.load(scale()), {})
    finding = Finding(Kind.OVERFLOW, "a.cu", 3, 7, "too large", {"n": 5})
    with progress.progress() as observer:
        for _ in range(2):
            observer.found(job, [finding])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("overflow at a.cu:3:7, with n = 5")


def test_the_status_of_a_check_names_its_function(scale):
    statuses = []
    check_instance(verifier.load(scale(22)), {}, on_progress=lambda status, _: statuses.append(status))
    assert any(status.startswith("deciding") and status.endswith("in scale_kernel") for status in statuses)


def test_calls_that_nest_too_deep_name_the_limit(write):
    write(
        "a.cu",
        """
        template <int N> int down(int n) { if constexpr (N) return n ? down<N - 1>(n) : 1; else return n; }
        int f(int n) { return down<450>(n); }
        """,
    )
    (result,) = verifier.check(write("a.toml", 'source = "a.cu"\nentry = "f"')).results
    assert "deeper than the limit of 400" in result.undecided[0].reason
