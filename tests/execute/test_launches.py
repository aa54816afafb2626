"""Launch limits, contracts, coverage and the verdicts that are neither proof nor finding."""

import pytest

EMPTY = "__global__ void kernel() {}\n"


@pytest.mark.parametrize(
    ("target", "configuration", "least"),
    [
        ("sm_90", "1, n", 1025),
        ("sm_90", "1, dim3(1, 1, n)", 65),
        ("gfx942", "1, dim3(1, 1, n)", 1025),
        ("sm_90", "1, dim3(32, n)", 33),
        ("sm_90", "dim3(1, n), 1", 65536),
        ("gfx942", "n, 1024", 2**22),
        ("sm_80", "1, 1, n", 49153),
        ("gfx950", "1, 1, n", 163841),
    ],
)
def test_the_least_launch_that_a_target_refuses(check_run, target, configuration, least):
    source = EMPTY + f"void run(int n) {{ kernel<<<{configuration}>>>(); }}"
    findings = check_run(source, f'target = "{target}"; positive = ["n"]').findings
    finding = min(findings, key=lambda each: each.witness["n"])  # each broken limit has its own
    assert (finding.kind, finding.witness, finding.line) == ("launch", {"n": least}, 6)


def test_an_opt_in_raises_the_shared_limit_only_where_it_succeeds(check_run):
    source = """
    __global__ void kernel() { __shared__ int fixed[256]; fixed[threadIdx.x] = 0; }
    void run(int n) {
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, n);
      kernel<<<1, 1, n>>>();
    }
    """
    assert check_run(source, 'positive = ["n"]').findings[0].witness == {"n": 232448 - 1024 + 1}


def test_launch_bounds_limit_the_block(check_run):
    source = "__global__ void __launch_bounds__(96) kernel() {}\nvoid run(int n) { kernel<<<1, n>>>(); }"
    assert check_run(source, 'assume = ["1 <= n <= 1024"]').findings[0].witness == {"n": 97}


def test_a_rejected_size_that_must_be_accepted_names_its_test(as_marked):
    source = """
    bool run(int n) {
      if (n > 4096) return false;
      if (n % 64 == 63) return false;  // assertion
      return true;
    }
    """
    assert as_marked(source, 'must_accept = "1 <= n <= 100"').findings[0].witness == {"n": 63}


def test_an_entry_may_not_refuse_what_its_guard_accepts(as_marked):
    source = """
    bool fits(int n) { return n <= 100; }
    void run(int n) {
      assert(n < 100);  // assertion
    }
    """
    assert as_marked(source, 'guard = "fits"').findings[0].witness == {"n": 100}


def test_a_null_buffer_is_tried(as_marked):
    source = """
    __global__ void kernel(const float* bias, float* y) {
      if (bias) y[0] = bias[0];
      y[0] += bias[0];  // out-of-bounds
    }
    void run(const float* bias, float* y) { kernel<<<1, 1>>>(bias, y); }
    """
    result = as_marked(source, '[buffers]; bias = { size = "1", nullable = true }; y = "1"')
    assert result.findings[0].null_buffers == ("bias",)


def test_a_store_must_keep_the_values(as_marked):
    source = """
    __global__ void kernel(int* ids, int n) { ids[threadIdx.x] += 1; }  // assertion
    void run(int* ids, int n) { kernel<<<1, 1>>>(ids, n); }
    """
    as_marked(source, 'positive = ["n"]; [buffers]; ids = { size = "1", values = "0 <= value < n" }')


def test_what_another_thread_stores_is_not_taken_for_the_callers(check_run):
    source = """
    __global__ void kernel(int* ids, float* y) {
      const int first = ids[0];
      __syncthreads();
      if (threadIdx.x == 1) ids[0] = 5;
      __syncthreads();
      if (first == 0) y[ids[0]] = 0;
    }
    void run(int* ids, float* y) { kernel<<<1, 2>>>(ids, y); }
    """
    assert [each.kind for each in check_run(source, '[buffers]; ids = "1"; y = "1"').findings] == [
        "out-of-bounds"
    ]


