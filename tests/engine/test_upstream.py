"""The quickest spec of each library. `guardproof check specs/upstream` runs them all."""

from pathlib import Path

import pytest
from verdicts import assert_met, read_expectation

from verifier.engine import verify
from verifier.spec import load

UPSTREAM = Path(__file__).resolve().parents[2] / "specs" / "upstream"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ck/magic_division", "proved"),
        ("ck/magic_division_beyond", "refuted wrap"),
        ("cutlass/gemv", "refuted launch"),
        ("ggml/pad_circular", "refuted out-of-bounds"),
        ("flashinfer/rmsnorm_realistic", "proved"),
        ("mmcv/roi_align", "proved"),
    ],
)
def test_unmodified_library_code_gets_its_verdict(name, expected):
    if not (UPSTREAM / ".cache" / name.partition("/")[0]).is_dir():
        pytest.skip("run specs/upstream/prepare.py first")
    result, _ = verify(load(UPSTREAM / f"{name}.toml"), {})
    assert_met(read_expectation(f"//= {expected}"), [result])
    assert len(result.findings) <= 1
