"""Finds the wrappers that callers can reach."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.flags.includes import text_of
from verifier.scan.entries import Entry
from verifier.scan.python.sources import Function, Sources
from verifier.spec import Spec, for_source
from verifier.spec.python_sources import is_python

_IMPORTS_TRITON = re.compile(rb"^(?:\xef\xbb\xbf)?\s*(?:import|from)\s+triton\b", re.MULTILINE)
_AUTOGRAD = re.compile(rb"^class\s+\w+\([\w.]*Function\)", re.MULTILINE)
_NO_LIBRARY = re.compile(r"(test|bench(mark)?)_.*|.*_test|conftest|setup")  # importing these would run them


@dataclass
class Survey:
    entries: list[Entry] = field(default_factory=list)
    kernels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by file
    problems: dict[Path, str] = field(default_factory=dict)  # the files that cannot be read
    libraries: set[str] = field(default_factory=set)  # the modules of PyTorch that the files import


def is_library(file: Path) -> bool:
    return is_python(file) and not _NO_LIBRARY.fullmatch(file.stem)


def triton_files(files: Sequence[Path]) -> list[Path]:
    """Those that import Triton and, if there are any, those with an autograd function."""
    texts = {each: text_of(each) for each in files if is_library(each)}
    if not any(map(_IMPORTS_TRITON.search, texts.values())):
        return []
    return [file for file, text in texts.items() if _IMPORTS_TRITON.search(text) or _AUTOGRAD.search(text)]


def entry_for(function: Function, sources: Sources, unit: Spec) -> Entry:
    kernels = dict.fromkeys(each.name for each in sources.reached(function) if each.is_kernel)
    name = function.name
    return Entry(
        name, function.place, (unit,), ((name, name),), tuple(kernels), True, _needs_an_object(function)
    )


def unit_for(file: Path, target: str | None, include: Sequence[Path]) -> Spec:
    return for_source(file, "", target=target, include=include)


def survey_of(files: Sequence[Path], target: str | None, include: Sequence[Path]) -> Survey:
    """The outermost functions that lead to a kernel, and the methods that launch one themselves."""
    sources, found, functions = Sources(include), Survey(), list[Function]()
    for file in files:
        try:
            module = sources.module(file)
        except (SyntaxError, ValueError, OSError) as error:
            found.problems[file] = f"{file.name} does not compile: {error}"
            continue
        functions += module.functions.values()
        found.libraries |= {each for each in module.imports.values() if each.startswith("torch.")}
    hosts = [each for each in functions if not each.is_kernel and each.name != "main"]
    leading = [x for x in hosts if not _needs_an_object(x) and any(y.is_kernel for y in sources.reached(x))]
    inner = {
        each
        for function in leading
        for each in sources.reached(function)
        if function not in sources.reached(each)
    }
    methods = [x for x in hosts if _needs_an_object(x) and any(y.is_kernel for y in sources.references(x))]
    for function in (each for each in (*leading, *methods) if each not in inner):
        found.entries.append(entry_for(function, sources, unit_for(function.file, target, include)))
    helpers = {helper for each in functions if each.is_kernel for helper in sources.references(each)}
    launched = {*inner, *(kernel for each in methods for kernel in sources.references(each))}
    for file in (each for each in files if each not in found.problems):
        own = {x.name for x in {*functions} - helpers | launched if x.is_kernel and x.file == file}
        if (kernels := tuple(sorted(own))) or any(each.units[0].source == file for each in found.entries):
            found.kernels[str(file)] = kernels
    return found


def entries_of(unit: Spec, name: str | None) -> list[Entry]:
    """Those of one file, or the function of that name."""
    found, sources = survey_of([unit.source], unit.target, unit.include), Sources(unit.include)
    if problem := found.problems.get(unit.source):
        raise InputError(problem)
    functions = sources.module(unit.source).functions
    if name and name not in functions:
        raise InputError(f"the entry '{name}' is not a function of the source{nearest(name, functions)}")
    return [entry_for(functions[name], sources, unit)] if name else found.entries


def _needs_an_object(function: Function) -> bool:
    owner, _, method = function.name.rpartition(".")
    return bool(owner) and not (function.is_autograd and method in ("forward", "backward"))
