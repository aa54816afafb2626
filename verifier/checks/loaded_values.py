"""What the stores of a run say about a value that was loaded from memory that threads share.

A load gives a value that some store left there, in some thread, or what the caller put there. The
first fault of a run has only clean threads before it, so those threads' paths may be assumed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from verifier.checks import tuning
from verifier.checks.precedence import Precedence
from verifier.checks.queue_counters import queue_bounds
from verifier.checks.visit_counts import most_visits
from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.decide.uniform_bounds import uniform_bounds
from verifier.terms import arena
from verifier.terms.atoms import Application, FunctionSymbol, Nature, arms, choose
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    conjuncts,
    equal,
    implies,
    less,
    within,
)
from verifier.terms.polynomial import ZERO, Atom, Poly, constant
from verifier.terms.traversal import Substitution, Term, atoms_in, contained
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.contents import is_aligned, promised, reader
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage
from verifier.trace.trace import Trace
from verifier.trace.values import (
    SIGNED,
    UNSIGNED,
    Int,
    Packed,
    Value,
    WrapSite,
    fitting,
    is_content,
    limits,
    wrapped,
)

_KEEP_OR_REPLACE = ("min", "max", "umin", "umax", "cmpxchg")  # what they keep, another store left


class Stores:
    def __init__(
        self, trace: Trace, precedence: Precedence, where_written: Callable[[Access], Formula]
    ) -> None:
        self._trace, self._where_written = trace, where_written
        self._precedence = precedence
        self._origins: dict[Application, _Origins] = {}

    def loads_in(self, terms: Iterable[Term]) -> list[Application]:
        loads = self._trace.loads
        return (
            [a for a in atoms_in(terms) if isinstance(a, Application) and a.function in loads]
            if loads
            else []
        )

    def informed(self, path: PathCondition, goal: Formula) -> PathCondition:
        """The path, with what is known of the loads that it and the goal depend on."""
        known = set(path.facts())
        waiting, done = [*self.loads_in([goal]), *self.loads_in(known)], set[Application]()
        added: set[Atom] = set()
        for _ in range(tuning.MAX_LOAD_DEPTH):
            facts = []
            for load in waiting:
                if (
                    load not in done
                    and len(done) < tuning.MAX_EXPLAINED_LOADS
                    and len(added) < tuning.MAX_ADDED_ATOMS
                ):
                    done.add(load)
                    origins = self._origins_of(load)
                    facts.append(self._where_loaded(origins, origins.fact, known))
                    added |= contained(facts[-1])
            for fact in facts:
                path = path.given(fact)
            waiting = self.loads_in(facts)
        return path

    def bounded(self, path: PathCondition, goal: Formula) -> PathCondition:
        """The path, with only the bounds of the goal's loads: far less for a solver to read."""
        known = set(path.facts())
        for load in self.loads_in([goal])[: tuning.MAX_EXPLAINED_LOADS]:
            origins = self._origins_of(load)
            path = path.given(self._where_loaded(origins, origins.bounds(), known))
        return path

    def holds_for_each_store(self, path: PathCondition, goal: Formula, effort: Effort) -> bool:
        """Whether the goal holds with each stored term in its load's place, as for a table of offsets."""
        loads = self.loads_in([goal])
        if len(loads) != 1:
            return False
        origins = self._origins_of(loads[0])
        ways = origins.ways()
        if not ways or self._where_loaded(origins, FALSE, set(path.facts())) is not FALSE:
            return False
        cases = ((path.given(known), Substitution({loads[0]: term}).formula(goal)) for known, term in ways)
        return all(decide(*each, effort) is PROVED for each in cases)

    def lossy_origins(self, load: Application) -> list[tuple[WrapSite, Formula]]:
        """Each operation that may have wrapped on the way to the load, with a goal that says it has not."""
        return self._origins_of(load).wrap_sites

    def _origins_of(self, load: Application) -> _Origins:
        if load not in self._origins:
            self._origins[load] = _Origins(self._trace, self._precedence, load)
        return self._origins[load]

    def _where_loaded(self, origins: _Origins, fact: Formula, known: set[Formula]) -> Formula:
        """The fact, where the load runs and something was written there."""
        taken = (origins.here.formula(step.fact) for step in origins.access.path.steps() if step.is_branch)
        is_written = origins.here.formula(self._where_written(origins.access)) if fact is not TRUE else TRUE
        return implies(all_of(each for each in (*taken, *conjuncts(is_written)) if each not in known), fact)


