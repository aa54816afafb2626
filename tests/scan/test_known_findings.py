"""A known finding, or a known open place, hides no change from the gate."""

import pytest

EASIER_OVERFLOW = """
__global__ void k(int* y, int n) {
  y[0] = n * n > 7;
  const int scale = CHANGE;
  y[0] = n * scale > 9;
}
void run(int* y, int n) { if (n >= 0) k<<<1, 1>>>(y, n); }
"""
IN_ANOTHER_SIZE = """
__global__ void k(int* y, int n, int m) {
  const int scale = CHANGE;
  y[0] = (n * n > 7) + (m * scale > 9);
}
void run(int* y, int n, int m) { if (n >= 0 && m >= 0) k<<<1, 1>>>(y, n, m); }
"""
MENDED_LEADER = """
__global__ void k(int* y, int n) {
  const CHANGE side = n;
  y[0] = side * side > 7;
  y[0] = n * 40000 > 9;
}
void run(int* y, int n) { if (n >= 0) k<<<1, 1>>>(y, n); }
"""
SHORTER_ARRAY = """
__global__ void k(int n) {
  __shared__ float s[64], t[CHANGE];
  if (threadIdx.x == 0) s[n] = 0;
  if (threadIdx.x == 1) t[n] = 0;
}
void run(int n) { if (n >= 1) k<<<1, 2>>>(n); }
"""
AFTER_A_CALL = """
__global__ void k(int* y, int n, int scale) {
  y[0] = n * scale > 9;
  y[0] = n * n > 7;
}
void run(int* y, int n) {
  static int scale;
  if (n >= 0) k<<<1, 1>>>(y, n, scale), scale = CHANGE;
}
"""
NOT_REACHED = """
__global__ void k() {}
__global__ void other() {}
void run() { k<<<1, 1>>>(); CHANGE }
"""
ONE_DISPATCH = """
template <int N> __global__ void k() {}
void run(int n, int kind) {
  if (n < 1 || n > 4096) return;
  if (kind == 1) k<1><<<n / 4, 1>>>();
  if (kind == 2) k<2><<<CHANGE, 1>>>();
}
"""
BESIDE_A_DOUBT = """
__global__ void k(float* y, int n) {
  __shared__ float s[1];
  if (threadIdx.x == 0) y[__brev(n) >> 20] = 0;
  CHANGE
}
void run(float* y, int n) { if (n >= 1) k<<<1, 2>>>(y, n); }
"""


@pytest.mark.parametrize(
    ("source", "before", "after", "status"),
    [
        pytest.param(EASIER_OVERFLOW, "46342", "50000", 1, id="an overflow beneath it gets easier"),
        pytest.param(
            IN_ANOTHER_SIZE, "30000", "40000", 1, id="one on its line gets easier and stays the larger"
        ),
        pytest.param(SHORTER_ARRAY, "80", "70", 1, id="an access beneath it gets easier"),
        pytest.param(MENDED_LEADER, "int", "long long", 0, id="the place above it is mended"),
        pytest.param(
            NOT_REACHED, "", "int off = 0; if (off) other<<<0, 1>>>();", 3, id="a new kernel is not reached"
        ),
        pytest.param(NOT_REACHED, "", 'if (getenv("A")) k<<<0, 1>>>();', 1, id="a new setting is read"),
        pytest.param(ONE_DISPATCH, "n", "n / 4", 1, id="another launch of a dispatch breaks the same limit"),
        pytest.param(AFTER_A_CALL, "1", "50000", 1, id="a new overflow needs an earlier call"),
        pytest.param(BESIDE_A_DOUBT, "", "if (threadIdx.x) s[n] = 0;", 1, id="a new access beside a doubt"),
    ],
)
def test_the_status_after_a_change(write, tmp_path, guardproof, source, before, after, status):
    def gate(change, *options):
        path = write("a.cu", source.replace("CHANGE", change))
        return guardproof("scan", path, "--baseline", tmp_path / "known.json", *options).returncode

    assert gate(before, "--update-baseline") == 0
    assert gate(after) == status
