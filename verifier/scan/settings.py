"""The needs on what a caller can set apart from the arguments: the build, globals and the environment."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.entry.run import Run
from verifier.frontend import Module, is_bundled
from verifier.results import Need
from verifier.scan.entries import Entry

_STORE = re.compile(r"^store |@llvm\.mem(?:cpy|set)|Mem(?:cpy|set)")


def setting_needs(run: Run, entry: Entry) -> Iterator[Need]:
    yield from entry.build_needs
    for name, site in run.trace.unset_variables.items():
        place = site.user_frames()[0]
        yield Need(f"the environment variable {name} is not set", place.file, place.line, place.column)
    if not run.trace.mutable_globals:
        return
    host = run.program.host
    calls = _Calls(host, {run.domain.entry.symbol, *(symbol for _, symbol in entry.symbols)})
    for symbol, name in run.trace.mutable_globals.items():
        places = (host.head(each).place for each in calls.other_changers(symbol))
        if setter := next((each for each in places if each.file and not is_bundled(each.file)), None):
            yield Need(f"no other call changes {name}", setter.file, setter.line, setter.column)


class _Calls:
    """Tells what runs only for an entry, or at start-up, from what callers can run by other ways."""

    def __init__(self, host: Module, entries: set[str]) -> None:
        self._host, self._entries, self._roots = host, entries, {*entries, *host.initializers}
        self._own = set(host.reachable(self._roots))

    def other_changers(self, variable: str) -> Iterator[str]:
        for function, line in self._changes(variable):
            if function not in self._own:
                yield function
            elif self._stores(function, line) and self._is_exposed(function):
                is_cache = variable.startswith("_ZZ") and not self._host.head(function).arguments
                yield from [function] * (not is_cache)

    def _uses(self, symbol: str) -> Iterator[tuple[str, str]]:
        return (each for unit in self._host.units for each in unit.uses_other_than_loads(symbol))

    def _changes(self, variable: str) -> Iterator[tuple[str, str]]:
        """The lines that may store to a variable, also through a function that returns its address."""
        for function, line in self._uses(variable):
            yield from self._uses(function) if line.startswith("ret ") else [(function, line)]

    def _stores(self, function: str, line: str) -> bool:
        """Whether the line stores or copies to the address that it names, or to the one that it makes."""
        made = line.partition(" = ")[0]
        if _STORE.search(line) or not made.startswith("%"):
            return bool(_STORE.search(line))
        return bool(re.search(rf"store .*, ptr {made},", self._host.home(function).definition(function)))

    def _is_exposed(self, function: str) -> bool:
        """Whether a call that does not pass through the entry can lead to it."""
        found = [function]
        for each in (x for x in found if x not in self._roots):
            if each not in self._own or self._host.home(each).is_exported(each):
                return True
            callers = {caller for caller, _ in self._uses(each)} - self._entries
            if any(each in self._host.home(x).addresses_taken(x) for x in callers):
                return True
            found += callers.difference(found)
        return False
