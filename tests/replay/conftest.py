import contextlib

import pytest

from verifier.replay.oracle import Oracle
from verifier.spec import load


@pytest.fixture
def spec_of(write):
    """Write a source and a spec whose entry is `run`, and load the spec."""

    def spec_of(source: str, settings: str = "", suffix: str = "cu"):
        write(f"kernel.{suffix}", source)
        return load(write("spec.toml", f'source = "kernel.{suffix}"\nentry = "run"\n{settings}'))

    return spec_of


@pytest.fixture
def oracle_of(spec_of):
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Oracle(spec_of(*arguments, **options)))
