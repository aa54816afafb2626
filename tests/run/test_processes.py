import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from run.fake_engine import all_ended, check, wait_until

from verifier.errors import InputError
from verifier.run import bounds, pool
from verifier.run.outcome import Status

TESTS = str(Path(__file__).parent.parent)
COMMAND_WITH_FAKE_ENGINE = """
import run.fake_engine, verifier.cli, verifier.run.pool
verifier.run.pool._real_engine = lambda: run.fake_engine.verify
verifier.cli.main()
"""


def start(*arguments):
    command = [sys.executable, "-c", COMMAND_WITH_FAKE_ENGINE, "check", *map(str, arguments)]
    return subprocess.Popen(
        command,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([TESTS, str(Path(TESTS).parent)])},
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_results_keep_the_order_of_specs_and_instances(spec, tmp_path):
    spec("FAULT wrap if T=2", "[matrix]\nT = [1, 2, 3]", name="a")
    spec(name="b")
    results = check(tmp_path, jobs=3).results
    assert [(Path(r.spec).stem, r.instance, r.verdict) for r in results] == [
        ("a", {"T": 1}, "proved"),
        ("a", {"T": 2}, "refuted"),
        ("a", {"T": 3}, "proved"),
        ("b", {}, "proved"),
    ]


@pytest.mark.parametrize(
    ("source", "reason"),
    [("CRASH", "died of signal 9"), ("QUIT", "exited with status 0"), ("RAISE", "internal error, KeyError")],
)
def test_a_worker_that_ends_badly_is_unknown_although_its_partial_result_said_proved(spec, source, reason):
    (result,) = check(spec(source)).results
    assert (result.verdict, result.exit_status, result.finished) == ("unknown", Status.UNDECIDED, False)
    assert reason in result.undecided[0].reason


def test_a_crash_keeps_the_findings_before_it_and_spares_other_specs(spec, tmp_path):
    spec("FAULT wrap\nCRASH", name="a")
    spec(name="b")
    crashed, other = check(tmp_path).results
    assert (crashed.verdict, crashed.findings[0].kind, len(crashed.undecided)) == ("refuted", "wrap", 1)
    assert other.verdict == "proved"


def test_wrong_source_is_an_error_result(spec):
    (result,) = check(spec("WRONG")).results
    assert (result.verdict, result.error, result.exit_status) == (
        "error",
        "the source is wrong",
        Status.ERROR,
    )


def test_a_timeout_keeps_what_was_decided_and_leaves_no_process(spec, tmp_path, monkeypatch):
    monkeypatch.setattr(bounds, "wall_seconds", lambda *_: 1.5)
    (result,) = check(spec("FAULT overflow\nHANG"), timeout=1.5).results
    assert [finding.kind for finding in result.findings] == ["overflow"]
    assert (
        result.undecided[0].reason
        == "timed out after 1.5 s by the clock, most of it spent waiting (at line 2)"
    )
    wait_until(lambda: all_ended(tmp_path / "a.pids"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_reports_what_was_decided_and_leaves_no_process(spec, tmp_path, number):
    spec(name="a"), spec("HANG", name="b"), spec(name="c")
    process = start(tmp_path, "--jobs=1", "--format=json")
    wait_until((tmp_path / "b.pids").exists)
    process.send_signal(number)
    report = json.loads(process.communicate()[0])
    assert process.returncode == 130
    assert [result["verdict"] for result in report["results"]] == ["proved", "unknown", "unknown"]
    wait_until(lambda: all_ended(tmp_path / "b.pids"))


def test_workers_end_when_the_command_is_killed(spec, tmp_path):
    spec("HANG", name="a"), spec("HANG", name="b")
    records = [tmp_path / "a.pids", tmp_path / "b.pids"]
    with start(tmp_path, "--jobs=2") as process:
        wait_until(lambda: all(record.exists() for record in records))
        assert not any(map(all_ended, records))
        process.kill()
    wait_until(lambda: all(map(all_ended, records)))


def test_each_instance_gets_its_own_smt_folder_even_when_cached(spec, tmp_path):
    path = spec("", '[matrix]\nT = ["../x", "../y"]')
    check(path)
    check(path, smt_dir=tmp_path / "smt")
    assert len(list(tmp_path.glob("smt/*/obligation.smt2"))) == 2


@pytest.mark.parametrize(
    "options",
    [{"timeout": 0}, {"timeout": float("nan")}, {"jobs": 0}, {"max_memory": 0}, {"update_baseline": True}],
)
def test_wrong_options_are_refused(spec, options):
    with pytest.raises(InputError):
        check(spec(), **options)


def test_the_echo_of_a_signal_is_still_taken_for_a_stop(monkeypatch):
    monkeypatch.setattr(pool.time, "sleep", lambda _: signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, lambda *_: pytest.fail("the echo got through"))
    try:
        with pool.stop_on_signals() as stop:
            signal.raise_signal(signal.SIGINT)
        assert stop.is_set()
    finally:
        signal.signal(signal.SIGINT, previous)
