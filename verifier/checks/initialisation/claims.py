"""Decides whether what is loaded from a local, shared or self-allocated cell was written before its use.

A load is safe if some earlier store covers it, which is proved as the coverage of a buffer is. Where
that fails, the claim is narrowed to the threads in which the value reaches a use.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import gcd

from verifier.checks import tuning
from verifier.checks.coverage.claims import Covering
from verifier.checks.initialisation.drawn_slots import drawn_slots
from verifier.checks.initialisation.enumeration import is_covered_case_by_case
from verifier.checks.initialisation.tiles import is_tile_filled
from verifier.checks.rolling import rolled, rolled_accesses
from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import Iteration, PathCondition
from verifier.entry.run import Run
from verifier.results import Kind
from verifier.terms.atoms import FunctionSymbol, Nature, Variable, divide, new_level
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, any_of, equal, less, within
from verifier.terms.polynomial import ZERO, Atom, Poly, as_poly
from verifier.terms.traversal import Substitution, contained
from verifier.trace.origin_flow import Reach, Reaching, Source, fault_of, leaves_of_each, without
from verifier.trace.origins import Loaded, Sink, Unset
from verifier.trace.records import Access, Dimensions, Obligation
from verifier.trace.regions import Region

_INEXACT = "whether the value that is used is the one that nothing wrote"


@dataclass(frozen=True, eq=False)
class ReachedUse:
    """A leaf, and the path on which it reaches a sink."""

    leaf: Source
    path: PathCondition
    obligation: Obligation  # that the path is never taken
    may_be_dropped: bool  # a shuffle on the way may leave this lane out, or nothing may read what is stored


@dataclass(frozen=True, eq=False)
class LoadClaim:
    """That some store covers a load on the way to one use."""

    use: ReachedUse
    covering: Covering
    path: PathCondition  # with `goal`, implies the claim
    goal: Formula


class Initialisation:
    def __init__(self, run: Run) -> None:
        self._run, self._trace = run, run.trace
        self._sinks: dict[Source, list[Sink]] = defaultdict(list)
        sinks = self._trace.sinks
        for sink, leaves in zip(sinks, leaves_of_each([each.origin for each in sinks]), strict=True):
            for leaf in leaves:
                self._sinks[leaf].append(sink)
        self._loads: dict[int, list[Loaded]] = defaultdict(list)
        for leaf in self._sinks:
            if isinstance(leaf, Loaded):
                self._loads[leaf.access.order].append(leaf)
        self._filled: dict[Region, bool] = {}
        self._uses: dict[Source, list[ReachedUse]] = {}
        self._is_covered: dict[tuple[Access, Poly, Poly], bool] = {}

    def of_variables(self) -> Iterator[Obligation]:
        """For the variables and tracked cells, whose unset paths are known."""
        for leaf in self._sinks:
            if isinstance(leaf, Unset):
                yield from (use.obligation for use in self._uses_of(leaf))

    def of_loads(self, is_open: Callable[[Obligation], bool] = lambda _: False) -> Iterator[LoadClaim | None]:
        """None for each load or use that is shown to be covered, and a claim for each other use.

        No proof is tried for a use whose place is open already, as with the copies of an unrolled load.
        """
        unproved: dict[int, LoadClaim] = {}  # by the place of the load
        for leaves in self._loads.values():
            access = leaves[0].access
            if (like := unproved.get(access.site.location)) and is_open(like.use.obligation):
                uses = [use for leaf in leaves for use in self._uses_of(leaf)]
                if all(is_open(use.obligation) for use in uses):
                    yield from (replace(like, use=use, path=use.path, goal=FALSE) for use in uses)
                    continue
            if self._is_always_covered(access, access.offset, access.width):
                yield None
                continue
            for use in (use for leaf in leaves for use in self._uses_of(leaf)):
                leaf = use.leaf
                assert isinstance(leaf, Loaded)
                covering = self._covering(access, use.path, access.offset + leaf.start, leaf.width, True)
                path, goal = covering.obligation()
                if goal is TRUE or is_covered_case_by_case(covering):
                    yield None
                else:
                    goal |= drawn_slots(covering, access, self._stores[access.region])
                    unproved[access.site.location] = LoadClaim(use, covering, path, goal)
                    yield unproved[access.site.location]

    def is_written(self, load: Access) -> bool:
        """Whether some store surely comes before the load, in any kind of object."""
        return self._is_always_covered(load, load.offset, load.width)

    def where_written(self, load: Access) -> Formula:
        """Where a load that is reached may be taken to read what a store left."""
        if not load.region.starts_unwritten:
            return TRUE
        leaves = self._loads.get(load.order, ())
        whole = leaves[0].access if leaves else load
        if self._is_always_covered(whole, whole.offset, whole.width):
            return TRUE
        assumes, start = self._run.trace.assumes, (load.offset - whole.offset).offset
        own = (each for each in leaves if each.start <= start < each.start + each.width.offset)
        uses = (use for leaf in own for use in self._uses_of(leaf))
        return any_of(
            all_of(step.fact for step in use.path.steps(whole.path) if step.is_branch)
            for use in uses
            if assumes(Kind.UNINITIALISED, use.obligation.site)
            and use.path.iterations() == whole.path.iterations()
        )

    def _uses_of(self, leaf: Source) -> list[ReachedUse]:
        if leaf not in self._uses:
            reaching, uses = Reaching(leaf), self._uses.setdefault(leaf, [])
            seen: list[tuple[PathCondition, Reach]] = []
            for sink in sorted(self._sinks[leaf], key=lambda each: (not each.is_final, not each.is_sure)):
                reach = reaching.of(sink.origin)
                if reach is None or any(_follows(sink, reach, *each) for each in seen):
                    continue
                seen.append((sink.path, reach))
                if not (path := _path_to(leaf, reach, sink)).is_impossible:
                    uses.append(
                        ReachedUse(
                            leaf,
                            path,
                            _never(leaf, reach, sink, path),
                            not sink.is_final or _crosses_lanes(reach, sink),
                        )
                    )
        return self._uses[leaf]

    def _is_always_covered(self, load: Access, offset: Poly, width: Poly) -> bool:
        key = load, offset, width
        if key not in self._is_covered:
            self._is_covered[key] = (
                self._is_plainly_covered(load, offset, width)
                or is_tile_filled(load, offset, width, self._stores.get(load.region, ()))
                or self._is_filled(load.region)
                or self._is_covered_with_its_like(load)
                or self._is_covered_by_guesses(load, offset, width)
            )
        return self._is_covered[key]

    def _is_covered_with_its_like(self, load: Access) -> bool:
        """Whether the loads that it was unrolled with are all covered before the first of them."""
        whole = self._rolled_loads.get(load)
        return whole is not None and self._is_always_covered(whole, whole.offset, whole.width)

    @cached_property
    def _rolled_loads(self) -> dict[Access, Access]:
        groups = rolled(tuple(each[0].access for _, each in sorted(self._loads.items())))
        return {member: whole for whole, members in groups if len(members) > 1 for member in members}

    def _is_covered_by_guesses(self, load: Access, offset: Poly, width: Poly) -> bool:
        for earlier_iterations in (False, True) if load.path.iterations() else (False,):
            covering = self._covering(load, load.path, offset, width, earlier_iterations)
            if decide(*covering.obligation(), Effort.EASY) is PROVED or is_covered_case_by_case(covering):
                return True
        return False

    def _is_filled(self, region: Region) -> bool:
        """Whether all of an object that is often read is written before the first of those reads."""
        if region not in self._filled:
            loads = [each[0].access for each in self._loads.values() if each[0].access.region is region]
            self._filled[region] = False
            if len(loads) >= tuning.MANY_LOADS and region.size is not None:
                path = reduce(PathCondition.common_ancestor, (each.path for each in loads))
                first = replace(min(loads, key=lambda each: each.order), path=path)
                loops = {each for load in loads for each in load.path.iterations()} - {*path.iterations()}
                before = [each for each in self._stores[region] if loops.isdisjoint(each.path.iterations())]
                covering = self._covering(first, path, ZERO, as_poly(region.size), False, before)
                self._filled[region] = decide(*covering.obligation(), Effort.EASY) is PROVED
        return self._filled[region]

    def _is_plainly_covered(self, load: Access, offset: Poly, width: Poly) -> bool:
        """By a store that this thread, or the host, has made on its way here."""
        return any(
            store.order < load.order
            and store.variables == load.variables[: len(store.variables)]
            and store.path.leads_to(load.path)
            and (not store.dispatch or store.dispatch is load.dispatch)
            and load.path.proves(within(store.offset, offset, store.offset + store.width - width))
            for store in self._stores.get(load.region, ())
        )

    def _covering(
        self,
        load: Access,
        path: PathCondition,
        offset: Poly,
        width: Poly,
        earlier_iterations: bool,
        among: list[Access] | None = None,
    ) -> Covering:
        stores = self._stores[load.region] if among is None else among
        before = [store for store in stores if store.order < load.order]
        accesses = [
            _as_before(store, load, None, _mirrored(store, load)) for store in before if _mirrors(store, load)
        ]
        accesses += [_as_before(store, load, None) for store in rolled_accesses(before)]
        counters = [each.counter.poly for each in load.path.iterations()] if earlier_iterations else []
        for counter in reversed([each for each in counters if each not in load.region.variables]):
            repeated = rolled_accesses([store for store in stores if counter in store.variables])
            accesses += [_as_before(store, load, counter) for store in repeated]
        unit = gcd(*(c for each in (width, *(t.width for t in accesses)) for c in each.terms.values())) or 1
        count = divide(width, unit)
        if count.range[1] > 1:
            part = Variable("element", (0, count.range[1] - 1), new_level()).poly
            path, offset = path.branch(less(part, count)), offset + part * unit
        return Covering(self._run, path.branch(less(0, count)), offset, unit, accesses, False)

    @cached_property
    def _stores(self) -> dict[Region, list[Access]]:
        """An atomic operation needs its cell written before, so it adds nothing."""
        stores: dict[Region, list[Access]] = defaultdict(list)
        for each in self._trace.accesses:
            if each.is_write and each.atomic in ("", "xchg"):
                stores[each.region].append(each)
        sites = {each[0].access.region: each[0].access.site for each in self._loads.values()}
        for region, offset, width, path, variables, order in self._trace.own_writes:
            if region in sites:
                access = Access(
                    region, True, as_poly(offset), as_poly(width), path, sites[region], None, variables
                )
                stores[region].append(replace(access, order=order))
        return stores


def _follows(sink: Sink, reach: Reach, earlier: PathCondition, known: Reach) -> bool:
    """Whether a use lies behind an earlier one, and so adds nothing."""
    is_same = reach.guard is known.guard and reach.forgotten == known.forgotten
    return is_same and earlier.leads_to(sink.path)


def _crosses_lanes(reach: Reach, sink: Sink) -> bool:
    threads = sink.dispatch.thread_index or () if sink.dispatch else ()
    return any(each.atom in reach.forgotten for each in threads)


def _path_to(leaf: Source, reach: Reach, sink: Sink) -> PathCondition:
    """The way to the leaf, and from there to the sink."""
    path = leaf.access.path if isinstance(leaf, Loaded) else leaf.path
    is_exact = reach.is_exact and sink.is_sure
    for step in sink.path.steps(path.common_ancestor(sink.path)):
        if step.iteration is None:
            kept = without(step.fact, reach.forgotten)
            path = path.step(kept, step.is_branch)
        elif reach.forgotten:  # its history may speak of the forgotten variables
            path = PathCondition(path, iteration=Iteration(step.iteration.counter))
        else:
            path = step if path is step.parent else PathCondition(path, iteration=step.iteration)
    path = path.branch(reach.guard)
    return path if is_exact else path.branch(equal(FunctionSymbol(_INEXACT, (0, 1), Nature.APPROXIMATE)(), 0))


def _never(leaf: Source, reach: Reach, sink: Sink, path: PathCondition) -> Obligation:
    fault = fault_of(leaf, reach, sink)
    dispatch = leaf.access.dispatch if isinstance(leaf, Loaded) else sink.dispatch
    return Obligation(
        Kind.UNINITIALISED, fault.site or sink.site, path, FALSE, lambda _: fault, None, dispatch
    )


def _mirrored(store: Access, load: Access) -> dict[Poly, Poly]:
    """The load's own thread for the store's, and the counters of its loops for those of the store's loops."""
    theirs = (each for each in store.variables if each not in load.variables)
    own = (each for each in load.variables if each not in store.variables)
    return {each: each for each in store.variables if each in load.variables} | dict(
        zip(theirs, own, strict=False)
    )


