"""What a wrapper does to memory, and its launches."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from verifier.frontend.triton.numbers import Computation
from verifier.frontend.triton.paths import Block, Event
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import Poly

Memory = str | int  # a tensor of the spec, or the number of an allocation


class Address(NamedTuple):
    memory: Memory
    offset: Poly  # in bytes


class Scalar(NamedTuple):
    value: Poly | Computation
    type: str
    is_signed: bool = True


@dataclass(frozen=True)
class Allocate(Event):
    memory: int
    size: Poly  # in bytes, as are the others


@dataclass(frozen=True)
class Fill(Event):
    start: Address
    size: Poly
    is_zero: bool  # else the bytes are not computed


@dataclass(frozen=True)
class Read(Event):
    start: Address
    size: Poly


@dataclass(frozen=True)
class Load(Event):
    variable: Variable
    address: Address
    type: str
    is_signed: bool


@dataclass(frozen=True)
class Store(Event):
    address: Address
    value: Scalar


@dataclass(frozen=True)
class Repeat(Event):
    counter: Variable
    count: Poly
    body: Block


@dataclass(frozen=True)
class Launch(Event):
    kernel: str
    grid: tuple[Poly, Poly, Poly]
    threads: Poly
    arguments: tuple[Address | Scalar, ...]


@dataclass(frozen=True)
class Result(Event):
    """A tensor of the spec is returned. It stands for the allocation if it can, and else `copy` runs."""

    name: str
    memory: Memory | None
    copy: Block
