"""The three ways in which deciding a goal can end."""

from __future__ import annotations

from enum import Enum, auto
from typing import Final

from verifier.terms.traversal import Model


class Proved(Enum):
    """No values reach the place and break the goal."""

    PROVED = auto()


class Counterexample(Model):
    """Values that reach the place and break the goal. They may rest on an approximation."""

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))


class Unknown(Enum):
    """The effort was spent first."""

    UNKNOWN = auto()


PROVED: Final = Proved.PROVED
UNKNOWN: Final = Unknown.UNKNOWN
Decision = Proved | Counterexample | Unknown