def _mirrors(store: Access, load: Access) -> bool:
    """Whether the two have the same offset in loops that run alike, as when a thread keeps its own share."""
    if store.dispatch not in (load.dispatch, None) or len(store.variables) > len(load.variables):
        return False
    pairs = {old.atom: new for old, new in _mirrored(store, load).items() if old.atom}
    distance = Substitution(pairs).poly(store.offset) - load.offset
    return all(old.range == new.range for old, new in pairs.items()) and not any(
        each.poly in pairs.values() for each in contained(distance)
    )


def _as_before(
    store: Access, load: Access, earlier: Poly | None, fixed: Mapping[Poly, Poly] | None = None
) -> Access:
    """The store with variables of its own, in an earlier iteration of this loop, or else in the same."""
    counters = [each.counter.poly for each in load.path.iterations()]
    same = {*load.region.variables, *(counters[: counters.index(earlier)] if earlier else counters)}
    levels: dict[int, int] = defaultdict(new_level)
    renamed: dict[Atom, Poly] = {}
    for variable in store.variables:
        if (
            variable not in same
            and variable not in (fixed or ())
            and isinstance(old := variable.atom, Variable)
        ):
            renamed[old] = Variable(old.name, old.range, levels[old.level]).poly
    there = Substitution(renamed | {old.atom: new for old, new in (fixed or {}).items() if old.atom})
    path = _renamed(store.path, there)
    if earlier:
        path = path.branch(less(there.poly(earlier), earlier))

    def moved(values: Dimensions) -> Dimensions:
        return there.poly(values[0]), there.poly(values[1]), there.poly(values[2])

    dispatch = store.dispatch
    if dispatch and dispatch.block_index and dispatch.thread_index:
        dispatch = replace(
            dispatch,
            path=_renamed(dispatch.path, there),
            grid=moved(dispatch.grid),
            block=moved(dispatch.block),
            block_index=moved(dispatch.block_index),
            thread_index=moved(dispatch.thread_index),
        )
    offset, width = there.poly(store.offset), there.poly(store.width)
    return replace(
        store, offset=offset, width=width, path=path, dispatch=dispatch, variables=tuple(renamed.values())
    )


def _renamed(path: PathCondition, there: Substitution) -> PathCondition:
    steps = path.steps()
    result = steps[0].parent if steps else path
    assert result
    for step in steps:
        if loop := step.iteration:
            counter, history = there.poly(loop.counter.poly).atom, there.formula(loop.history)
            assert isinstance(counter, Variable)
            if result is step.parent and counter is loop.counter and history is loop.history:
                result = step
            else:
                rounds = [
                    PathCondition(result, there.formula(each.fact), each.is_branch) for each in loop.steps
                ]
                result = PathCondition(result, iteration=Iteration(counter, rounds, history))
        else:
            result = result.step(there.formula(step.fact), step.is_branch)
    return result
