"""What the front end needs to know of the inputs that a spec allows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from verifier.decide.path import PathCondition
from verifier.frontend.signatures import Signature
from verifier.spec import Instance, Spec
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import Poly


class Inputs(Protocol):
    """The engine's `Domain` is one."""

    path: PathCondition

    @property
    def names(self) -> Mapping[str, Poly]: ...

    @property
    def sizes(self) -> Mapping[str, Variable]: ...

    @property
    def device(self) -> Mapping[str, Variable]: ...

    @property
    def buffers(self) -> Mapping[str, Any]: ...

    def translator(self) -> Any: ...


InputsOf = Callable[[Spec, Instance, Signature], Inputs]
