"""Which integer operations are faults, and where."""

# ruff: noqa: E501

import pytest

USED = 'ensure = ["result == result"]'
N = 'positive = ["n"]; [buffers]; y = "n"'

HOST = {
    "a sum": "int run(int a, int b) { return a + b; }  // overflow",
    "a negation": "int run(int a) { return -a; }  // overflow",
    "abs": "#include <cstdlib>\nint run(int a) { return std::abs(a); }  // overflow",
    "the least value by -1": "int run(int a, int b) { return b ? a / b : 0; }  // overflow",
    "its remainder": "int run(int a, int b) { return b ? a % b : 0; }  // overflow",
    "an unsigned divisor": "unsigned run(unsigned a, unsigned b) { return a % b; }  // div-zero",
    "a long shift": "unsigned run(unsigned a) { return 1u << a; }  // overflow",
    "a shift into the sign bit": "bool run(int a) { return a >= 0 && a < 32 && ((1 << a) & 5); }",
    "promoted shorts": "int run(uint16_t a, uint16_t b) { return a * b; }  // overflow",
    "a wide product": "int64_t run(int a, int b) { return int64_t{a} * b; }",
    "a product that widens too late": "int64_t run(int a, int b) { return a * b; }  // overflow",
    "a checked product": "bool run(int a, int b) { int c; return !__builtin_mul_overflow(a, b, &c) && c > 0; }",
    "a test by division": "int run(int a, int b) { return a > 0 && b > 0 && a <= INT_MAX / b ? a * b : 0; }",
    "a narrowed result": "int run(int64_t a) { return a; }  // narrowing",
    "a round trip": "int run(int64_t a) { return a == int(a) ? int(a) : 0; }",
    "two halves": "uint64_t run(uint64_t a) { unsigned l = a, h = a >> 32; return l + (uint64_t{h} << 32); }",
    "a wrap that is undone": "unsigned run(unsigned a, unsigned b) { return a - b + b; }",
    "a wrapped condition": "bool run(unsigned a) { return a + 255 > 300; }  // wrap",
    "a wrap under a mask": "unsigned run(unsigned a) { return (a * 2654435761u) & 1023; }",
    "a float that does not fit": "int run(int a) { return a * 2.0; }  // overflow",
    "a float that fits": "int run(int a) { return a * 0.5; }",
    "a sum in a loop": "int run(int n) { int s = 0; for (int i = 0; i < n; ++i) s += 3; return s; }  // overflow",
    "a loop up to the limit": "int run(int n) { int s = 0; for (int i = 0; i <= n; ++i) s ^= 1; return s; }  // overflow",
    "a doubling with no bound": "int run(int n) { int p = 1; while (p < n) p *= 2; return p; }  // overflow",
    "an unsigned doubling": "unsigned run(unsigned n) { unsigned p = 1; while (p < n) p *= 2; return p; }  // wrap",
    "a doubling through memory": "#include <algorithm>\nsize_t run(size_t n) { size_t p = 64; while (p < n && p < 1024) p *= 2; return 4096 / std::max(p, size_t{1}) * p; }",
    "an equality of high halves": "bool run(uint64_t a) { return a && uint64_t((__uint128_t{1} << 63) / a) != a; }",
    "an equality that has lost bits": "bool run(uint64_t a) { return uint32_t(a) == 5; }  // narrowing",
    "a tail call": "int f(int n, int s) { return n <= 0 ? s : f(n - 1, s + 1); }\nint run(int n) { return f(n, 0); }",
    "a sum by tail calls": "int f(int n, int s) { return n <= 0 ? s : f(n - 1, s + 2); }  // overflow\nint run(int n) { return f(n, 0); }",
    "a call that is not last": "int f(int n) { return n <= 0 ? 1 : f(n - 1) * 1024; }  // overflow\nint run(int n) { return n < 6 ? f(n) : 0; }",
    "a power that overflows downwards": "#include <cmath>\nint run(int a) { return std::pow(-10.0, 401.0) < 0 && std::pow(0.0, -1.0) > 0 ? 0 : 1 / (a - a); }",
    "a fault on the way to a rejection": "bool run(int a) { if (100 / a > 3) throw 1; return true; }  // div-zero",
    "an unreachable case": "int run(int a) { if (a == 7) __builtin_unreachable(); return a; }  // assertion",
}


@pytest.mark.parametrize("source", HOST.values(), ids=HOST)
def test_host_arithmetic(as_marked, source):
    as_marked(source, USED)


@pytest.mark.parametrize(
    ("expression", "meaning"),
    [
        ("a / 7", "a // 7 if a >= 0 else -(-a // 7)"),
        ("a % 7", "a % 7 if a >= 0 else -(-a % 7)"),
        ("a / -7", "-(a // 7) if a >= 0 else -a // 7"),
        ("a >> 3", "a // 8"),
        ("a & 15", "a % 16"),
        ("a & -16", "a // 16 * 16"),
        ("a | 3", "a // 4 * 4 + 3"),
        ("a ^ 1", "a + 1 if a % 2 == 0 else a - 1"),
        ("~a", "-a - 1"),
        ("__builtin_ceil(a / 3.0)", "cdiv(a, 3)"),
        ("a > 0 && a < 9 && (a & (a - 1)) == 0", "1 if a == 1 or a == 2 or a == 4 or a == 8 else 0"),
    ],
)
def test_an_operation_means_what_it_does_in_c(check_run, expression, meaning):
    source = f"int run(int a) {{ return {expression}; }}"
    assert check_run(source, f'ensure = ["result == ({meaning})"]').verdict == "proved"
    assert check_run(source, f'ensure = ["result == ({meaning}) + (a == -9)"]').findings[0].witness == {
        "a": -9
    }


