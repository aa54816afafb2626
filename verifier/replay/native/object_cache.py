"""Object files that are the same for every source, cached for each user.

A name holds a digest of the inputs and one of the file's own bytes, so a damaged file is never used.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable

from verifier.cache_dir import cache_dir, mark_used, trim_cache


def cached_object(compiler: str, inputs: object, build: Callable[[], bytes]) -> bytes:
    program = os.stat(compiler)
    key = _digest(repr((compiler, program.st_size, program.st_mtime_ns, inputs)).encode())
    folder = cache_dir() / "objects"
    with contextlib.suppress(OSError):
        for path in folder.glob(f"{key}-*.o"):
            if path.stem == f"{key}-{_digest(content := path.read_bytes())}":
                mark_used(path)
                return content
    content = build()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{os.urandom(8).hex()}.draft"
        draft.write_bytes(content)
        draft.replace(folder / f"{key}-{_digest(content)}.o")
    trim_cache("objects")
    return content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
