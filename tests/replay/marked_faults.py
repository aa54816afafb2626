"""Reads the marks in a file of sources/ as findings, each with a size nearby that is safe."""

from pathlib import Path

from verdicts import read_marks

from verifier.results import FaultyAccess, Finding

SPEC = Path(__file__).resolve().parent / "sources" / "faults.toml"
SOURCE = SPEC.with_suffix(".cu")

# The vendor's build needs to know which end of a buffer to fence.
_ACCESSES = {
    10: FaultyAccess("x", "write", 32, 4, 32),
    11: FaultyAccess("x", "read", -4, 4, 32),
    14: FaultyAccess("'local'", "read", 16, 4, 16),
    15: FaultyAccess("shared memory 'tile'", "read", 128, 4, 128),
}


def marked_faults(source: Path = SOURCE) -> list[tuple[Finding, dict[str, int]]]:
    marked = []
    for mark in read_marks(source.read_text()):
        (kind,) = mark.kinds
        access = _ACCESSES.get(mark.witness["which"]) if source == SOURCE else None
        marked.append((Finding(kind, str(source), mark.line, 0, "", mark.witness, access=access), mark.safe))
    return sorted(marked, key=lambda pair: pair[1]["which"])
