"""The needs on what a caller can set apart from the arguments: globals, and the environment."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.entry.run import Run
from verifier.frontend import Module, is_bundled
from verifier.results import Need
from verifier.scan.entries import Entry


def setting_needs(run: Run, entry: Entry) -> Iterator[Need]:
    for name, site in run.trace.unset_variables.items():
        place = site.user_frames()[0]
        yield Need(f"the environment variable {name} is not set", place.file, place.line, place.column)
    if not run.trace.mutable_globals:
        return
    host = run.program.host
    roots = (run.domain.entry.symbol, *(symbol for _, symbol in entry.symbols), *host.initializers)
    own = set(host.reachable(roots))
    for symbol, name in run.trace.mutable_globals.items():
        places = (host.head(each).place for each in _changers(host, symbol) if each not in own)
        if setter := next((each for each in places if each.file and not is_bundled(each.file)), None):
            yield Need(f"no other call changes {name}", setter.file, setter.line, setter.column)


def _changers(host: Module, symbol: str) -> Iterator[str]:
    """The functions that may store to a variable, also through one that returns its address."""
    for unit in host.units:
        for function, line in unit.uses_other_than_loads(symbol):
            if line.startswith("ret "):
                yield from (x for each in host.units for x, _ in each.uses_other_than_loads(function))
            else:
                yield function
