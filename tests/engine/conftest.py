import re
from textwrap import dedent

import pytest

import verifier

HEADERS = "".join(f"#include <{name}>\n" for name in ("cuda_runtime.h", "cassert", "climits", "cstdint"))


@pytest.fixture
def check(write):
    """Check a source whose entry is `run`. The spec's lines are separated by `;`."""

    def check(source, spec=""):
        write("a.cu", HEADERS + dedent(source))
        lines = ['source = "a.cu"', 'entry = "run"', *map(str.strip, spec.split(";"))]
        (result,) = verifier.check(write("a.toml", "\n".join(lines)), timeout=120).results
        assert result.error is None
        return result

    return check


@pytest.fixture
def as_marked(check):
    """Assert that the findings are those that `// kind` comments mark, and that the rest is proved."""

    def as_marked(source, spec=""):
        lines = enumerate((HEADERS + dedent(source)).splitlines(), start=1)
        marks = {(kind, number) for number, line in lines for kind in re.findall(r"// ([a-z-]+)", line)}
        result = check(source, spec)
        assert result.undecided == ()
        assert {(each.kind, each.line) for each in result.findings} == marks, result.findings
        assert result.verdict == ("refuted" if marks else "proved")
        return result

    return as_marked
