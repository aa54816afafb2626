"""CPU time, memory and the number of jobs."""

import psutil
import pytest
from run.fake_engine import check

from verifier.run import bounds
from verifier.run.job import Observer


class Widest(Observer):
    most = 0

    def running(self, done, statuses):
        self.most = max(self.most, len(statuses))


def test_waiting_does_not_count_towards_the_timeout(spec):
    assert check(spec("NAP 2"), timeout=1).passed


@pytest.mark.parametrize("timeout", [0.5, None])
def test_the_cpu_time_of_children_counts_and_there_is_a_default(spec, monkeypatch, timeout):
    monkeypatch.setattr(bounds, "DEFAULT_TIMEOUT", 0.5)
    (result,) = check(spec("SPIN"), timeout=timeout).results
    assert result.undecided[0].reason == "timed out after 0.5 s of CPU time (at line 1)"


def test_a_check_that_takes_too_much_memory_is_stopped(spec):
    (result,) = check(spec("HOARD 600"), max_memory=0.5).results
    assert (result.exit_status, result.undecided[0].reason) == (3, "ran out of memory at 0.5 GiB (at line 1)")


def test_checks_that_fit_only_alone_take_turns(spec, tmp_path, monkeypatch):
    budget = psutil.Process().memory_info().rss + 500 * 2**20
    monkeypatch.setattr(bounds, "memory_budget", lambda: budget)
    spec("HOARD 300", name="a"), spec("HOARD 300", name="b")
    assert [result.verdict for result in check(tmp_path, jobs=2).results] == ["proved", "proved"]


@pytest.mark.parametrize(("cpus", "gib", "width"), [(2, 64, 2), (64, 4, 3), (64, 1, 1)])
def test_jobs_default_to_what_the_container_allows(spec, monkeypatch, cpus, gib, width):
    monkeypatch.setattr(bounds, "available_cpus", lambda: cpus)
    monkeypatch.setattr(bounds, "available_memory", lambda: gib * 2**30)
    observer = Widest()
    check(spec("NAP 1", "matrix = { T = [1, 2, 3, 4] }"), observer=observer)
    assert observer.most == width
