"""Our headers answer as PyTorch's do. Set TORCH_PYTHON to a Python that has PyTorch to run this."""

import os
import subprocess
from pathlib import Path

import pytest

from verifier.frontend import toolchain

SOURCE = Path(__file__).parent / "sources" / "answers.cpp"
CHAINS = 20_000


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif("TORCH_PYTHON" not in os.environ, reason="TORCH_PYTHON is not set")
def test_random_chains_of_operations_give_the_same_answers(tmp_path: Path) -> None:
    torch = Path(
        output_of(os.environ["TORCH_PYTHON"], "-c", "import torch; print(torch.__path__[0])").strip()
    )
    libraries = (f"-L{torch}/lib", f"-Wl,-rpath,{torch}/lib", "-ltorch_cpu", "-lc10")
    output_of("c++", "-std=c++20", "-w", f"-I{torch}/include", SOURCE, *libraries, "-o", tmp_path / "real")
    headers = ("-ivfsoverlay", toolchain.FORWARDERS, f"-idirafter{toolchain.HEADERS}")
    output_of(toolchain.zig(), "c++", "-std=c++17", "-w", *headers, SOURCE, "-o", tmp_path / "ours")

    real, ours = (output_of(tmp_path / name, str(CHAINS)).splitlines() for name in ("real", "ours"))
    assert len(real) == len(ours) > CHAINS
    # A chain that ends at something that is not modelled must agree up to there.
    different = [
        (theirs, mine)
        for theirs, mine in zip(real, ours, strict=True)
        if theirs != mine and not (mine.endswith(" unmodelled") and theirs.startswith(mine[:-11]))
    ]
    assert different[:3] == []
    operators = [line.startswith("operator") for line in ours if line.endswith(" unmodelled")]
    assert operators.count(False) < CHAINS // 20
    assert operators.count(True) < CHAINS // 8
