"""Globals and static locals, as earlier calls of the entry leave them.

A check runs once from their first values, and once after one arbitrary call. That covers every history
if a second call leaves nothing that one call, or none, could not have left.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.entry import latches
from verifier.entry.domain import Domain
from verifier.execute import clusters
from verifier.execute.machine import Machine
from verifier.execute.memory import pointers, taint
from verifier.execute.memory.cells import place
from verifier.execute.models.exceptions import EXCEPTIONS
from verifier.execute.state import State
from verifier.frontend import is_bundled
from verifier.terms.atoms import Application, FunctionSymbol, Nature, choose
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of
from verifier.terms.polynomial import ZERO, Atom, Poly, as_poly, constant
from verifier.terms.rows import is_among
from verifier.terms.traversal import Substitution, atoms_in
from verifier.trace.axioms import Axiom
from verifier.trace.regions import NULL, Region, Storage
from verifier.trace.values import Either, Int, Pointer, Untracked, Value, as_int

StaticCell = tuple[str, int, int]  # a global's symbol, an offset and a size
_Facts = dict[tuple[object, ...], Poly]  # numbers that describe a state, by where they are found
_NO_NUMBER = 1 << 200
_LAUNCHES = ("__guardproof_launch", "__guardproof_launch_with")


class History(NamedTuple):
    """How much is kept of what an earlier call leaves."""

    forgotten: frozenset[StaticCell] = frozenset()  # these cells hold anything
    mixes_latches: bool = False


class States(NamedTuple):
    first: State  # before any call
    before: State  # the same, or what the earlier call left
    after: State  # wherever this call ends with the process alive
    latches: tuple[latches.Latch, ...] = ()  # each is set or not in `before`, whatever the others are


@dataclass(frozen=True)
class Statics:
    """What a call may change. After an earlier call, `is_settled` says that a third finds nothing new."""

    names: tuple[str, ...]
    path: PathCondition  # where the call has ended
    is_settled: Formula
    by_cell: Mapping[StaticCell, Formula]  # the same for each integer alone


def _guarded(symbol: str) -> str:
    """For the flag that says whether a static local is initialised, that local."""
    return f"_Z{symbol.removeprefix('_ZGV')}" if symbol.startswith("_ZGV") else symbol


def _is_runtime_state(m: Machine, symbol: str) -> bool:
    host = m.environment.program.host
    variable = _guarded(symbol)
    if host.variable(variable) is None:
        return symbol == EXCEPTIONS
    unit = host.home(variable)
    node = unit.debug_node(variable)
    return node is None or is_bundled(unit.metadata.file(node))


def is_own_variable(m: Machine, symbol: str) -> bool:
    variable = m.environment.program.host.variable(symbol)
    return variable is not None and not variable.constant and not _is_runtime_state(m, symbol)


def regions(m: Machine) -> list[Region]:
    """What the host's code can keep between calls: its own variables, and what it has told the runtime."""
    host = m.environment.program.host
    kept = {
        symbol: region
        for (on_device, symbol), region in m.objects.globals.items()
        if not on_device and region.storage is Storage.CELLS and not _is_runtime_state(m, symbol)
    }
    is_used = any((variable := host.variable(symbol)) and not variable.constant for symbol in kept)
    return list(kept.values()) if is_used else []


@contextmanager
def unjudged(m: Machine) -> Iterator[None]:
    """For the earlier call, whose own faults the check from the first values finds."""
    mark, overrides = m.log.mark(), m.overrides
    if not m.concrete_memory:
        m.overrides = overrides | dict.fromkeys(_LAUNCHES, lambda _: 0)
        m.caveats.skipped["the earlier call's"] = None
    try:
        yield
    finally:
        m.overrides = overrides
        m.caveats.skipped.pop("the earlier call's", None)
    unsupported, writes = m.log.unsupported[mark["unsupported"] :], m.log.own_writes[mark["own_writes"] :]
    m.log.roll_back(mark)
    m.log.unsupported += unsupported
    m.log.own_writes += writes  # a static may hold what was loaded from them


def between_calls(m: Machine, first: State, history: History) -> tuple[latches.Latch, ...]:
    """The runtime's own state starts afresh, and memory that kernels wrote may hold anything."""
    for (on_device, symbol), region in m.objects.globals.items():
        if not on_device and region in m.state.memory and _is_runtime_state(m, symbol):
            m.state.memory[region] = first.contents(region)
    clusters.clear_next(m)  # no launch of the earlier call has taken it
    for contents in m.state.memory.values():
        for _, value in contents.cells.values():
            for each in pointers.targets(taint.plain(value)):
                each.region.is_inherited = each.region.storage is Storage.WORKSPACE and not m.concrete_memory
    for symbol, offset, size in history.forgotten:
        region = m.objects.globals[False, symbol]
        place(
            m, m.state.writable(region), offset, size, Untracked(f"what earlier calls left in {region.name}")
        )
    return latches.mix(m, first, regions(m)) if history.mixes_latches else ()


