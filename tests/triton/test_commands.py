import json
import subprocess
import sys
from pathlib import Path

import pytest

from verifier.engine import verify
from verifier.repair.suggestion import suggest
from verifier.spec import instances, load

CASES = Path(__file__).parents[1] / "cases" / "triton"
SOURCE = """
    import torch
    import triton
    import triton.language as tl
    from settings import SPARE

    @triton.jit
    def scale_rows(x, weight, y, cols, BLOCK: tl.constexpr):
        col = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
        at, live = tl.program_id(1).to(tl.int64) * cols + col, col < cols
        tl.store(y + at, tl.load(x + at, mask=live) * tl.load(weight + col, mask=live), mask=live)

    def scale(x, weight):
        rows, cols = x.shape
        y = torch.empty_like(x)
        scale_rows[(triton.cdiv(cols, 64), rows + SPARE)](x, weight, y, cols, BLOCK=64)
        return y
"""
SPEC = """
    source = "ops.py"
    entry = "scale"
    free = ["rows", "cols"]
    positive = ["rows", "cols"]
    assume = ["rows <= {}"]
    tensors.x = {{ shape = ["rows", "cols"], dtype = "float32" }}
    tensors.weight = {{ shape = ["cols"], dtype = "x" }}
"""


@pytest.fixture
def project(write):
    write("settings.py", "SPARE = 0")
    return write("ops.py", SOURCE).parent


def test_nothing_is_imported_without_permission(project, write, guardproof):
    write("settings.py", "open('imported', 'w')")
    scan = guardproof("scan", ".", GUARDPROOF_RUN_PYTHON="")
    check = guardproof("check", write("spec.toml", SPEC.format(9)), GUARDPROOF_RUN_PYTHON="")
    for done in (scan, check):
        assert "ops.py" in done.stdout + done.stderr and "--run-python" in done.stdout + done.stderr
    assert check.returncode == 2 and not (project / "imported").exists()


def test_an_unsupported_triton_is_named(project, write, guardproof):
    for name in ("torch", "triton"):
        write(f"old/{name}.py", "__version__ = '3.1.0'")
    path = f"{project / 'old'}:{Path(__file__).parents[2]}"
    done = guardproof("check", write("spec.toml", SPEC.format(9)), PYTHONPATH=path)
    assert done.returncode == 2 and "triton 3.1.0 is not supported" in done.stdout + done.stderr


def test_an_edit_to_an_imported_module_reaches_the_cache_and_the_regression_test(project, write, guardproof):
    spec = write("spec.toml", SPEC.format(9))
    write("settings.py", "import tempfile\nSPARE = 0\ntempfile.mkdtemp(prefix='imported', dir='.')")
    assert [guardproof("check", spec).returncode for _ in range(2)] == [0, 0]
    assert len(list(project.glob("imported*"))) == 1
    write("settings.py", "SPARE = 1")
    assert "out_of_bounds_rows_1_cols_1" in guardproof("tests", spec, "--out", "tests").stdout

    def run_test():
        test = next(project.glob("tests/*/out_of_bounds*.json"))
        command = [sys.executable, project / "tests" / "guardproof_runner.pyz", test]
        return subprocess.run(command, capture_output=True, text=True)

    assert "ops.py:10: out-of-bounds" in run_test().stdout
    write("settings.py", "SPARE = 0")
    assert run_test().returncode == 0


def test_the_repair_is_an_assert(project, write):
    repair = suggest(load(write("spec.toml", SPEC.format(10**6))), {}, lambda *_: None).repair
    assert repair.clauses[0] == "x.size(0) <= 65535" and repair.is_exact


def test_each_finding_of_the_cases_replays(replayed):
    specs = [load(path) for path in sorted(CASES.glob("*/before.toml"))]
    wanted = [(spec, one := instances(spec)[0], verify(spec, one)[0].findings) for spec in specs]
    assert (
        [each.outcome for each in replayed(wanted)] == ["reproduced"] * sum(len(x[2]) for x in wanted) != []
    )


def test_a_scan_infers_a_wrapper_with_no_spec(project, guardproof):
    done = guardproof("scan", ".", "--run-python")
    assert "launch: grid y = 65536" in done.stdout and "weight.numel() >= x.size(1)" in done.stdout


LOST_TAIL = """
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def clear(out, BLOCK: tl.constexpr):
        tl.store(out + tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK), 0.0)

    @triton.jit
    def clear_at(out, places):
        tl.store(out + tl.load(places), 0.0)

    def whole_blocks(x):
        out = torch.empty(x.numel(), device=x.device)
        clear[(x.numel() // 128,)](out, 128)
        return x, out.view(1, -1)

    def one_place(x, places):
        out = torch.empty_like(x)
        clear_at[(1,)](out, places)
        return out
"""


