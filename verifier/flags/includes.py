"""Where the preprocessor may look for headers, found from the text alone.

Conditions are ignored, so the answer holds too much and never too little. It includes paths at
which there is no file, because a header that appears there would shadow the one in use. Paths keep
their links and their `..`, so they lead wherever the compiler's would.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

_GAP = rb"(?:[ \t]|/\*.*?\*/)*"
_NAME = rb"""(?:"([^"\r\n\0]+)"|<([^>\r\n\0]+)>|([A-Za-z_]))"""
_DIRECTIVE = re.compile(
    rb"(?:^|\r|\*/|\xef\xbb\xbf)[ \t]*(?:#|%:)"
    + (_GAP + rb"(?:include_next|include|import|embed)\b" + _GAP + _NAME),
    re.MULTILINE,
)
_ASK = rb"__has_(?:include_next|include|embed)\b"
_WRAPPER = re.compile(
    rb"#[ \t]*define[ \t]+(\w+)\((\w+)\)[ \t(]+" + _ASK + rb"\(\2\)[ \t)]*\r?$", re.MULTILINE
)
_ALIAS = re.compile(rb"#[ \t]*define[ \t]+\w+[ \t]+" + _ASK + rb"(?![ \t]*\()")
_DEFINED_NAME = re.compile(rb"#[ \t]*define[ \t]+\w+(?=\()")
_FILE_NAME = re.compile(rb"""["<]([^"<>\r\n\0]{1,200}\.\w{1,4})[">]""")
_COMPILES_AT_RUN_TIME = {b"guardproof/jit.h", b"hip/hiprtc.h", b"nvrtc.h"}  # kernels are named by strings


@dataclass(frozen=True)
class Includes:
    paths: frozenset[str]
    computed: bool  # some file is named by a macro or at run time, so `paths` may lack it
    asks_by_macro: bool = False  # `__has_include(MACRO)`, which leaves no trace if the file is missing


@dataclass(frozen=True)
class IncludeSearch:
    """Where a compilation starts, with what its flags and its compile database add."""

    roots: tuple[Path, ...]  # sources, and headers that are included first
    folders: tuple[Path, ...]
    settings: tuple[Path, ...] = ()  # files that hold flags
    macros: tuple[tuple[str, str | None], ...] = ()  # that the flags set
    flags: str = ""  # all that they say


def reachable(search: IncludeSearch, more: Iterable[str] = (), *, guess: bool = False) -> Includes:
    """Follow the includes of the sources through every header that exists.

    With `guess`, any text that looks like a file's name counts as an include.
    """
    pending = [*map(str, search.roots), *more]
    paths, computed, seen = set(pending), False, set()
    while pending:
        file = pending.pop()
        place = (os.path.realpath(os.path.dirname(file)), os.path.basename(file))
        if place not in seen and os.path.isfile(file):
            seen.add(place)
            found = _named_in(file, text_of(file), search.folders, guess=guess)
            pending += found.paths - paths
            paths |= found.paths
            computed |= found.computed
    return Includes(frozenset(paths), computed)


def looked_for(files: Sequence[str], search: IncludeSearch, *, guess: bool = False) -> Includes:
    """Return the paths at which a new or changed file could change what a compilation of `files` reads.

    `guess` is for a compilation whose includes may stand in no file.
    """
    texts = {file: text_of(file) for file in files}
    macros = b"".join(os.fsencode(f"#define {name} {text}\n") for name, text in search.macros)
    texts[files[0]] += b"\n" + macros
    wrappers = {match[1] for text in texts.values() if b"__has_" in text for match in _WRAPPER.finditer(text)}
    paths, computed, asks_by_macro = set(map(str, search.roots)), False, False
    homes: set[Path] = set()  # of the files whose includes are not known by name
    for file, text in texts.items():
        found = _named_in(file, _WRAPPER.sub(b"", text), search.folders, wrappers)
        paths |= found.paths
        computed |= found.computed
        asks_by_macro |= found.asks_by_macro
        if found.computed or guess:
            homes.add(Path(file).parent)
    paths.update(_other_places(files, homes, search.folders))
    if computed or guess:
        for file, text in texts.items():
            paths |= _named_in(file, text, search.folders, guess=True).paths
    return Includes(frozenset(paths), computed, asks_by_macro)


def text_of(file: str | Path) -> bytes:
    """Return a file with its continued lines joined, or nothing if the compiler could not read it either."""
    try:
        return re.sub(rb"\\[ \t]*\r?\n", b"", Path(file).read_bytes()) if os.path.isfile(file) else b""
    except OSError:
        return b""


def _named_in(
    file: str, text: bytes, folders: Sequence[Path], wrappers: Iterable[bytes] = (), guess: bool = False
) -> Includes:
    """Return every path at which one file's includes may be looked up. A wrapper is a macro that asks."""
    query = b"(?:" + b"|".join([_ASK, *wrappers]) + b")" + _GAP + rb"\(" + _GAP + _NAME
    asked = re.findall(query, _DEFINED_NAME.sub(b"#define _", text))
    names = _DIRECTIVE.findall(text) + asked
    names += [(name, b"", b"") for name in _FILE_NAME.findall(text)] if guess else []
    paths = set()
    for quoted, angled, _ in names:
        if name := os.fsdecode(quoted or angled):
            searched = [Path(file).parent, *folders] if quoted else folders
            paths |= {str(folder / name) for folder in searched}
    asks_by_macro = any(macro for _, _, macro in asked) or bool(_ALIAS.search(text))
    computed = any(macro or (quoted or angled) in _COMPILES_AT_RUN_TIME for quoted, angled, macro in names)
    return Includes(frozenset(paths), computed or asks_by_macro, asks_by_macro)


def _other_places(files: Sequence[str], homes: Collection[Path], folders: Sequence[Path]) -> Iterator[str]:
    """Where else each file that was read may have been sought, by a file in one of `homes`."""
    if not homes:
        return
    paths, searched = [str(Path(each)) for each in files], list(map(_prefix, folders))
    common = _names_under(paths, searched)
    yield from (folder + name for folder in searched for name in common)
    for home in map(_prefix, homes):
        yield from (home + name for name in common)
        yield from (folder + name for name in _names_under(paths, [home]) for folder in (home, *searched))


def _prefix(folder: Path) -> str:
    return str(folder / "_")[:-1]


def _names_under(files: Sequence[str], prefixes: Sequence[str]) -> set[str]:
    return {file[len(each) :] for each in prefixes for file in files if file.startswith(each)}
