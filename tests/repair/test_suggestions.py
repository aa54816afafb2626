"""Each kind of fault gets its clause, or the reason why a guard is the wrong cure."""

from pathlib import Path

import pytest

from verifier.errors import InputError
from verifier.repair.suggestion import Cure, suggest
from verifier.spec import load

SPECS = Path(__file__).parents[2] / "specs"


def suggestion_for(path):
    return suggest(load(path), {}, lambda *_: None)


@pytest.fixture
def host(write):
    """The suggestion for a source whose entry is `f`."""

    def host(source, spec=""):
        write("f.cu", "#include <cuda_runtime.h>\n#include <cassert>\n" + source)
        return suggestion_for(write("f.toml", 'source = "f.cu"\nentry = "f"\n' + spec))

    return host


@pytest.mark.parametrize(
    ("case", "clause", "cure"),
    [
        ("seeds/wrong_element_type", "c * k <= (1 << 29)", "widen"),
        ("field/gather_offset_narrowing", "rows <= (1LL << 31) / cols", "widen"),
        ("field/grid_stride_counter_narrowing", "n <= (1 << 30)", "widen"),
        ("field/nms_mask_size_overflow", "n <= 370703", "widen"),
        ("field/layernorm_floor_grid", "int64_t(rows) * 32 % block_size == 0", "round-up"),
        (
            "field/fp4_dequantize_missing_tail_guard",
            "__int128(rows) * (cols / 16) % 512 == 0",
            "bounds-check",
        ),
        ("field/roll_hip_work_item_limit", "rows <= 4294966784 / length", "grid-stride"),
        ("field/decode_split_zero_divisor", "seq_len <= 256 || kv_heads <= 8", "clamp"),
    ],
)
def test_threads_loops_contents_and_devices_are_eliminated_exactly(case, clause, cure):
    found = suggestion_for(SPECS / case / "before.toml")
    assert (found.repair.clauses, found.repair.is_exact) == ((clause,), True)
    assert {advice.cure for advice in found.advice} == {cure}


def test_a_repair_that_is_not_exact_names_a_safe_size_that_it_loses():
    repair = suggestion_for(SPECS / "field/float_ceil_grid/before.toml").repair
    assert (repair.clauses, repair.is_exact) == (("n <= (1 << 24)",), False)
    assert repair.loses == {"n": 2**24 + 2}  # the next size that a float holds


def test_no_clause_may_reject_what_must_be_accepted():
    found = suggestion_for(SPECS / "seeds/layernorm_backward_grid/before.toml")
    assert (found.cure, found.repair, found.size["inner"]) == (Cure.NOT_A_GUARD, None, 129)
    assert [advice.cure for advice in found.advice] == ["round-up"]


def test_leaving_one_element_is_no_repair(host):
    source = """
__global__ void k(float* x, int n) { x[2 * n - 2] = 0; }
void f(float* x, int n) { k<<<1, 1>>>(x, n); }
"""
    found = host(source, 'positive = ["n"]\nassume = ["n < 1000"]\n[buffers]\nx = "n"')
    assert (found.cure, found.repair, "n <= 1" in found.reason) == (Cure.NOT_A_GUARD, None, True)


def test_a_fault_in_the_guard_puts_the_clause_first(host):
    source = "bool g(int n, int d) { return n / d < 10; }\nvoid f(int n, int d) {}"
    repair = host(source, 'guard = "g"\npositive = ["n"]').repair
    assert (repair.clauses, repair.goes_first, repair.is_exact) == (("d != 0",), True, True)


def test_clauses_use_the_spellings_that_the_spec_gives(host):
    spec = 'positive = ["n", "c"]\n[names]\nn = "problem.GetBatchSize()"\nc = "groups * width"'
    repair = host("int f(int n, int c) { return n * c; }", spec).repair
    assert repair.clauses == ("int64_t(problem.GetBatchSize()) * (groups * width) <= INT32_MAX",)


@pytest.mark.parametrize("text", ['n); launch("x"', "n // size", "n) || (1"])
def test_a_spelling_cannot_break_out_of_its_clause(host, text):
    with pytest.raises(InputError, match=r"one C\+\+ expression"):
        host("int f(int n) { return n * 2; }", f"[names]\nn = '{text}'")


def test_fields_of_a_struct_can_be_named(host):
    source = "struct S { int rows, cols; };\nint f(S s) { return s.rows * s.cols; }"
    repair = host(source, 'positive = ["s.rows", "s.cols"]').repair
    assert (repair.clauses, repair.is_exact) == (("int64_t(s.rows) * s.cols <= INT32_MAX",), True)


def test_a_free_size_is_read_only_where_the_spec_says_how(host):
    source = (
        "__global__ void k(float* x, int n) { x[n] = 0; }\nvoid f(float* x, int n) { k<<<1, 1>>>(x, n); }"
    )
    spec = 'free = ["length"]\npositive = ["n", "length"]\n[buffers]\nx = "length"\n'
    assert host(source, spec).repair is None
    assert host(source, spec + '[names]\nlength = "v.size()"').repair.clauses == ("v.size() > n",)


def test_a_clause_may_have_two_sides_where_the_grid_is_clamped():
    repair = suggestion_for(SPECS / "jit/raw_kernel/before.toml").repair
    assert (len(repair.clauses), repair.clauses[0].count("||"), repair.is_exact) == (1, 1, True)


def test_the_users_setup_still_runs_under_the_repair(host):
    source = "int scale;\nvoid init() { scale = 4; }\nint f(int n) { return n * scale; }"
    assert host(source, 'setup = "init"\npositive = ["n"]').repair.clauses == ("n <= 536870911",)


def test_nothing_is_shown_that_could_not_be_proved(host):
    found = host("void elsewhere(int*);\nint f(int n) { int m = n * 2; elsewhere(&m); return m; }")
    assert (found.cure, found.repair) == (Cure.NOT_FOUND, None)


def test_proved_code_needs_nothing(host):
    assert host("int f(int n) { return n / 2; }").cure is Cure.NOT_NEEDED
