"""One launch, with a second arbitrary thread beside the one that execution ran."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verifier.decide.path import PathCondition, branches
from verifier.targets import Target
from verifier.terms.atoms import Application, FunctionSymbol, Variable, divide
from verifier.terms.formulas import Formula, all_of, comparisons_in, conjuncts, equal
from verifier.terms.polynomial import ZERO, Atom, Poly
from verifier.terms.traversal import Rewriter, Substitution, Term
from verifier.trace.control import BLOCK_COUNT, Barrier
from verifier.trace.records import Access, Dispatch
from verifier.trace.regions import Storage
from verifier.trace.trace import Trace

Event = Access | Barrier
Indices = frozenset[Poly]


class _Definition(NamedTuple):
    """Two threads get the same value from a function if they agree on these terms."""

    variables: tuple[Poly, ...]
    terms: tuple[Term, ...]


class Launch:
    def __init__(self, trace: Trace, dispatch: Dispatch, target: Target) -> None:
        assert dispatch.block_index and dispatch.thread_index
        self.trace, self.dispatch, self.target = trace, dispatch, target
        self.accesses = [each for each in trace.accesses if each.dispatch is dispatch]
        self.barriers = [each for each in trace.barriers if each.dispatch is dispatch]
        self.loops = {each.variables[-1]: each for each in trace.loops if each.dispatch is dispatch}
        self.blocks, self.threads = (
            frozenset(indices) - {ZERO} for indices in (dispatch.block_index, dispatch.thread_index)
        )
        self.indices = self.blocks | self.threads
        self.level = min((each.atom.level for each in self.indices if each.atom), default=0)
        self.written = {each.region for each in self.accesses if each.is_write}
        (x, y, z), (width, height, _) = dispatch.thread_index, dispatch.block
        self.warp = divide((z * height + y) * width + x, target.warp)
        self._twins: dict[Atom, Poly] = {}
        self._tests: dict[PathCondition, dict[Formula, None]] = {}
        self._definitions = dict(self._defined())
        self.distrust(())

    def _defined(self) -> Iterator[tuple[FunctionSymbol, _Definition]]:
        for function, load in self.trace.loads.items():
            if load.dispatch is self.dispatch and not load.is_atomic and self.is_open(load):
                own = self.blocks if load.region.storage is Storage.SHARED else ()
                yield function, _Definition(load.variables, (load.offset, *own))
        for function, (iteration, variables) in self.trace.exits.items():
            if iteration.counter.poly in self.loops:
                yield function, _Definition(variables, (branches(iteration.steps),))
        for loop in self.loops.values():
            for term, (start, following) in loop.values.items():
                if start is not None and isinstance(term.atom, Application):
                    yield term.atom.function, _Definition(loop.variables, (start, following))

    def distrust(self, functions: Iterable[FunctionSymbol]) -> None:
        """Take these to differ in every thread, and find the indices that each other function needs."""
        for function in functions:
            del self._definitions[function]
        self._needed = dict.fromkeys(self._definitions, Indices())
        while True:
            self._atom_indices: dict[Atom, Indices] = {}
            needed = {f: self.indices_in(*each.terms) for f, each in self._definitions.items()}
            if needed == self._needed:
                break
            self._needed = needed
        self.second = _SecondThread(self)

    def broadcasts(self) -> dict[FunctionSymbol, Access]:
        """The loads that are taken to give several threads one value, though this launch stores there."""
        loads = ((f, self.trace.loads.get(f)) for f, needed in self._needed.items() if needed != self.indices)
        return {function: load for function, load in loads if load and load.region in self.written}

    def is_open(self, access: Access) -> bool:
        """Whether other threads can reach its object, unlike a thread's own array or heap block."""
        return self.indices.isdisjoint(access.region.variables) or access.region.storage is Storage.SHARED

    def matters(self, call: Application) -> list[bool]:
        """For each argument, whether the value depends on it."""
        if call.function.name == BLOCK_COUNT:
            return [each not in self.threads for each in call.arguments]
        if (definition := self._definitions.get(call.function)) is None:
            return [True] * len(call.arguments)
        needed = self._needed[call.function]
        return [each in needed or each not in self.indices for each in definition.variables]

    def operands(self, atom: Atom) -> list[Poly]:
        """Those that its value depends on."""
        if not isinstance(atom, Application):
            return list(atom.operands())
        return [each for each, matters in zip(atom.arguments, self.matters(atom), strict=True) if matters]

    def indices_in(self, *terms: Term) -> Indices:
        """Threads that agree on these indices, and are in the same iterations, agree on the terms."""
        polys = (
            poly
            for term in terms
            for poly in ((term,) if isinstance(term, Poly) else (c.poly for c in comparisons_in(term)))
        )
        return Indices().union(*(self._of_atom(atom) for poly in polys for atom in poly.atoms()))

    def _of_atom(self, atom: Atom) -> Indices:
        if atom not in self._atom_indices:
            is_index = atom.poly in self.indices
            self._atom_indices[atom] = (
                Indices([atom.poly]) if is_index else self.indices_in(*self.operands(atom))
            )
        return self._atom_indices[atom]

    def counters(self, event: Event) -> tuple[Poly, ...]:
        """Of the loops around it in the kernel, outermost first."""
        return tuple(each for each in event.variables if each in self.loops)

    def common_counters(self, a: Event, b: Event) -> tuple[Poly, ...]:
        return tuple(each for each in self.counters(a) if each in b.variables)

    def tests(self, path: PathCondition) -> dict[Formula, None]:
        """The conditions under which a thread gets there, as an ordered set."""
        if path not in self._tests:
            steps = (step for step in path.steps(self.dispatch.path) if step.is_branch)
            self._tests[path] = dict.fromkeys(part for step in steps for part in conjuncts(step.fact))
        return self._tests[path]

    def twin(self, variable: Poly) -> Poly:
        """The second thread's own copy of a variable."""
        atom = variable.atom
        if not isinstance(atom, Variable):
            return variable
        if atom not in self._twins:
            self._twins[atom] = Variable(f"other {atom.name}", atom.range, atom.level).poly
        return self._twins[atom]

    def agree(self, terms: Iterable[Poly]) -> Formula:
        return all_of(equal(each, self.second.poly(each)) for each in sorted(terms, key=hash))

    def merging(self, same: Iterable[Poly], values: dict[Poly, Poly] | None = None) -> Substitution:
        """Puts the first thread's variables, or other values, for those of the second."""
        pairs = {each: each for each in sorted(same, key=hash)} | (values or {})
        return Substitution({twin: new for old, new in pairs.items() if (twin := self.twin(old).atom)})


class _SecondThread(Rewriter):
    """Restates a term for the second thread. Where an index does not matter, the first thread's stays."""

    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch = launch

    def atom(self, atom: Atom) -> Poly:
        if atom.level < self._launch.level:
            return atom.poly
        if isinstance(atom, Variable):
            return self._launch.twin(atom.poly)
        if not isinstance(atom, Application):
            return super().atom(atom)
        pairs = zip(atom.arguments, self._launch.matters(atom), strict=True)
        return atom.function(*(self.poly(each) if matters else each for each, matters in pairs))
