"""Every seed and field case: the bug is found, and its fix is proved."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

import verifier
from verifier.report import text
from verifier.run.discovery import specs_in

ROOT = Path(__file__).parents[2]
SPECS = [path for group in ("seeds", "field", "jit") for path in specs_in(ROOT / "specs" / group)]


@pytest.fixture(scope="module")
def fresh_process():
    """As a user's is. Other tests leave terms in this one, and their numbering steers the search."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("path", SPECS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_verdict_is_the_one_that_the_name_says(path, fresh_process):
    report = fresh_process.submit(verifier.check, path, timeout=300).result()
    verdict = {"before": "refuted", "partial": "refuted", "after": "proved", "safe": "proved"}[path.stem]
    assert (report.passed, {result.verdict for result in report.results}) == (True, {verdict}), text.render(
        report
    )


def test_every_seed_is_in_the_docs():
    page = (ROOT / "docs" / "seeds.md").read_text()
    assert [seed.name for seed in (ROOT / "specs" / "seeds").iterdir() if f"`{seed.name}`" not in page] == []
