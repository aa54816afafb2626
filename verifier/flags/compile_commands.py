"""Finds a source's flags in a `compile_commands.json`."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from verifier.errors import InputError, nearest
from verifier.flags.command_line import Flags, split_command
from verifier.paths import absolute_name

_INCLUDE = re.compile(rb'^\s*#\s*include\s*[<"]([^>"\n\0]+)', re.MULTILINE)


def flags_for(compile_commands_path: Path, source: Path) -> tuple[str, ...]:
    """The flags that change what `source` means, with absolute paths, fit for `Build.flags`."""
    return read_flags(compile_commands_path, source).spelled()


def read_flags(database: Path, source: Path, companions: Sequence[Path] = (), entry: int = 1) -> Flags:
    """Read one of a source's entries, counted from 1. A source that has fewer gives its last."""
    database = _file_of(database)
    return _flags_of(_entries_for(database, source, companions)[:entry][-1], database)


def distinct_entries(database: Path, sources: Sequence[Path], overridden: Iterable[str] = ()) -> list[int]:
    """Number the entries that compile the sources in different ways. The first source may be an adapter."""
    database, ignored = _file_of(database), set(overridden)
    listed = [(source, sources[1:] if source == sources[0] else ()) for source in sources]
    ways: dict[str, int] = {}
    for entry in range(1, max(len(_entries_for(database, *each)) for each in listed) + 1):
        try:
            flags = [read_flags(database, *each, entry) for each in listed]
        except InputError:
            ways[f"wrong {entry}"] = entry  # its check says what is wrong
            continue
        kept = (
            replace(each, files=[], macros={k: each.macros[k] for k in sorted(each.macros.keys() - ignored)})
            for each in flags
        )
        ways.setdefault(repr(list(kept)), entry)
    return list(ways.values())


def listed_sources(database: Path) -> Collection[str]:
    """The real path of each file that has an entry."""
    return _entries_in(_file_of(database)).keys()


def _entries_in(database: Path) -> dict[str, list[dict[str, Any]]]:
    try:
        return _by_source(database, database.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {database}: {error.strerror}") from None


def _file_of(database: Path) -> Path:
    return database / "compile_commands.json" if database.is_dir() else database


def _entries_for(database: Path, source: Path, companions: Sequence[Path]) -> list[dict[str, Any]]:
    """An adapter is in no build. It takes the entries of a file that it includes, or else of a companion."""
    entries = _entries_in(database)
    for candidate in (source, *_included(source, entries), *companions):
        if listed := entries.get(os.path.realpath(candidate)):
            return listed
    raise InputError(
        f"{database} has no entry for {source}{nearest(str(source), entries)}\n"
        "An adapter takes the flags of a listed file that it includes, or that 'sources' names."
    )


def _included(source: Path, listed: Iterable[str]) -> Iterator[Path]:
    try:
        names = _INCLUDE.findall(source.read_bytes())
    except OSError:
        return
    for name in map(os.fsdecode, names):
        yield source.parent / name
        on_path = [file for file in listed if file.endswith(f"/{name}")]
        yield from map(Path, on_path if len(on_path) == 1 else ())


def _flags_of(entry: dict[str, Any], database: Path) -> Flags:
    folder = database.parent / entry.get("directory", "")
    words = entry.get("arguments") or split_command(entry.get("command", ""), str(database))
    flags = Flags(files=[Path(absolute_name(database))])
    programs = [Path(word) for word in words[:2] if not word.startswith("-")]  # the first may be ccache
    # The compiler is bin/nvcc or bin/hipcc in its SDK, or ROCm's llvm/bin/clang++ or lib/llvm/bin/clang++.
    for program in (each for each in programs if each.is_absolute()):
        if program.stem in ("nvcc", "hipcc", "amdclang++"):
            flags.sdk_roots += [*program.parents[1:2], *Path(os.path.realpath(program)).parents[1:2]]
        elif program.parent.parent.name == "llvm":
            flags.sdk_roots += program.parents[2:4]
    flags.read(words[1:], folder, is_nvcc=any(program.stem == "nvcc" for program in programs))
    flags.unknown.clear()  # a real build has many flags that are no concern of ours
    return flags


@lru_cache(maxsize=2)
def _by_source(database: Path, content: bytes) -> dict[str, list[dict[str, Any]]]:
    try:
        entries = json.loads(content)
    except ValueError as error:
        raise InputError(f"{database} is not valid JSON: {error}") from None
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        raise InputError(
            f"{database} must be a list of objects, each with a 'file' and its 'command' or 'arguments'"
        )
    found: dict[str, list[dict[str, Any]]] = {}
    for entry in entries:
        file = os.path.realpath(database.parent / entry.get("directory", "") / entry["file"])
        found.setdefault(file, []).append(entry)
    return found


def _is_entry(entry: object) -> bool:
    if not isinstance(entry, dict) or not ("command" in entry or "arguments" in entry):
        return False
    arguments = entry.get("arguments", [])
    texts = [entry.get("file"), entry.get("directory", ""), entry.get("command", "")]
    return isinstance(arguments, list) and all(isinstance(text, str) for text in (*texts, *arguments))
