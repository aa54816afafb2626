"""What a verdict and a witness may rest on."""

import pytest

LATE = """
    struct Shape { int n, pitch; };
    __global__ void k(float* y, int n) {
      for (int i = 0, a = 0, b = 0, c = 0; i < n; ++i) {
        y[a] = 0;
        a = b, b = c, c = i == 100 ? n : c;
      }
    }
    void run(float* y, Shape s) { k<<<1, 1>>>(y, s.n); }
"""


def test_a_witness_that_only_a_run_confirms_is_shrunk(check_run):
    result = check_run(LATE, 'positive = ["s.n"]; assume = ["s.n <= 300"]; [buffers]; y = "s.n"')
    assert [each.witness["s.n"] for each in result.findings] == [104]


def test_no_size_is_accepted_on_a_result_that_is_not_known(check_run):
    source = """
        #include <cstring>
        bool run(int n) { char text[2] = {char(n % 8 + 'a'), 0}; return strcmp(text, "z") == 0; }
    """
    assert check_run(source, 'positive = ["n"]').verdict in ("unknown", "vacuous")


def test_a_gap_in_coverage_is_found_beside_sizes_that_have_another_fault(check_run):
    source = """
        __global__ void k(float* y, int n, int m) {
          if (int(threadIdx.x) < n - (m == 77)) y[threadIdx.x] = 100 / (m - 3);
        }
        void run(float* y, int n, int m) { k<<<1, 64>>>(y, n, m); }
    """
    spec = 'positive = ["n", "m"]; assume = ["n <= 64"]; [buffers]; y = { size = "n", written = true }'
    assert {each.kind: each.witness["m"] for each in check_run(source, spec).findings} == {
        "div-zero": 3,
        "uncovered": 77,
    }


QUEUE = """
    __global__ void k(float* y, int* next, int rows) {
      __shared__ int shared;
      while (true) {
        DRAW
        if (row >= rows || STOP) break;
        y[row * 64 + threadIdx.x] = 0;
      }
    }
    void run(float* y, int* next, int rows) {
      cudaMemset(next, 0, sizeof(int));
      k<<<1, 64>>>(y, next, rows);
    }
"""
EACH_DRAWS = "const int row = atomicAdd(next, 1);"
ONE_DRAWS = """
    if (threadIdx.x == 0) shared = atomicAdd(next, 2);
    __syncthreads();
    const int row = shared;
    __syncthreads();
"""
QUEUE_SPEC = 'positive = ["rows"]; assume = ["rows < 2**30"]; [buffers]; y = "rows * 64"; next = "1"'


@pytest.mark.parametrize("draw", [EACH_DRAWS, ONE_DRAWS])
def test_an_overflow_late_in_a_work_queue_is_found(check_run, draw):
    result = check_run(QUEUE.replace("DRAW", draw).replace("STOP", "false"), QUEUE_SPEC)
    assert [(each.kind, each.witness["rows"]) for each in result.findings] == [("overflow", 2**25 + 1)]


def test_a_queue_that_stops_early_has_no_late_finding(check_run):
    result = check_run(QUEUE.replace("DRAW", ONE_DRAWS).replace("STOP", "row == 5000"), QUEUE_SPEC)
    assert result.findings == ()
