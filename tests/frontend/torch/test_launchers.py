"""Entries that take tensors, from the spec to the verdict and its replay."""

from pathlib import Path

import pytest

from verifier import spec as specs
from verifier.engine import verify
from verifier.entry.builds import compile_spec
from verifier.entry.run import run_program
from verifier.errors import InputError
from verifier.replay.cases import Limits
from verifier.replay.outcomes import ReplayOutcome
from verifier.replay.plan import plan_findings, run_on_cpu
from verifier.results import Kind, Result, Verdict
from verifier.terms import arena

SOURCE = Path(__file__).parent / "sources" / "extension.cu"
SCALE = """
free = ["rows", "hidden", "pitch"]
positive = ["rows", "hidden"]
assume = ["hidden <= pitch <= 2**20"]
[tensors]
x = { shape = ["rows", "hidden"], strides = ["pitch", 1], dtype = "bfloat16" }
out = { shape = ["rows", "hidden"], dtype = "x", written = true }
bias = { shape = ["hidden"], dtype = "x", optional = true }
"""
SUMS = """
free = ["rows", "cols"]
positive = ["rows", "cols"]
[objects]
rounding = ["up", "down"]
[tensors]
x = { shape = ["rows", "cols"], dtype = "float16" }
sums = { shape = ["rows"], dtype = "x", allocation = 1, written = true }
"""
IDS = """
free = ["n"]
positive = ["bins"]
[tensors]
ids = { shape = ["n"], dtype = "int64", values = "0 <= value < bins" }
"""


def written(folder: Path, entry: str, text: str) -> specs.Spec:
    path = folder / "spec.toml"
    path.write_text(f'source = "{SOURCE}"\nentry = "{entry}"\n{text}')
    return specs.load(path)


def results_of(spec: specs.Spec) -> list[Result]:
    return [verify(spec, instance)[0] for instance in specs.instances(spec)]


def line_of(comment: str) -> int:
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(comment))


def outcomes(spec: specs.Spec, result: Result) -> list[ReplayOutcome]:
    return [each.outcome for plan in plan_findings(spec, [result], Limits()) for each in run_on_cpu(plan)]


def test_a_strided_launcher_with_an_optional_bias_is_proved(tmp_path: Path) -> None:
    (result,) = results_of(written(tmp_path, "scale_wide", SCALE))
    assert (result.verdict, result.entry) == (Verdict.PROVED, "scale_wide")
    assert any("max_dim = 2147483647" in line for line in result.assumptions)


def test_max_dim_bounds_a_dimension_and_never_a_product(tmp_path: Path) -> None:
    (result,) = results_of(written(tmp_path, "scale_narrow", f"max_dim = 65536\n{SCALE}"))
    (finding,) = result.findings
    assert (finding.kind, finding.line) == (Kind.OVERFLOW, line_of("// row offset"))
    assert finding.witness.keys() == {"rows", "hidden", "pitch"}
    assert finding.witness["rows"] <= 65536
    assert {place.file for place in finding.stack} == {str(SOURCE)}


def test_a_larger_max_dim_shows_the_narrowing(tmp_path: Path) -> None:
    text = SCALE.replace('assume = ["hidden <= pitch <= 2**20"]', 'max_dim = "2**32"\nassume = ["rows == 1"]')
    (result,) = results_of(written(tmp_path, "scale_wide", text))
    assert Kind.NARROWING in {finding.kind for finding in result.findings}
    assert all(finding.witness["hidden"] >= 2**31 for finding in result.findings)


def test_views_and_copies_keep_their_sizes(tmp_path: Path) -> None:
    text = """free = ["a", "b", "c"]\npositive = ["a", "b", "c"]\n[tensors]
    x = { shape = ["a", "b", "c"], dtype = "float16", read = true }
    y = { shape = ["a", "b", "c"], dtype = "x", allocation = 1, written = true }"""
    assert [each.verdict for each in results_of(written(tmp_path, "scale_any", text))] == [Verdict.PROVED]


def test_a_dtype_that_no_dispatch_takes_is_rejected(tmp_path: Path) -> None:
    text = 'must_accept = "rows == 1"\n' + SCALE.replace('"bfloat16"', '"float32"')
    (result,) = results_of(written(tmp_path, "scale_wide", text))
    assert [(each.clause, each.file) for each in result.findings] == [("must_accept", str(SOURCE))]