def _moves_within(trace: Trace, store: Access) -> bool:
    """Whether a store writes back what was loaded from the same object, as a sort or an argmax does."""

    def is_loaded(term: Poly) -> bool:
        if term.atom and (cases := arms(term.atom)):
            return all(map(is_loaded, cases[1:]))
        load = trace.loads.get(term.atom.function) if isinstance(term.atom, Application) else None
        return load is not None and load.region is store.region

    if not isinstance(store.value, Int) or store.atomic or not is_loaded(store.value.term):
        return False
    return _widths_read(trace.accesses, store.region) == {store.width}


@arena.memoised
def _widths_read(accesses: tuple[Access, ...], region: Region) -> set[Poly]:
    return {each.width for each in accesses if each.region is region and not each.is_write}


def losses_on(store: Access) -> list[tuple[WrapSite, Formula]]:
    """What may have changed a stored size, each with the condition that it has not. Either sign will do."""
    value = store.value
    if not isinstance(value, Int) or store.atomic not in ("", "xchg") or is_content(value.term):
        return []
    fits = within(limits(value.bits, True)[0], value.term, limits(value.bits, False)[1]) | value.loose
    groups = [(loss.wrap_sites, loss.fine | equal(value.term, value.ideal)) for loss in value.losses]
    groups += [] if value.fits else [(value.wrap_sites, fits)]
    return [
        (
            each,
            is_fine
            | ~each.when
            | within(limits(each.bits, True)[0], each.result, limits(each.bits, False)[1]),
        )
        for wrap_sites, is_fine in groups
        if not store.path.proves(is_fine)
        for each in wrap_sites
    ]


