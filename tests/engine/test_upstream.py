"""The quickest spec of each library. `guardproof check specs/upstream` runs them all."""

from pathlib import Path

import pytest

from verifier.engine import verify
from verifier.spec import load

UPSTREAM = Path(__file__).resolve().parents[2] / "specs" / "upstream"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ck/magic_division", []),
        ("ck/magic_division_beyond", ["assertion"]),
        ("cutlass/gemv", ["launch"]),
        ("flashinfer/rmsnorm_realistic", []),
    ],
)
def test_unmodified_library_code_gets_its_verdict(faults, name, expected):
    if not (UPSTREAM / ".cache" / name.partition("/")[0]).is_dir():
        pytest.skip("run specs/upstream/prepare.py first")
    result, _ = verify(load(UPSTREAM / f"{name}.toml"), {})
    assert [kind for kind, _ in faults(result)] == expected
