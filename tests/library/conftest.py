from textwrap import dedent

import pytest

from verifier.engine import verify
from verifier.spec import load


@pytest.fixture
def spec_of(write):
    """Write a source and a spec whose entry is `run`, unless the spec names another."""

    def spec_of(code: str, settings: str = "", suffix: str = "cu"):
        write(f"code.{suffix}", code)
        entry = "" if "entry =" in settings else 'entry = "run"\n'
        return load(write("spec.toml", f'source = "code.{suffix}"\n{entry}{dedent(settings)}'))

    return spec_of


@pytest.fixture
def check(spec_of):
    return lambda *arguments, **options: verify(spec_of(*arguments, **options), {})[0]


@pytest.fixture
def faults():
    """The kind and the witness of each finding of a result in which nothing is undecided."""

    def faults(result):
        assert not result.undecided
        assert result.verdict == ("refuted" if result.findings else "proved")
        return [(str(finding.kind), dict(finding.witness)) for finding in result.findings]

    return faults
