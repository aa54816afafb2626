"""Keeps paths apart where their texts differ.

Merged states would blur a string that each path built in its own way. So when such a string is used, the
call of the entry starts again, once on each side of the condition that it depends on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.memory import pointers
from verifier.ir.types import Type
from verifier.terms.atoms import Application, Nature, arms
from verifier.terms.formulas import Formula
from verifier.terms.traversal import contained
from verifier.trace.values import Either, Int, Packed, Pointer, Tainted, Value

COMPILE = "__guardproof_compile"


class _Split(Exception):
    def __init__(self, condition: Formula) -> None:
        self.condition = condition


def compiles_kernels(m: Machine) -> bool:
    return any(COMPILE in unit.declarations for unit in m.environment.program.host.units)


def call_in_cases(m: Machine, call: Callable[[], Value], result: Type) -> Value:
    if not compiles_kernels(m):
        return call()
    frame, splits = m.frame, 0

    def attempt(taken: tuple[Formula, ...]) -> Value:
        nonlocal splits
        start, mark, memos = m.state, m.log.mark(), m.memos.snapshot()
        m.state, m.frame = start.fork(), frame
        m.memos.split_conditions = taken if splits < tuning.MAX_HOST_SPLITS else None
        try:
            return call()
        except _Split as split:
            condition, splits = split.condition, splits + 1
        m.log.roll_back(mark)
        m.state, m.memos = start, memos
        again = (*taken, condition, ~condition)
        return pointers.by_cases(m, condition, (lambda: attempt(again),) * 2, result)

    try:
        return attempt(())
    finally:
        m.memos.split_conditions = None


def is_splitting(m: Machine) -> bool:
    return m.memos.split_conditions is not None and not m.dispatch


def keep_apart(m: Machine, values: Iterable[Value]) -> None:
    """Start again if a merge made one of these values. Where that is not possible, they stay as they are."""
    for value in values if is_splitting(m) else ():
        for condition in _conditions(value):
            if condition not in (m.memos.split_conditions or ()) and _is_known_at_entry(condition):
                raise _Split(condition)


def _conditions(value: Value) -> Iterator[Formula]:
    match value:
        case Either(condition, a, b):
            yield condition
            yield from (*_conditions(a), *_conditions(b))
        case Tainted(inner):
            yield from _conditions(inner)
        case Pointer(_, offset):
            yield from _conditions(offset)
        case Packed(pieces):
            yield from (condition for _, _, piece in pieces for condition in _conditions(piece))
        case Int(_, term):
            yield from (sides[0] for atom in sorted(contained(term), key=hash) if (sides := arms(atom)))


def _is_known_at_entry(condition: Formula) -> bool:
    """Whether a new run has the same condition. Counters and approximations are made anew by each."""
    return not any(
        atom.level or (isinstance(atom, Application) and atom.function.nature is Nature.APPROXIMATE)
        for atom in contained(condition)
    )
