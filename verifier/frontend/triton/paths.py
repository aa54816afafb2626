"""Follows every path of Python code that branches on sizes, by running it once for each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.frontend.triton import tuning
from verifier.results import Kind, Place
from verifier.terms.atoms import Variable
from verifier.terms.formulas import FALSE, TRUE, Formula, within
from verifier.terms.polynomial import Poly, Range, as_poly


@dataclass(frozen=True)
class Event:
    """Something that the engine is to do or to judge."""

    place: Place


Block = tuple[Event, ...]
Decision = tuple[Formula, bool]


@dataclass(frozen=True)
class Branch(Event):
    condition: Formula
    then: Block
    otherwise: Block


@dataclass(frozen=True)
class Rejected(Event):
    how: str


@dataclass(frozen=True)
class Failed(Event):
    kind: Kind
    message: str


@dataclass(frozen=True)
class Unmodelled(Event):
    what: str


@dataclass(frozen=True)
class Guess(Event):
    """Names a number that is not computed."""

    variable: Variable
    what: str
    low: Poly
    high: Poly


class Stop(BaseException):
    """Ends a path. It is no Exception, so that the user's handlers let it pass."""


@dataclass
class _Run:
    script: list[Decision]  # the forks that lead to this run's own part
    path: PathCondition
    events: list[Event] = field(default_factory=list)
    forks: list[tuple[Decision, int, Place]] = field(default_factory=list)  # each with the events before it
    ending: Event | None = None
    names: int = 0
    is_repeating: bool = False


