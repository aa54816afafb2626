"""Prints, for each spec that is named, the prover's steps and a digest of the whole result."""

import hashlib
import sys
from pathlib import Path
from unittest.mock import patch

from verifier.decide.steps import Steps
from verifier.engine import verify
from verifier.spec import instances, load


def fingerprint(path: Path) -> str:
    provers, start = [], Steps.__init__

    def noted(prover: Steps) -> None:
        start(prover)
        provers.append(prover)

    spec = load(path)
    with patch.object(Steps, "__init__", noted):
        result, _ = verify(spec, instances(spec)[0])
    digest = hashlib.sha256(repr(result).encode()).hexdigest()[:16]
    return f"{path.parent.name}/{path.stem} {result.verdict} {sum(each.steps for each in provers)} {digest}"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(fingerprint(Path(name)))
