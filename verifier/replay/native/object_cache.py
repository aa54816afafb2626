"""Object files that are the same for every source, cached for each user."""

import os
from collections.abc import Callable

from verifier.cache_dir import find_intact, key_of, store_with_checksum


def cached_object(compiler: str, inputs: object, build: Callable[[], bytes]) -> bytes:
    program = os.stat(compiler)
    key = key_of(compiler, program.st_size, program.st_mtime_ns, inputs)
    if found := find_intact("objects", key, ".o"):
        return found.content
    content = build()
    store_with_checksum("objects", key, ".o", content)
    return content
