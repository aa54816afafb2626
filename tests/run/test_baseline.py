import errno
import json
import os
import shutil

import pytest
from run.fake_engine import check

from verifier.errors import InputError

KNOWN = "x = a * b; FAULT overflow\n"


@pytest.fixture
def baseline(spec, tmp_path):
    path = tmp_path / "baseline.json"
    assert check(spec(KNOWN), baseline=path, update_baseline=True).passed
    return path


def test_a_known_finding_passes_after_its_line_is_moved_and_reformatted(spec, baseline):
    (result,) = check(spec("one\ntwo\n    x=a*b;  FAULT overflow // why"), baseline=baseline).results
    assert (result.verdict, result.exit_status, result.findings[0].excuse) == ("refuted", 0, "baseline")


@pytest.mark.parametrize("new", ["y = a * b; FAULT overflow", "x = a * b; FAULT wrap", KNOWN])
def test_a_new_finding_fails_even_a_copy_of_a_known_one(spec, baseline, new):
    (result,) = check(spec(KNOWN + new), baseline=baseline).results
    assert (result.exit_status, [finding.excuse for finding in result.findings]) == (1, ["baseline", None])


def test_a_known_finding_does_not_excuse_another_spec_or_instance(spec, baseline):
    assert not check(spec(KNOWN, name="sub/a"), baseline=baseline).passed
    assert not check(spec(KNOWN, "[matrix]\nT = [1]"), baseline=baseline).passed


def test_a_fixed_finding_is_listed_until_the_baseline_is_updated(spec, baseline):
    (result,) = check(spec(""), baseline=baseline).results
    assert (result.exit_status, [entry.kind for entry in result.fixed]) == (0, ["overflow"])
    check(spec(""), baseline=baseline, update_baseline=True)
    assert json.loads(baseline.read_text()) == {"format": 2, "findings": []}


@pytest.mark.parametrize("source", ["UNDECIDED", "CRASH", "WRONG"])
def test_a_finding_is_not_called_fixed_when_the_check_fell_short(spec, baseline, source):
    before = baseline.read_text()
    (result,) = check(spec(source), baseline=baseline, update_baseline=True).results
    assert (bool(result.exit_status), result.fixed, baseline.read_text()) == (True, (), before)


def test_the_undecided_still_fails_beside_a_known_finding(spec, baseline):
    assert check(spec(KNOWN + "UNDECIDED"), baseline=baseline).exit_status == 3


def test_updating_from_some_specs_keeps_the_entries_of_the_others(spec, baseline, tmp_path):
    check(spec("FAULT wrap", name="b"), baseline=baseline, update_baseline=True)
    assert check(tmp_path, baseline=baseline).passed


def test_a_baseline_holds_in_another_checkout(baseline, tmp_path, tmp_path_factory):
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("other") / "checkout")
    assert check(copy, baseline=copy / baseline.name).passed


def test_a_baseline_from_the_first_release_still_matches(spec, write):
    entry = {"spec": "a.toml", "instance": {}, "fingerprint": "535863a4ac2777392ea2", "kind": "overflow"}
    assert check(
        spec(KNOWN), baseline=write("old.json", json.dumps({"format": 1, "findings": [entry]}))
    ).passed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD", "not a guardproof baseline"),
        ('{"format": 1, "results": []}', "not a guardproof baseline"),
        ('{"format": 3}', "upgrade guardproof"),
    ],
)
def test_another_file_is_refused_and_left_alone(spec, write, text, cause):
    path = write("other.json", text)
    with pytest.raises(InputError, match=cause):
        check(spec(), baseline=path, update_baseline=True)
    assert path.read_text() == text


def test_a_failed_write_leaves_the_old_file(spec, baseline, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, before = spec("FAULT wrap"), sorted(baseline.parent.iterdir())
    text = baseline.read_text()
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(InputError, match="No space left"):
        check(path, baseline=baseline, update_baseline=True)
    assert (baseline.read_text(), sorted(baseline.parent.iterdir())) == (text, before)


def test_small_steps_do_not_lower_the_bar(spec, tmp_path):
    options = {"baseline": tmp_path / "known.json", "update_baseline": True}
    check(spec("FAULT wrap\nSIZE 100 100"), **options)
    check(spec("FAULT wrap\nSIZE 47 200"), **options)
    assert not check(spec("FAULT wrap\nSIZE 22 400"), baseline=options["baseline"]).passed


def test_a_listed_spec_that_is_gone_is_named(spec, baseline, tmp_path):
    (tmp_path / "a.toml").unlink()
    assert list(check(spec(name="b"), baseline=baseline).missing) == [str(tmp_path / "a.toml")]


def test_a_result_without_a_baseline_does_not_serve_a_run_with_one(spec, baseline):
    assert [check(spec(KNOWN), baseline=each).cached for each in (baseline, None)] == [1, 0]