def summary(m: Machine, domain: Domain, states: States, forgotten: frozenset[StaticCell]) -> Statics | None:
    """None if the call changes none of the code's own variables."""
    latched = {(_name(each.region), each.offset, each.size) for latch in states.latches for each in latch}
    host, describe, roots = m.environment.program.host, _Describer(forgotten | latched), regions(m)
    changed = (
        region
        for region in roots
        if host.variable(region.key)
        and describe.state(states.before, [region]) != describe.state(states.after, [region])
    )
    shown = {each.key: each.name for each in roots}
    names = tuple(dict.fromkeys(shown.get(_guarded(each.key), each.name) for each in changed))
    if domain.earlier is None:
        return Statics(names, states.after.path, FALSE, {}) if names else None
    m.rely_on(Axiom.CALL_HISTORY)
    none, one, both = (describe.state(each, roots) for each in (states.first, states.before, states.after))
    as_this_call = Substitution(
        {old: new.poly for old, new in zip(domain.earlier.chosen, domain.chosen, strict=False)}
        | _same_answers(one, both)
    )
    only_this = {key: as_this_call.poly(value) for key, value in one.items()}
    is_possible = all_of(map(as_this_call.formula, states.before.path.facts()))

    def is_settled(keys: Collection[tuple[object, ...]]) -> Formula:
        def row(facts: _Facts) -> list[Poly]:
            return [facts.get(key, ZERO) for key in keys]

        return is_among(
            row(both), [(row(one), TRUE), (row(none), is_unlatched), (row(only_this), is_possible)]
        )

    is_unlatched = all_of(latches.is_unset(m, states.after, each) for each in states.latches)
    is_whole = all_of(latches.is_whole(m, states.after, each) for each in states.latches)
    keys = {**none, **one, **both}
    by_cell = {cell: is_settled([(cell,)]) for cell in sorted(describe.integers) if (cell,) in keys}
    return Statics(names, states.after.path, is_settled(keys) & is_whole, by_cell)


def _same_answers(one: _Facts, both: _Facts) -> dict[Atom, Poly]:
    """Pair what the earlier call was told, such as a card's properties, with what this one was.

    The check has covered any answers to the earlier call, so any pairing within their ranges is sound.
    """

    def answers(facts: _Facts) -> list[Application]:
        found = (each for each in atoms_in(facts.values()) if isinstance(each, Application))
        return sorted(
            (x for x in found if x.function.nature is Nature.APPROXIMATE and not x.arguments), key=hash
        )

    earlier = answers(one)
    pairs = zip(earlier, (each for each in answers(both) if each not in earlier), strict=False)
    return {old: new.poly for old, new in pairs if old.range == new.range}


def _name(region: Region) -> str:
    return region.key or f"{region.name} {region.serial}"


class _Describer:
    """Two states with the same description behave alike."""

    def __init__(self, forgotten: frozenset[StaticCell] = frozenset()) -> None:
        self._forgotten = forgotten
        self._names: dict[object, Poly] = {}
        self._holders: dict[Region, object] = {}  # the first place that points to each, in one state
        self.integers: set[StaticCell] = set()

    def state(self, state: State, roots: list[Region]) -> _Facts:
        facts: _Facts = {}
        self._holders = {}
        for region in roots:
            for offset, (size, value) in sorted(state.contents(region).cells.items()):
                cell = _name(region), offset, size
                if cell not in self._forgotten:
                    self.integers.update([cell] if region.key and isinstance(value, Int | int) else [])
                    facts |= {
                        (cell, *key): each
                        for key, each in self._value(state, value, tuple(roots), cell).items()
                    }
        return {key: value for key, value in facts.items() if value is not ZERO}

    def _value(self, state: State, value: Value, outer: tuple[Region, ...], holder: object) -> _Facts:
        value = taint.plain(value)
        if isinstance(value, Either):
            a, b = (self._value(state, arm, outer, holder) for arm in (value.then, value.otherwise))
            return {key: choose(value.condition, a.get(key, ZERO), b.get(key, ZERO)) for key in {**a, **b}}
        if isinstance(value, Int | int):
            return {(): as_int(value, 64).term}
        if not isinstance(value, Pointer):
            return {(): self._unknown(value)}
        region, facts = value.region, _Facts({(): as_int(value.offset, 64).term})
        if region is NULL:
            return facts
        contents = state.contents(region)
        # Blocks from one line have one name, so their first holder tells which pointers share a block.
        name = (region.key or region.name, region.allocator and self._holders.setdefault(region, holder))
        facts["object",] = self._names.setdefault(name, constant(len(self._names) + 1))
        facts["size",], facts["freed",] = as_poly(region.size or 0), choose(contents.freed, 1, 0)
        for offset, (size, inner) in sorted(contents.cells.items()) if region not in outer else ():
            described = self._value(state, inner, (*outer, region), (holder, offset))
            facts |= {(offset, size, *key): each for key, each in described.items()}
        return facts

    def _unknown(self, value: Value) -> Poly:
        """A value that is not tracked already stands for any, and so is the same as no number."""
        if isinstance(value, Untracked):
            return constant(_NO_NUMBER)
        if value not in self._names:
            self._names[value] = FunctionSymbol("a static's value", (0, 1 << 64), Nature.APPROXIMATE)()
        return self._names[value]
