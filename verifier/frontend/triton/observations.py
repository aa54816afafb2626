"""What a run of a wrapper shows of the arguments that it expects. A scan guesses better from this."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple
from zlib import crc32

from verifier.results import Place
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, contained


class Returned(NamedTuple):
    """A tensor among what a wrapper returns."""

    elements: str  # their count
    dtype: str
    unwritten_from: int  # the line that allocates it, if only kernels can have filled it; else 0


@dataclass
class Observations:
    """Tensors are known by the spec's sizes in their shapes, since copies and views keep those."""

    current: ClassVar[Observations]

    is_probe: bool = False  # kernels are not compiled, and matrices must have two dimensions
    is_narrow: bool = False  # kernels are compiled only for integers of 32 bits
    denied: str = ""  # a tensor's method that answers as it would for a slice with gaps
    asked: dict[tuple[str, str], Place] = field(default_factory=dict)  # by the tensor and such a method
    launches: set[str] = field(default_factory=set)  # of a probe: each with its place and its numbers
    gaps: set[Place] = field(default_factory=set)  # where a path meets something that is not modelled
    dtype_test: Place | None = None  # where a kernel asks something of a dtype
    supposed: dict[str, tuple[Place, str]] = field(default_factory=dict)  # what no spec varies, with a check
    spell: Callable[[Poly], str] | None = None  # gives `returned` its counts
    returned: list[tuple[Returned | None, ...]] = field(default_factory=list)  # on each path
    steps: int = 0  # the calls on this path
    recent: list[str] = field(default_factory=list)  # the sizes of the tensors on this path, by last use
    progress: int = 0  # the most calls on one path that did not get through
    blamed: list[str] = field(default_factory=list)  # `recent` at the end of that path
    problem: tuple[Place, str] | None = None  # and what ended it
    launching: int = 0  # the paths that launch a kernel and return
    is_launching: bool = False
    shaped: Counter[tuple[str, ...]] = field(default_factory=Counter)  # reads of a shape past its first size
    strided: set[tuple[str, ...]] = field(default_factory=set)  # the shapes whose first stride is read
    checked: set[str] = field(default_factory=set)  # the tensors that are tested for contiguity
    passed: dict[str, Place] = field(default_factory=dict)  # the tensors that a kernel gets, and where
    used: set[str] = field(default_factory=set)  # the sizes that reach a launch
    paired: list[tuple[str, str, Place]] = field(default_factory=list)  # sizes that an operator lines up

    def suppose(self, text: str, place: Place, check: str = "") -> None:
        self.supposed.setdefault(text, (place, check))

    def touch(self, sizes: Iterable[Poly]) -> None:
        names = names_in(sizes)
        self.recent = [*names, *(each for each in self.recent if each not in names)]


def names_in(terms: Iterable[Poly]) -> tuple[str, ...]:
    found = (sorted(x.name for x in contained(term) if isinstance(x, Variable)) for term in terms)
    return tuple(name for names in found for name in names)


def fingerprint(term: Poly) -> tuple[list[str], int]:
    """Its words, and its value at one size. Another run may write the same term in another order."""
    model = Model(default=lambda atom: 1000 + crc32(getattr(atom, "name", "").encode()) % 1000)
    return sorted(re.findall(r"\w+|\S", str(term))), model.value(term)
