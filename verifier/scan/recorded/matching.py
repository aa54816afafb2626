"""Finds the entry of the scanned tree that each recorded call belongs to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath

from verifier.flags.includes import text_of
from verifier.record.log import Call, Function
from verifier.scan.entries import Entry
from verifier.scan.python import entries as python
from verifier.scan.python import sources
from verifier.spec.python_sources import is_python, module_of

_TEST = re.compile("test_|main$")
_BINDING = re.compile(rb'\b(?:def|impl)\s*\(\s*"(?:\w+::)?(\w+)[^"]*"([^;]*?)(?=;|\.\s*(?:def|impl)\s*\()')


def with_calls(entries: Sequence[Entry], calls: Sequence[Call], bindings: Sequence[Path]) -> list[Entry]:
    """The entries of C++, each with the calls of the operators that `bindings` tie to it."""
    bindings = bindings if calls else ()
    bound = defaultdict(set)
    for name, rest in (found for file in bindings for found in _BINDING.findall(text_of(file))):
        for word in re.findall(r"\w+", re.sub(r'"[^"]*"', "", rest.decode(errors="replace"))):
            bound[word].add(name.decode())

    def own(entry: Entry) -> Iterator[Call]:
        name = re.split(r"[<(]", entry.name)[0].rpartition("::")[2]
        operators = (each for each in calls if isinstance(each.callee, str))
        return (each for each in operators if str(each.callee).rpartition("::")[2] in (bound[name] or {name}))

    return [replace(each, calls=tuple(own(each))) for each in entries]


def recorded_wrappers(
    calls: Sequence[Call],
    files: Sequence[Path],
    target: str | None,
    include: Sequence[Path],
    are_all_wanted: bool = False,
) -> list[Entry]:
    """The outermost functions in these files that were seen to launch a kernel."""
    known, by_name = sources.Sources(include), defaultdict(list)
    for file in filter(is_python, files):
        by_name[file.name].append(file)

    @cache
    def local(function: Function) -> sources.Function | None:
        """The log may come from another machine, so only the path within the package counts."""
        seen = PurePath(function.file.replace("\\", "/"))
        same = [x for x in by_name[seen.name] if seen.match(x.relative_to(module_of(x)[0]).as_posix())]
        same.sort(key=lambda each: [a != b for a, b in zip(each.parts[::-1], seen.parts[::-1], strict=False)])
        try:
            found = known.module(same[0]).functions.get(function.name) if same else None
        except (SyntaxError, ValueError, OSError):
            return None
        is_callable = found and ("." not in found.name or found.is_autograd) and not _TEST.match(found.name)
        return found if is_callable and python.is_library(same[0]) else None

    made, outermost = defaultdict(list), dict[sources.Function, None]()
    for call in calls:
        if isinstance(call.callee, Function) and (function := local(call.callee)):
            made[function.file, function.name].append(call)
            outermost |= {} if any(map(local, call.callers)) and not are_all_wanted else {function: None}
    entries = []
    for function in outermost:
        own = made[function.file, re.sub(r"\.backward$", ".forward", function.name)]
        entry = python.entry_for(function, known, python.unit_for(function.file, target, include))
        entries += [replace(entry, calls=tuple(own))] * bool(own)
    return entries
