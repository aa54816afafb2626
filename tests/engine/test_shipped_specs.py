"""Every seed, field case and idiom: the bug is found, and its fix is proved."""

from pathlib import Path

import pytest
from verdicts import check_spec_file

from verifier.run.discovery import specs_in

ROOT = Path(__file__).parents[2]
SPECS = [path for group in ("seeds", "field", "jit", "idioms") for path in specs_in(ROOT / "specs" / group)]


@pytest.mark.parametrize("path", SPECS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_spec_gets_the_verdict_that_it_expects_and_its_name_says(path):
    report = check_spec_file(path)
    assert report.passed
    assert bool(report.results[0].expect) == (path.stem not in ("after", "safe"))


def test_every_seed_is_in_the_docs():
    page = (ROOT / "docs" / "shipped-bugs.md").read_text()
    assert [seed.name for seed in (ROOT / "specs" / "seeds").iterdir() if f"`{seed.name}`" not in page] == []
