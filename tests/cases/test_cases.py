"""Each folder with an `expected.json` holds one source, and a spec for each of its variants."""

import json
from pathlib import Path

import pytest

import verifier
from verifier.report import text

HELPERS = {"min": min, "max": max, "abs": abs, "cdiv": lambda a, b: -(-a // b)}
VARIANTS = [
    pytest.param(path.with_name(f"{name}.toml"), expected, id=f"{path.parts[-3]}/{path.parent.name}/{name}")
    for path in sorted(Path(__file__).parent.rglob("expected.json"))
    for name, expected in json.loads(path.read_text())["variants"].items()
]


@pytest.mark.parametrize(("spec", "expected"), VARIANTS)
def test_the_verdict_is_the_expected_one(spec, expected):
    report = verifier.check(spec, timeout=120)
    assert {result.verdict for result in report.results} == {expected["verdict"]}, text.render(report)
    if expected["verdict"] == "refuted":
        assert any(
            finding.kind in expected["kinds"]
            and eval(expected["witness_satisfies"], HELPERS | dict(finding.witness))
            for result in report.results
            for finding in result.findings
        ), text.render(report)