class _Origins:
    def __init__(self, trace: Trace, precedence: Precedence, load: Application) -> None:
        access = trace.loads[load.function]
        pairs = zip(access.variables, load.arguments, strict=True)
        here = Substitution({variable.atom: value for variable, value in pairs if variable.atom})
        self.access, self._load, self.here, self._trace = access, load, here, trace
        self._offset, self._width = here.poly(access.offset), access.width.offset
        self._signed = load.range[0] < 0
        stores = [t for t in trace.accesses if t.is_write and t.region is access.region]
        can_hide = not any(_moves_within(trace, store) and store.may_precede(access) for store in stores)
        self._stores = [
            store
            for store in stores
            if (not can_hide or store.may_overlap(access)) and precedence.may_precede(store, access)
        ]
        hiding = next((s for s in reversed(self._stores) if can_hide and self._overwrites(s)), None)
        self._is_fresh = hiding is None and not (can_hide and any(map(self._is_own_store, self._stores)))
        self._stores = [
            store for store in self._stores if hiding is None or store is hiding or hiding.may_precede(store)
        ]
        moves = [store for store in self._stores if _moves_within(trace, store)]
        self._is_shuffled = bool(moves)  # a value may then be anywhere, but it first came from another store
        self._stores = [store for store in self._stores if store not in moves]
        self._is_open = bool(trace.unsupported) or len(self._stores) > tuning.MAX_STORES
        self._is_open = self._is_open or any(map(self._may_straddle, (*self._stores, *moves)))
        if self._is_shuffled:
            self._offset = self._fresh("where a value first stood", (0, 1 << 62)) * self._width
        self.wrap_sites: list[tuple[WrapSite, Formula]] = []
        culprit = FunctionSymbol(
            "which wrapped value was stored", (0, tuning.MAX_STORES << 8), Nature.APPROXIMATE
        )
        self._culprit = culprit(load.poly, *load.arguments)  # 0 for none
        self.fact = self._fact()

    def _overwrites(self, store: Access) -> bool:
        """Whether the host, or the first thread of an earlier launch, surely writes what is loaded."""
        access, dispatch = self.access, store.dispatch
        start = dispatch.path if dispatch else store.path
        if store.atomic or access.may_precede(store) or not start.leads_to(access.path):
            return False
        if (dispatch.host_variables if dispatch else store.variables) or store.path.iterations():
            return False
        first = Substitution({variable.atom: ZERO for variable in store.variables if variable.atom})
        offset, width = first.poly(store.offset), first.poly(store.width)
        reaches = first.formula(branches(store.path.steps(start)))
        return access.path.proves(reaches & within(offset, access.offset, offset + width - self._width))

    def _may_straddle(self, store: Access) -> bool:
        """Whether a store of whole integers may cover only part of the load."""
        if all(is_aligned(each, self._width) for each in (store, self.access)):
            return False
        is_same_cell = store.offset.value is not None and store.offset is self.access.offset
        return not is_same_cell and next(self._pieces(store), None) is not None

    def _is_own_store(self, store: Access) -> bool:
        """Whether this very thread has written there on its way to the load."""
        access = self.access
        return (
            not store.atomic
            and store.dispatch is access.dispatch
            and store.order < access.order
            and (store.offset, store.width) == (access.offset, access.width)
            and store.variables == access.variables[: len(store.variables)]
            and store.path.leads_to(access.path)
        )

    def _fact(self) -> Formula:
        region = self.access.region
        if (
            self._is_open
            or region.storage in (Storage.FOREIGN, Storage.POINTEE)
            or (self._is_fresh and (region.initial is not None or region.is_inherited))
        ):
            return TRUE
        adds = [store for store in self._stores if store.atomic == "add" and store.width is self.access.width]
        others = [store for store in self._stores if store not in adds]
        if adds and self._is_shuffled:
            return TRUE
        if adds and (counted := self._counted(adds, others)) is not None:
            return by_axiom(Axiom.COUNTER, counted)
        if not self._is_shuffled and (queued := self._queued()) is not None:
            return queued
        return by_axiom(Axiom.LOADED_VALUE, self._left_by(self._stores, self._load.poly))

    def _queued(self) -> Formula | None:
        draws = [s for s in self._stores if s.atomic in ("add", "sub") and s.width is self.access.width]
        others = [store for store in self._stores if store not in draws]
        if not draws or any(store.atomic for store in others):
            return None
        start = self._fresh("where a counter started", self._load.range)
        bounds = queue_bounds(self._trace, draws, start, self._load.poly, self._load.range)
        return bounds and self._left_by(others, start) & bounds

    def bounds(self) -> Formula:
        """What `fact` implies of the value alone: it is within the bounds of some store's."""
        if self.fact is TRUE or (self._is_fresh and self.access.region.storage is Storage.BUFFER):
            return TRUE
        value, cases = self._load.poly, []
        for store in self._stores:
            terms = [term for _, term in self._pieces(store)]
            if store.atomic or not terms:
                return TRUE
            for term in terms:
                low, high = store.path.range(term)
                proved = uniform_bounds(store.path, term)
                cases.append(within(low, value, high) & all_of(at_most(value, each) for each in proved))
        return by_axiom(Axiom.LOADED_VALUE, any_of(cases))

    def ways(self) -> list[tuple[Formula, Poly]]:
        """What `fact` implies: the value is one of these terms, whose formula then holds. Empty if not so."""
        if self.fact is TRUE or (self._is_fresh and self.access.region.storage is Storage.BUFFER):
            return []
        found: list[tuple[Formula, Poly]] = []
        for store in self._stores:
            terms = dict.fromkeys(term for _, term in self._pieces(store))
            if store.atomic or not terms or len(found) + len(terms) > tuning.MAX_STORED_TERMS:
                return []
            there = self._elsewhere(store)
            found += [(self._reaches(store, there), there.poly(term)) for term in terms]
        return found

    def _fresh(self, name: str, bounds: tuple[int, int]) -> Poly:
        return FunctionSymbol(name, bounds, Nature.APPROXIMATE, is_data=True)(*self._load.arguments)

    def _left_by(self, stores: list[Access], value: Poly) -> Formula:
        region = self.access.region
        cases = [self._stored(store, value) for store in stores]
        is_exact = equal(self._culprit, 0) if self.wrap_sites else TRUE
        cases = [
            case if losses_on(store) else case & is_exact for store, case in zip(stores, cases, strict=True)
        ]
        if region.storage is Storage.BUFFER and self._is_fresh:
            first = reader(region, self._width)(self._offset)
            cases.append(
                equal(value, first)
                & by_axiom(Axiom.BUFFER_CONTENTS, promised(region, self._offset, first, True))
                & is_exact
            )
        return any_of(cases) if cases else TRUE

    def _elsewhere(self, store: Access) -> Substitution:
        """The storing thread's variables. Shared memory is written only by the block that reads it."""
        dispatch, own = store.dispatch, dict[Atom, Poly]()
        same: tuple[Poly, ...] = ()
        if dispatch and dispatch.block_index and store.region.storage is Storage.SHARED:
            same = (*dispatch.host_variables, *dispatch.block_index)
        for variable in store.variables:
            assert variable.atom
            is_same = variable in same
            own[variable.atom] = (
                self.here.poly(variable)
                if is_same
                else self._fresh("which thread stored a value", variable.range)
            )
        return Substitution(own)

    def _reaches(self, store: Access, there: Substitution) -> Formula:
        facts = (fact for fact in store.path.facts() if len(contained(fact)) <= tuning.MAX_ATOMS_A_FACT)
        reaches = by_axiom(
            Axiom.FIRST_FAULT, all_of(moved for fact in facts if (moved := there.formula(fact)) is not fact)
        )
        if store.variables:
            return reaches
        return reaches & branches(store.path.steps(store.path.common_ancestor(self.access.path)))

    def _stored(self, store: Access, value: Poly) -> Formula:
        there = self._elsewhere(store)
        offset, width = there.poly(store.offset), there.poly(store.width)
        reaches, culprit = self._reaches(store, there), ZERO
        for wrap_site, is_fine in reversed(losses_on(store)):
            number = len(self.wrap_sites) + 1
            self.wrap_sites.append((wrap_site, ~equal(self._culprit, number)))
            culprit = choose(there.formula(is_fine), culprit, number)
        reaches &= equal(self._culprit, culprit) if culprit is not ZERO else TRUE
        overlaps = less(offset, self._offset + self._width) & less(self._offset, offset + width)
        if isinstance(store.value, int) and store.value in (0, -1) and store.width is not self.access.width:
            covers = within(offset, self._offset, offset + width - self._width)
            filled = wrapped(constant(store.value), 8 * self._width, self._signed)
            return reaches & overlaps & implies(covers, equal(value, filled))
        pieces = list(self._pieces(store))
        if not pieces:
            return reaches & overlaps
        return reaches & any_of(
            equal(self._offset, offset + at) & equal(value, there.poly(term)) for at, term in pieces
        )

    def _pieces(self, store: Access) -> Iterator[tuple[int, Poly]]:
        """The integers that a store writes, when they line up with the load."""
        width = self._width
        value = store.operand if store.atomic in _KEEP_OR_REPLACE else store.value
        parts = value.pieces if isinstance(value, Packed) else ((0, store.width.value, value),)
        is_whole = len(parts) * width == store.width.value
        if is_whole and all(size == width and isinstance(part, Int | int) for _, size, part in parts):
            for at, _, part in parts:
                yield at, self._number(part, store.path)

    def _number(self, value: Value, path: PathCondition) -> Poly:
        assert isinstance(value, Int | int)  # each caller has seen to it
        term, bits = value.term if isinstance(value, Int) else constant(value), 8 * self._width
        fits = isinstance(value, Int) and value.fits & (SIGNED if self._signed else UNSIGNED)
        return (
            term
            if fits or path.proves(fitting(term, bits, self._signed))
            else wrapped(term, bits, self._signed)
        )

    def _counted(self, adds: list[Access], others: list[Access]) -> Formula | None:
        """A counter has grown from its last plain value by no more than all the additions together."""
        most = ZERO
        for add in adds:
            if not isinstance(add.operand, Int | int):
                return None
            low, high = add.path.range(self._number(add.operand, add.path))
            visits = most_visits(add)
            if low < 0 or visits is None:
                return None
            most += visits * high
        access, base = self.access, self._fresh("where a counter started", self._load.range)
        own = ZERO
        if (
            any(add.order == access.order + 1 and add.site.location == access.site.location for add in adds)
            and access.atomic
        ):
            own = self.here.poly(self._number(access.operand, access.path))
        started = self._left_by(others, base)
        is_unwrapped = at_most(base + most - own, self._load.range[1])
        return (
            FALSE
            if started is FALSE
            else started & implies(is_unwrapped, within(base, self._load.poly, base + most - own))
        )
