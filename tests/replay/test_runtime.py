"""Occupancy, registers and refused calls: the verdicts, and that each finding shows natively."""

from pathlib import Path

import pytest
from soundness.examples import examples_in

import verifier
from verifier.replay.cases import Limits, cases_for
from verifier.replay.oracle import Oracle

SOURCES = Path(__file__).parent.parent / "soundness" / "sources"
REPLAYED = ("runtime.cu", "rows.cu", "counts.cu", "cpu_tensors.cu", "unwritten_replayed.cu", "votes.hip")
REPLAYED += ("pointer_tables.cu",)
SLIPS = [each for name in REPLAYED for each in examples_in(SOURCES / name) if each.slip]

HEAVY = """
__global__ void k(float* x) {
  float kept[ITEMS], sum = 0;
  for (int i = 0; i < ITEMS; ++i) sum += kept[i] = x[i * 1024 + threadIdx.x];
  __syncthreads();
  for (int i = 0; i < ITEMS; ++i) x[i * 1024 + threadIdx.x] = kept[i] * sum;
}
void run(float* x) { k<<<1, 1024>>>(x); }
"""
HIP = """
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
__global__ void k() { cooperative_groups::this_grid().sync(); }
__global__ void plain() {}
__global__ void __launch_bounds__(256) bounded() {}
void run(char* x, int n) {
  hipDeviceProp_t device;
  hipGetDeviceProperties(&device, 0);
  const int units = device.multiProcessorCount;
  int resident, grid, block;
  if (n < 1 || n > 100000) return;
"""


def checked(spec):
    """The result, once each of its findings has been seen on the CPU."""
    (result,) = verifier.check(spec.path, timeout=120).results
    return confirmed(spec, result)


def confirmed(spec, result):
    assert (result.error, result.undecided) == (None, ())
    if result.findings:
        with Oracle(spec) as oracle:
            for finding in result.findings:
                seen = oracle.run_case(cases_for(oracle.subject, finding, Limits())[0])
                line = 0 if finding.kind == "uncovered" else finding.line  # no line leaves an element out
                assert (finding.kind, line) in {(each.kind, each.line) for each in seen.reports}, seen
    return result


@pytest.mark.parametrize("example", SLIPS, ids=lambda example: example.name)
def test_each_slip_replays(example, tmp_path):
    result = confirmed(example.spec(tmp_path, is_wrong=True), example.test(tmp_path, is_wrong=True))
    assert result.findings


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("hipLaunchCooperativeKernel(k, n, 256, nullptr, 0, 0);", "launch"),
        ("hipLaunchCooperativeKernel(k, units * 4, 256, nullptr, 0, 0);", ""),
        ("hipLaunchKernelGGL(k, 2, 256, 0, 0);", "launch"),
        (
            "hipOccupancyMaxActiveBlocksPerMultiprocessor(&resident, plain, 256, n);"
            "plain<<<units * resident, 256>>>();",
            "launch",
        ),
        (
            "hipOccupancyMaxActiveBlocksPerMultiprocessor(&resident, k, 256, n / 2);"
            "hipLaunchCooperativeKernel(k, units * resident, 256, nullptr, n / 2, 0);",
            "",
        ),
        (
            "hipOccupancyMaxActiveBlocksPerMultiprocessor(&resident, plain, 256, 0);"
            "hipMemset(x + 1000 - device.maxThreadsPerMultiProcessor / 256, 0, resident);",
            "",
        ),
        ("hipOccupancyMaxPotentialBlockSize(&grid, &block, plain); plain<<<grid, block>>>();", ""),
        ("hipOccupancyMaxPotentialBlockSize(&grid, &block, bounded); bounded<<<1, block>>>();", "launch"),
        ("hipMemcpy2D(x, 64, x + 500, 128, n % 100, 2, hipMemcpyDeviceToDevice);", "invalid-call"),
    ],
)
def test_hip_has_the_same_rules(spec_of, body, kinds):
    result = checked(spec_of(f"{HIP}{body}\n}}", 'buffers.x = "1000"', "hip"))
    assert [each.kind for each in result.findings] == kinds.split()


@pytest.mark.parametrize(
    ("items", "flags", "verdict", "is_assumed"),
    [
        (16, "", "proved", False),
        (52, "", "proved", True),
        (100, "", "refuted", False),
        (100, '"-maxrregcount=64"', "proved", False),
        (100, '"-Xptxas", "-v,--maxrregcount=40", "-arch=sm_70"', "proved", False),
        (100, '"-arch=sm_110"', "refuted", False),
    ],
)
def test_registers_limit_a_block(spec_of, items, flags, verdict, is_assumed):
    result = checked(spec_of(HEAVY, f'defines.ITEMS = {items}\nflags = [{flags}]\nbuffers.x = "102400"'))
    assert result.verdict == verdict
    assert any("registers" in each for each in result.assumptions) == is_assumed


def test_a_tensor_map_is_judged_without_kernels(spec_of):
    source = (Path(__file__).parent.parent / "cases/vendor/tensor_map_stride/map.cu").read_text()
    settings = 'host_only = true\nassume = ["1 <= rows <= 64", "1 <= columns <= 64"]\nbuffers.matrix = "4096"'
    result = checked(spec_of(source.replace("describe_matrix", "run"), settings))
    assert [(each.kind, each.witness["columns"]) for each in result.findings] == [("invalid-call", 1)]


def test_an_allowed_refusal_returns_its_status_and_copies_nothing(spec_of):
    source = "bool run(char* x, size_t width) { return cudaMemset2D(x, 8, 0, width, 2) == cudaSuccess; }"
    settings = 'buffers.x = "16"\nensure = ["width <= 8"]\n'
    allowance = '[[allow]]\nkind = "invalid-call"\nfunction = "run"\nreason = "the caller falls back"'
    assert checked(spec_of(source, settings + allowance)).verdict == "proved"
    assert checked(spec_of(source, settings)).verdict == "refuted"


def test_registers_limit_the_block_of_a_tensor_launcher(spec_of):
    launcher = "void run(torch::Tensor x) { k<<<1, 1024>>>(x.data_ptr<float>()); }"
    source = "#include <torch/extension.h>\n" + HEAVY.rpartition("void run")[0] + launcher
    result = checked(
        spec_of(source, 'defines.ITEMS = 100\ntensors.x = { shape = [102400], dtype = "float32" }')
    )
    assert [(each.kind, "registers" in each.message) for each in result.findings] == [("launch", True)]
