"""Where the preprocessor may look for headers, found from the text alone.

Conditions are ignored, so the answer holds too much and never too little. It includes paths at
which there is no file, because a header that appears there would shadow the one in use.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.spec import Spec

_GAP = rb"(?:[ \t]|/\*.*?\*/)*"
_NAME = rb"""(?:"([^"\r\n\0]+)"|<([^>\r\n\0]+)>|([A-Za-z_]))"""
_DIRECTIVE = re.compile(
    rb"(?:^|\r|\*/|\xef\xbb\xbf)[ \t]*#" + _GAP + rb"(?:include_next|include|import|embed)\b" + _GAP + _NAME,
    re.MULTILINE,
)
_QUERY = re.compile(rb"__has_include(?:_next)?\s*\(\s*" + _NAME)
_COMPILES_AT_RUN_TIME = {b"guardproof/jit.h", b"hip/hiprtc.h", b"nvrtc.h"}  # kernels are named by strings


@dataclass(frozen=True)
class Includes:
    paths: frozenset[str]
    computed: bool  # some file is named by a macro or at run time, so `paths` may lack it


@dataclass(frozen=True)
class Search:
    """Where a spec's compilation starts, with what its flags and its compile database add."""

    roots: tuple[Path, ...]  # sources, and headers that are included first
    folders: tuple[Path, ...]
    settings: tuple[Path, ...] = ()  # files that hold flags


def search_of(spec: Spec) -> Search:
    """Raises InputError for wrong flags."""
    sources = (spec.source, *spec.sources)
    if not spec.flags and not spec.compile_commands:
        return Search(sources, spec.include)
    from verifier.frontend.build import Build  # late: a cached run has no other use for the front end
    from verifier.frontend.compiler import source_flags

    build = Build(
        spec.source,
        spec.target,
        include=spec.include,
        flags=spec.flags,
        compile_commands=spec.compile_commands,
    )
    flags = [source_flags(build, source) for source in sources]
    return Search(
        tuple(dict.fromkeys((*sources, *(header for each in flags for header in each.first_headers)))),
        tuple(dict.fromkeys(folder for each in flags for folder in (*each.include, *each.system_include))),
        tuple(dict.fromkeys(file for each in flags for file in each.files)),
    )


def named_in(file: str, folders: Sequence[Path]) -> Includes:
    """Return every path at which one file's includes may be looked up."""
    try:
        text = re.sub(rb"\\\r?\n", b"", Path(file).read_bytes())
    except OSError:
        return Includes(frozenset(), computed=True)
    paths = set()
    names = _DIRECTIVE.findall(text) + _QUERY.findall(text)
    for quoted, angled, _ in names:
        if name := os.fsdecode(quoted or angled):
            searched = [Path(file).parent, *folders] if quoted else folders
            paths |= {_tidy(os.path.join(folder, name)) for folder in searched}
    return Includes(
        frozenset(paths),
        any(macro or (quoted or angled) in _COMPILES_AT_RUN_TIME for quoted, angled, macro in names),
    )


def reachable_from(source: Path, folders: Sequence[Path]) -> Includes:
    """Follow the includes of a source through every header that exists."""
    paths, pending, computed = {str(source)}, [str(source)], False
    while pending:
        found = named_in(pending.pop(), folders)
        pending += filter(os.path.isfile, found.paths - paths)
        paths |= found.paths
        computed |= found.computed
    return Includes(frozenset(paths), computed)


def rivals(files: Sequence[str], folders: Sequence[Path]) -> set[str]:
    """Return the paths at which a new file could change what a compilation of `files` reads."""
    paths: set[str] = set()
    for file in files:
        found = named_in(file, folders)
        paths |= found.paths
        if found.computed:
            searched = [Path(file).parent, *folders]
            paths |= {str(folder / name) for name in _names_under(files, searched) for folder in searched}
    return paths


def _names_under(files: Iterable[str], folders: Sequence[Path]) -> Iterator[Path]:
    for path in map(Path, files):
        yield from (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))


def _tidy(path: str) -> str:
    # After a link, ".." is not the folder that the text suggests.
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if ".." in path else os.path.normpath(path)
