"""Finds the negative values that stand for no index, such as -1 or `ignore_index`, by a kernel's tests."""

from __future__ import annotations

from verifier.results import Kind
from verifier.terms.atoms import Application
from verifier.terms.formulas import Comparison, at_most, equal, less
from verifier.terms.polynomial import Atom
from verifier.terms.traversal import atoms_in
from verifier.trace.trace import Trace


class Sentinels:
    def __init__(self, trace: Trace) -> None:
        self._traps = [each for each in trace.obligations if each.kind is Kind.ASSERTION and each.dispatch]
        self._tested: dict[Atom, set[int]] = {}
        for test in (each for each in trace.kernel_tests if isinstance(each, Comparison)):
            if isinstance(load := test.varying.atom or (-test.varying).atom, Application):
                value = -test.poly.offset * test.poly.split(load.id)[0].offset
                if test in (at_most(0, load.poly), less(load.poly, 0)):
                    self._tested.setdefault(load, set()).add(-1)
                elif test.relation != ">=" and value < 0:
                    self._tested.setdefault(load, set()).add(value)

    def of(self, load: Application) -> set[int]:
        """Also those that it tests for only after it has used the load as an index."""
        return {each for each in self._tested.get(load, ()) if not self.is_refused(load, each)}

    def is_refused(self, load: Application, value: int) -> bool:
        """Whether the test leads to a trap or a failed assertion, as a check of the input does."""
        for trap in self._traps:
            last_test = [each.fact for each in trap.path.steps() if each.is_branch][-1:]
            is_tested = load in atoms_in([trap.goal, *last_test])
            if is_tested and not trap.path.branch(~trap.goal).proves(~equal(load.poly, value)):
                return True
        return False
