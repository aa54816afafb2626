"""Launchers that use PyTorch's operators, lists of tensors, autograd, the stable ABI or Thrust."""

from pathlib import Path

import pytest

from verifier import spec as specs
from verifier.engine import verify
from verifier.errors import InputError
from verifier.results import Kind, Verdict

SOURCES = Path(__file__).parent / "sources"
HEAD = 'free = ["n", "m"]\npositive = ["n", "m"]\nmax_dim = 4096\n[tensors]\n'
IDS = """
ids = { shape = ["n"], dtype = "int64", values = "0 <= value < m" }
y = { shape = ["m"], dtype = "float32" }
"""
PAIR = """
a = { shape = ["n"], dtype = "float32", written = true }
b = { shape = ["m"], dtype = "float32" }
[objects]
"""


@pytest.fixture
def check(write):
    def check(entry: str, text: str, source: str = "styles.cu", head: str = HEAD):
        path = write("spec.toml", f'source = "{SOURCES / source}"\nentry = "{entry}"\n{head}{text}')
        return verify(specs.load(path), {})[0]

    return check


def test_the_results_of_operators_have_their_real_sizes(check):
    tensors = """
    x = { shape = ["n", 8], dtype = "float16", read = true }
    state = { shape = ["n", "m"], dtype = "x" }
    weights = { shape = ["2 * m", "m + 8"], dtype = "x" }
    bias = { shape = ["2 * m"], dtype = "x" }
    out = { shape = ["n", "m"], dtype = "x", allocation = 4, written = true }
    """
    assert check("cell", tensors).verdict is Verdict.PROVED


def test_indices_keep_their_values_through_sorts_and_copies(check):
    assert check("mark_sorted", IDS).verdict is Verdict.PROVED


def test_computed_indices_are_never_taken_as_safe(check):
    assert check("mark_computed", IDS).verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("entry", "kind", "witness"),
    [
        ("mark_first", Kind.OUT_OF_BOUNDS, {"n": 2, "m": 1}),
        ("select_from_itself", Kind.ASSERTION, {"n": 1, "m": 2}),
    ],
)
def test_an_index_out_of_range_is_found(check, entry, kind, witness):
    assert [(each.kind, each.witness) for each in check(entry, IDS).findings] == [(kind, witness)]


def test_each_tensor_of_a_list_is_its_own_buffer(check):
    (finding,) = check("clear_like_first", PAIR + 'all = { tensors = ["a", "b"] }').findings
    assert (finding.access.buffer, finding.witness) == ("b", {"n": 2, "m": 1})
    assert check("clear_groups", PAIR + 'groups = { tensors = [["a"], ["b"]] }').verdict is Verdict.PROVED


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


def test_the_stable_abi_is_read_like_the_other(check):
    tensors = """
    x = { shape = ["n", "m"], dtype = "float16" }
    y = { shape = ["n"], dtype = "float32", allocation = 1, written = true }
    """
    assert check("cleared", tensors).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("entry", "verdict", "comments"),
    [
        ("sound", Verdict.PROVED, []),
        ("too_long", Verdict.REFUTED, ["range"]),
        ("bad_functor", Verdict.REFUTED, ["functor"]),
        ("not_modelled", Verdict.UNKNOWN, []),
    ],
)
def test_thrusts_ranges_and_functors_are_checked(check, entry, verdict, comments):
    buffers = '[buffers]\nids = { size = "n", values = "0 <= value < m" }\ny = "m"'
    result = check(entry, buffers, "thrust.cu", 'positive = ["n", "m"]\n')
    lines = (SOURCES / "thrust.cu").read_text().splitlines()
    assert result.verdict is verdict
    assert [lines[each.line - 1].partition("// ")[2] for each in result.findings] == comments
