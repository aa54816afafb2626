"""Hosts of each kind: a solver, hipRTC, NVRTC, and none at all."""

import shutil
from pathlib import Path

import pytest

from verifier import spec as specs
from verifier.engine import verify
from verifier.errors import InputError

HERE = Path(__file__).parent
SHIPPED = HERE.parents[2] / "specs" / "jit"
DECLARED = """
source = "k.cu"
entry = "k"
free = ["a", "b"]
{top}
[launch]
block = 1
{launch}
[buffers]
x = "1"
"""


@pytest.mark.parametrize(("host", "line"), [("hiprtc_host.cpp", 11), ("nvrtc_host.cu", 12)])
def test_a_fault_in_a_string_literal_is_reported_on_its_line(check_spec, host, line):
    head = f'source = "{HERE / host}"\nentry = "run"\npositive = ["n"]'
    (result,) = check_spec(f'{head}\n[buffers]\nx = {{ size = "n", written = true }}')
    assert [(each.file, each.line, each.witness) for each in result.findings] == [
        (str(HERE / host), line, {"n": 70})
    ]
    assert not result.undecided


def test_a_library_launches_a_compiled_kernel_by_itself(check_spec, write):
    write("k.hip", 'extern "C" __global__ void k(float* x) { x[LAST] = 0; }')
    write(
        "host.hip",
        """#include <guardproof/jit.h>
        void run(float* x, int n) {
            void* arguments[] = {&x};
            hipFunction_t kernel = guardproof::compile("k.hip", "k", "-DLAST=" + std::to_string(n / 7 * 7));
            hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
        }""",
    )
    (result,) = check_spec('source = "host.hip"\nentry = "run"\npositive = ["n"]\nbuffers.x = "n"')
    assert [(each.kind, each.witness) for each in result.findings] == [("out-of-bounds", {"n": 7})]


def test_a_binary_module_is_named_as_having_no_source(check_spec, write):
    write(
        "host.hip",
        """void run() {
            hipModule_t module; hipFunction_t kernel;
            hipModuleLoad(&module, "conv.co"); hipModuleGetFunction(&kernel, module, "conv3x3");
            hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
        }""",
    )
    (result,) = check_spec('source = "host.hip"\nentry = "run"')
    assert [each.reason for each in result.undecided] == ["not modelled: the kernel conv3x3 has no source"]


@pytest.mark.parametrize(
    ("seed", "fixed", "broken"),
    [
        ("lrn", "AlignUp(units, kGroup)", "units"),
        ("layernorm", "AlignUp(problem.inner, kLocalSize), 1", "problem.inner, 1"),
    ],
)
def test_the_solvers_grid_line_alone_flips_the_verdict(tmp_path, seed, fixed, broken):
    folder = shutil.copytree(SHIPPED, tmp_path / "jit") / seed
    spec, solver = specs.load(folder / "after.toml"), folder / "solver.cpp"
    result, read = verify(spec, {})
    assert result.verdict == "proved"
    assert {path.suffix for path in read} & {".cl", ".hip"}  # so that a cached result sees the kernel change

    solver.write_text(solver.read_text().replace(fixed, broken))
    assert [each.kind for each in verify(spec, {})[0].findings] == ["launch"]


def test_a_declared_launch_says_where_it_came_from():
    result, _ = verify(specs.load(SHIPPED / "raw_kernel" / "after.toml"), {})
    assert result.verdict == "proved"
    assert any("come from the spec" in each for each in result.assumptions)


def test_declared_arithmetic_is_pythons(check_spec, write):
    write("k.cu", "__global__ void k(float* x, int q, int r, int c) { x[q == -4 && r == 1 && c == -3] = 0; }")
    launch = """guard = "a**3 * b < 2**100 and -9 < a < 9 and b == 2"
    grid = 1
    arguments = ["float32* x", "int32 a // b", "int32 a % b", "int32 cdiv(a, b)"]"""
    (result,) = check_spec(DECLARED.format(top="", launch=launch))
    assert [(each.kind, each.witness) for each in result.findings] == [("out-of-bounds", {"a": -7, "b": 2})]


def test_a_declared_grid_is_judged_on_its_line_of_the_spec(check_spec, write):
    write("k.cu", "__global__ void k(float* x) {}")
    launch = 'grid = [1, "a"]\narguments = ["float32* x"]'
    (result,) = check_spec(DECLARED.format(top='positive = ["a"]', launch=launch))
    assert [(Path(each.file).name, each.line, each.witness["a"]) for each in result.findings] == [
        ("spec.toml", 7, 65536)
    ]


@pytest.mark.parametrize(
    ("top", "launch", "cause"),
    [
        ("", 'arguments = ["float32* x"]', "either 'grid'"),
        ("", 'grid = 1\narguments = ["float* x"]', "did you mean 'float"),
        ("", 'grid = "c"\narguments = ["float32* x"]', "unknown name 'c'"),
        ("", 'grid = 1\narguments = ["float32* x); f("]', "must end in a name"),
        ('guard = "f"', 'grid = 1\narguments = ["float32* x"]', "'guard' is about host code"),
    ],
)
def test_a_wrong_declaration_names_its_cause(check_spec, write, top, launch, cause):
    write("k.cu")
    with pytest.raises(InputError, match=cause):
        check_spec(DECLARED.format(top=top, launch=launch))
