"""Keeps what clang made of a file, for as long as nothing that it could have read has changed.

The cache only saves time: when it cannot be read or written, clang runs.
"""

import contextlib
import json
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from verifier import cache_dir
from verifier.flags.includes import IncludeSearch
from verifier.flags.snapshot import FileStates, Snapshot
from verifier.frontend import toolchain
from verifier.frontend.clang import ToolOutput
from verifier.paths import absolute_name

_chosen: list[Path | None] = []


@contextlib.contextmanager
def kept_in(folder: Path | None) -> Iterator[None]:
    """Use another folder than the user's cache, or none."""
    _chosen.append(folder)
    try:
        yield
    finally:
        _chosen.pop()


def remembered(key: str, search: IncludeSearch, compile: Callable[[], ToolOutput]) -> ToolOutput:
    """`key` stands for all that goes into the compilation but the files of `search`."""
    folder = _chosen[-1] if _chosen else cache_dir.cache_dir() / "units"
    if folder is None:
        return compile()
    states, path = FileStates(), folder / key
    with contextlib.suppress(OSError, ValueError, zlib.error):
        head, _, packed = path.read_bytes().partition(b"\n")
        snapshot, status, messages, headers = json.loads(head)
        if states.is_current(Snapshot(**snapshot)):
            cache_dir.mark_used(path)
            return ToolOutput(status, zlib.decompress(packed), messages, tuple(headers))
    started_ns, output = time.time_ns(), compile()
    if output.status not in (0, 1):  # clang crashed, or was stopped
        return output
    names = dict.fromkeys(map(absolute_name, dict.fromkeys(output.headers)))
    read = [search.roots[0], *(Path(name) for name in names if not toolchain.is_bundled(name))]
    with contextlib.suppress(OSError):
        if taken := FileStates().snapshot(search, read, toolchain.system_folders(), started_ns):
            head = json.dumps([asdict(taken), output.status, output.messages, output.headers]).encode()
            cache_dir.store(path, head + b"\n" + zlib.compress(output.content, 1))
    return output
