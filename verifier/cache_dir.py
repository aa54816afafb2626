"""Where this user's cached files live, how they are written, and how many of them stay."""

import contextlib
import hashlib
import os
import sys
import time
import zlib
from pathlib import Path
from typing import NamedTuple

from verifier.atomic_write import replacing

# Each folder of the cache, with the most files and bytes that it may hold.
PARTS = {
    "results": (50_000, 2**29),
    "units": (8192, 2**31),
    "specs": (20_000, 2**26),
    "headers": (64, 2**30),
    "modules": (8192, 2**28),
    "objects": (256, 2**28),
    "registers": (4096, 2**20),
}
_MOST_IDLE_SECONDS = 30 * 24 * 3600


class CachedFile(NamedTuple):
    path: Path
    content: bytes


def cache_dir() -> Path:
    """Return the cache folder, which may not exist yet and may not be writable."""
    if chosen := os.environ.get("GUARDPROOF_CACHE"):
        return Path(chosen).absolute()
    home = Path(os.path.expanduser("~"))
    if sys.platform == "darwin":
        return home / "Library" / "Caches" / "guardproof"
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData" / "Local") / "guardproof" / "Cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache") / "guardproof"


def key_of(*inputs: object) -> str:
    """A file name for what is made from these inputs, which must show in full in their `repr`."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]


def is_writable(part: str) -> bool:
    with contextlib.suppress(OSError):
        (cache_dir() / part).mkdir(parents=True, exist_ok=True)
        return os.access(cache_dir() / part, os.W_OK)
    return False


def store(path: Path, content: bytes) -> bool:
    """Write a file of the cache, and say whether that worked. A failure only costs time."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
        return True
    return False


def store_with_checksum(part: str, key: str, suffix: str, content: bytes) -> Path | None:
    """Store a file whose format has no room for a checksum, with one in its name."""
    path = cache_dir() / part / _checked_name(key, suffix, content)
    is_stored = store(path, content)
    trim_cache(part)
    return path if is_stored else None


def find_intact(part: str, key: str, suffix: str) -> CachedFile | None:
    """What `store_with_checksum` stored under this key. A damaged file is deleted."""
    with contextlib.suppress(OSError):
        for path in (cache_dir() / part).glob(f"{key}-*{suffix}"):
            content = path.read_bytes()
            if path.name == _checked_name(key, suffix, content):
                mark_used(path)
                return CachedFile(path, content)
            path.unlink(missing_ok=True)
    return None


def _checked_name(key: str, suffix: str, content: bytes) -> str:
    return f"{key}-{zlib.crc32(content):08x}{suffix}"


def mark_used(file: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(file)


def trim_cache(*parts: str) -> None:
    """Delete the least recently used files of these parts, or of all, until each is within its limits."""
    oldest = time.time() - _MOST_IDLE_SECONDS
    for part in parts or PARTS:
        files_left, bytes_left = PARTS[part]
        for used, size, file in sorted(_files_in(cache_dir() / part), reverse=True):
            files_left, bytes_left = files_left - 1, bytes_left - size
            if files_left < 0 or bytes_left < 0 or used < oldest:
                with contextlib.suppress(OSError):
                    os.unlink(file)


def _files_in(folder: Path) -> list[tuple[float, int, str]]:
    files = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):  # another run may be trimming too
                status = entry.stat(follow_symlinks=False)
                files.append((status.st_mtime, status.st_size, entry.path))
    return files
