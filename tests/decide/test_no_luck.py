"""A check does not depend on what ran before it, on hashing, or on how its input happens to be spelled.

`METAMORPHIC_SEEDS=3` tries every shipped spec with three seeds, and not a sample with one.
"""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from decide import fingerprints
from decide.variants import CHANGES, variant

from verifier.engine import verify
from verifier.run.discovery import specs_in
from verifier.spec import instances, load

SHIPPED = Path(__file__).parents[2] / "specs"
SPECS = [path for group in ("seeds", "field", "idioms") for path in specs_in(SHIPPED / group)]
SEEDS = int(os.environ.get("METAMORPHIC_SEEDS", "0"))
HARD = [  # long searches for a proof, the solver, loops, and witnesses that are shrunk
    SHIPPED / f"{name}.toml"
    for name in (
        "field/safe_im2col_padded/safe",
        "seeds/split_k_zero/before",
        "idioms/gcd_vectors/safe",
        "field/nms_mask_size_overflow/before",
    )
]


def name_of(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def in_a_new_process(paths: list[Path], hash_seed: int) -> list[str]:
    command = [sys.executable, "-P", fingerprints.__file__, *map(str, paths)]
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    return subprocess.check_output(command, env=environment, text=True).splitlines()


def test_a_check_takes_the_same_steps_in_a_fresh_process_and_after_many_others():
    fresh = [line for seed, path in enumerate(HARD) for line in in_a_new_process([path], seed)]
    assert all(int(line.split()[2]) > 100 for line in fresh), fresh
    for path in Random(0).sample(specs_in(SHIPPED / "idioms"), 8):
        fingerprints.fingerprint(path)
    assert [fingerprints.fingerprint(path) for path in HARD] == fresh
    assert in_a_new_process(HARD[::-1], 99) == fresh[::-1]


def verdicts(path: Path) -> list[tuple[str, set[str]]]:
    spec = load(path)
    results = (verify(spec, instance)[0] for instance in instances(spec))
    return sorted(((each.verdict, {finding.kind for finding in each.findings}) for each in results), key=str)


@pytest.mark.parametrize("change", CHANGES)
def test_one_change_of_spelling_keeps_a_hard_proof(change, tmp_path):
    assert verdicts(variant(HARD[0], (change,), 0, tmp_path / "copy")) == [("proved", set())]


@pytest.mark.parametrize("seed", range(SEEDS or 1))
@pytest.mark.parametrize("path", SPECS if SEEDS else Random(0).sample(SPECS, 10), ids=name_of)
def test_all_changes_of_spelling_together_keep_the_verdict(path, seed, tmp_path):
    assert verdicts(variant(path, CHANGES, seed, tmp_path / "copy")) == verdicts(path)
