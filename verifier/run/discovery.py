"""Finds the specs in a folder, among TOML files that belong to other tools."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from verifier.errors import InputError
from verifier.paths import absolute_name
from verifier.spec.document import absolute
from verifier.spec.limits import MAX_EXTENDS, MAX_FILE_BYTES

_SOURCE_SUFFIX = re.compile(r"\.(cu|cuh|hip|cl|c|cc|cpp|cxx|h|hh|hpp|hxx|inl)$", re.IGNORECASE)
_SPEC_SUFFIX = re.compile(r"\.(toml|tml|tom|tmol|tolm)$", re.IGNORECASE)  # with its usual slips
_TELLING_KEYS = {"buffers", "positive", "assume", "guard", "must_accept", "ensure", "defines", "expect"}
_VARYING_KEYS = _TELLING_KEYS | {"matrix", "target", "flags", "fixed", "tensors", "entry"}


def is_source(path: Path) -> bool:
    return bool(_SOURCE_SUFFIX.search(path.name)) or path.suffix == ".py"


def has_spec_name(path: Path) -> bool:
    return bool(_SPEC_SUFFIX.search(path.name)) and not path.name.startswith(".")


def specs_in(folder: Path) -> list[Path]:
    """Return the specs at any depth. A file that only serves others as a base is none."""
    files = [path for path in files_under(absolute(folder)) if has_spec_name(path) and _looks_like_spec(path)]
    chains = (chain for chain in map(_chain, files) if len(chain) <= MAX_EXTENDS)  # a cycle is no base
    bases = {absolute(base) for chain in chains for base, _ in chain[1:]}
    return [path for path in files if path not in bases or _is_complete(path) or _is_dangling(path)]


def dangling_links(folder: Path) -> list[Path]:
    """Return the links that lead nowhere and, by their names, may have led to folders."""
    return [path for path in files_under(absolute(folder)) if not path.suffix and _is_dangling(path)]


def is_spec(path: Path) -> bool:
    """Whether a search of the file's own folder would find it."""
    return _looks_like_spec(path) and (_is_complete(path) or absolute(path) in specs_in(path.parent))


def was_spec(content: bytes) -> bool:
    """Whether this text, of a file that is gone, names an entry or a spec that it extends."""
    table = _parsed(content)
    return "extends" in table or ("entry" in table and _is_spec_table(table))


def _looks_like_spec(path: Path) -> bool:
    """Whether a file was meant as a spec. A broken one must be reported, not passed over."""
    if _is_dangling(path):
        return True
    chain = _chain(path)
    if len(chain) > 1 and not chain[-1][1] and chain[-1][0].suffix == ".toml":
        return True  # what it extends is missing or empty
    stated = {key: value for _, table in reversed(chain) for key, value in table.items()}
    return any(_is_spec_table(table) or _is_variant(table, path.parent) for table in _tables(stated))


def _tables(top: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each table that may hold a spec's keys, with their spelling mended."""
    inner = [each for value in top.values() for each in _as_list(value) if isinstance(each, dict)]
    ours = [table["guardproof"] for table in inner if isinstance(table.get("guardproof"), dict)]
    # A key that is written below a header lands in that table.
    for table in (top, *(top | each for each in (*inner, *ours))):
        yield {_meant(key): value for key, value in table.items()}


@cache
def _meant(key: str) -> str:
    known = ("source", "extends", *_VARYING_KEYS)
    return next(iter(difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.75)), key)


def _is_spec_table(table: dict[str, Any]) -> bool:
    source, entry = table.get("source"), table.get("entry")
    if isinstance(source, str) and (isinstance(entry, str) or _SOURCE_SUFFIX.search(source)):
        return True
    names_code = any(map(_SOURCE_SUFFIX.search, _texts(table)))
    if names_code and ("entry" in table or len(table.keys() & _TELLING_KEYS) > 1):
        return True
    return bool(table.keys() & {"source", "entry"} and table.keys() & _TELLING_KEYS)


def _is_variant(table: dict[str, Any], folder: Path) -> bool:
    """Whether it was meant to extend a spec, under whatever key."""
    if "extends" in table and table.keys() & _TELLING_KEYS:
        return True
    bases = (folder / text for text in _texts(table) if text.endswith(".toml") and "\0" not in text)
    return bool(table.keys() & {"extends", *_VARYING_KEYS}) and any(
        _is_spec_table(each) for base in bases for _, each in _chain(base)
    )


def _texts(table: dict[str, Any]) -> list[str]:
    return [each for value in table.values() for each in _as_list(value) if isinstance(each, str)]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_complete(path: Path) -> bool:
    return all(any(key in table for _, table in _chain(path)) for key in ("source", "entry"))


def _is_dangling(path: Path) -> bool:
    return os.path.islink(path) and not os.path.exists(path)


def files_under(top: Path) -> Iterator[Path]:
    """Links to folders are followed, unless they lead back above the search. Each folder comes once."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot search the folder: {error.strerror}")

    seen = set(top.resolve().parents)
    for parent, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and not os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))
        )
        yield from (real / name for name in sorted(names) if not name.startswith("."))


def _chain(path: Path) -> list[tuple[Path, dict[str, Any]]]:
    """Return the file and those that it extends, each with its top-level keys."""
    chain = [(path, _top_level(path))]
    while isinstance(base := chain[-1][1].get("extends"), str) and len(chain) <= MAX_EXTENDS:
        path = Path(absolute_name(path.parent / base.replace("\0", "")))
        chain.append((path, _top_level(path)))
    return chain


def _top_level(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    try:
        with path.open("rb") as file:
            return _parsed(file.read(MAX_FILE_BYTES))
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror}") from None


def _parsed(content: bytes) -> dict[str, Any]:
    text = content.decode("utf-8-sig", "ignore").replace("\0", "")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        above_tables = re.split(r"^[ \t]*\[", text, maxsplit=1, flags=re.MULTILINE)[0]
        assignment = r"""(?:^|\r)[ \t]*(\w+)[ \t]*[=:][ \t]*["']?([^"'\r\n]*)"""
        return dict(re.findall(assignment, above_tables, re.MULTILINE))
