"""Settles the macros that the build files give, where no compile database says which a file gets."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from verifier.results import Need, Place
from verifier.scan.index import FileIndex
from verifier.scan.tree import BACK_END, Tree, has_launch
from verifier.spec import Spec
from verifier.spec.document import absolute

_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)((?:\\\r?\n|.)*)", re.MULTILINE)
_NEGATION = re.compile(rb"^ndef|[!<]|==")
_OPTION = re.compile(rb"(?<![\w-])(?:-D|(?=[A-Z]\w*=\d))(\w+)(?:=([^\s\"')]*))?")  # or a bare NAME=1
_PAIR = re.compile(rb"""\(["']([A-Z]\w*)["'], *([^()]*)\)""")  # in setuptools' `define_macros`
_CMAKE_LIST = re.compile(rb"_compile_definitions\s*\(([^()]*)\)")
_CMAKE_ITEM = re.compile(rb"(?<![\w${<=-])([A-Z]\w*)(?:=([^\s\"]*))?")
_RELEASE = b"NDEBUG"  # a build tool may define it unasked
_DEBUG_CHECK = re.compile(rb"\bTORCH_INTERNAL_ASSERT_DEBUG_ONLY\b")
_AS_SWITCH = (b"", b"1", b"None", b'"1"', b"'1'")

_Indexer = Callable[[Sequence[Spec]], list[FileIndex]]
_Macros = Mapping[str, Place]  # each with the first condition that tests it


def with_build_macros(
    paths: Sequence[Path], units: Sequence[Spec], indexes: Sequence[FileIndex], index: _Indexer
) -> tuple[list[Spec], list[FileIndex]]:
    """A build defines some of them only on a condition, so no file gets one that it can do without.

    That it has one, or lacks one that it tests, is a need.
    """
    offered = _Offered(paths, units)
    found = dict(enumerate(zip(units, indexes, strict=True)))

    def compiled(tries: Sequence[tuple[int, _Macros]]) -> Iterator[tuple[int, Spec, FileIndex]]:
        specs = [replace(units[n], defines={**dict.fromkeys(x, 1), **units[n].defines}) for n, x in tries]
        for (number, macros), spec, each in zip(tries, specs, index(specs), strict=True):
            yield number, spec, replace(each, needs=_needs("defines", macros))

    offers = {n: offered.switches(units[n]) for n, each in enumerate(indexes) if each.is_rejected}
    tried = compiled([each for each in offers.items() if each[1]])
    needed: dict[int, dict[str, Place]] = {number: {} for number, _, each in tried if not each.problem}
    omitted = [(number, name) for number in needed for name in offers[number]]
    others = [(n, {x: at for x, at in offers[n].items() if x != name}) for n, name in omitted]
    for (number, name), (_, _, without) in zip(omitted, compiled(others), strict=True):
        if without.is_rejected:
            needed[number][name] = offers[number][name]
    found |= {n: (spec, each) for n, spec, each in compiled(list(needed.items())) if not each.problem}
    return [unit for unit, _ in found.values()], [
        replace(each, needs=(*each.needs, *_needs("does not define", offered.unset(unit))))
        for unit, each in found.values()
    ]


def switched_off(units: Sequence[Spec], indexes: Sequence[FileIndex]) -> dict[str, str]:
    """The sources that launch nothing as they were compiled, though they might with other macros."""
    return {
        str(unit.source): f"it launches no kernel where {index.needs[-1].text}; give its macros with -D"
        for unit, index in zip(units, indexes, strict=True)
        if index.needs and not index.problem and not index.kernels and has_launch(unit.source)
    }


def _needs(verb: str, macros: _Macros) -> tuple[Need, ...]:
    return tuple(Need(f"the build {verb} {name}", at.file, at.line) for name, at in macros.items())


class _Offered:
    def __init__(self, paths: Sequence[Path], units: Sequence[Spec]) -> None:
        folders = dict.fromkeys(folder for unit in units for folder in unit.include)
        self._tree, self._tests_in = Tree(list(map(absolute, paths)), list(folders)), cache(_tests_in)
        given = [x for text in self._tree.build_files for x in _given_in(text) if not BACK_END.match(x[0])]
        self._names = {_RELEASE, *(name for name, _ in given)}
        self._switches = {name for name, value in given if value in _AS_SWITCH}

    def unset(self, unit: Spec) -> _Macros:
        """Those that its code tests, and that it is not given."""
        return self._tested(unit, self._names)

    def switches(self, unit: Spec) -> _Macros:
        """Those of them that take no value, and hide no other branch."""
        hiding = {name for name, _, hides in self._tests(unit) if hides}
        return self._tested(unit, self._switches - hiding)

    def _tested(self, unit: Spec, names: set[bytes]) -> _Macros:
        places = {name.decode(): place for name, place, _ in reversed(self._tests(unit)) if name in names}
        return {name: places[name] for name in sorted(places) if name not in unit.defines}

    def _tests(self, unit: Spec) -> list[tuple[bytes, Place, bool]]:
        files = self._tree.closure(unit.source)
        return [each for file in files for each in self._tests_in(file)]


def _given_in(build_file: bytes) -> list[tuple[bytes, bytes]]:
    """Each name with its value."""
    listed = b" ".join(_CMAKE_LIST.findall(build_file))
    return _OPTION.findall(build_file) + _PAIR.findall(build_file) + _CMAKE_ITEM.findall(listed)


def _tests_in(file: Path) -> list[tuple[bytes, Place, bool]]:
    """Each name in a condition, and whether that negates or has another branch."""
    text, conditions = file.read_bytes() if os.access(file, os.R_OK) else b"", list[bytes]()
    tests, line, counted = list[tuple[bytes, Place, bool]](), 1, 0
    for found in _CONDITIONAL.finditer(text):
        kind, rest = found.groups()
        line, counted = line + text.count(b"\n", counted, found.start()), found.start()
        place = Place(str(file), line)
        closed = conditions.pop() if conditions and kind != b"if" else b""
        conditions += [rest] * (kind != b"endif")
        tests += ((name, place, True) for name in re.findall(rb"\w+", closed) if kind == b"el")
        for name in re.findall(rb"\w+", rest) if kind != b"endif" else ():
            tests.append((name, place, bool(_NEGATION.search(rest))))
    if check := _DEBUG_CHECK.search(text):
        tests.append((_RELEASE, Place(str(file), 1 + text.count(b"\n", 0, check.start())), True))
    return tests
