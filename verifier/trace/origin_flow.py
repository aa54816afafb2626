"""Under which condition bytes that nothing wrote reach a use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from verifier.terms.atoms import FunctionSymbol, Nature, Variable
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, any_of, at_most, conjuncts, equal
from verifier.terms.polynomial import ZERO, Atom
from verifier.terms.traversal import Substitution, contained
from verifier.trace.origins import Flow, Loaded, Origin, Recurring, Sink, Unset
from verifier.trace.records import Fault
from verifier.trace.regions import Region
from verifier.trace.sites import Site

Source = Unset | Loaded


class Reach(NamedTuple):
    """The leaf reaches a value only where `guard` holds. If `is_exact`, it does so wherever that holds."""

    guard: Formula
    site: Site | None = None  # where it is first read
    forgotten: frozenset[Atom] = frozenset()  # the leaf's variables that later conditions do not speak of
    is_exact: bool = True


def _parents(origin: Origin) -> Iterator[Origin]:
    if isinstance(origin, Flow):
        yield from (each for _, each in origin.parts)
    elif isinstance(origin, Recurring):
        yield from filter(None, (origin.initial, origin.following))


def ancestors(origins: Iterable[Origin]) -> list[Origin]:
    found = dict.fromkeys(origins)
    waiting = list(found)
    while waiting:
        fresh = [each for each in _parents(waiting.pop()) if each not in found]
        found.update(dict.fromkeys(fresh))
        waiting += fresh
    return list(found)


def leaves_of_each(origins: Sequence[Origin]) -> list[list[Source]]:
    """Long arithmetic has many uses with one history, so that is walked once for all of them."""
    ordered = _parents_first(origins)
    leaves = [each for each in ordered if isinstance(each, Unset | Loaded)]
    masks = dict.fromkeys(ordered, 0) | {leaf: 1 << number for number, leaf in enumerate(leaves)}
    is_stable = False
    while not is_stable:  # a loop hands its last values to its first
        is_stable = True
        for each in ordered:
            mask = reduce(or_, map(masks.__getitem__, _parents(each)), masks[each])
            is_stable, masks[each] = is_stable and mask == masks[each], mask
    listed = cache(lambda mask: [leaf for number, leaf in enumerate(leaves) if mask >> number & 1])
    return [listed(masks[each]) for each in origins]


def _parents_first(origins: Sequence[Origin]) -> list[Origin]:
    ordered, seen = list[Origin](), set[Origin]()
    stack = [(each, False) for each in reversed(origins)]
    while stack:
        origin, is_expanded = stack.pop()
        if is_expanded:
            ordered.append(origin)
        elif origin not in seen:
            seen.add(origin)
            stack += [(origin, True), *((each, False) for each in _parents(origin))]
    return ordered


def leaves_of(origins: Iterable[Origin]) -> list[Source]:
    return [each for each in ancestors(origins) if isinstance(each, Unset | Loaded)]


def fault_of(leaf: Source, reach: Reach, sink: Sink) -> Fault:
    region = leaf.access.region if isinstance(leaf, Loaded) else leaf.region
    what = f"a part of {region.name}" if region else "a variable"
    message = f"{what} is read before anything wrote it, and is then used as {sink.use}"
    return Fault(message, site=reach.site or sink.site, used_at=sink.site)


def without(formula: Formula, variables: frozenset[Atom]) -> Formula:
    """What the formula says without speaking of these variables."""
    return all_of(part for part in conjuncts(formula) if variables.isdisjoint(contained(part)))


def _either(reaches: Iterable[Reach | None]) -> Reach | None:
    live = [each for each in reaches if each and each.guard is not FALSE]
    if len(live) < 2:
        return next(iter(live), None)
    return Reach(
        any_of(each.guard for each in live),
        next(filter(None, (each.site for each in live)), None),
        frozenset().union(*(each.forgotten for each in live)),
        all(each.is_exact for each in live),
    )


def _under(guard: Formula, reach: Reach | None) -> Reach | None:
    if reach is None or guard is TRUE:
        return reach
    kept = without(guard, reach.forgotten)
    return reach._replace(guard=reach.guard & kept, is_exact=reach.is_exact and kept is guard)


class Reaching:
    """Follows one origin forwards. The loops in `cut` hand nothing on from the iteration before."""

    def __init__(
        self, source: Origin, cut: frozenset[Variable] = frozenset(), region: Region | None = None
    ) -> None:
        """`region` has the unset cell that the source stands for."""
        self._source, self._cut = source, cut
        self._region = source.region if isinstance(source, Unset) else region
        self._known: dict[Origin, Reach | None] = {}
        self._within: dict[Variable, Reaching] = {}
        variables = (
            source.access.variables if isinstance(source, Loaded) else getattr(source, "variables", ())
        )
        self._variables = {each.atom for each in variables}

    def of(self, origin: Origin | None) -> Reach | None:
        if origin is self._source:
            return Reach(TRUE, origin.access.site if isinstance(origin, Loaded) else None)
        if not isinstance(origin, Flow | Recurring):
            return None
        if origin not in self._known:
            self._known[origin] = self._of_flow(origin) if isinstance(origin, Flow) else self._of_loop(origin)
        return self._known[origin]

    def _of_flow(self, flow: Flow) -> Reach | None:
        if flow.supersedes and flow.supersedes is self._region:
            return None
        reach = _either(_under(guard, self.of(origin)) for guard, origin in flow.parts)
        if reach is None:
            return None
        guard, forgotten = reach.guard, reach.forgotten | {each.atom for each in flow.forgets if each.atom}
        if flow.renamed and self._variables.isdisjoint(flow.renamed):
            guard = Substitution(flow.renamed).formula(guard)
        return Reach(guard, reach.site or flow.site, forgotten, reach.is_exact and flow.is_exact)

    def _of_loop(self, value: Recurring) -> Reach | None:
        counter = value.counter
        if counter in self._cut:
            return None
        cut = self._cut | {counter}
        one_iteration = self._within.setdefault(counter, Reaching(self._source, cut, self._region))
        feeding = [
            each for each in ancestors([value]) if isinstance(each, Recurring) and each.counter is counter
        ]
        feeding = [
            value,
            *(each for each in feeding if each is not value and self._feeds(each, feeding, cut)),
        ]
        later = [self._handed_on(one_iteration.of(each.following), counter) for each in feeding]
        later += [_loosely(_under(at_most(1, counter.poly), self.of(each.initial))) for each in feeding[1:]]
        first = self.of(value.initial)
        return _either([first and _under(self._lasts(value, cut), first), *later])

    def _feeds(self, value: Recurring, others: list[Recurring], cut: frozenset[Variable]) -> bool:
        reaching = Reaching(value, cut, self._region)
        return any(reaching.of(each.following) for each in others if each is not value)

    def _handed_on(self, reach: Reach | None, counter: Variable) -> Reach | None:
        """What arose in some earlier iteration."""
        if reach is None:
            return None
        if counter in self._variables:
            return reach._replace(forgotten=reach.forgotten | {counter})
        guard = without(reach.guard, frozenset([counter]))
        return reach._replace(
            guard=guard & at_most(1, counter.poly), is_exact=reach.is_exact and guard is reach.guard
        )

    def _lasts(self, value: Recurring, cut: frozenset[Variable]) -> Formula:
        """Where no iteration so far has replaced the first value."""
        counter, survival = value.counter, Reaching(value, cut, self._region).of(value.following)
        k = counter.poly
        if survival is None:
            return at_most(k, 0)
        if counter not in contained(survival.guard):
            return at_most(k, 0) | survival.guard
        first, last = (Substitution({counter: number}).formula(survival.guard) for number in (ZERO, k - 1))
        between = FunctionSymbol(
            "whether an iteration of a loop has set a variable", (0, 1), Nature.APPROXIMATE
        )(k)
        return at_most(k, 0) | (first & last & (at_most(k, 2) | equal(between, 0)))


def _loosely(reach: Reach | None) -> Reach | None:
    return reach and reach._replace(is_exact=False)
