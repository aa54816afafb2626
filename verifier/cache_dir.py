"""Where this user's cached files live."""

import os
import sys
from pathlib import Path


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
