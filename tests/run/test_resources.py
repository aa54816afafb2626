"""A container's limits, read from cgroup files of both versions."""

import os

import pytest

from verifier import resources

V2 = ("0::/job/step", "/ {} rw - cgroup2 cgroup2 rw")
V1 = ("4:cpu,memory:/docker/abc", "/docker/abc {} rw - cgroup cgroup rw,cpu,memory")
V1_FILES = {"cpu.cfs_period_us": "100000", "memory.limit_in_bytes": "5000"}


@pytest.mark.parametrize(
    ("layout", "files", "cpus"),
    [
        (V2, {"job/step/cpu.max": "250000 100000", "job/step/memory.max": "5000"}, 3),
        (V2, {"job/step/cpu.max": "max 100000", "job/cpu.max": "50000 100000", "memory.max": "5000"}, 1),
        (V2, {"job/step/memory.max": "max", "job/memory.high": "5000"}, 64),
        (V1, V1_FILES | {"cpu.cfs_quota_us": "400000"}, 4),
        (V1, V1_FILES | {"cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_the_tightest_limit_holds(tmp_path, monkeypatch, layout, files, cpus):
    (tmp_path / "cgroup").write_text(layout[0])
    (tmp_path / "mountinfo").write_text("1 2 0:3 " + layout[1].format(tmp_path / "fs"))
    for name, text in files.items():
        (tmp_path / "fs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "fs" / name).write_text(text)
    monkeypatch.setattr(resources, "PROC", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (resources.available_cpus(), resources.available_memory()) == (cpus, 5000)
