"""How `[tensors]` is read."""

from pathlib import Path

import pytest

from verifier import spec as specs
from verifier.errors import InputError

HEAD = 'source = "op.cu"\nentry = "op"\nfree = ["n", "m"]\n'
SOURCE = """#include <torch/all.h>
void op(torch::Tensor& out,  // [tokens, width / 2]
        const at::Tensor& x,  // [..., width]
        std::optional<const at::Tensor>& unused, const std::string& mode, int64_t width,
        at::TensorList parts) {}
"""


def loaded(folder: Path, text: str) -> specs.Spec:
    (folder / "op.cu").write_text(SOURCE)
    (folder / "op.toml").write_text(text)
    return specs.load(folder / "op.toml")


def test_tensors_that_share_a_dtype_share_its_instances(tmp_path: Path) -> None:
    text = """[tensors]
    out = { shape = ["n"], dtype = "x" }
    x = { shape = ["n"], dtype = ["half", "torch.bfloat16", "float16"] }"""
    spec = loaded(tmp_path, HEAD + text)
    assert specs.instances(spec) == [{"x.dtype": "float16"}, {"x.dtype": "bfloat16"}]
    assert spec.tensors["out"].dtype.made_in({"x.dtype": "bfloat16"}) == "bfloat16"


def test_a_base_file_sets_max_dim_and_a_later_shape_replaces_an_earlier(tmp_path: Path) -> None:
    base = 'max_dim = "2**10"\n[tensors]\nx = { shape = ["n"], dtype = "int8" }'
    (tmp_path / "base.toml").write_text(base)
    spec = loaded(tmp_path, f'extends = "base.toml"\n{HEAD}[tensors]\nx = {{ shape = ["m + 1", 3] }}')
    size = spec.buffers["x"].size
    assert size and specs.evaluate(size, {"m": 4}) == 15
    allowed = [m for m in range(-5, 2000) if all(specs.evaluate(each, {"m": m}) for each in spec.assume)]
    assert allowed == list(range(-1, 1024))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('x = { dtype = "int8" }', "'tensors.x' needs 'shape'"),
        ("x = { shape = [1] }", "'tensors.x' needs 'dtype'"),
        ('x = { shape = "n", dtype = "int8" }', "must be a list"),
        ('x = { shape = [1], dtype = "flaot16" }', "did you mean 'float16'"),
        ("x = { shape = [1], dtype = [] }", "is empty"),
        ('x = { shape = [1], dtype = "x" }', "cycle: x -> x"),
        ('x = { shape = [1, 2], strides = [1], dtype = "int8" }', "2 sizes in 'shape' but 1 in 'strides'"),
        (f'x = {{ shape = {[1] * 13}, dtype = "int8" }}', "at most 12 dimensions"),
        ('x = { shape = [1], dtype = "int8", allocation = 33 }', "at most 32"),
        ('x = { shape = [1], dtype = "int8" }\n[buffers]\nx = 1', "declared in two tables"),
    ],
)
def test_a_wrong_declaration_names_its_line(tmp_path: Path, text: str, problem: str) -> None:
    with pytest.raises(InputError, match=f"op.toml:5: .*{problem}"):
        loaded(tmp_path, f"{HEAD}[tensors]\n{text}")
