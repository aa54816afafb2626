"""Obliges a sum of contents to fit its type, where a narrow type or the spec bounds each addend.

The sum is largest where every addend is as large as one can be, so the bound is `count * addend`.
A witness fills each buffer with one value.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from verifier.decide.path import PathCondition
from verifier.execute.idioms.votes import thread_rank
from verifier.execute.loops.induction import ends_once
from verifier.execute.machine import Machine
from verifier.execute.numbers.wraps import passed_limit
from verifier.execute.recorder import Sum
from verifier.results import Arithmetic, Kind
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Remainder, Variable, minimum
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    conjuncts,
    equal,
    less,
    within,
)
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly
from verifier.terms.traversal import Model, Rewriter, Substitution, atoms_in, contained
from verifier.trace.axioms import Axiom
from verifier.trace.records import Fault
from verifier.trace.regions import Region, Storage
from verifier.trace.running_sums import is_running_sum, most_of_distinct_counts
from verifier.trace.sites import Site
from verifier.trace.values import Int, contents_in, is_data, limits

_WIDEST_NARROW_TYPE = 16
_WIDEST_PACKED_ADDEND = 18  # four products of bytes


def is_bounded(load: Application, bits: int) -> bool:
    """Whether the spec, or a type at most half as wide as the arithmetic, bounds a loaded value."""
    low, high = load.function.range
    is_stated = load.function.is_bounded and load.function.nature is Nature.INPUT
    return is_stated or high - low < 1 << min(bits // 2, _WIDEST_NARROW_TYPE)


@dataclass(frozen=True)
class _Total:
    kind: Kind
    site: Site
    bits: int
    signed: bool | None  # None where either sign will do
    start: Poly
    count: Poly
    addend: Poly


class _Unwrapped(Rewriter):
    """Puts the closed form for each inner sum, and drops the wraps that its own obligation excludes."""

    def __init__(self, m: Machine, own: FunctionSymbol | None, bits: int) -> None:
        super().__init__()
        self._sums, self._own, self._bits = m.meanings.sums, own, bits
        self.used: list[Sum] = []

    def atom(self, atom: Atom) -> Poly:
        if isinstance(atom, Remainder) and atom.divisor.value == 1 << self._bits:
            functions = (each.function for each in contents_in(atom.dividend))
            if any(each is self._own or each in self._sums for each in functions):
                return self.poly(atom.dividend)
        if isinstance(atom, Application) and (inner := self._sums.get(atom.function)):
            self.used.append(inner)
            there = Substitution(
                {v.atom: a for v, a in zip(inner.variables, atom.arguments, strict=True) if v.atom}
            )
            return self.poly(there.poly(inner.start + inner.variables[-1] * inner.addend))
        return super().atom(atom)


def check_loop_sum(m: Machine, before: Poly, start: Poly, after: Int, counter: Variable) -> None:
    """`before` is a carried value, and `after` what this iteration makes of it."""
    own, last = before.atom, after.wrap_sites[-1] if after.wrap_sites else None
    if not isinstance(own, Application) or not own.function.is_data or last is None or after.is_hashed:
        return
    unwrapped = _Unwrapped(m, own.function, after.bits)
    addend = unwrapped.poly(after.term) - before
    if own in contained(addend) or not is_data(addend):
        return
    if not _is_bounded_addend(addend, after.bits, last.kind):
        return
    all_counts = most_of_distinct_counts(addend, counter)
    addend, loads = _with_any_contents(m, addend, counter)
    for inner in unwrapped.used:
        loads |= inner.loads
    start = unwrapped.poly(start)
    m.meanings.sums[own.function] = Sum(m.variables, start, addend, loads)
    if not all(is_bounded(each, after.bits) for each in contents_in(start)):
        return
    signed = True if last.kind is Kind.OVERFLOW else None
    count, addend = (ONE, all_counts) if all_counts else (counter.poly + 1, addend)
    total = _Total(last.kind, last.site, after.bits, signed, start, count, addend)
    _oblige(m, total, loads, FALSE if all_counts else TRUE)


def _is_bounded_addend(addend: Poly, bits: int, kind: Kind) -> bool:
    """Whether its loads are bounded. For a signed sum, narrow fields of packed words will do."""
    loads, (low, high) = contents_in(addend), addend.range
    is_narrow = kind is Kind.OVERFLOW and high - low < 1 << min(bits - 1, _WIDEST_PACKED_ADDEND)
    return all(
        is_bounded(each, bits) or (is_narrow and each.function.nature is Nature.INPUT) for each in loads
    )


def check_stored_sum(m: Machine, region: Region, offset: Poly, value: Int) -> None:
    """A thread that adds to one cell in each iteration of a loop. The cell is taken to start at zero."""
    last, loops = value.wrap_sites[-1] if value.wrap_sites else None, m.path.iterations()
    if last is None or last.operator != "+" or not loops or value.is_hashed or m.look_ahead_level is not None:
        return
    counter, reads = loops[-1].counter, m.meanings.loads
    old = [
        each.poly
        for each in contents_in(value.term)
        if (load := reads.get(each.function)) and load.region is region and load.offset is offset
    ]
    if (
        len(old) != 1
        or counter in contained(offset)
        or (m.dispatch and counter.poly in m.dispatch.host_variables)
    ):
        return
    addend = value.term - old[0]
    if not contents_in(addend) or not _is_bounded_addend(addend, value.bits, last.kind):
        return
    tests = (part for step in m.path.steps() if step.is_branch for part in conjuncts(step.fact))
    is_dense = all(
        ends_once(test, counter) for test in tests if counter in contained(test) and not is_data(test)
    )
    addend, loads = _with_any_contents(m, addend, counter)
    signed = last.kind is Kind.OVERFLOW
    total = _Total(last.kind, last.site, value.bits, signed, ZERO, counter.poly + 1, addend)
    _oblige(m, total, loads, TRUE if is_dense else FALSE)


def _with_any_contents(
    m: Machine, addend: Poly, counter: Variable
) -> tuple[Poly, dict[Poly, FunctionSymbol]]:
    """The addend of any iteration so far, with a new name for each load, and what that name is a load of."""
    names, loads = dict[Atom, Poly](), dict[Poly, FunctionSymbol]()
    for load in (each for each in atoms_in([addend]) if isinstance(each, Application)):
        if load.function.is_data and not load.function.compute and counter in contained(load):
            fields = dict(vars(load.function))
            if is_running_sum(load):
                fields["law"] = None  # it takes an offset, which the new name lacks
            names[load] = FunctionSymbol(**fields)()
            loads[names[load]] = load.function
    earlier = FunctionSymbol("an earlier iteration", counter.range, Nature.APPROXIMATE)(*m.variables)
    return Substitution(names | {counter: minimum(earlier, counter.poly)}).poly(addend), loads


def check_atomic_sum(m: Machine, region: Region, offset: Poly, operand: Int) -> None:
    """Threads that add their elements to one cell, which is taken to start at zero."""
    dispatch, loads = m.dispatch, contents_in(operand.term)
    if not dispatch or not dispatch.block_index or not loads or m.look_ahead_level is not None:
        return
    own = {each.atom for each in m.variables}
    loaded = [each for each in atoms_in([offset, operand.term]) if isinstance(each, Application)]
    hidden = Substitution(dict[Atom, Poly]((each, ZERO) for each in loaded if each.function.is_data))
    if any(own & contained(hidden.poly(each)) for each in (offset, operand.term)):
        return
    counters = [
        each.counter.poly for each in m.path.iterations() if each.counter.poly not in dispatch.host_variables
    ]
    if len(counters) > 1 or not all(is_bounded(each, operand.bits) for each in loads):
        return
    number, count = thread_rank(m), dispatch.block[0] * dispatch.block[1] * dispatch.block[2]
    for index, size in (
        zip(dispatch.block_index, dispatch.grid, strict=True) if region.storage is not Storage.SHARED else ()
    ):
        number, count = number + index * count, count * size
    number += counters[0] * count if counters else 0
    tests = (part for step in m.path.steps(dispatch.path) if step.is_branch for part in conjuncts(step.fact))
    in_grid = set(
        map(less, (*dispatch.block_index, *(dispatch.thread_index or ())), (*dispatch.grid, *dispatch.block))
    )
    tests = (test for test in tests if test not in in_grid)
    is_dense = all(_bounds(test, number, own) for test in tests if own & contained(hidden.formula(test)))
    signed = region.elements.signed if region.elements and region.elements.is_integer else None
    kind = Kind.WRAP if signed is False else Kind.OVERFLOW
    total = _Total(kind, m.site(), operand.bits, signed, ZERO, number + 1, operand.term)
    _oblige(m, total, {}, TRUE if is_dense else FALSE)


def _bounds(test: Formula, number: Poly, variables: set[Atom | None]) -> bool:
    """Whether the test is `number <= limit`, so that every thread with a smaller number passes it."""
    return (
        isinstance(test, Comparison)
        and test.relation == ">="
        and not variables & contained(test.poly + number)
    )


def _oblige(m: Machine, total: _Total, loads: Mapping[Poly, FunctionSymbol], is_tight: Formula) -> None:
    regions = {
        function: access.region
        for access in m.log.first_reads
        if access.region.elements
        for function in access.region.elements.readers.values()
    }
    path, values = m.path, _values_by_buffer(m.path, total.addend, loads, regions)
    for name, function in loads.items():
        elements = regions[function].elements if function in regions else None
        allowed = elements.allowed(name) if function.is_bounded and elements and elements.allowed else TRUE
        m.state.path = m.path.given(m.assumed(Axiom.BUFFER_CONTENTS, allowed))
    is_filled = is_tight & all_of(_are_filled(region, each) for region, each in values.items())
    if any(map(is_running_sum, contents_in(total.addend))):  # one value in every count would break their sum
        is_filled = FALSE
    result = total.start + total.count * total.addend
    fits = within(
        limits(total.bits, total.signed is not False)[0], result, limits(total.bits, bool(total.signed))[1]
    )

    def explain(model: Model) -> Fault:
        value, addend = model.value(result), model.value(total.addend)
        limit = passed_limit(value, total.bits, total.signed or value < 0)
        message = f"a sum of {model.value(total.count)} times {addend} does not fit its {total.bits} bits"
        filled = {region.key: model.value(each[0]) for region, each in values.items()}
        return Fault(message, Arithmetic("+", (value - addend, addend), value, limit), filled=filled)

    m.log.preferences.append(is_filled)
    may_be_less = ~is_filled & equal(m.unknown((0, 1), "what the other addends of a sum are"), 0)
    m.oblige(total.kind, fits | may_be_less, explain, site=total.site, is_assumed=False)
    m.state.path = path


def _values_by_buffer(
    path: PathCondition,
    addend: Poly,
    loads: Mapping[Poly, FunctionSymbol],
    regions: Mapping[FunctionSymbol, Region],
) -> dict[Region, list[Poly]]:
    """Everything that the sum and the way to it take from each buffer."""
    read: Iterable[tuple[Poly, FunctionSymbol]] = (
        (each.poly, each.function)
        for each in atoms_in([addend, *path.facts()])
        if isinstance(each, Application)
    )
    values: dict[Region, list[Poly]] = {}
    for value, function in (*loads.items(), *read):
        if function in regions and (value in loads or any(atom.level for atom in contained(value))):
            values.setdefault(regions[function], []).append(value)
    return values


def _are_filled(region: Region, values: list[Poly]) -> Formula:
    elements = region.elements
    if (
        elements is None
        or elements.first is not None
        or elements.last is not None
        or elements.sums
        or len(elements.readers) > 1
    ):
        return FALSE
    return all_of(equal(values[0], each) for each in values[1:])
