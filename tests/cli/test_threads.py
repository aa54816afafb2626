"""Races, divergence and hangs as a user meets them: in reports, questions and generated tests."""

import os
import subprocess
import sys

import pytest

from verifier.questions.explanation import Fate, explain
from verifier.report import Format, render
from verifier.run.runner import Options, run

SPIN = """
    __global__ void wait(int* x) { while (atomicCAS(x, 0, 1)) {} }
    void run(int* x) { wait<<<1, 1>>>(x); }
"""
SCATTER = """
    __global__ void add(float* y, const int* index) { y[index[blockIdx.x]] += 1; }
    void run(float* y, const int* index, int n) { add<<<n, 1>>>(y, index); }
"""
THREE_FAULTS = """
    __device__ void wait() { __syncthreads(); }
    __global__ void overlap(int* x) { x[FIXED ? blockIdx.x : 0] = blockIdx.x; }
    __global__ void apart(int n) { if (FIXED || threadIdx.x < n) wait(); else wait(); }
    __global__ void stuck(int* x, int n) { for (int i = 0; i < 2; i += FIXED + 2 / n) x[i] = 0; }
    void run(int* x, int n) {
      if (n == 2) overlap<<<n, 1>>>(x);
      if (n == 32) apart<<<1, 64>>>(n);
      if (n <= 3) stuck<<<1, 1>>>(x, n);
    }
"""
SIZES = 'positive = ["n"]\nbuffers.x = "2"'


def test_a_place_that_is_not_judged_shows_in_every_format_and_passes(spec_of):
    report = run([spec_of(SPIN, 'buffers.x = "1"')], Options(jobs=1))
    assert report.passed
    assert [style for style in Format if "depends on data" not in render(report, style)] == []


def test_a_flag_makes_it_unknown_though_the_proof_is_cached(spec_of, guardproof):
    spec_of(SPIN, 'buffers.x = "1"')
    assert [guardproof("check", "spec.toml", *flag).returncode for flag in ([], ["--judge-all"])] == [0, 3]


@pytest.mark.parametrize(("key", "needs"), [("false", ["`index` has no duplicates"]), ("true", [])])
def test_a_scatter_needs_distinct_positions_unless_the_spec_states_them(check, key, needs):
    index = f'buffers.index = {{ size = "n", values = "0 <= value < n", unique = {key} }}'
    result = check(SCATTER, f'positive = ["n"]\nbuffers.y = "n"\n{index}')
    assert (result.verdict, result.not_judged) == ("proved", ())
    assert [each.text for each in result.needs] == needs


def test_explain_tells_the_sizes_with_a_fault_from_those_without(spec_of):
    spec = spec_of(f"#define FIXED 0{THREE_FAULTS}", SIZES)
    safe, *failing = explain(spec, {}, lambda *_: None, [{"n": n} for n in (1, 2, 32, 3)])
    assert safe.fate is Fate.SAFE
    assert [[f.kind for f in each.result.findings] for each in failing] == [
        ["race"],
        ["divergence"],
        ["hang"],
    ]


def test_generated_tests_fail_before_the_fix_and_pass_after_it(spec_of, guardproof, tmp_path):
    def pytest_output():
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:guardproof", "tests"]
        environment = os.environ | {"GUARDPROOF_ON": "cpu"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    spec_of(f"#define FIXED 0{THREE_FAULTS}", SIZES)
    assert guardproof("tests", "spec.toml", "--out", "tests").returncode == 0
    assert "3 failed" in pytest_output()
    spec_of(f"#define FIXED 1{THREE_FAULTS}", SIZES)
    assert "3 passed" in pytest_output()
