"""Sources that cannot be compiled as one file, and names that a build could trip over."""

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


def test_a_declared_overload_and_a_type_whose_name_ends_in_c(spec_of, guardproof):
    source = """
        template <class T> struct Boxed { struct Alloc { T* cells; }; };
        __global__ void k() {}
        void run(double);
        void run(int n) {
          Boxed<int>::Alloc held{new int[1]{n}};
          k<<<1, held.cells[0]>>>();
          delete[] held.cells;
        }
    """
    assert guardproof("replay", spec_of(source).path, "--on=cpu").stdout.startswith("reproduced")


def test_a_class_whose_table_is_elsewhere_stops_only_a_virtual_call(oracle_of):
    source = """
        struct Problem { virtual int tile() const; int size; };
        int tile_of(const Problem& problem) { return problem.tile(); }
        int run(int n) { Problem problem; problem.size = n; return n ? tile_of(problem) : 1 / problem.size; }
    """
    oracle = oracle_of(source)
    assert [each.kind for each in oracle.run({"n": 0}).faults] == ["div-zero"]
    assert "no definition" in oracle.run({"n": 1}).reason
