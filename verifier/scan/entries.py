"""Finds what callers can reach in a library, and the files that each such entry must be linked from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from verifier.errors import InputError
from verifier.record.log import Call
from verifier.results import Need, Place
from verifier.scan.index import LAUNCH, FileIndex, HostFunction, Initialiser, plain_name
from verifier.scan.targets import is_for_amd, on_common_targets
from verifier.scan.tree import nearness
from verifier.spec import Spec

_GUARD_WORDS = frozenset(
    "is are can supported supports support applicable implement valid validate check accepts ok guard".split()  # noqa: SIM905
)
_FILLERS = frozenset("arg args argument arguments problem size sizes shape shapes params launch run".split())  # noqa: SIM905


@dataclass(frozen=True)
class Entry:
    name: str
    place: Place
    units: tuple[Spec, ...]  # the first defines it
    symbols: tuple[tuple[str, str], ...]  # its own name and its guards', each with the symbol
    kernels: tuple[str, ...]  # that it may launch
    takes_objects: bool = False
    is_method: bool = False
    idle: tuple[tuple[int, str], ...] = ()  # initialisers that set nothing which it reads, by unit
    calls: tuple[Call, ...] = ()  # that were recorded
    build_needs: tuple[Need, ...] = ()  # what had to be guessed of its build
    imports: tuple[str, ...] = ()  # the plain names of the functions that it takes from other files

    def reject_a_method(self) -> None:
        if self.is_method:
            raise InputError(
                f"{self.name} needs an object; a spec can name a short function that makes one and calls it"
            )

    @property
    def guards(self) -> list[str]:
        return [name for name, _ in self.symbols[1:]]

    @property
    def is_named(self) -> bool:
        """Whether the user named it, so that it was found in no index."""
        return bool(self.units[0].entry)

    @property
    def label(self) -> str:
        return f"{self.units[0].source}::{self.name}"

    @property
    def spec(self) -> Spec:
        """How it is built, as one spec would say it."""
        first = self.units[0]
        return replace(
            first,
            path=Path(self.label),
            entry=self.name,
            guards=tuple(self.guards),
            host_only=any(each.host_only for each in self.units),
            sources=tuple(each.source for each in self.units[1:]),
            include=tuple(dict.fromkeys(folder for each in self.units for folder in each.include)),
            defines={name: value for each in self.units for name, value in each.defines.items()},
        )


_Identity = tuple[str, Place]  # the same for the copies of an inline function, but not for rival files


class _Definition(NamedTuple):
    unit: int
    function: HostFunction

    @property
    def identity(self) -> _Identity:
        return self.function.symbol, self.function.place


class _Closure(NamedTuple):
    units: list[int]
    symbols: set[str]  # of what it calls, without itself
    kernels: list[str]
    callees: set[_Identity]


class Library:
    def __init__(self, units: Sequence[Spec], indexes: Sequence[FileIndex]) -> None:
        self._units, self._indexes = units, indexes
        self._is_for_amd = list(map(is_for_amd, units))
        self._functions = [_Definition(n, f) for n, index in enumerate(indexes) for f in index.functions]
        self._homes: dict[str, dict[int, tuple[tuple[str, ...], tuple[str, ...]]]] = defaultdict(dict)
        self._setters: dict[str, list[tuple[int, Initialiser]]] = defaultdict(list)
        by_word = defaultdict(list)
        for _, function in self._functions:
            by_word[_own_name(function)].append(function.symbol)
        for number, function in self._functions:
            mentioned = (symbol for word in function.mentions for symbol in by_word.get(word, ()))
            self._homes[function.symbol][number] = (*function.reaches, *mentioned), function.kernels
        for number, index in enumerate(indexes):
            for symbol, reaches in (*index.variables, *((each, ()) for each in index.stubs)):
                self._homes[symbol][number] = reaches, ()
            for initialiser in index.initialisers:
                for variable in initialiser.sets:
                    self._setters[variable].append((number, initialiser))
        self._exporters: dict[str, list[_Definition]] = defaultdict(list)
        for each in (x for x in self._functions if x.function.is_exported):
            self._exporters[each.function.symbol].append(each)
        self._exports = [{f.symbol for f in index.functions if f.is_exported} for index in indexes]
        self._definitions = {(each.unit, each.function.symbol): each for each in self._functions}
        self._launching = {each.identity for each in self._functions if each.function.launches}
        self._closure = cache(self._closure_of)

    def entries(self) -> list[Entry]:
        """The registered operators; then the outermost functions that lead to other kernels or launches.

        Of two files that define a launcher, callers are linked with one. The other's is then outermost.
        """
        chosen = dict.fromkeys(self._registered())
        for is_method in (False, True):
            covered = {kernel for each in chosen for kernel in self._kernels(each)}
            inner = {callee for each in chosen for callee in self._closure(each).callees}
            launchers = {place for each in chosen for place in self._launchers(each)}
            leading = [
                each
                for each in self._functions
                if each.function.is_method == is_method
                and each.function.name != "main"
                and each.identity not in inner
                and not (each.function.is_lambda or each.function.is_backward)
                and not (
                    set(self._kernels(each)) <= covered - {LAUNCH} and self._launchers(each) <= launchers
                )
            ]
            chosen |= dict.fromkeys(self._outermost(leading))
        entries = {entry.label: entry for entry in (self._entry(each, list(chosen)) for each in chosen)}
        return sorted(entries.values(), key=lambda each: (each.units[0].source, each.place.line, each.name))

    def _kernels(self, definition: _Definition) -> list[str]:
        return self._closure(definition).kernels

    def _launchers(self, definition: _Definition) -> set[tuple[str, int]]:
        """Where the functions begin that launch for it. The instances of a template are one."""
        launching = self._launching & {definition.identity, *self._closure(definition).callees}
        return {(place.file, place.line) for _, place in launching}

    def _registered(self) -> Iterator[_Definition]:
        for number, index in enumerate(self._indexes):
            for symbol in index.registered:
                home = self._home(symbol, number, [number])
                if home is not None and (home, symbol) in self._definitions:
                    yield from self._operators(self._definitions[home, symbol])

    def _operators(self, registered: _Definition) -> Iterable[_Definition]:
        """A `backward`, or a lambda that takes no tensors, stands for the launchers that it calls."""
        function, (_, _, kernels, callees) = registered.function, self._closure(registered)
        if not function.is_lambda and not function.is_backward:
            return [registered]
        if kernels and (function.launches or (function.is_lambda and function.takes_objects)):
            return [registered]
        return self._outermost([x for x in self._functions if x.identity in callees and self._kernels(x)])

    def _outermost(self, leading: Sequence[_Definition]) -> Iterator[_Definition]:
        """Of functions that call each other in a circle, the first. Of an inline function, one copy.

        A caller with no parameters, such as a test, hides no exported function that has some.
        """
        callers, seen = defaultdict(list), set[_Identity]()
        for each in leading:
            for callee in self._closure(each).callees:
                callers[callee].append(each)
        for each in leading:
            called = self._closure(each).callees
            is_api = each.function.is_exported and each.function.parameters
            others = (other for other in callers[each.identity] if other != each)
            above = [other.identity for other in others if other.function.parameters or not is_api]
            is_copy = each.identity in seen and not each.function.is_exported
            if not is_copy and all(other in called and other not in seen for other in above):
                seen.add(each.identity)
                yield each

    def _home(self, symbol: str, user: int, linked: Sequence[int]) -> int | None:
        """The file that defines a symbol: one that is linked already, or else the nearest."""
        homes = self._homes.get(symbol, {})
        known = next((each for each in (user, *linked) if each in homes), None)
        rivals = (each for each in homes if self._is_for_amd[each] == self._is_for_amd[user])
        return (
            max(rivals, key=lambda each: self._nearness(each, user), default=None) if known is None else known
        )

    def _nearness(self, unit: int, other: int) -> tuple[int, int, bool, float]:
        """By their folders; then a file with kernels before a stub; then by how alike their names are."""
        a, b = self._units[unit].source, self._units[other].source
        return (
            *nearness(a, b),
            bool(self._indexes[unit].kernels),
            SequenceMatcher(None, a.stem, b.stem).ratio(),
        )

    def _closure_of(self, root: _Definition) -> _Closure:
        units, symbols, callees = [root.unit], set[str](), set[_Identity]()
        reaches, kernels = self._homes[root.function.symbol][root.unit]
        found, waiting = dict.fromkeys(kernels), [(root.unit, each) for each in reaches]
        for user, symbol in waiting:
            if symbol in symbols:
                continue
            symbols.add(symbol)
            home = self._home(symbol, user, units)
            parts = [] if home is None else [(home, *self._homes[symbol][home])]
            if home is not None and (home, symbol) in self._definitions:
                callees.add(self._definitions[home, symbol].identity)
            setters = sorted(self._setters.get(symbol, ()), key=lambda x: self._nearness(x[0], root.unit))
            copies = {
                (each.sets, each.reaches): (unit, each)
                for unit, each in sorted(setters, key=lambda x: x[0] in units)
            }
            for unit, setter in (each for each in reversed(setters) if each in copies.values()):
                is_rival = any(self._is_rival(unit, each) for each in (*units, *(x[0] for x in parts)))
                parts += [] if is_rival else [(unit, setter.reaches, setter.kernels)]
            for unit, reaches, kernels in parts:
                units += [] if unit in units else [unit]
                found |= dict.fromkeys(kernels)
                waiting += [(unit, each) for each in reaches]
        return _Closure(units, symbols - {root.function.symbol}, list(found), callees - {root.identity})

    def _is_rival(self, a: int, b: int) -> bool:
        """Whether two files belong to different builds."""
        is_clash = a != b and not self._exports[a].isdisjoint(self._exports[b])
        return is_clash or self._is_for_amd[a] != self._is_for_amd[b]

    def _entry(self, definition: _Definition, all_entries: Sequence[_Definition]) -> Entry:
        neighbours = [each for each in all_entries if each.unit == definition.unit]
        guards = [each for each in self._functions if self._guards(each, definition, neighbours)]
        return self._linked(definition, guards)

    def _linked(self, definition: _Definition, guards: Sequence[_Definition]) -> Entry:
        function, parts = definition.function, (definition, *guards)
        units = dict.fromkeys(unit for each in parts for unit in self._closure(each).units)
        read = {symbol for each in parts for symbol in self._closure(each).symbols}
        idle = (
            (number, each.symbol)
            for number, unit in enumerate(units)
            for each in self._indexes[unit].initialisers
            if each.is_contained and read.isdisjoint(each.sets)
        )
        exporters = (x for each in read for x in self._exporters.get(each, ()) if x.unit != definition.unit)
        return Entry(
            function.name,
            function.place,
            on_common_targets(
                [self._units[each] for each in units],
                [self._units[each] for each in units if self._indexes[each].kernels],
            ),
            tuple((each.function.name, each.function.symbol.partition("#")[0]) for each in parts),
            tuple(self._kernels(definition)),
            function.takes_objects,
            function.is_method,
            tuple(idle),
            build_needs=tuple(self._build_needs(list(units), read)),
            imports=tuple(sorted({_own_name(each.function) for each in exporters})),
        )

    def _build_needs(self, units: Sequence[int], symbols: Iterable[str]) -> Iterator[Need]:
        yield from {each.text: each for unit in units for each in self._indexes[unit].needs}.values()
        is_amd = self._is_for_amd[units[0]]
        for rivals in (self._exporters.get(each, []) for each in sorted(symbols)):
            linked = next((each for each in rivals if each.unit in units), None)
            places = {each.function.place for each in rivals if self._is_for_amd[each.unit] == is_amd}
            if linked and linked.unit != units[0] and len(places) > 1:
                text = f"the build takes {linked.function.name} from {self._units[linked.unit].source.name}"
                yield Need(text, linked.function.place.file, linked.function.place.line)

    def _guards(self, candidate: _Definition, entry: _Definition, neighbours: Sequence[_Definition]) -> bool:
        """Whether a predicate is one that callers ask first: by its parameters, and by its name."""
        guard, function = candidate.function, entry.function
        if (
            guard is function
            or not guard.is_predicate
            or not set(guard.parameters) <= set(function.parameters)
        ):
            return False
        is_near = candidate.unit == entry.unit
        words = _words(_own_name(guard))
        if not words & (_GUARD_WORDS - {"is", "are"}) or not (is_near or guard.is_exported):
            return False
        if self._kernels(candidate) or guard.is_method or guard.symbol in self._closure(entry).symbols:
            return False
        stem = _words(guard.name) - _GUARD_WORDS - _FILLERS
        if not stem:
            return is_near

        def shared(other: _Definition) -> int:
            return len(stem & _words(other.function.name))

        if stem <= _words(function.name):
            return True
        return is_near and (len(neighbours) == 1 or 0 < shared(entry) == max(map(shared, neighbours)))


def _own_name(function: HostFunction) -> str:
    return plain_name(function.name).partition("(")[0].rpartition("::")[2]


def _words(name: str) -> set[str]:
    parts = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", plain_name(name).partition("(")[0])
    return {each.lower() for each in parts}