class Explorer:
    current: Explorer

    def __init__(
        self, path: PathCondition, locate: Callable[[], Place], on_error: Callable[[Exception], Event]
    ) -> None:
        """`on_error` gives the ending of a path on which an exception is not caught."""
        self.locate, self._on_error = locate, on_error
        self._run = _Run([], path)
        self._answers: dict[tuple[PathCondition, Formula], bool | None] = {}
        self._variables: dict[Hashable, Variable] = {}
        self._listeners: list[dict[Formula, bool]] = []
        self.definitions: dict[Variable, Hashable] = {}

    @property
    def path(self) -> PathCondition:
        return self._run.path

    @property
    def ending(self) -> Event | None:
        return self._run.ending

    def explore(self, body: Callable[[], object]) -> Block:
        """What the body does on each of its paths from here. The caller's own path stays as it is."""
        outer, runs = self._run, 0

        def grow(script: list[Decision], before: list[Event], place: Place) -> Block:
            nonlocal runs
            if (runs := runs + 1) > tuning.MAX_PATHS:
                return (Unmodelled(place, f"more than {tuning.MAX_PATHS} paths"),)
            run = self._run = _Run(script, outer.path, names=outer.names)
            try:
                body()
            except Stop:
                pass
            except Exception as error:
                self.end(run.ending or self._on_error(error))
            finally:
                self._run = outer
            events, forks = run.events, run.forks
            if [each for each, _, _ in forks[: len(script)]] != script or events[: len(before)] != before:
                return (Unmodelled(place, "code that does something else when it runs a second time"),)
            tail: Block = (run.ending,) if run.ending else ()
            end = len(events)
            for number in reversed(range(len(script), len(forks))):
                (condition, _), start, where = forks[number]
                then = (*events[start:end], *tail)
                other = [*(each for each, _, _ in forks[:number]), (condition, False)]
                otherwise = grow(other, events[:start], where)
                tail, end = then if then == otherwise else (Branch(where, condition, then, otherwise),), start
            return (*events[len(before) : end], *tail)

        return grow([], [], self.locate())

    def known(self, condition: Formula) -> bool | None:
        """The condition's value, if the path decides it."""
        if condition is TRUE or condition is FALSE:
            return condition is TRUE
        key = path, _ = self.path, condition
        if key not in self._answers:
            sides = ((condition, True), (~condition, False))
            answer = next((value for side, value in sides if path.proves(side)), None)
            if answer is None:
                answer = next((value for side, value in sides if _follows(path, side)), None)
            self._answers[key] = answer
        return self._answers[key]

    def branch(self, condition: Formula) -> bool:
        """Whether the condition holds on this path. If it may go either way, the other is explored later."""
        run = self._run
        if run.ending:
            raise Stop
        taken = self.known(condition)
        if taken is None:
            if len(run.forks) >= tuning.MAX_FORKS:
                unmodelled(f"more than {tuning.MAX_FORKS} branches on the sizes in a row")
            taken = run.script[len(run.forks)][1] if len(run.forks) < len(run.script) else True
            run.forks.append(((condition, taken), len(run.events), self.locate()))
            run.path = run.path.branch(condition if taken else ~condition)
        for listener in self._listeners if condition not in (TRUE, FALSE) else ():
            listener[condition] = taken
        return taken

    @contextmanager
    def listening(self) -> Iterator[dict[Formula, bool]]:
        """The conditions that are asked meanwhile, in order, each with its answer."""
        self._listeners.append({})
        try:
            yield self._listeners[-1]
        finally:
            self._listeners.pop()

    @contextmanager
    def collecting(self, fact: Formula) -> Iterator[list[Event]]:
        """Set aside the events of code that does not branch, and in which a fact holds."""
        run = self._run
        path, events = run.path, run.events
        run.path, run.events = path.branch(fact), []
        try:
            yield run.events
        finally:
            run.path, run.events = path, events

    def add(self, *events: Event) -> None:
        if self._run.ending:
            raise Stop
        self._run.events += () if self._run.is_repeating else events

    @contextmanager
    def repeating(self) -> Iterator[None]:
        """Drop the events of code whose effects the engine has heard of already."""
        run = self._run
        was_repeating, run.is_repeating = run.is_repeating, True
        yield
        run.is_repeating = was_repeating

    def learn(self, fact: Formula) -> None:
        """Go on with a fact that the engine will know too."""
        self._run.path = self.path.given(fact)

    def end(self, event: Event) -> None:
        """The first ending counts, even if a bare `except` goes on."""
        self._run.ending = self._run.ending or event

    def stop(self, event: Event) -> NoReturn:
        self.end(event)
        raise Stop

    def next_number(self) -> int:
        """A number that is new on this path, and the same in each run of it."""
        self._run.names += 1
        return self._run.names

    def variable(self, key: Hashable, bounds: Range) -> Variable:
        if (key, bounds) not in self._variables:
            self._variables[key, bounds] = Variable(f"v{len(self._variables)}", bounds)
        return self._variables[key, bounds]

    def fresh(self, bounds: Range) -> Variable:
        return self.variable(self.next_number(), bounds)

    def defined(self, definition: Hashable, bounds: Range) -> Poly:
        """A number that only the engine can compute."""
        variable = self.variable(definition, bounds)
        self.definitions[variable] = definition
        return variable.poly

    def guess(self, what: str, low: Poly | int, high: Poly | int) -> Poly:
        """Some number from `low` to `high`, which must not be the wrong way round."""
        low, high = as_poly(low), as_poly(high)
        if low is high:
            return low
        variable = self.fresh((low.range[0], high.range[1]))
        self.add(Guess(self.locate(), variable, what, low, high))
        self.learn(within(low, variable.poly, high))
        return variable.poly


def _follows(path: PathCondition, goal: Formula) -> bool:
    return decide(path, goal, Effort.EASY) is PROVED


def branch(condition: Formula) -> bool:
    return Explorer.current.branch(condition)


def unmodelled(what: str) -> NoReturn:
    Explorer.current.stop(Unmodelled(Explorer.current.locate(), what))


def fail(kind: Kind, message: str) -> NoReturn:
    Explorer.current.stop(Failed(Explorer.current.locate(), kind, message))
