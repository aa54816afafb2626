"""Results, kept by the content of all that went into them.

An entry carries its own checksum and is renamed into place, so a damaged or half-written one is a
miss. The cache only saves time: when it cannot be read or written, the check runs.
"""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from verifier.cache_dir import cache_dir, mark_used, store
from verifier.errors import InputError
from verifier.flags.includes import IncludeSearch
from verifier.flags.snapshot import FileStates, Snapshot
from verifier.results import Result
from verifier.run.codec import decode, encode
from verifier.run.includes import search_of
from verifier.run.job import Job
from verifier.spec.python_sources import is_python, may_run_python

_WHEELS = ("nvidia_cuda_cccl", "nvidia_cuda_nvcc")


class ResultCache:
    """Looks at each file once, so it serves one run."""

    def __init__(self) -> None:
        self._folder = cache_dir() / "results"
        self._states = FileStates()

    def get(self, job: Job) -> Result | None:
        if not job.cache or job.smt_dir or (is_python(job.spec.source) and not may_run_python()):
            return None
        try:
            path = self._path(job, search_of(job.spec, job.instance))
            checksum, _, body = path.read_bytes().partition(b"\n")
            if checksum != _checksum(body).encode():
                return None
            snapshot, result = json.loads(body)
            if not self._states.is_current(Snapshot(**snapshot)):
                return None
            found = decode(job.answer, result)
        except (OSError, ValueError, InputError):
            return None
        mark_used(path)
        return found

    def put(self, job: Job, result: Result, read: Sequence[Path], started_ns: int) -> None:
        """Keep a result, unless a file has changed since the check started, or not all files are known."""
        from verifier.frontend.toolchain import system_folders  # late: only a fresh check comes here

        spec = job.spec
        with contextlib.suppress(OSError, InputError):
            search, files = search_of(spec, job.instance), (spec.source, *spec.sources, *read)
            if is_python(spec.source):
                snapshot = self._states.snapshot_of_imports(files, started_ns)
            else:
                snapshot = self._states.snapshot(search, files, system_folders(), started_ns, [spec.clang])
            if snapshot:
                body = json.dumps([encode(snapshot), encode(result)]).encode()
                store(self._path(job, search), _checksum(body).encode() + b"\n" + body)

    def _path(self, job: Job, search: IncludeSearch) -> Path:
        # Waivers are applied afterwards, so adding one costs no new check.
        spec = replace(job.spec, waive=(), origins={})
        key = repr((tool_version(), spec, dict(job.instance), job.exhaustive, search.flags, job.variant))
        return self._folder / _checksum(key.encode())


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
    for module in ("z3", "ziglang", "sympy", "torch", "triton"):
        if (spec := find_spec(module)) and spec.origin:
            site = Path(spec.origin).parent.parent
            found += sorted(name for name in os.listdir(site) if name.startswith((module, *_WHEELS)))
    return found


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
