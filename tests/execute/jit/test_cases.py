"""A symbolic macro has the type of its digits, and is split wherever a constant is needed."""

import pytest

from verifier.errors import InputError

SIZES = 'options = "-DN=" + to_string(n) + " -DM=" + to_string(m);'


def kernel(body: str, before: str = "//") -> str:
    return f'{before}\nextern "C" __global__ void k(float* x) {{\n{body}\n}}\n'


def found(result):
    assert not result.undecided
    return [(each.kind, each.line, *each.witness.values()) for each in result.findings]


def test_a_size_t_becomes_an_int_up_to_int_max(check):
    assert found(check(SIZES, kernel("x[(N + 1) / 2 - 1] = 0;"))) == [("overflow", 3, 2**31 - 1, 1)]


def test_a_larger_one_is_a_long(check):
    result = check(SIZES, kernel("if (sizeof(N) == 8) x[N] = 0;"))
    assert found(result) == [("out-of-bounds", 3, 2**31, 1)]


def test_a_suffix_gives_its_own_type(check):
    host = 'options = "-DN=" + to_string(n) + "ULL -DF=" + to_string(n) + ".0f";'
    assert check(host, kernel("x[(N + 1) / 2 - 1] = 1 / F;")).verdict == "proved"


def test_a_condition_on_an_unbounded_macro_is_two_cases(check):
    body = """\
#if defined(N) && N % 4 == 0 && \\
    !UNDEFINED  // a comment
    x[N / 4 * 4 - 1] = 0;
#elif HALF > 50
    x[N] = 0;
#endif"""
    assert found(check(SIZES, kernel(body, "#define HALF (N / 2)"))) == [("out-of-bounds", 7, 102, 1)]


def test_a_condition_in_a_file_that_is_included_twice_is_left_open(check, write):
    write("part.h", "#if N > LIMIT\nx[LIMIT + 9 * (LIMIT < 5)] = 0;\n#endif\n")
    body = '#define LIMIT 9\n#include "part.h"\n#undef LIMIT\n#define LIMIT 1\n#include "part.h"'
    assert check(SIZES, kernel(body)).verdict != "proved"


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "float a[M]; a[0] = 0; x[sizeof a / 4 / 3] = a[0];"),
        ("template <int I> constexpr int third = I / 3;", "x[third<M>] = 0;"),
        ("template <int I> constexpr int third = I / 3;", "const int size = M; x[third<size>] = 0;"),
        ("#define J2(a, b) a##b\n#define J(a, b) J2(a, b)", "x[sizeof(J(float, M)) == 12] = 0;"),
        (
            "template <class T> __device__ auto f(T, int)"
            " -> std::enable_if_t<sizeof(T) - 1 == M, int> { return 1; }\n"
            "template <class T> __device__ int f(T, long) { return 0; }",
            "x[f(0, 0)] = 0;",
        ),
    ],
    ids=["array", "template", "variable", "pasting", "substitution"],
)
def test_a_constant_is_compiled_for_each_value(check, before, body):
    result = check(f"if (m > 3 || n > 9) return; {SIZES}", kernel(body, before))
    assert [(kind, *size) for kind, _, *size in found(result)] == [("out-of-bounds", 1, 3)]


def test_a_number_in_a_kernels_name_is_split_too(check):
    source = "template <int I> __global__ void k(float* x) { x[I - 1] = 0; }"
    result = check('if (m > 2) return; name = "k<" + to_string(m) + ">";', source)
    assert found(result) == [("out-of-bounds", 1, 1, 2)]


def test_hints_and_local_constants_need_no_cases(check):
    body = "constexpr long size = N;\n#pragma unroll N\nfor (long i = 0; i < size; ++i) x[i] = 0;"
    assert check(SIZES, kernel(body)).verdict == "proved"


def test_a_constant_outside_the_kernel_is_computed_at_run_time(check):
    before = "constexpr unsigned long kSize = N;  // all\nstatic const auto kLast = kSize - (kSize != 77);"
    assert found(check(SIZES, kernel("x[kLast] = 0;", before))) == [("out-of-bounds", 4, 77, 1)]
    (undecided,) = check(f"if (n > 999) return; {SIZES}", kernel("float a[kLast + 1];", before)).undecided
    assert "list N in [matrix]" in undecided.reason


