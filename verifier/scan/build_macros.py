"""Gives a file that does not compile those macros of its build files that it cannot do without."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.results import Place
from verifier.scan.index import FileIndex
from verifier.scan.tree import BACK_END, Tree
from verifier.spec import Spec
from verifier.spec.document import absolute

_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)((?:\\\r?\n|.)*)", re.MULTILINE)
_NEGATION = re.compile(rb"^ndef|[!<]|==")
_GIVEN = re.compile(rb"""(?<![\w-])-D(\w+)(?:=1)?(?![\w=])|\(["'](\w+)["'], *None\)""")

_Indexer = Callable[[Sequence[Spec]], list[FileIndex]]
_Macros = Mapping[str, Place]  # each with the first condition that tests it


def with_needed_macros(
    paths: Sequence[Path], units: Sequence[Spec], indexes: Sequence[FileIndex], index: _Indexer
) -> tuple[list[Spec], list[FileIndex]]:
    """A build defines some of its macros only on a condition, so no file gets one that it can do without."""
    found = dict(enumerate(zip(units, indexes, strict=True)))
    tree = Tree(list(map(absolute, paths)), list(dict.fromkeys(x for unit in units for x in unit.include)))

    def compiled(tries: Sequence[tuple[int, _Macros]]) -> Iterator[tuple[int, Spec, FileIndex]]:
        specs = [replace(units[n], defines={**dict.fromkeys(x, 1), **units[n].defines}) for n, x in tries]
        for (number, macros), spec, each in zip(tries, specs, index(specs), strict=True):
            yield number, spec, replace(each, guessed_macros=tuple(macros.items()))

    offers = ((n, _candidates(tree, units[n])) for n, each in enumerate(indexes) if each.is_rejected)
    mended = (x for x in compiled([each for each in offers if each[1]]) if not x[2].problem)
    helping = {number: dict(each.guessed_macros) for number, _, each in mended}
    needed: dict[int, dict[str, Place]] = {number: {} for number in helping}
    omitted = [(number, name) for number, macros in helping.items() for name in macros]
    others = [(n, {x: at for x, at in helping[n].items() if x != name}) for n, name in omitted]
    for (number, name), (_, _, without) in zip(omitted, compiled(others), strict=True):
        if without.is_rejected:
            needed[number][name] = helping[number][name]
    found |= {n: (spec, each) for n, spec, each in compiled(list(needed.items())) if not each.problem}
    return [unit for unit, _ in found.values()], [each for _, each in found.values()]


def _candidates(tree: Tree, unit: Spec) -> _Macros:
    """Those that its code tests and a build file defines. Not one that would hide another branch."""
    given = {name for text in tree.build_files for each in _GIVEN.findall(text) for name in each if name}
    if not given:
        return {}
    tests = [each for file in tree.closure(unit.source) for each in _tests_in(file)]
    given -= {name for name, _, hides in tests if hides or BACK_END.match(name)}
    places = {name.decode(): place for name, place, _ in reversed(tests) if name in given}
    return {name: places[name] for name in sorted(places) if name not in unit.defines}


def _tests_in(file: Path) -> Iterator[tuple[bytes, Place, bool]]:
    """Each name in a condition, and whether that negates or has another branch."""
    text, conditions = file.read_bytes() if os.access(file, os.R_OK) else b"", list[bytes]()
    for found in _CONDITIONAL.finditer(text):
        kind, rest = found.groups()
        place = Place(str(file), text.count(b"\n", 0, found.start()) + 1)
        closed = conditions.pop() if conditions and kind != b"if" else b""
        conditions += [rest] * (kind != b"endif")
        yield from ((name, place, True) for name in re.findall(rb"\w+", closed) if kind == b"el")
        for name in re.findall(rb"\w+", rest) if kind != b"endif" else ():
            yield name, place, bool(_NEGATION.search(rest))
