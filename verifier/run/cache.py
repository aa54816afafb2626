"""Results, kept by the content of all that went into them.

An entry carries its own checksum and is renamed into place, so a damaged or half-written one is a
miss. The cache only saves time: when it cannot be read or written, the check runs.
"""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from verifier.cache_dir import cache_dir, mark_used, store
from verifier.errors import InputError
from verifier.results import Result
from verifier.run import includes
from verifier.run.codec import decode, encode
from verifier.run.job import Job

_WHEELS = ("nvidia_cuda_cccl", "nvidia_cuda_nvcc")
_HEADER_SUFFIXES = ("", ".h", ".hpp", ".cuh")


@dataclass(frozen=True)
class _Entry:
    result: Result
    files: Mapping[str, str]  # the state of each path that was read, or that an include could name
    folders: Mapping[str, str]  # the headers in each include folder, which may hide the library's own


class ResultCache:
    """Looks at each file once, so it serves one run."""

    def __init__(self) -> None:
        self._folder = cache_dir() / "results"
        self._real = cache(os.path.realpath)
        self._state = cache(self._state_of)
        self._listing = cache(_header_listing)

    def get(self, job: Job) -> Result | None:
        if not job.cache or job.smt_dir:
            return None
        try:
            path = self._path(job, includes.search_of(job.spec, job.instance))
            checksum, _, body = path.read_bytes().partition(b"\n")
            if checksum != _checksum(body).encode():
                return None
            entry = decode(_Entry, json.loads(body))
            if any(self._state(file) != state for file, state in entry.files.items()):
                return None
            if any(self._listing(folder) != listing for folder, listing in entry.folders.items()):
                return None
        except (OSError, ValueError, InputError):
            return None
        mark_used(path)
        return entry.result

    def put(self, job: Job, result: Result, read: Sequence[Path], started_ns: int) -> None:
        """Keep a result, unless a file has changed since the check started, or not all files are known."""
        spec = job.spec
        with contextlib.suppress(OSError, InputError):
            search = includes.search_of(spec, job.instance)
            # The engine lists the folders that kernels compiled at run time were searched in, too.
            folders = tuple(dict.fromkeys((*search.folders, *(p for p in read if not os.path.isfile(p)))))
            files = [str(file) for file in dict.fromkeys((spec.source, *spec.sources, *read))]
            texts = [file for file in files if Path(file) not in (*search.settings, spec.clang, *folders)]
            named = includes.looked_for(
                texts, replace(search, folders=folders), guess=folders != search.folders
            )
            if named.asks_by_macro:
                return
            paths = sorted({*files, *named.paths, *map(str, search.settings)})
            entry = _Entry(
                result,
                {path: self._state(path) for path in paths},
                {str(folder): _header_listing(str(folder)) for folder in _rivals_of_library(folders)},
            )
            seen = [path for path, state in entry.files.items() if state or path in texts]
            if all(look(file).st_ctime_ns < started_ns for file in seen for look in (os.stat, os.lstat)):
                body = json.dumps(encode(entry)).encode()
                store(self._path(job, search), _checksum(body).encode() + b"\n" + body)

    def _state_of(self, path: str) -> str:
        """A file's content and the real folder where its own includes start; nothing if there is no file."""
        return f"{file_digest(path)} {self._real(os.path.dirname(path))}" if os.path.isfile(path) else ""

    def _path(self, job: Job, search: includes.IncludeSearch) -> Path:
        # Waivers are applied afterwards, so adding one costs no new check.
        spec = replace(job.spec, waive=(), origins={})
        key = repr((tool_version(), spec, dict(job.instance), job.exhaustive, search.flags))
        return self._folder / _checksum(key.encode())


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
            found += sorted(name for name in os.listdir(site) if name.startswith((module, *_WHEELS)))
    return found


def _rivals_of_library(folders: Sequence[Path]) -> Iterator[Path]:
    """Yield the include folders, and those under them that the library has too, such as `sys`."""
    from verifier.frontend.toolchain import system_folders  # late: only a fresh check comes here

    for folder in folders:
        pending = [Path()]
        for inner in pending:
            yield folder / inner
            names = os.listdir(folder / inner) if os.path.isdir(folder / inner) else []
            pending += [inner / n for n in names if any((s / inner / n).is_dir() for s in system_folders())]


def _header_listing(folder: str) -> str:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    names = [name for name in names if not name.startswith((".", "__pycache__"))]
    return _checksum(repr(sorted(n for n in names if os.path.splitext(n)[1] in _HEADER_SUFFIXES)).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
