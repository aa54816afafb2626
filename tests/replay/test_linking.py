"""Sources that cannot be compiled as one file."""

import json
import shutil
from pathlib import Path

import pytest

from verifier.regression.runner import FAILED, PASSED, run_test

SPEC = """
source = "first.cu"
sources = ["second.cu", "third.c"]
entry = "run"
guard = "fits"
positive = ["n"]
buffers.x = "n"
"""


@pytest.fixture
def project(tmp_path, write):
    shutil.copytree(Path(__file__).parent / "linked", tmp_path, dirs_exist_ok=True)
    return write("spec.toml", SPEC).parent


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_each_source_keeps_its_own_names(project, guardproof, target):
    (project / "spec.toml").write_text(f'target = "{target}"\n{SPEC}')
    (replay,) = json.loads(guardproof("replay", "spec.toml", "--on=cpu", "--format=json").stdout)["replays"]
    assert (replay["outcome"], replay["size"]) == ("reproduced", {"n": 1}), replay["reason"]
    (seen,) = replay["evidence"]
    assert (Path(seen["file"]).name, seen["line"]) == ("second.cu", 23)


def test_a_generated_test_fails_before_the_fix_and_passes_after_it(project, guardproof):
    assert guardproof("tests", "spec.toml", "--out", "tests").returncode == 0
    test = next((project / "tests").glob("*/out_of_bounds*.json"))
    assert run_test(test)[0] == FAILED
    second = project / "second.cu"
    second.write_text(second.read_text().replace("padded(n) + extra", "n + extra"))
    assert run_test(test)[0] == PASSED
