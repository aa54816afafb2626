"""The one place that talks to Z3. Effort is counted in its resource units, so that results repeat."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING

from verifier.decide import tuning
from verifier.decide.outcomes import PROVED, UNKNOWN, Proved, Unknown
from verifier.decide.smtlib import Script
from verifier.terms import arena
from verifier.terms.atoms import Application, Variable
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Atom

if TYPE_CHECKING:
    from z3 import Context

_calls: dict[object, int] = arena.table({})


@arena.memoised
def _z3() -> tuple[ModuleType, Context]:
    """The module, and a context for this arena alone: Z3 orders its terms by their age too."""
    import z3  # late: many checks never need it

    return z3, z3.Context()


def calls() -> int:
    """How often this arena has asked Z3."""
    return _calls.get(solve, 0)


def solve(formulas: Iterable[Formula], effort: int, attempt: int = 0) -> dict[Atom, int] | Proved | Unknown:
    """Values for the variables and calls in the formulas. Each attempt searches in another way."""
    _calls[solve] = calls() + 1
    return _solve(tuple(formulas), effort, attempt)


@arena.memoised  # a later rung of the ladder repeats the earlier ones
def _solve(formulas: tuple[Formula, ...], effort: int, attempt: int) -> dict[Atom, int] | Proved | Unknown:
    z3, context = _z3()
    script = Script().require(formulas)
    solver = z3.SimpleSolver(context) if attempt % 2 == 0 else z3.SolverFor("QF_NIA", context)
    solver.set("rlimit", effort)
    solver.set("timeout", tuning.LEAST_MILLISECONDS + effort // tuning.UNITS_PER_MILLISECOND)
    solver.set("random_seed", attempt // 2)
    solver.from_string(script.text())
    result = solver.check()
    if result != z3.sat:
        return PROVED if result == z3.unsat else UNKNOWN
    model = solver.model()
    return {
        atom: model.eval(z3.Int(name, context), model_completion=True).as_long()
        for atom, name in script.names.items()
        if isinstance(atom, Variable | Application)
    }