def test_a_scan_asks_that_what_a_wrapper_returns_is_written(write, guardproof):
    source = write("tail.py", LOST_TAIL)
    said = guardproof("scan", source, "--run-python").stdout
    assert "uncovered: element 0 of 'result_1'" in said
    assert "is written in full: that depends on the contents" in said
    replayed = guardproof("replay", "--run-python", "--on=cpu", f"{source}::whole_blocks").stdout
    assert "evidence   uncovered" in replayed


GUESSES = {
    "x.element_size() == 2": "x holds float32",
    "x.ndim == 4": "x has 2 dimensions",
    "not x.is_contiguous()": "x is contiguous",
    "x.storage_offset() > 0": "x.storage_offset() == 0",
    "x.data_ptr() % 16 > 0": "x is aligned to 256 bytes",
    "stages == 9": "stages is 4, since no other value was checked",
    "x.element_size() == 2 and torch.linalg.qr(x)": "x holds float32",
    "os.environ.get('WIDE_GRID')": "the environment variable WIDE_GRID is not set",
    "os.getenv('PATH') == 'x'": "the environment variable PATH is as in this scan",
    "torch.is_autocast_enabled()": "autocast is off",
    "options.get('wide')": "options is empty",
    "x is y": "x is not y",
}


IDLE = "import os, torch, triton\n@triton.jit\ndef idle(x): pass\n"


@pytest.fixture
def needs_of(write, guardproof):
    """Those of each entry, but for the one that all have."""

    def needs_of(source):
        done = guardproof("scan", write("guessed.py", IDLE + source), "--run-python", "--format=json")
        needs = [[need["text"] for need in each["needs"]] for each in json.loads(done.stdout)["results"]]
        for each in needs:
            each.remove("no tensor is empty")
        return needs

    return needs_of


UNMASKED = """
import triton.language as tl
@triton.jit
def scale(x, w, n):
    lanes = tl.arange(0, 64)
    tl.store(x + lanes, tl.load(w + lanes), mask=lanes < n)
def run(x, w): scale[(1,)](x, w, x.shape[0])
"""


def test_a_missing_mask_is_a_finding_and_no_need_for_a_whole_block(write, guardproof):
    done = guardproof("scan", write("scale.py", IDLE + UNMASKED), "--run-python", "--format=json")
    (result,) = json.loads(done.stdout)["results"]
    assert [(each["kind"], each["access"]["buffer"]) for each in result["findings"]] == [
        ("out-of-bounds", "w")
    ]


def test_a_guess_that_a_launch_depends_on_is_a_need(needs_of):
    source, others = "", {"stages": ", stages=4", "options": ", **options", "is y": ", y: torch.Tensor"}
    for number, test in enumerate([*GUESSES, "x.dtype is None"]):
        more = "".join(each for word, each in others.items() if word in test)
        source += f"def run{number:02}(x{more}): idle[(1, 70000 if {test} else 1)](x.contiguous())\n"
    assert needs_of(source) == [*([each] for each in GUESSES.values()), []]


def test_so_is_one_that_only_a_grid_function_depends_on(needs_of):
    source = "def a(x):\n n = 70000 >> 4 * x.element_size() - 8\n idle[lambda _: (1, n)](x.contiguous())\n"
    source += "def b(x): idle[lambda _: (1, 70000 >> 4 * x.element_size() - 8)](x.contiguous())\n"
    source += "def c(x): idle[lambda _: (min(x.numel(), 9),)](x.contiguous())\n"
    assert [("x holds float32" in each) for each in needs_of(source)] == [True, True, False]


HIDDEN_GUESSES = """
import triton.language as tl
def heuristic(value):
    @triton.heuristics({"N": value})
    @triton.jit
    def kernel(x, N: tl.constexpr): pass
    return kernel
by_dtype = heuristic(lambda given: given["x"].element_size())
by_address = heuristic(lambda given: 1 if given["x"].data_ptr() % 16 else 2)
by_variable = heuristic(lambda _: int(os.getenv("WIDE_GRID", 1)))
CONFIGS = [triton.Config({"N": 1}), triton.Config({"N": 70000})]
def prune(configs, given, **_): return configs[: 4 // given["x"].element_size()]
@triton.autotune(CONFIGS, key=[], prune_configs_by={"early_config_prune": prune})
@triton.jit
def pruned(x, N: tl.constexpr): pass
@triton.jit
def compares(x):
    if x.dtype.element_ty == tl.float16: tl.store(x - 1, 0.0)
@triton.jit
def measures(x): tl.store(x + 32 - x.dtype.element_ty.primitive_bitwidth, 0.0)
@triton.jit
def casts(x): tl.store(x, tl.load(x).to(x.dtype.element_ty))
@triton.autotune([triton.Config({"N": 1}), triton.Config({"N": 2})], key=[])
@triton.heuristics({"M": lambda given: given["x"].element_size() if given["N"] == 2 else 1})
@triton.jit
def tuned(x, N: tl.constexpr, M: tl.constexpr): pass
def a(x): by_dtype[lambda meta: (1, meta.get("N"))](x.contiguous())
def b(x): by_address[lambda meta: (1, meta["N"])](x.contiguous())
def c(x): by_variable[lambda meta: (1, meta["N"])](x.contiguous())
def d(x): pruned[lambda meta: (1, meta["N"])](x.contiguous())
def d2(x): tuned[lambda meta: (1, meta["M"])](x.contiguous())
def e(x): compares[(1,)](x.contiguous())
def f(x): measures[(1,)](x.contiguous())
def g(x): casts[(1,)](x.contiguous())
def h(x):
    for rows in range(1, 15):
        if x.shape[0] == rows: return idle[(1,)](x.contiguous())
    idle[(1, 70000 if x.element_size() == 2 else 1)](x.contiguous())
"""


