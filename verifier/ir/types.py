"""LLVM's types, laid out for the module that uses them. Sizes and offsets are in bytes."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class VoidType:
    size: int = 0
    align: int = 1


@dataclass(frozen=True, slots=True)
class IntType:
    bits: int
    size: int
    align: int


@dataclass(frozen=True, slots=True)
class FloatType:
    name: str  # half, bfloat, float, double, x86_fp80 or fp128
    size: int
    align: int


@dataclass(frozen=True, slots=True)
class PointerType:
    size: int = 8
    align: int = 8


@dataclass(frozen=True, slots=True)
class ArrayType:
    element: Type
    count: int
    size: int
    align: int


@dataclass(frozen=True, slots=True)
class VectorType:
    element: Type
    count: int
    size: int
    align: int


@dataclass(frozen=True, slots=True)
class StructType:
    fields: tuple[Type, ...]
    offsets: tuple[int, ...]
    size: int
    align: int


Type = VoidType | IntType | FloatType | PointerType | ArrayType | VectorType | StructType


def has_array(type: Type) -> bool:
    return any(map(has_array, type.fields)) if isinstance(type, StructType) else isinstance(type, ArrayType)