def test_a_returned_tensor_that_is_not_all_written_is_found_and_replayed(tmp_path: Path) -> None:
    spec = written(tmp_path, "row_sums", SUMS)
    up, down = results_of(spec)
    assert (up.instance, up.verdict) == ({"rounding": "up"}, Verdict.PROVED)
    assert [(each.kind, each.line, each.witness) for each in down.findings] == [
        (Kind.UNCOVERED, line_of("// the only store"), {"rows": 257, "cols": 1})
    ]
    assert outcomes(spec, down) == [ReplayOutcome.REPRODUCED]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('["rows"]', '["cols"]', "not what the spec gives it"),
        ("allocation = 1", "allocation = 2", "a return"),
    ],
)
def test_an_allocation_unlike_the_declared_one_is_unknown(
    tmp_path: Path, old: str, new: str, reason: str
) -> None:
    text = SUMS.replace('["up", "down"]', '"up"').replace(old, new)
    (result,) = results_of(written(tmp_path, "row_sums", text))
    assert result.verdict is Verdict.UNKNOWN
    assert reason in result.undecided[0].reason


def test_an_optional_integer_is_tried_both_ways_behind_a_guard(tmp_path: Path) -> None:
    head = 'guard = "can_count"\nassume = ["bins <= 1000", "-1 <= spare <= 1"]'
    spec = written(tmp_path, "histogram", head + IDS)
    (result,) = results_of(spec)
    (finding,) = result.findings
    assert (finding.kind, finding.line) == (Kind.OUT_OF_BOUNDS, line_of("// indexed by contents"))
    assert finding.witness == {"bins": 1, "spare": -1, "has_spare": 1, "n": 1}
    assert outcomes(spec, result) == [ReplayOutcome.REPRODUCED]


def test_an_operator_that_is_not_modelled_is_unknown_and_no_rejection(tmp_path: Path) -> None:
    (result,) = results_of(written(tmp_path, "rolled_histogram", f'must_accept = "n >= 1"{IDS}'))
    assert result.verdict is Verdict.UNKNOWN
    assert any("PyTorch's roll" in each.reason and each.file == str(SOURCE) for each in result.undecided)


def test_lists_dtypes_and_scalars_reach_the_entry(tmp_path: Path) -> None:
    text = """free = ["h", "w"]\nmust_accept = "1 <= h <= 9 and 1 <= w <= 9 and w % 2 == 0"\n[objects]
    size = { items = ["h", "w"] }\ndtype = "half"\nvalue = "float"\ngenerator = "None"\n"""
    (result,) = results_of(written(tmp_path, "filled", text))
    assert [each.witness for each in result.findings] == [{"h": 1, "w": 2}]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (", optional = true", "", "'bias' is optional in scale_wide; add optional = true"),
        ("bias =", "bais =", "'bais' is no parameter of scale_wide; did you mean 'bias'"),
        ("out =", "# out =", "'out' of scale_wide is .*; give its shape and dtype in"),
    ],
)
def test_a_spec_that_does_not_fit_the_entry_says_how(
    tmp_path: Path, old: str, new: str, problem: str
) -> None:
    with pytest.raises(InputError, match=problem):
        results_of(written(tmp_path, "scale_wide", SCALE.replace(old, new)))


def test_a_launch_records_whether_a_device_was_chosen(tmp_path):
    (tmp_path / "guards.cu").write_text(
        """#include <c10/cuda/CUDAGuard.h>
        __global__ void k() {}
        void run(bool some) {
          { c10::InferenceMode mode(true); k<<<1, 1>>>(); }
          { at::cuda::CUDAGuard guard(0); k<<<1, 1>>>(); }
          k<<<1, 1>>>();
          if (some) cudaSetDevice(0);
          k<<<1, 1>>>();
          cudaSetDevice(0);
          k<<<1, 1>>>();
        }"""
    )
    (tmp_path / "spec.toml").write_text('source = "guards.cu"\nentry = "run"')
    spec = specs.load(tmp_path / "spec.toml")
    with arena.arena():
        launches = run_program(spec, {}, compile_spec(spec, {})).trace.dispatches
    assert [each.is_device_chosen for each in launches] == [False, True, False, False, True]


def test_an_index_in_a_float_replays_among_allowed_values(tmp_path):
    (tmp_path / "spec.toml").write_text(
        f"""source = "{Path(__file__).parent / "contents.cu"}"
        entry = "an_index_that_may_be_one_too_far"
        [tensors]
        images = {{ shape = [4], dtype = "float32" }}
        boxes = {{ shape = [9, 5], dtype = "float32", values = "column != 0 or 2 <= value <= 100" }}"""
    )
    spec = specs.load(tmp_path / "spec.toml")
    (result,) = results_of(spec)
    assert [each.kind for each in result.findings] == [Kind.OUT_OF_BOUNDS]
    assert outcomes(spec, result) == [ReplayOutcome.REPRODUCED]