def test_an_overwritten_value_is_no_finding(check_run):
    source = """
    __global__ void kernel(float* y) {
      __shared__ int at[32];
      at[threadIdx.x] = 1000;
      __syncthreads();
      at[threadIdx.x] = 0;
      __syncthreads();
      y[at[31 - threadIdx.x]] = 0;
    }
    void run(float* y) { kernel<<<1, 32>>>(y); }
    """
    assert check_run(source, '[buffers]; y = "1"').findings == ()


def test_a_workspace_is_not_used_after_it_is_freed(as_marked):
    source = """
    __global__ void kernel(float* y) { y[0] = 0; }  // out-of-bounds
    void run(int n) {
      float* y;
      cudaMalloc(&y, 4);
      if (n == 3) cudaFree(y);
      kernel<<<1, 1>>>(y);
    }
    """
    assert as_marked(source).findings[0].witness == {"n": 3}


COVERAGE = {
    "only where data allows": "if (i < n && x[i] > 0) y[i] = 1;  // uncovered",
    "either way": "if (i >= n) return;\n if (x[i] > 0) y[i] = 1; else y[i] = 0;",
    "by an atomic": "if (i < n) atomicAdd(y + i, 1.f);",
    "a zero": "if (!i) for (int j = 0; j < n; ++j) { y[j] = 0; if (x[j] == 0) break; }  // uncovered",
    "one far element": "if (i < n && i != 123456789) y[i] = 0;  // uncovered",
    "odd and even apart": "if (2 * i < n) y[2 * i] = 0;\n if (2 * i + 1 < n) y[2 * i + 1] = 0;",
    "from both ends": "if (i < (n + 1LL) / 2) { y[i] = 0; y[n - 1 - i] = 0; }",
    "a rotation": "if (i < n) y[(i + 5) % n] = 0;",
    "by the last thread": "if (i + 1 < n) y[i] = 0;\n if (i == gridDim.x * 64LL - 1) y[n - 1] = 0;",
    "past an assert": "if (i >= n) return;\n assert(n > 0);\n y[i] = 0;",
    "a scatter": "if (i < n) y[x[i] > 0 ? i : 0] = 0;  // uncovered",
}


@pytest.mark.parametrize("body", COVERAGE.values(), ids=COVERAGE)
def test_coverage(as_marked, body):
    source = f"""
    __global__ void kernel(const float* x, float* y, int n) {{
      const int64_t i = blockIdx.x * 64LL + threadIdx.x;
      {body}
    }}
    void run(const float* x, float* y, int n) {{ kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }}
    """
    as_marked(source, 'positive = ["n"]; [buffers]; x = "n"; y = { size = "n", written = true }')


def test_an_accepted_size_owes_coverage_even_with_no_launch(check_run):
    source = "void run(float* y, int n) { if (n != 77) cudaMemset(y, 0, n * sizeof(float)); }"
    (finding,) = check_run(source, 'positive = ["n"]; [buffers]; y = { size = "n", written = true }').findings
    assert (finding.kind, finding.witness) == ("uncovered", {"n": 77})


def test_a_call_with_no_source_is_unknown_at_its_line(check_run):
    result = check_run("int elsewhere(int);\nint run(int n) { return n > 5 ? elsewhere(n) : 0; }")
    assert (result.verdict, [each.line for each in result.undecided]) == ("unknown", [6])


def test_no_finding_rests_on_a_call_with_no_source(check_run):
    result = check_run("void validate(int);\nint run(int n) { validate(n); return 1 / n; }")
    assert (result.verdict, result.findings) == ("unknown", ())


def test_code_that_no_size_reaches_needs_no_model(as_marked):
    as_marked("int elsewhere(int);\nint run(int n) { return n < 0 ? elsewhere(n) : 0; }", 'positive = ["n"]')


def test_a_guard_that_accepts_nothing_is_vacuous(check_run):
    assert check_run("bool run(int n) { return n % 4 == 2 && n % 6 == 3; }").verdict == "vacuous"
