"""Names how many elements of a buffer have each key, and finds the stores that count them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from verifier.checks import tuning
from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.terms import arena
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable, divide, new_level
from verifier.terms.formulas import Formula, all_of, at_most, conjuncts, implies, less, within
from verifier.terms.polynomial import ZERO, Poly, as_poly, level_of, polynomial
from verifier.terms.traversal import Substitution, Term, atoms_in
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.records import Access
from verifier.trace.regions import Region
from verifier.trace.trace import Trace
from verifier.trace.values import Int

_COUNT = (0, 1 << 64)


class Keys:
    """A buffer that nothing writes. `below(e)` of its elements are less than e."""

    def __init__(self, region: Region) -> None:
        assert region.elements and region.size is not None
        self.size = divide(as_poly(region.size), region.elements.size)
        self.below = FunctionSymbol("how many keys are less", _COUNT, Nature.APPROXIMATE)
        self._shares: dict[object, FunctionSymbol] = {}

    def equal_to(self, key: Poly) -> Poly:
        return self.below(key + 1) - self.below(key)

    def shares(self, visits: object) -> FunctionSymbol:
        """`shares(t, e)` elements are e, among those that the threads before t visit in this way."""
        fresh = FunctionSymbol("how many keys the threads before hold", _COUNT, Nature.APPROXIMATE)
        return self._shares.setdefault(visits, fresh)

    @property
    def ways(self) -> list[FunctionSymbol]:
        return list(self._shares.values())

    def laws(self, terms: Sequence[Term]) -> Formula:
        """What holds of the counts that the terms name."""
        named = [atom for atom in atoms_in(terms) if isinstance(atom, Application)]
        shares = [each for each in named if each.function in self.ways]
        facts = [at_most(each.poly, self.equal_to(each.arguments[1])) for each in shares]
        for a, b in permutations(shares, 2):
            if a.function is b.function and a.arguments[1] is b.arguments[1]:
                facts.append(implies(at_most(a.arguments[0], b.arguments[0]), at_most(a.poly, b.poly)))
        sums = [
            x for x in atoms_in([*terms, *facts]) if isinstance(x, Application) and x.function is self.below
        ]
        facts += [at_most(each.poly, self.size) for each in sums]
        for a, b in permutations(sums, 2):
            if (b.arguments[0] - a.arguments[0]).value is not None:
                facts.append(implies(at_most(a.arguments[0], b.arguments[0]), at_most(a.poly, b.poly)))
        return by_axiom(Axiom.KEY_COUNTS, all_of(facts))


class Table(NamedTuple):
    """The cell at `base + row * pitch + column`, in elements. With no pitch, it has one row."""

    base: Poly
    pitch: Poly | None = None

    def cell(self, path: PathCondition, index: Poly) -> tuple[Poly, Poly] | None:
        """Its row and column, which are unique since the column lies in the pitch."""
        if self.pitch is None:
            return ZERO, index - self.base
        row, column = (index - self.base).divide(self.pitch)
        carry = column.offset // self.pitch.value if self.pitch.value else 0
        row, column = row + carry, column - self.pitch * carry
        return (row, column) if holds(path, within(0, column, self.pitch - 1)) else None


@dataclass(frozen=True)
class Tally:
    """A store that adds 1 to the column of a key, at most once for each element of the keys."""

    store: Access
    load: Access
    keys: Keys
    table: Table
    shares: FunctionSymbol | None  # set if each thread has a row

    def most(self, row: Poly, column: Poly) -> Poly:
        """How often it can add to a cell."""
        if self.shares is None:
            return self.keys.equal_to(column)
        return self.shares(row + 1, column) - self.shares(row, column)


def holds(path: PathCondition, goal: Formula) -> bool:
    return path.proves(goal) or decide(path, goal, Effort.EASY) is PROVED


def index_of(access: Access) -> Poly | None:
    """Its offset, in elements of its own width."""
    return access.offset.exact_quotient(access.width) if access.width.value else None


def fixed_part(index: Poly) -> Poly:
    return polynomial({m: c for m, c in index.terms.items() if not m or not level_of(m[0])})


def tallies(trace: Trace, buffers: Iterable[Region]) -> Iterator[Tally]:
    readers = {
        each.elements.readers[each.elements.size]: each
        for each in buffers
        if each.elements and each.elements.size in each.elements.readers and each.size is not None
    }
    keys: dict[Region, Keys] = {}
    for store in trace.accesses:
        load, index = _incremented(trace, store), index_of(store)
        found = (
            [x for x in index.atoms() if isinstance(x, Application) and x.function in readers]
            if index
            else []
        )
        if not load or not index or len(found) != 1 or not is_injective(store, found[0].arguments[0]):
            continue
        (key,), region = found, readers[found[0].function]
        counts = keys[region] = keys.get(region) or Keys(region)
        base = fixed_part(index)
        if (rest := index - base - key.poly) is ZERO:
            yield Tally(store, load, counts, Table(base), None)
        elif rest.top and (owner := rest.atoms()[0]).poly in store.variables:
            pitch = rest.exact_quotient(owner.poly)
            if pitch and not level_of(pitch.top) and holds(store.path, within(0, key.poly, pitch - 1)):
                shares = counts.shares(_visits(store, key.arguments[0], owner.poly))
                yield Tally(store, load, counts, Table(base, pitch), shares)


def _incremented(trace: Trace, store: Access) -> Access | None:
    """The load whose value a store raises by 1."""
    if not store.is_write or not store.dispatch or not isinstance(store.value, Int):
        return None
    old = (store.value.term - 1).atom
    if not isinstance(old, Application) or old.arguments != store.variables:
        return None
    load = trace.loads.get(old.function)
    is_same = load and (load.region, load.offset, load.width) == (store.region, store.offset, store.width)
    return load if is_same else None


def _visits(store: Access, element: Poly, owner: Poly) -> object:
    """What two loops have in common if each thread visits the same elements in both."""
    assert store.dispatch
    counters = [each.counter for each in store.path.iterations()]
    numbered = Substitution({each: _counter(at, each.range) for at, each in enumerate(counters)})
    tests = numbered.formula(branches(store.path.steps(store.dispatch.path)))
    return store.dispatch, numbered.poly(owner), numbered.poly(element), frozenset(conjuncts(tests))


@arena.memoised
def _counter(depth: int, ends: tuple[int, int]) -> Poly:
    return Variable("iteration", ends, new_level()).poly


def is_injective(store: Access, element: Poly) -> bool:
    """Whether the element grows with the store's variables, taken in some lexicographic order."""
    assert store.dispatch
    variables = [each.atom for each in store.variables if isinstance(each.atom, Variable)]
    if store.dispatch.host_variables or len(variables) > tuning.MAX_ORDERED_VARIABLES:
        return False
    tests, level = branches(store.path.steps(store.dispatch.path)), new_level()
    others = {each: Variable(each.name, each.range, level).poly for each in variables}

    def grows(same: tuple[Variable, ...], first: Variable) -> bool:
        there = Substitution({each: other for each, other in others.items() if each not in same})
        assert store.dispatch
        path = store.dispatch.path.branch(tests).branch(there.formula(tests))
        return holds(path.branch(less(first.poly, others[first])), less(element, there.poly(element)))

    same: tuple[Variable, ...] = ()
    while left := [each for each in variables if each not in same]:
        if (major := next((each for each in left if grows(same, each)), None)) is None:
            return False
        same += (major,)
    return True
