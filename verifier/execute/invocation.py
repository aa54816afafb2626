"""What a contract is told of the call that it answers."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.frontend import Signature
from verifier.ir.types import Type
from verifier.trace.records import Dispatch
from verifier.trace.values import Value


@dataclass(frozen=True)
class Invocation:
    """A call or a launch that a contract answers. Its arguments are in `table`, `packed` or `values`."""

    signature: Signature | None
    result: Type
    values: list[Value] = field(default_factory=list)
    types: list[Type] = field(default_factory=list)  # of those
    table: Value = None  # points to a pointer to each argument
    packed: Value = None  # points to the arguments, laid out as in a struct
    dispatch: Dispatch | None = None