def kernel(body):
    return f"""
    __global__ void kernel(int* y, int n) {{
      {body}
    }}
    void run(int* y, int n) {{ kernel<<<4, 32>>>(y, n); }}
    """


DEVICE = {
    "a negative column": "int c = blockIdx.x * 32 + threadIdx.x - 5; if (c >= 0 && c < n) y[c] = 0;",
    "an unsigned bound": "int c = int(threadIdx.x) - 5; if (unsigned(c) < unsigned(n)) y[c] = 0;",
    "an unsigned difference": "if (threadIdx.x - 5 < unsigned(n)) y[threadIdx.x - 5] = 0;",
    "a bound that wraps": "if (threadIdx.x < n - 2u && threadIdx.x < n) y[threadIdx.x] = 0;  // wrap",
    "data": "if (threadIdx.x < n) y[threadIdx.x] = y[threadIdx.x] * 1000003 + n * 1u;",
    "data in a condition": "if (y[0] * 31 + 7 > 5) y[0] = 0;",
    "data in a divisor": "y[0] = n / y[0];  // div-zero",
    "data in a loop's bound": "for (int i = 0; i < y[0] * 2; ++i) __nanosleep(1);  // overflow",
    "data in an address": "int a[4] = {}; a[y[0]] = 1;  // out-of-bounds",
    "masked data in an address": "int a[4] = {}; a[y[0] & 3] = 1;",
    "a signed remainder of data": "int a[4] = {}; a[y[0] % 4] = 1;  // out-of-bounds",
    "a constant table": "const int at[4] = {0, 0, 0, 1}; y[at[blockIdx.x]] = 1;  // out-of-bounds",
    "an assert": "assert(threadIdx.x < n);  // assertion\n y[threadIdx.x] = 0;",
    "an assumption": "__builtin_assume(n % 4 == 0);  // assertion",
    "a direction": "int d = threadIdx.x & 1 ? -1 : 1; unsigned o = threadIdx.x + d; if (o < n) y[o] = 0;",
    "a sentinel": "unsigned at = threadIdx.x < n ? threadIdx.x : ~0u; if (at != ~0u) y[at] = 0;",
    "a signed sentinel": "int at = threadIdx.x < n ? int(threadIdx.x) : -1; if (at >= 0) y[at] = 0;",
    "a short counter": "for (short i = 0; i < n; ++i) y[i] = 0;  // narrowing",
    "an unsigned countdown": "for (unsigned i = n - 1; i >= 0; --i) y[i] = 0;  // out-of-bounds",
    "a vector": "if (n >= 8) *reinterpret_cast<int4*>(y + blockIdx.x) = int4{};  // misaligned",
    "a vector in a local array": "short a[8], *p = a; *(int4*)p = int4{};",
    "vectors in shared rows": "__shared__ int t[32][36]; *(int4*)&t[threadIdx.x % 32][4] = int4{};",
    "padded shared rows": "__shared__ int t[32][33]; *(int4*)t[threadIdx.x % 32] = int4{};  // misaligned",
    "a long in a shared array": "__shared__ int t[4]; y[0] = *(long*)&t[1];  // misaligned",
    "a vector astray in one": "short a[12], *p = a; *(int4*)(p + 4) = int4{};  // misaligned",
}


@pytest.mark.parametrize("body", DEVICE.values(), ids=DEVICE)
def test_device_arithmetic(as_marked, body):
    as_marked(kernel(body), N)


def test_an_allowed_wrap_is_modelled_exactly(as_marked):
    source = """
    __device__ unsigned mix(unsigned a) { return a * 2654435761u; }
    __global__ void kernel(int* y, int n) {
      y[mix(threadIdx.x) % n] = 0;
      y[mix(threadIdx.x) / 2] = 0;  // out-of-bounds
    }
    void run(int* y, int n) { kernel<<<1, 32>>>(y, n); }
    """
    result = as_marked(source, N + '; [[allow]]; kind = "wrap"; function = "mix"; reason = "a hash"')
    assert result.findings[0].access.offset == 2654435761 // 2 * 4


def test_sizes_in_a_large_local_array_are_not_taken_for_data(check_run):
    body = "int a[100]; for (int i = 0; i < 100; ++i) a[i] = n;\n y[0] = a[threadIdx.x] * a[blockIdx.x];"
    assert check_run(kernel(body), N).verdict != "proved"


def test_data_in_a_large_local_array_is_not_checked(as_marked):
    body = "int a[100] = {}; for (int i = 0; i < 100; ++i) a[i] += y[0] * 3;\n y[0] = a[threadIdx.x] * a[1];"
    as_marked(kernel(body), N)


def test_a_large_constant_table_bounds_its_elements(as_marked):
    table = ", ".join(str(number * 7 % 13) for number in range(256))
    as_marked(kernel(f"static const int at[256] = {{{table}}}; int a[13]; a[at[y[0] & 255]] = 0;"), N)
