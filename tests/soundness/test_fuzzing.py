"""A seeded sample of what benchmarks/fuzz.py runs."""

from collections import Counter
from itertools import count, islice

from soundness.fuzzing import campaign
from soundness.fuzzing.campaign import check_batch
from soundness.fuzzing.generator import generate, generate_relay, generate_tangle
from soundness.judging import Agreement

from verifier.results import Result, Verdict

AGREED = (Agreement.PROVED, Agreement.REFUTED)


def test_random_programs_get_the_verdict_of_their_native_runs(tmp_path):
    judgements = list(check_batch([generate(seed) for seed in range(13, 33)], tmp_path))
    assert [each for each in judgements if each.agreement not in AGREED] == []
    assert min(Counter(each.agreement for each in judgements)[verdict] for verdict in AGREED) >= 3


def test_random_loops_get_the_verdict_of_their_native_runs(tmp_path):
    loops = islice((each for each in map(generate, count(33)) if each.family == "loop"), 24)
    assert [each for each in check_batch(list(loops), tmp_path) if each.agreement not in AGREED] == []


def test_a_tangle_that_only_just_fails_is_never_proved(tmp_path):
    judgements = list(check_batch([generate_tangle(seed) for seed in range(5)], tmp_path))
    assert [each for each in judgements if each.agreement not in (Agreement.REFUTED, Agreement.UNKNOWN)] == []


def test_nor_is_one_whose_threads_hand_numbers_over(tmp_path):
    judgements = list(check_batch([generate_relay(seed) for seed in (0, 1, 6, 145)], tmp_path))
    assert {each.agreement for each in judgements} == {Agreement.REFUTED}


def test_the_native_runs_expose_a_verifier_that_proves_everything(tmp_path, monkeypatch):
    lie = Result("", {}, Verdict.PROVED, accepted={"n": 1, "m": 1})
    monkeypatch.setattr(campaign, "isolated", lambda *_: lie)
    judgements = list(check_batch([generate_tangle(seed) for seed in range(2)], tmp_path))
    assert all(each.agreement is Agreement.DISAGREES and "false proof" in each.detail for each in judgements)


def test_a_seed_gives_the_same_program_each_time_and_others_differ():
    programs = [generate(seed) for seed in range(40)]
    assert programs[:10] == [generate(seed) for seed in range(10)]
    assert len({each.source.replace(each.name, "") for each in programs}) == len(programs)