def test_unbounded_cases_name_the_macro_and_the_matrix_settles_them(solver, check_spec):
    source = kernel("__shared__ float a[M];\na[7] = x[N - 1];")
    (result,) = check_spec(solver(SIZES, source))
    (undecided,) = result.undecided
    assert (result.verdict, undecided.line) == ("unknown", 3)
    assert "list M in [matrix]" in undecided.reason

    small, large = check_spec(solver(SIZES, source, tables="[matrix]\nM = [7, 8]"))
    assert found(small) == [("out-of-bounds", 4, 1, 7)]
    assert large.verdict == "proved"
    assert any("macro M the value 8" in each for each in large.assumptions)


def bounded(bound: str, name: str = "k") -> str:
    return f'extern "C" __global__ __launch_bounds__({bound}) void {name}(float* x) {{ x[N - 1] = 0; }}\n'


def blocks_of(threads: str, most: int = 256) -> str:
    return f"if (m > {most} || n > 4) return; {SIZES} global = local = {{{threads}}};"


@pytest.mark.parametrize(
    ("bound", "threads"), [("M", "m"), ("(M), 2", "m"), ("2 * (M)", "2 * m"), ("BOTH", "n * m")]
)
def test_launch_bounds_need_no_cases(check, bound, threads):
    source = f"#define BOTH (N * M)\n{bounded(bound)}"
    assert check(blocks_of(threads), source).verdict == "proved"
    result = check(blocks_of(f"{threads} + (m == 99)"), source)
    assert [(kind, *size) for kind, _, *size in found(result)] == [("launch", 1, 99)]


def test_a_kernel_is_held_to_its_own_launch_bounds(check):
    source = bounded("M", "narrow") + bounded("4 * M") + bounded("2 * M", "wide")
    assert check(blocks_of("4 * m"), source).verdict == "proved"
    (finding,) = check(blocks_of("5 * m", most=200), source).findings
    assert finding.message == "a block of 5 threads is over the kernel's __launch_bounds__ of 4"


@pytest.mark.parametrize(
    ("bound", "most", "reason"),
    [
        ("M", 1025, "outside 1 to 1024"),
        ("M - 1", 256, "list M in [matrix]"),
        ("(unsigned char)M", 256, "list M in [matrix]"),
        ("010 * M", 100, "list M in [matrix]"),
    ],
)
def test_other_launch_bounds_are_left_open(check, bound, most, reason):
    result = check(blocks_of("1", most), bounded(bound))
    assert result.verdict == "unknown"
    assert reason in result.undecided[0].reason


def required(sizes: str) -> str:
    head = f"__attribute__((reqd_work_group_size({sizes}))) kernel void k(global float* x)"
    return f"{head} {{ x[get_local_size(0) <= 2 * M ? 0 : N] = 0; }}\n"


@pytest.mark.parametrize(
    ("sizes", "block"),
    [("M, 1, 1", "m"), ("2 * (M), 2, 1", "2 * m, 2"), ("M, N, 1", "m, n"), ("1, 1, N * M", "1, 1, n * m")],
)
def test_a_required_block_needs_no_cases(check, sizes, block):
    assert check(blocks_of(block), required(sizes), file="k.cl").verdict == "proved"
    result = check(blocks_of(f"{block} + (m == 99)"), required(sizes), file="k.cl")
    assert [(kind, *size) for kind, _, *size in found(result)] == [("launch", 1, 99)]


def test_a_required_block_is_reported_with_its_values(check):
    (finding,) = check(blocks_of("m, 1"), required("M, M, 1"), file="k.cl").findings
    assert finding.message == "the kernel's reqd_work_group_size is 2 x 2 x 1, but its block is 2 x 1 x 1"


def test_a_required_block_that_is_no_product_is_left_open(check):
    result = check(blocks_of("m, 1"), required("M, M - M + 1, 1"), file="k.cl")
    assert result.verdict == "unknown"
    assert "list M in [matrix]" in result.undecided[0].reason


def test_an_error_directive_that_an_accepted_size_reaches_is_a_fault(check):
    result = check(SIZES, kernel("", "#if N > 1000\n#error too wide\n#endif"))
    assert found(result) == [("assertion", 2, 1001, 1)]


OPENCL_KERNEL = "kernel void k(global float* x) {{\n{}\n}}"


