import os
import signal
import threading
from pathlib import Path

import pytest
from run.fake_engine import all_ended, check, wait_until

from verifier.run import cluster as cluster_module

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    """Two workers. The scheduler gives up on a job that has seen two of them die."""
    local = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"allowed_failures": 1, "dashboard": False},
        env={"PYTHONPATH": str(Path(__file__).parent.parent)},
    )
    with local:
        yield local


def kill_busy_worker(cluster, record, times):
    def kill():
        previous = ""
        for _ in range(times):
            wait_until(lambda seen=previous: record.exists() and record.read_text() != seen)
            previous = record.read_text()
            wait_until(lambda: len(busy()) == 1)
            nanny = next(nanny for nanny in cluster.workers.values() if nanny.worker_address == busy()[0])
            os.kill(nanny.pid, signal.SIGKILL)

    def busy():
        return [address for address, worker in list(cluster.scheduler.workers.items()) if worker.processing]

    threading.Thread(target=kill, daemon=True).start()


def test_a_killed_workers_job_runs_again_elsewhere(cluster, spec, tmp_path):
    spec("HANG ONCE\nFAULT wrap", name="a"), spec(name="b")
    kill_busy_worker(cluster, tmp_path / "a.pids", times=1)
    report = check(tmp_path, scheduler=cluster.scheduler_address, cache=False)
    assert [(result.verdict, result.finished) for result in report.results] == [
        ("refuted", True),
        ("proved", True),
    ]
    wait_until(lambda: all_ended(tmp_path / "a.pids"))


def test_a_job_that_is_lost_for_good_is_unknown(cluster, spec, tmp_path):
    kill_busy_worker(cluster, tmp_path / "a.pids", times=2)
    (result,) = check(spec("HANG"), scheduler=cluster.scheduler_address).results
    assert (result.verdict, result.exit_status) == ("unknown", 3)
    assert "the job was lost: KilledWorker" in result.undecided[0].reason


def test_an_interrupt_stops_the_work_on_the_cluster(cluster, spec, tmp_path):
    class Impatient(cluster_module.Observer):
        def running(self, done, statuses):
            if (tmp_path / "a.pids").exists():
                signal.raise_signal(signal.SIGTERM)

    if threading.current_thread() is not threading.main_thread():
        pytest.skip("only the main thread handles signals")
    report = check(spec("HANG"), scheduler=cluster.scheduler_address, observer=Impatient())
    assert (report.interrupted, report.passed) == (True, False)
    wait_until(lambda: all_ended(tmp_path / "a.pids"))


def test_a_worker_with_another_version_proves_nothing(cluster, spec, monkeypatch):
    monkeypatch.setattr(cluster_module, "tool_version", lambda: "another")
    (result,) = check(spec(), scheduler=cluster.scheduler_address).results
    assert (result.verdict, "another version" in result.undecided[0].reason) == ("unknown", True)
