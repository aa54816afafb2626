"""Finds the specs in a folder, among TOML files that belong to other tools."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from verifier.errors import InputError
from verifier.spec.document import absolute
from verifier.spec.limits import MAX_EXTENDS, MAX_FILE_BYTES

_SOURCE_SUFFIX = re.compile(r"\.(cu|cuh|hip|cl|c|cc|cpp|cxx|h|hh|hpp|hxx|inl)$", re.IGNORECASE)
_TELLING_KEYS = {"buffers", "positive", "assume", "guard", "must_accept", "ensure", "defines", "expect"}


def is_source(path: Path) -> bool:
    return bool(_SOURCE_SUFFIX.search(path.name))


def specs_in(folder: Path) -> list[Path]:
    """Return the specs at any depth. A file that only serves others as a base is none."""
    files = [path for path in _toml_files(absolute(folder)) if _looks_like_spec(path)]
    chains = (chain for chain in map(_chain, files) if len(chain) <= MAX_EXTENDS)  # a cycle is no base
    bases = {base for chain in chains for base, _ in chain[1:]}
    return [path for path in files if path not in bases or _is_complete(path)]


def is_spec(path: Path) -> bool:
    """Whether a search of the file's own folder would find it."""
    return _looks_like_spec(path) and (_is_complete(path) or absolute(path) in specs_in(path.parent))


def _looks_like_spec(path: Path) -> bool:
    """Whether a file was meant as a spec. A broken one must be reported, not passed over."""
    chain = _chain(path)
    stated = {key: value for _, table in reversed(chain) for key, value in table.items()}
    source, entry = stated.get("source"), stated.get("entry")
    if isinstance(source, str) and (isinstance(entry, str) or _SOURCE_SUFFIX.search(source)):
        return True
    if len(chain) > 1 and not chain[-1][1] and chain[-1][0].suffix == ".toml":
        return True  # what it extends is missing or empty
    return bool(stated.keys() & {"source", "entry"} and stated.keys() & _TELLING_KEYS)


def _is_complete(path: Path) -> bool:
    return all(any(key in table for _, table in _chain(path)) for key in ("source", "entry"))


def _toml_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot search the folder: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and not os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))
        )
        for name in sorted(names):
            if name.lower().endswith(".toml") and not name.startswith("."):
                yield Path(parent, name)


def _chain(path: Path) -> list[tuple[Path, dict[str, Any]]]:
    """Return the file and those that it extends, each with its top-level keys."""
    chain = [(path, _top_level(path))]
    while isinstance(base := chain[-1][1].get("extends"), str) and len(chain) <= MAX_EXTENDS:
        path = Path(os.path.normpath(path.parent / base))
        chain.append((path, _top_level(path)))
    return chain


def _top_level(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror}") from None
    text = content.decode("utf-8-sig", "ignore").replace("\0", "")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        above_tables = re.split(r"^[ \t]*\[", text, maxsplit=1, flags=re.MULTILINE)[0]
        assignment = r"""(?:^|\r)[ \t]*(\w+)[ \t]*[=:][ \t]*["']?([^"'\r\n]*)"""
        return dict(re.findall(assignment, above_tables, re.MULTILINE))
