"""Spares the prover the tests that go both ways every time, as those on the padding of a tile's elements.

To follow a way that nothing takes costs precision, and never a fault.
"""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.terms.formulas import Formula
from verifier.terms.traversal import contained


def is_costly(m: Machine, test: Formula) -> bool:
    return bool(m.dispatch) and not m.concrete_memory and len(contained(test)) >= tuning.LEAST_COSTLY_TEST


def is_worth_deciding(m: Machine, test: Formula) -> bool:
    """Counts it as open, until `was_decided` says otherwise."""
    if not is_costly(m, test):
        return True
    place = _place(m)
    m.memos.open_tests[place] = times = m.memos.open_tests.get(place, 0) + 1
    return times <= tuning.MAX_OPEN_TESTS


def was_decided(m: Machine) -> None:
    if m.memos.open_tests:
        m.memos.open_tests.pop(_place(m), None)


def _place(m: Machine) -> tuple[str, int, int]:
    """It is the same in every instance of a template."""
    place = m.site().place
    return place.file, place.line, place.column
