"""Reads the marks in a file of sources/ as findings, each with a size nearby that is safe."""

import re
from pathlib import Path

from verifier.results import FaultyAccess, Finding, Kind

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
    for line, text in enumerate(source.read_text().splitlines(), start=1):
        for which, kind, bad, good in re.findall(r"(\d+) ([a-z-]+) (\d+) (\d+)", text.partition("//")[2]):
            witness = {"which": int(which), "n": int(bad)}
            access = _ACCESSES.get(int(which)) if source == SOURCE else None
            finding = Finding(Kind(kind), str(source), line, 0, "", witness, access=access)
            marked.append((finding, witness | {"n": int(good)}))
    return sorted(marked, key=lambda pair: pair[1]["which"])