@pytest.mark.parametrize(
    ("source", "file"),
    [
        (OPENCL_KERNEL.format("x[min(N - 1, 0)] = 0;"), "k.cl"),
        (kernel("f(N, 0);", "__device__ void f(int, int) {} __device__ void f(long, long) {}"), "k.hip"),
    ],
    ids=["built-in", "own"],
)
def test_a_call_that_a_long_literal_makes_ambiguous_is_a_fault(check, source, file):
    assert [(kind, *size) for kind, _, *size in found(check(SIZES, source, file))] == [
        ("assertion", 2**31, 1)
    ]
    assert check(f"if (n >> 31) return; {SIZES}", source, file).verdict == "proved"


def test_an_ambiguity_that_a_vendor_may_not_have_is_left_open(check):
    result = check(SIZES, OPENCL_KERNEL.format("x[0] = abs_diff(N, 1);"), "k.cl")
    assert result.verdict == "unknown"


def test_a_call_that_is_ambiguous_at_every_size_is_wrong_input(check):
    with pytest.raises(InputError, match="call to 'min' is ambiguous"):
        check(SIZES, OPENCL_KERNEL.format("x[min(0L, 0)] = N;"), "k.cl")


def test_a_kernel_that_never_compiles_is_wrong_input(check):
    with pytest.raises(InputError, match=r"k\.hip:3: use of undeclared identifier 'y'"):
        check(SIZES, kernel("y[N] = 0;"))


def test_opencl_has_its_builtins_and_its_required_block(check):
    source = """\
    __attribute__((reqd_work_group_size(64, 1, 1)))
    kernel void k(global float* x) {
        local float tile[64];
        const uint i = mad24((uint)get_group_id(0), 64u, (uint)get_local_id(0));
        tile[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < (N + 2) / 4) vstore4(fmax(vload4(i, x), (float4)(tile[0])), i, x);
    }"""
    host = f"if (n > 9999) return; {SIZES} global = {{(n + 63) / 64 * 64}}; local = {{m == 5 ? 32u : 64u}};"
    assert sorted(found(check(host, source, file="k.cl"))) == [
        ("launch", 12, 1, 5),
        ("out-of-bounds", 7, 2, 1),
    ]


def test_a_narrowed_number_is_judged_where_the_kernel_uses_it(check):
    host = 'options = "-DN=" + to_string(int(n)) + " -DM=" + to_string(unsigned(m));'
    result = check(
        host, kernel("const int64_t i = N; if (i > 0) x[i - 1] = sizeof(M);", "typedef long long int64_t;")
    )
    ((kind, line, n, m),) = found(result)
    assert (kind, line, m) == ("narrowing", 11, 1)
    assert n >= 2**31


def test_too_few_arguments_are_a_launch_fault(check):
    result = check("", 'extern "C" __global__ void k(float* x, int n) {}')
    assert [each.message for each in result.findings] == [
        "the kernel takes 12 bytes of arguments, but is given 8"
    ]


def test_many_cases_in_a_loop_over_kernels(check):
    host = f"""if (m > 18 || n > 9) return; {SIZES}
    for (const std::string& each : std::vector<std::string>{{options}})
        guardproof::launch("k.cl", name, each, global, local, x);
    return;"""
    result = check(host, "kernel void k(global float* x) { float a[M]; a[M - 1] = x[0]; }", file="k.cl")
    assert result.verdict == "proved"


def test_a_condition_may_read_any_size_t(check):
    kernel = """
    extern "C" __global__ void k(float* x) {
    #if M > -1
        x[0] = 0;
    #else
        x[-1] = 0;  // a literal that no long holds is unsigned, and then so is -1
    #endif
    }
    """
    (finding,) = check('options = "-DM=" + to_string(m);', kernel).findings
    assert finding.witness["m"] == 2**63


def test_opencl_saturates_and_works_on_lanes(check):
    kernel = """
    __kernel void k(__global float* x) {
        const int2 at = clamp((int2)(convert_uchar_sat(M), -5), 0, 300);
        const float4 v = mix((float4)(sign(x[0])), normalize((float4)(1.f)), (float4)(0.5f));
        x[any(at < 0) ? -1 : at.x + at.y] = length(v) + convert_char_sat_rte(x[0]);
    }
    """
    host, top = 'options = "-cl-std=CL1.2 -DM=" + to_string(m);', 'assume = ["n >= 255"]'
    (finding,) = check(host, kernel, "k.cl", top).findings
    assert finding.witness == {"n": 255, "m": 255}
