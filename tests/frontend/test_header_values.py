"""Runs the bundled headers natively, to check what they compute."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from verifier.replay.oracle import Oracle
from verifier.spec import Spec


@pytest.fixture(scope="module")
def oracle() -> Iterator[Oracle]:
    source = Path(__file__).with_name("values.cu")
    with Oracle(Spec(path=source, source=source, entry="run", target="sm_90")) as oracle:
        yield oracle


@pytest.mark.parametrize("which", range(4), ids=["reductions", "scans", "moves", "conversions"])
def test_the_headers_compute_what_the_vendors_document(oracle: Oracle, which: int) -> None:
    assert [fault.kind for fault in oracle.run({"which": which, "error": 1}).faults][:1] == ["assertion"]
    seen = oracle.run({"which": which, "error": 0})
    assert not seen.faults and not seen.reason
