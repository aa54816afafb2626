"""What a spec says of tensors, and of the other objects that PyTorch passes to an extension."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.spec import Expression, Instance

DEFAULT_MAX_DIM = 2**31 - 1
MAX_RANK = 12  # as in guardproof/torch/shape.h
MAX_ALLOCATION = 32  # as in guardproof/torch/storage.h
ABSENT = "None"
# The keys that a tensor shares with a buffer.
CONTENT_KEYS = (
    "written",
    "read",
    "values",
    "sorted",
    "unique",
    "first",
    "last",
    "longest",
    "sum",
    "align",
    "pointee_bytes",
    "starts",
    "limit",
)

# Each dtype as Python names it, and its at::ScalarType.
DTYPES: Mapping[str, str] = {
    "bool": "Bool",
    "uint8": "Byte",
    "uint16": "UInt16",
    "uint32": "UInt32",
    "uint64": "UInt64",
    "int8": "Char",
    "int16": "Short",
    "int32": "Int",
    "int64": "Long",
    "float16": "Half",
    "bfloat16": "BFloat16",
    "float32": "Float",
    "float64": "Double",
    "complex64": "ComplexFloat",
    "complex128": "ComplexDouble",
    "float8_e4m3fn": "Float8_e4m3fn",
    "float8_e4m3fnuz": "Float8_e4m3fnuz",
    "float8_e5m2": "Float8_e5m2",
    "float8_e5m2fnuz": "Float8_e5m2fnuz",
    "float8_e8m0fnu": "Float8_e8m0fnu",
    "float4_e2m1fn_x2": "Float4_e2m1fn_x2",
}
DTYPE_ALIASES: Mapping[str, str] = {
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "short": "int16",
    "int": "int32",
    "long": "int64",
}


def canonical_dtype(word: str) -> str | None:
    word = word.removeprefix("torch.")
    return word if word in DTYPES else DTYPE_ALIASES.get(word)


@dataclass(frozen=True)
class WordChoice:
    """A word that is fixed, or that each instance chooses under `key`."""

    key: str
    words: tuple[str, ...]

    def made_in(self, instance: Instance) -> str:
        return str(instance.get(self.key, self.words[0]))


@dataclass(frozen=True)
class Tensor:
    shape: tuple[Expression, ...]
    dtype: WordChoice
    strides: tuple[Expression, ...] | None = None  # in elements; None when it is contiguous
    device: str = "cuda"
    optional: bool | None = None  # None when the spec does not say
    allocation: int | None = None  # it is no parameter, but the entry's allocation of this number
    is_flat: bool = False  # only its count of elements is stated


@dataclass(frozen=True)
class Items:
    """A list of integers, such as an IntArrayRef."""

    values: tuple[Expression, ...]


@dataclass(frozen=True)
class TensorList:
    """The names of declared tensors, or lists of them in turn."""

    members: tuple[str | TensorList, ...]

    @property
    def names(self) -> list[str]:
        return [name for each in self.members for name in ([each] if isinstance(each, str) else each.names)]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.members))}]"


def derived_name(owner: str, part: str, index: int = 0) -> str:
    """The adapter's parameter for one size, stride or item."""
    return f"guardproof_{part}_{index}_of_{owner}"
