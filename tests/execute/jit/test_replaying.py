"""A run compiles the kernel with the real digits, so it also checks what the symbolic macros stood for."""

import subprocess
import sys
from pathlib import Path

from verifier import spec as specs
from verifier.engine import verify
from verifier.replay.cases import Limits
from verifier.replay.folder import write_folder
from verifier.replay.plan import plan_findings, run_on_cpu

HERE = Path(__file__).parent
SHIPPED = HERE.parents[2] / "specs" / "jit"


def plan_of(path: Path):
    spec = specs.load(path)
    (plan,) = plan_findings(spec, [verify(spec, {})[0]], Limits())
    return plan


def outcomes(path: Path) -> set[str]:
    return {str(each.outcome) + each.reason for each in run_on_cpu(plan_of(path))}


def test_a_finding_in_an_opencl_kernel_is_reproduced():
    assert outcomes(SHIPPED / "lrn" / "partial.toml") == {"reproduced"}


def test_a_finding_in_a_string_literal_is_reproduced(write):
    text = f'source = "{HERE / "hiprtc_host.cpp"}"\nentry = "run"\npositive = ["n"]\n[buffers]\nx = "n"'
    assert outcomes(write("spec.toml", text)) == {"reproduced"}


def test_a_call_that_the_digits_make_ambiguous_is_reproduced(solver, write):
    kernel = "kernel void k(global float* x) { x[min(N - 1, 0)] = 0; }"
    text = solver('options = "-DN=" + to_string(n);', kernel, "k.cl")
    assert outcomes(write("spec.toml", text)) == {"reproduced"}


def test_a_folder_for_a_gpu_holds_the_kernel(tmp_path):
    write_folder(tmp_path / "out", [plan_of(SHIPPED / "raw_kernel" / "before.toml")])
    assert ".entry scale_rows" in (tmp_path / "out" / "instance-0" / "device.ptx").read_text()


def test_a_regression_test_follows_the_kernels_file(solver, write, guardproof, tmp_path):
    kernel = 'extern "C" __global__ void k(float* x) { x[N] = 0; }'
    write("spec.toml", solver('options = "-DN=" + to_string(n);', kernel))
    assert guardproof("tests", "spec.toml", "--out", "made", "--framework", "pytest").returncode == 0
    command = [
        sys.executable,
        "-I",
        tmp_path / "made" / "guardproof_runner.pyz",
        *tmp_path.glob("made/*/*.json"),
    ]
    assert b"k.hip:1: out-of-bounds" in subprocess.run(command, capture_output=True).stdout
    write("k.hip", kernel.replace("[N]", "[N - 1]"))
    assert subprocess.run(command, capture_output=True).returncode == 0