def test_so_is_one_that_only_a_heuristic_a_pruner_a_kernel_or_a_late_path_depends_on(needs_of):
    *needs, late = needs_of(HIDDEN_GUESSES)
    dtype, variable = ["x holds float32"], ["the environment variable WIDE_GRID is not set"]
    assert needs == [dtype, ["x is aligned to 256 bytes"], variable, dtype, dtype, dtype, dtype, []]
    assert dtype[0] in late


LAUNCHERS = """
def plain(x): pass
called, with_options = triton.jit(plain), triton.jit(do_not_specialize=["x"])(plain)
def by_call(x): called[(1, 70000)](x)
def by_options(x): with_options[(1, 70000)](x)
def nested(x):
    @triton.jit
    def own(x): pass
    own[(1, 70000)](x)
class Layer(torch.nn.Module):
    @triton.jit
    def member(x): pass
    def forward(self, x): idle[(1, 70000)](x)
    def hidden(self, x): self.member[(1, 70000)](x)
    chosen = idle
    def by_attribute(self, x): self.chosen[(1, 70000)](x)
    def passes_on(self, x): nested(x)
"""


def test_no_launch_is_passed_over_for_the_way_its_kernel_is_made(write, guardproof):
    source = write("made.py", IDLE + LAUNCHERS)
    results = json.loads(guardproof("scan", source, "--run-python", "--format=json").stdout)["results"]
    verdicts = dict.fromkeys(("by_call", "by_options", "nested"), "refuted")
    verdicts |= dict.fromkeys(("Layer.forward", "Layer.hidden", "Layer.by_attribute"), "unknown")
    assert {each["entry"]: each["verdict"] for each in results} == verdicts
    said = guardproof("scan", source, "--run-python").stdout
    assert "Layer.forward needs an object" in said and "Layer.member" in said


def test_a_proof_from_recorded_calls_says_what_it_takes_of_the_environment(write, guardproof):
    write("ops.py", IDLE + "def run(x): idle[(1, 70000 if os.getenv('WIDE_GRID') else 1)](x)")
    calls = write("use.py", "import torch, ops\nops.run(torch.ones(3))")
    guardproof("record", "--", sys.executable, calls, TRITON_INTERPRET="1")
    done = guardproof("scan", "ops.py", "--run-python", "--calls", "calls.jsonl")
    assert done.returncode == 0 and "the environment variable WIDE_GRID is not set" in done.stdout


def test_so_is_the_environment_that_the_import_reads(needs_of):
    source = "WIDE = os.getenv('WIDE_GRID')\ndef run(x): idle[(1, 70000 if WIDE else 1)](x.contiguous())\n"
    assert needs_of(source) == [["the environment variables that the import reads are as in this scan"]]


def test_recorded_calls_give_the_spec_and_the_distance(project, write, guardproof):
    calls = """
        import torch, ops
        for rows, cols in ((2, 5), (8, 3), (4, 7)):
            ops.scale(torch.ones(rows, cols, dtype=torch.float16), torch.ones(cols))
    """
    done = guardproof("record", "--", sys.executable, write("use.py", calls), TRITON_INTERPRET="1")
    assert done.returncode == 0 and "3 calls added" in done.stderr
    first = json.loads((project / "calls.jsonl").read_text().splitlines()[0])
    assert first["function"]["name"] == "scale" and first["arguments"]["x"]["shape"] == [2, 5]
    done = guardproof("scan", ".", "--run-python", "--calls", "calls.jsonl")
    assert "launch: grid y = 65536" in done.stdout and "8,192 times the largest rows" in done.stdout
    done = guardproof("init", "ops.py", "--entry", "scale", "--run-python", "--calls", "calls.jsonl")
    written = done.stdout + "".join(each.read_text() for each in project.glob("*.toml"))
    assert 'x = { shape = ["rows", "cols"], dtype = "float16" }' in written
