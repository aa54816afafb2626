"""Starts the harness. Regression tests carry this file, so it imports little."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from verifier.replay.native.observations import Observation, read_observations

HARNESS = Path(__file__).resolve().with_name("guardproof_harness")


def has_gpu() -> bool:
    return any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")))


def observe(cases: Sequence[Mapping[str, Any]], on_gpu: bool) -> list[Observation]:
    """Each case has its name, and its folders as absolute paths."""
    with tempfile.TemporaryDirectory(prefix="guardproof-") as folder:
        (file := Path(folder, "cases.json")).write_text(json.dumps({"cases": cases}))
        inherited = [
            os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each
        ]
        done = subprocess.run(
            [sys.executable, "-m", HARNESS.name, "gpu" if on_gpu else "cpu", file],
            cwd=HARNESS.parent,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(inherited)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("GUARDPROOF_DEBUG") else subprocess.DEVNULL,
            encoding="utf-8",
        )
    return list(read_observations(done.stdout.splitlines()))
