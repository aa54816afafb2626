"""The state of a run, and the few things that every kind of instruction does with it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, NoReturn, Protocol

from verifier.decide import audit
from verifier.decide.ladder import holds_by_cases
from verifier.decide.path import PathCondition
from verifier.decide.search import samples
from verifier.execute.invocation import Invocation
from verifier.execute.memos import Memos
from verifier.execute.objects import Objects
from verifier.execute.recorder import Caveats, Meanings, Recorder
from verifier.execute.state import State
from verifier.frontend import Module, Program
from verifier.ir import model as ir
from verifier.results import Kind, Place
from verifier.targets import Target
from verifier.terms.atoms import FunctionSymbol, Nature, Variable
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, conjuncts
from verifier.terms.polynomial import ZERO, Poly, Range
from verifier.trace.axioms import Axiom
from verifier.trace.control import Barrier, Group
from verifier.trace.origins import Sink
from verifier.trace.records import Access, Check, Dispatch, Explain, Obligation, Rejection, Unsupported
from verifier.trace.regions import Region
from verifier.trace.sites import Site
from verifier.trace.trace import Trace
from verifier.trace.values import Value, is_data

if TYPE_CHECKING:
    from verifier.execute.models.registry import CallModel


class DeadEnd(Exception):
    """The current path goes no further."""


class OutOfBudget(Exception):
    """The run has taken more prover steps than its environment allows."""


class Restart(Exception):
    """The environment has learnt something that changes the whole run."""


@dataclass
class Environment:
    program: Program
    target: Target
    device_facts: Mapping[str, Variable]
    allowances: Sequence[tuple[Kind, str]] = ()
    changing: set[str] = field(default_factory=set)  # keys of regions whose cells cannot be tracked
    contracts: Sequence[tuple[str, Callable[[Machine, Invocation], Value]]] = ()  # each with its function
    matrix: Collection[str] = ()  # the macros that the spec lists values for
    stated_facts: Collection[str] = ()  # the device facts that the spec names
    declared_bytes: Poly = ZERO  # of all buffers together
    unassumed: frozenset[Check] | None = None  # set in an exhaustive check: these have failed
    most_steps: int | None = None
    keeps_its_start: bool = False  # a run that passes them ends where it is, and does not raise
    on_progress: Callable[[str], None] = lambda function: None

    def assumes(self, kind: Kind, site: Site) -> bool:
        """Whether what follows an obligation is judged only where that holds."""
        return not self.unassumed or (kind, site.user_frames()) not in self.unassumed

    def contract_for(self, name: str) -> Callable[[Machine, Invocation], Value] | None:
        return next((contract for stated, contract in self.contracts if names_function(stated, name)), None)


class Frame:
    def __init__(
        self, module: Module, function: ir.Function, parent: Frame | None, caller: Site | None
    ) -> None:
        self.module, self.function, self.parent, self.caller = module, function, parent, caller
        self.depth = 0
        self.entry: PathCondition
        self.symbolic_calls = 0  # of its own function below it, each under a condition on the sizes
        self.registers: list[Value] = [None] * function.registers
        self.location = -1
        self.locals: list[Region] = []
        self.variadic: Sequence[Value] = ()  # the arguments that `...` took
        self.returns: list[tuple[State, list[Value]]] = []
        self.raised: list[State] = []  # the paths on which the current call has thrown
        self.unwind: ir.Block | None = None  # where an exception from the current call would land
        self.block: ir.Block | None = None  # that holds the current call

    def callers(self) -> Iterator[Frame]:
        """Innermost first."""
        frame = self.parent
        while frame and self.caller:
            yield frame
            frame = frame.parent if frame.caller else None


class ConcreteMemory(Protocol):
    """The contents of the memory that threads share, which only a run of every thread can know."""

    def touch(self, m: Machine, access: Access) -> None:
        """A read whose value is not needed."""

    def read(self, m: Machine, access: Access) -> Value: ...

    def write(self, m: Machine, access: Access, value: Value) -> None: ...


class Machine:
    frame: Frame

    def __init__(self, environment: Environment, path: PathCondition) -> None:
        self.environment = environment
        self.state = State(path, {})
        self.dispatch: Dispatch | None = None
        self.variables: tuple[Poly, ...] = ()  # the thread and the counters of the loops around here
        self.look_ahead_level: int | None = None  # during a look-ahead: the level of its placeholders
        self.qualifier = ""  # as in an Access

        self.log, self.meanings, self.caveats = Recorder(), Meanings(), Caveats()  # these become the trace
        self.objects, self.memos = Objects(), Memos()

        self.overrides: dict[str, CallModel] = {}  # models that take the place of the usual ones
        self.has_left_traces: Callable[[], bool] = lambda: False  # which the entry's next call would find
        self.concrete_memory: ConcreteMemory | None = None  # set when every thread is run

    def call(
        self, module: Module, function: ir.Function, arguments: Sequence[Value], caller: Site | None
    ) -> Value:
        raise NotImplementedError

    def trace(self, accepted: PathCondition | None, rejections: Sequence[Rejection]) -> Trace:
        """Freeze what has been recorded."""
        log, caveats = self.log, self.caveats
        return Trace(
            tuple(log.obligations),
            tuple(log.accesses),
            tuple(log.own_writes),
            tuple(log.sinks),
            tuple(log.dispatches),
            tuple(log.allocations),
            tuple(log.unsupported),
            tuple(rejections),
            accepted,
            tuple(log.tests),
            frozenset(log.kernel_tests),
            tuple(log.preferences),
            MappingProxyType(dict(self.meanings.loads)),
            MappingProxyType(dict(self.meanings.exits)),
            MappingProxyType(dict(self.meanings.definitions)),
            self.environment.unassumed,
            frozenset(caveats.asked_facts),
            frozenset(caveats.null_tests),
            frozenset(caveats.cast_integers),
            MappingProxyType(dict(caveats.mutable_globals)),
            MappingProxyType(dict(caveats.unset_variables)),
            tuple(caveats.unsized),
            tuple(caveats.assumptions),
            tuple(caveats.limits),
            frozenset(caveats.axioms),
            tuple(log.barriers),
            (*log.loops, *self.meanings.loops),
        )

    @property
    def path(self) -> PathCondition:
        return self.state.path

    def site(self) -> Site:
        frame = self.frame
        if frame.caller and "__device_stub__" in frame.function.symbol:  # the compiler wrote it
            return frame.caller
        return Site(frame.module, frame.location, frame.caller)

    def place(self) -> Place:
        return self.site().user_frames()[0]

    def rely_on(self, axiom: Axiom) -> None:
        """List an axiom in the trace, for a fact that a term or a loop's history brings with it."""
        self.caveats.axioms.add(axiom)

    def assumed(self, axiom: Axiom, fact: Formula) -> Formula:
        """The fact, for the caller to put on a path. Its axiom is listed in the trace."""
        if fact is not TRUE:
            self.rely_on(axiom)
        return fact

    def assume(self, axiom: Axiom, fact: Formula) -> None:
        """Go on where a fact holds that nothing checks."""
        self._restrict(self.assumed(axiom, fact))

    def _restrict(self, fact: Formula) -> None:
        if fact is FALSE:
            raise DeadEnd
        self.state.path = self.path.given(fact)

    def apart(self) -> Machine:
        """A machine for the same program, with no facts and no memory."""
        return type(self)(self.environment, PathCondition())

    def are_one(self, a: Region, b: Region) -> Formula:
        """Whether two buffers start at the same address. No spec lets them."""
        return FALSE

    def shows(self, formula: Formula) -> bool:
        """Whether the formula is proved here. It tries hard, since a no makes later terms harder."""
        path = self.path
        if path.proves(formula):
            return True
        if formula is FALSE or self.look_ahead_level is not None or is_data(formula):
            return False
        bits, valid = samples.truths(path.scope, formula)
        return not (valid & ~bits and not path.scope.open) and holds_by_cases(path, formula)

    def oblige(
        self,
        kind: Kind,
        goal: Formula,
        explain: Explain,
        easier: Formula | None = None,
        site: Site | None = None,
        dispatch: Dispatch | None = None,
        is_assumed: bool = True,
    ) -> None:
        """Record that the goal must hold here, and go on where it does."""
        if self.look_ahead_level is not None:
            return
        site, path = site or self.site(), self.path
        if goal is not TRUE and self.allows(kind, site):
            return
        with audit.purpose(audit.Purpose.OBLIGATION):
            unproved = (
                [] if easier and path.proves(easier) else [p for p in conjuncts(goal) if not path.proves(p)]
            )
        self.log.obligations.append(
            Obligation(kind, site, path, goal, explain, easier, dispatch or self.dispatch, not unproved)
        )
        if is_assumed and self.environment.assumes(kind, site):
            self._restrict(all_of(unproved))

    def sink(self, sink: Sink) -> None:
        if self.look_ahead_level is None and not self.allows(Kind.UNINITIALISED, sink.site):
            self.log.sinks.append(sink)

    def synchronise(self, group: Group) -> None:
        if self.dispatch and self.look_ahead_level is None and not self.concrete_memory:
            self.log.barriers.append(Barrier(group, self.path, self.site(), self.dispatch, self.variables))

    @contextmanager
    def qualified(self, qualifier: str) -> Iterator[None]:
        """Mark the accesses that are made inside as "atomic" or "volatile"."""
        self.qualifier = qualifier
        try:
            yield
        finally:
            self.qualifier = ""

    def allows(self, kind: Kind, site: Site) -> bool:
        names = [name for allowed, name in self.environment.allowances if allowed is kind]
        return bool(names) and any(names_function(name, p.function) for p in site.frames() for name in names)

    def cleaned_up(self) -> State | None:
        """Run the landing pads from here to the entry, and return what they leave, if that is known."""
        raise NotImplementedError

    def unsupported(self, reason: str) -> None:
        self.log.unsupported.append(Unsupported(self.site(), self.path, reason))

    def give_up(self, reason: str) -> NoReturn:
        self.unsupported(reason)
        raise DeadEnd

    def reject(self, how: str) -> NoReturn:
        self.log.rejections.append(Rejection(self.site(), self.path, how))
        raise DeadEnd

    def unknown(self, bounds: Range, reason: str, data: bool = False) -> Poly:
        """A new value in each thread and each iteration of a loop, on which no witness may rest."""
        return FunctionSymbol(reason, bounds, Nature.APPROXIMATE, is_data=data)(*self.variables)

    @contextmanager
    def iterating(self, counter: Variable) -> Iterator[None]:
        outer = self.variables
        self.variables = (*outer, counter.poly)
        try:
            yield
        finally:
            self.variables = outer


@lru_cache(1 << 14)
def names_function(name: str, qualified: str) -> bool:
    """Whether a spec's name means this function, whatever its namespaces and template arguments."""
    plain, depth = [], 0
    for character in qualified:
        depth += character == "<"
        if not depth:
            plain.append(character)
        depth -= character == ">" and depth > 0
    return any(f"::{each}".endswith(f"::{name}") for each in (qualified, "".join(plain)))
