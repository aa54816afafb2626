"""Launchers that take lists of tensors."""

from pathlib import Path

import pytest

from verifier import spec as specs
from verifier.engine import verify
from verifier.errors import InputError

SOURCE = Path(__file__).parent / "sources" / "styles.cu"
HEAD = 'free = ["n", "m"]\npositive = ["n", "m"]\nmax_dim = 4096\n[tensors]\n'
PAIR = """
a = { shape = ["n"], dtype = "float32", written = true }
b = { shape = ["m"], dtype = "float32" }
[objects]
"""


@pytest.fixture
def check(write):
    def check(entry: str, text: str):
        path = write("spec.toml", f'source = "{SOURCE}"\nentry = "{entry}"\n{HEAD}{text}')
        return verify(specs.load(path), {})[0]

    return check


def test_each_tensor_of_a_list_is_its_own_buffer(check):
    (finding,) = check("clear_like_first", PAIR + 'all = { tensors = ["a", "b"] }').findings
    assert (finding.access.buffer, finding.witness) == ("b", {"n": 2, "m": 1})


@pytest.mark.parametrize(
    ("listed", "problem"),
    [
        ('tensors = ["a", "c"]', "lists 'c', which is not in"),
        ('tensors = ["a", "a"]', "lists 'a' a second time"),
        ('tensors = ["a"], items = [1]', "both 'items' and 'tensors'"),
        ('tensors = ["a", ["b"]]', "objects.all.tensors"),
    ],
)
def test_a_wrong_list_names_its_cause(check, listed, problem):
    with pytest.raises(InputError, match=problem):
        check("clear_like_first", PAIR + f"all = {{ {listed} }}")
