"""A seeded sample of what benchmarks/mutate.py runs."""

import pytest
from soundness.journal import Journal
from soundness.judging import Agreement, Judgement
from soundness.mutants import SPECS, check_mutants
from soundness.mutated_code import own_code
from soundness.mutations import library_mutations, mutations

SOURCE = """\
// n < m
bool fits(int n, int m) { return n < 9 && m > 0; }
#if OLD
int old(int n) { return (n + 3) / 4; }
#endif
int64_t blocks(int n) { return (n + TILE - 1) / TILE; }
"""


def test_each_operator_changes_only_code_that_is_compiled():
    assert [
        (each.operator, each.line, each.changed) for each in mutations(SOURCE, {"OLD": 0}, ["n", "m"])
    ] == [
        ("drop a clause", 2, "bool fits(int n, int m) { return n < 9 ; }"),
        ("drop a clause", 2, "bool fits(int n, int m) { return  m > 0; }"),
        ("< to <=", 2, "bool fits(int n, int m) { return n <= 9 && m > 0; }"),
        ("round down", 6, "int64_t blocks(int n) { return (n) / TILE; }"),
        ("64 to 32 bits", 6, "int blocks(int n) { return (n + TILE - 1) / TILE; }"),
        ("swap two sizes", 2, "bool fits(int n, int m) { return m < 9 && m > 0; }"),
        ("swap two sizes", 6, "int64_t blocks(int n) { return (m + TILE - 1) / TILE; }"),
        ("swap two sizes", 2, "bool fits(int n, int m) { return n < 9 && n > 0; }"),
    ]


def test_sizes_are_swapped_within_their_group():
    source = "int k = n * WIDTH;\n"
    assert [each.changed for each in mutations(source, {}, ["n", "m"], ["WIDTH", "HEIGHT"])] == [
        "int k = m * WIDTH;",
        "int k = n * HEIGHT;",
    ]


def test_the_sweep_takes_constants_from_every_file_that_is_mutated(tmp_path):
    (tmp_path / "adapter.cpp").write_text('#include "solver.cpp"\n')
    (tmp_path / "solver.cpp").write_text('int most = 65535; const char* file = "kernel.cl";\n')
    (tmp_path / "kernel.cl").write_text("int tile = 48;\n")
    text = own_code(tmp_path / "adapter.cpp").changeable_text
    assert "65535" in text and "48" in text


def test_a_library_has_its_integers_swapped_on_the_given_lines():
    source = "int f(index_t rows, index_t cols) {\n  if(cols) return p.cols;\n  return cols;\n}\n"
    assert [each.changed for each in library_mutations(source, {2})] == [
        "if(false) return p.cols;",
        "if(rows) return p.cols;",
    ]


def test_a_swap_that_reads_a_variable_in_its_own_initialiser_is_marked():
    source = "void e(int rows, int tile);\nvoid f() {\n  int rows = 2 * tile;\n  g(tile);\n}\n"
    assert [(each.changed, each.is_defined) for each in library_mutations(source, {3, 4})] == [
        ("int rows = 2 * rows;", False),
        ("g(rows);", True),
    ]


LIBRARY = """\
inline int unused(int n) { return n < 3; }
__global__ void fill(float* x, int n) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) x[i] = 1;
}
inline void launch(float* x, int n) {
  if (n > 9999) return;
  fill<<<(n + 63) / 64, 64>>>(x, n);
}
"""


@pytest.mark.parametrize(("host_only", "in_the_kernel"), [("false", [Agreement.REFUTED]), ("true", [])])
def test_a_library_is_mutated_in_a_copy_and_only_where_it_runs(tmp_path, host_only, in_the_kernel):
    header = tmp_path / "vendor/fill.cuh"
    header.parent.mkdir()
    header.write_text(LIBRARY)
    (tmp_path / "unread").mkdir()
    (tmp_path / "run.cu").write_text("#include <fill.cuh>\nvoid run(float* x, int n) { launch(x, n); }\n")
    (tmp_path / "run.toml").write_text(
        'source = "run.cu"\nentry = "run"\ninclude = ["vendor", "unread"]\npositive = ["n"]\n'
        f'host_only = {host_only}\nbuffers.x = "n"\n'
    )
    judgements = list(check_mutants(tmp_path / "run.toml", tmp_path / "mutants", each=1))
    assert [each.agreement for each in judgements if each.group == "< to <="] == in_the_kernel
    assert [each.agreement for each in judgements if each.group == "round down"] == [Agreement.REFUTED]
    assert header.read_text() == LIBRARY


def test_a_host_only_mutant_whose_kernel_does_not_compile_is_left_out(tmp_path):
    (tmp_path / "run.cu").write_text(
        "constexpr int kWidth = 4;\nconstexpr bool kNarrow = kWidth < 4;\n"
        "__global__ void kernel(float* x) {\n#ifdef __CUDA_ARCH__\n  static_assert(!kNarrow);\n#endif\n}\n"
        "void run(float* x, int n) { if (n < 9) kernel<<<n, 1>>>(x); }\n"
    )
    (tmp_path / "run.toml").write_text(
        'source = "run.cu"\nentry = "run"\npositive = ["n"]\nhost_only = true\nbuffers.x = "n"\n'
    )
    judgements = list(check_mutants(tmp_path / "run.toml", tmp_path / "mutants", each=None))
    assert {each.agreement for each in judgements} == {Agreement.PROVED}


@pytest.mark.parametrize("spec", ["field/layernorm_floor_grid/after.toml"])
def test_a_mutant_is_refuted_and_replays_or_is_proved_and_survives(spec, tmp_path):
    judgements = list(check_mutants(SPECS / spec, tmp_path, each=1))
    assert [each for each in judgements if each.agreement not in (Agreement.PROVED, Agreement.REFUTED)] == []
    assert any(each.agreement is Agreement.REFUTED for each in judgements)


def test_a_run_goes_on_from_a_journal_that_was_cut_off(tmp_path):
    path, first = tmp_path / "journal", Judgement("a", "round down", Agreement.REFUTED, "a note")
    second = Judgement("c", "round down", Agreement.PROVED)
    journal = Journal(path)
    journal.recall("a", lambda: first)
    journal.recall("does not compile", lambda: None)
    journal.recall("c", lambda: first)
    path.write_text(path.read_text()[:-9])
    assert Journal(path).recall("c", lambda: second) == second
    recalled = [Journal(path).recall(key, pytest.fail) for key in ("a", "does not compile", "c")]
    assert recalled == [first, None, second]
