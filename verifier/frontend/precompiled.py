"""Precompiled preludes, cached for each user.

A file's name holds a digest of all that went into it and a checksum of its own bytes, so a stale
or damaged one is never used. The cache only saves time: without it the prelude is read as text.
"""

import hashlib
import os
import subprocess
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from verifier.cache_dir import cache_dir, mark_used, trim_cache
from verifier.frontend import toolchain


def precompiled(clang: Sequence[str], flags: Sequence[str], language: str, prelude: str) -> Path | None:
    """Return the prelude compiled with these flags, or None when it cannot be built or stored."""
    key = hashlib.sha256(repr((flags, language, prelude, _fingerprint(clang[0]))).encode()).hexdigest()[:24]
    folder = cache_dir() / "headers"
    try:
        for path in folder.glob(f"{key}-*.pch"):
            if path.name == _name(key, path):
                mark_used(path)
                return path
            path.unlink(missing_ok=True)
        return _build(folder, key, [*clang, *flags, "-x", language, str(toolchain.HEADERS / prelude)])
    except OSError:
        return None


def _build(folder: Path, key: str, command: list[str]) -> Path | None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{key}.{os.urandom(6).hex()}.draft"
    try:
        draft.touch()
        options = ["-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp", "-o", str(draft)]
        if subprocess.run([*command, *options], capture_output=True).returncode:
            return None
        path = draft.replace(folder / _name(key, draft))
    finally:
        draft.unlink(missing_ok=True)
    trim_cache("headers")
    return path


def _name(key: str, path: Path) -> str:
    return f"{key}-{zlib.crc32(path.read_bytes()):08x}.pch"


@cache
def _fingerprint(program: str) -> tuple[str, int, int, bytes]:
    """Identify the compiler and the content of our headers."""
    digest = hashlib.sha256()
    for path in sorted(toolchain.HEADERS.rglob("*")):
        if path.is_file():
            digest.update(path.name.encode() + path.read_bytes())
    compiler = os.stat(program)
    return program, compiler.st_size, compiler.st_mtime_ns, digest.digest()
