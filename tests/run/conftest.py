import pytest


@pytest.fixture
def spec(write):
    """Write a source for the fake engine, and a spec of it."""

    def spec(source: str = "", keys: str = "", name: str = "a"):
        stem = write(f"{name}.cu", source).stem
        return write(f"{name}.toml", f'source = "{stem}.cu"\nentry = "f"\n{keys}\n')

    return spec
