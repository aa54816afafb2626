"""Results, kept by the content of all that went into them.

An entry carries its own checksum and is renamed into place, so a damaged or half-written one is a
miss. The cache only saves time: when it cannot be read or written, the check runs.
"""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from verifier.cache_dir import cache_dir
from verifier.errors import InputError
from verifier.results import Result
from verifier.run import includes
from verifier.run.codec import decode, encode
from verifier.spec import Instance, Spec

_MOST_ENTRIES = 50_000
_HEADER_SUFFIXES = ("", ".h", ".hpp", ".cuh")


@dataclass(frozen=True)
class _Entry:
    result: Result
    files: Mapping[str, str]  # the digest of each file that was read
    present: Mapping[str, bool]  # whether there is a file at each path that an include could name
    folders: Mapping[str, str]  # the headers in each include folder, which may hide the library's own


class ResultCache:
    """Looks at each file once, so it serves one run."""

    def __init__(self) -> None:
        self._folder = cache_dir() / "results"
        self._digest = cache(file_digest)
        self._is_file = cache(os.path.isfile)
        self._listing = cache(_header_listing)

    def get(self, spec: Spec, instance: Instance) -> Result | None:
        try:
            checksum, _, body = self._path(spec, instance).read_bytes().partition(b"\n")
            if checksum != _checksum(body).encode():
                return None
            entry = decode(_Entry, json.loads(body))
            current = (
                all(self._digest(file) == digest for file, digest in entry.files.items())
                and all(self._is_file(path) == present for path, present in entry.present.items())
                and all(self._listing(folder) == listing for folder, listing in entry.folders.items())
            )
        except (OSError, ValueError):
            return None
        return entry.result if current else None

    def put(
        self, spec: Spec, instance: Instance, result: Result, read: Sequence[Path], started_ns: int
    ) -> None:
        """Keep a result, unless a file has changed since the check of it started."""
        files = [str(file) for file in dict.fromkeys((spec.source, *spec.sources, *read))]
        with contextlib.suppress(OSError, InputError):
            folders = includes.search_of(spec).folders
            entry = _Entry(
                result,
                {file: file_digest(file) for file in files},
                {path: os.path.isfile(path) for path in sorted(includes.rivals(files, folders))},
                {str(folder): _header_listing(str(folder)) for folder in folders if folder.is_dir()},
            )
            seen = [*files, *(path for path, present in entry.present.items() if present)]
            if all(look(file).st_ctime_ns < started_ns for file in seen for look in (os.stat, os.lstat)):
                body = json.dumps(encode(entry)).encode()
                self._write(self._path(spec, instance), _checksum(body).encode() + b"\n" + body)

    def prune(self) -> None:
        with contextlib.suppress(OSError):
            entries = list(self._folder.iterdir())
            if len(entries) > _MOST_ENTRIES:
                for path in sorted(entries, key=os.path.getmtime)[: len(entries) - _MOST_ENTRIES // 2]:
                    path.unlink(missing_ok=True)

    def _path(self, spec: Spec, instance: Instance) -> Path:
        # Waivers are applied afterwards, so adding one costs no new check.
        key = repr((tool_version(), replace(spec, waive=(), origins={}), dict(instance)))
        return self._folder / _checksum(key.encode())

    def _write(self, path: Path, content: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.urandom(6).hex()}")
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def file_digest(file: str | Path) -> str:
    return _checksum(Path(file).read_bytes())


@cache
def tool_version() -> str:
    """Identify this package by content, so that a cache survives a fresh install, and its dependencies."""
    digest = hashlib.sha256(repr((sys.version_info[:2], _dependency_versions())).encode())
    package = Path(__file__).parent.parent
    for parent, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for path in (Path(parent, name) for name in sorted(names)):
            with contextlib.suppress(OSError):
                digest.update(os.fsencode(path.name) + b"\0" + path.read_bytes())
    return digest.hexdigest()


def _dependency_versions() -> list[str]:
    # importlib.metadata takes longer to import than a cached run takes.
    found = []
    for module in ("z3", "ziglang", "sympy"):
        if (spec := find_spec(module)) and spec.origin:
            site = Path(spec.origin).parent.parent
            found += sorted(name for name in os.listdir(site) if name.startswith(module))
    return found


def _header_listing(folder: str) -> str:
    names = (name for name in os.listdir(folder) if not name.startswith((".", "__pycache__")))
    return _checksum(repr(sorted(n for n in names if os.path.splitext(n)[1] in _HEADER_SUFFIXES)).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
