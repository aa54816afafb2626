"""Loops are proved for every trip count, and a witness never skips an exit."""

# ruff: noqa: E501

import pytest

N = 'positive = ["n"]; [buffers]; x = "n"; y = "n"'


def kernel(body):
    return f"""
    __global__ void kernel(const int* x, int* y, int n) {{
      {body}
    }}
    void run(const int* x, int* y, int n) {{ kernel<<<1, 1>>>(x, y, n); }}
    """


LOOPS = {
    "a late pass": "for (int i = 0; i < n; ++i) y[i == 1000000007 ? n : i] = 0;  // out-of-bounds",
    "a break before the fault": "for (int i = 0; i < n; ++i) { if (i == 50) break; if (i == 70) y[n] = 0; }",
    "a break on a remainder": "for (int i = 1; i < n; ++i) { if (i % 9 == 0) break; if (i > 20) y[n] = 0; }",
    "a return before the fault": "for (int i = 0; i < n; ++i) { if (i >= 5) return; }\n if (n > 5) y[n] = 0;",
    "the counter afterwards": "int i = 0; while (i < n) ++i;\n y[i] = 0;  // out-of-bounds",
    "the counter less one": "int i = 0; while (i < n) ++i;\n y[i - 1] = 0;",
    "an overshoot": "int64_t i = 0; while (i < n) i += 4;\n y[i - 3] = 0;  // out-of-bounds",
    "a search": "int i = 0; while (i < n && x[i] != 0) ++i;\n if (i < n) y[i] = 0;",
    "a search that may fail": "int i = 0; while (i < n && x[i] != 0) ++i;\n y[i] = 0;  // out-of-bounds",
    "a search with no bound": "int i = 0; while (x[i] != 0) ++i;  // out-of-bounds",
    "a triangle": "for (int i = 0; i < n; ++i) for (int j = 0; j <= i; ++j) y[i - j] += x[j];",
    "two ends that meet": "for (int a = 0, b = n - 1; a < b; ++a, --b) y[a] = x[b];",
    "a step that misses its end": "for (int64_t i = 0; i != n; i += 2) y[i] = 0;  // out-of-bounds",
    "a pointer through two loops": "int* p = y; for (int i = 0; i < n / 7; ++i) for (int j = 0; j < 7; ++j) *p++ = 0;",
    "a counter in a struct": "struct { int at; __device__ int next() { return at++; } } c{0};\n"
    " for (int i = 0; i < n; ++i) y[c.next()] = 0;",
    "a counter in an array": "int at[2] = {0, 0}; for (int i = 0; i < n; ++i) at[1] += 1;\n"
    " y[at[1]] = 0;  // out-of-bounds",
    "a flag": "bool seen = false; for (int i = 0; i < n; ++i) { if (seen) y[i - 1] = 0; seen = true; }",
    "the value before": "int last = 0; for (int i = 0; i < n; ++i) { y[last] = 0; last = i; }",
    "two buffers in turn": "int a[2][4]; int t = 0; for (int i = 0; i < n; ++i) { a[t][i & 3] = i; t ^= 1; }",
    "a wrapping counter": "int a[5]; int t = 0; for (int i = 0; i < n; ++i) { a[t] = i; t = (t + 1) % 5; }",
    "a merge of two runs": "int i = 0, j = 0; while (i < n && j < n) { if (x[i] < x[j]) ++i; else ++j; }",
    "an insertion": "for (int i = 1; i < n; ++i) { int j = i; while (j > 0 && y[j - 1] > x[i]) { y[j] = y[j - 1]; --j; } y[j] = x[i]; }",
    "the digits of a size": "int a[10]; int d = 0; for (int v = n; v > 0; v /= 10) a[d++] = v % 10;",
    "too many digits": "int a[9]; int d = 0; for (int v = n; v > 0; v /= 10) a[d++] = v % 10;  // out-of-bounds",
    "a walk up a tree": "for (int i = n - 1; i > 0; i = (i - 1) / 2) y[i] = 0;",
    "a walk down a tree": "for (int64_t i = 0; i < n; i = 2 * i + 1 + (x[i] > 0)) y[i] = 0;",
    "a sum of counters": "int s = 0; for (int i = 0; i < n; ++i) s += i;  // overflow\n y[0] = s;",
    "a packed triangle": "if (n > 30000) return;\n int64_t at = 0; for (int i = 0; i * (i + 1) / 2 + i < n; ++i) { y[at + i] = 0; at += i + 1; }",
    "a step from data": "for (int64_t i = 0; i < n; i += 1 + (x[i] & 3)) y[i] = 0;",
    "bits of a mask": "int a[32]; for (unsigned m = x[0] & 0x7fffffff; m; m &= m - 1) a[__ffs(m) - 1] = 0;",
    "a best few": "int best[4] = {}; for (int i = 0; i < n; ++i) if (x[i] > 0) best[i & 3] = i;\n"
    " for (int j = 0; j < 4; ++j) y[best[j]] = 0;",
}


@pytest.mark.parametrize("body", LOOPS.values(), ids=LOOPS)
def test_a_loop(as_marked, body):
    as_marked(kernel(body), N)


def test_the_witness_of_a_late_pass_is_the_least(check_run):
    assert check_run(kernel(LOOPS["a late pass"]), N).findings[0].witness == {"n": 1000000008}


def test_a_throw_in_a_loop_rejects(as_marked):
    source = """
    int run(int n) {
      for (int i = 0; i < n; ++i)
        if (i == 100) throw 1;
      return n * 1000000;
    }
    """
    as_marked(source, 'positive = ["n"]; must_accept = "n <= 100"')
