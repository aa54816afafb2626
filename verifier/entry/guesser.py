"""An interpreter for runs that only choose a spec. It proves nothing, and so may take short cuts."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.execute.interpreter import Interpreter
from verifier.execute.memory import accesses
from verifier.frontend import Module
from verifier.ir.model import Function
from verifier.ir.types import IntType
from verifier.results import ARITHMETIC_KINDS, Kind
from verifier.terms.formulas import FALSE, TRUE, Comparison, Formula, conjuncts
from verifier.trace.records import Dispatch, Explain, Obligation
from verifier.trace.sites import Site
from verifier.trace.values import Value

_LEFT_OPEN = {*ARITHMETIC_KINDS, Kind.MISALIGNED} - {Kind.DIV_ZERO}
_DEVICE_COUNTS, _INT = ("cudaGetDeviceCount", "hipGetDeviceCount"), IntType(32, 4, 4)
_LIMIT = 1 << 20  # a larger constant in a bound comes from a type, perhaps divided by a stride


class Guesser(Interpreter):
    def call(
        self, module: Module, function: Function, arguments: Sequence[Value], caller: Site | None
    ) -> Value:
        """With one device, the tables that code keeps by device have a fixed size."""
        if function.name not in _DEVICE_COUNTS:
            return super().call(module, function, arguments, caller)
        accesses.store(self, arguments[0], 1, _INT, _INT.align)
        return 0

    def shows(self, formula: Formula) -> bool:
        """A number is taken to stay below the limit of a wide type."""
        return all(_is_limit(each) or self.path.proves(each) for each in conjuncts(formula))

    def oblige(
        self,
        kind: Kind,
        goal: Formula,
        explain: Explain,
        easier: Formula | None = None,
        site: Site | None = None,
        dispatch: Dispatch | None = None,
        is_assumed: bool = True,
    ) -> None:
        """What bounds no index is recorded, and neither tried nor assumed."""
        if kind not in _LEFT_OPEN or goal is FALSE or self.look_ahead_level is not None:
            super().oblige(kind, goal, explain, easier, site, dispatch, is_assumed)
            return
        site, dispatch = site or self.site(), dispatch or self.dispatch
        self.log.obligations.append(
            Obligation(kind, site, self.path, goal, explain, easier, dispatch, goal is TRUE)
        )


def _is_limit(formula: Formula) -> bool:
    return isinstance(formula, Comparison) and formula.relation == ">=" and formula.poly.offset >= _LIMIT
