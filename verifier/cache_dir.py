"""Where this user's cached files live, and how many of them stay."""

import contextlib
import os
import sys
import time
from pathlib import Path

# Each folder of the cache, with the most files and bytes that it may hold.
PARTS = {
    "results": (50_000, 2**29),
    "headers": (32, 2**30),
    "objects": (256, 2**28),
    "registers": (4096, 2**20),
}
_MOST_IDLE_SECONDS = 30 * 24 * 3600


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
