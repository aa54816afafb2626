"""The state of all the files that a compilation read or could have read, to tell later if it still holds."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from verifier.flags.includes import IncludeSearch, looked_for

_HEADER_SUFFIXES = ("", ".h", ".hpp", ".cuh")


@dataclass(frozen=True)
class Snapshot:
    files: Mapping[str, str]  # the state of each path that was read, or that an include could name
    folders: Mapping[str, str]  # the headers in each include folder, which may hide the library's own


class FileStates:
    """Looks at each file once, so it serves one run."""

    def __init__(self) -> None:
        self._real = cache(os.path.realpath)
        self._state = cache(self._state_of)
        self._listing = cache(_header_listing)

    def is_current(self, snapshot: Snapshot) -> bool:
        return all(self._state(file) == state for file, state in snapshot.files.items()) and all(
            self._listing(folder) == listing for folder, listing in snapshot.folders.items()
        )

    def snapshot(
        self,
        search: IncludeSearch,
        read: Sequence[Path],
        system_folders: Sequence[Path],
        started_ns: int,
        programs: Sequence[Path | None] = (),
    ) -> Snapshot | None:
        """None if a file has changed since the start, or not all files are known. Raises OSError.

        A folder among `read` was searched for kernels that are compiled at run time.
        """
        folders = tuple(dict.fromkeys((*search.folders, *(p for p in read if not os.path.isfile(p)))))
        files = [str(file) for file in dict.fromkeys(read)]
        texts = [file for file in files if Path(file) not in (*search.settings, *programs, *folders)]
        named = looked_for(texts, replace(search, folders=folders), guess=folders != search.folders)
        if named.asks_by_macro:
            return None
        paths = sorted({*files, *named.paths, *map(str, search.settings)})
        listings = {str(folder): _header_listing(str(folder)) for folder in _rivals(folders, system_folders)}
        return self._if_steady(
            Snapshot({path: self._state(path) for path in paths}, listings), texts, started_ns
        )

    def snapshot_of_imports(self, read: Sequence[Path], started_ns: int) -> Snapshot | None:
        """For Python. `read` also has the paths where a module was sought, and variables as `$NAME`."""
        return self._if_steady(
            Snapshot({str(path): self._state(str(path)) for path in read}, {}), (), started_ns
        )

    def _if_steady(self, taken: Snapshot, texts: Sequence[str], started_ns: int) -> Snapshot | None:
        seen = [path for path, state in taken.files.items() if (state or path in texts) and path[0] != "$"]
        is_steady = all(look(file).st_ctime_ns < started_ns for file in seen for look in (os.stat, os.lstat))
        return taken if is_steady else None

    def _state_of(self, path: str) -> str:
        """A file's content and the real folder where its own includes start; nothing if there is no file."""
        if path.startswith("$"):
            return hashlib.sha256(ascii(os.environ.get(path[1:])).encode()).hexdigest()
        return f"{file_digest(path)} {self._real(os.path.dirname(path))}" if os.path.isfile(path) else ""


def file_digest(file: str | Path) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _rivals(folders: Sequence[Path], system_folders: Sequence[Path]) -> Iterator[Path]:
    """Yield the include folders, and those under them that the library has too, such as `sys`."""
    for folder in folders:
        pending = [Path()]
        for inner in pending:
            yield folder / inner
            names = os.listdir(folder / inner) if os.path.isdir(folder / inner) else []
            pending += [inner / n for n in names if any((s / inner / n).is_dir() for s in system_folders)]


def _header_listing(folder: str) -> str:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    names = [name for name in names if not name.startswith((".", "__pycache__"))]
    headers = sorted(name for name in names if os.path.splitext(name)[1] in _HEADER_SUFFIXES)
    return hashlib.sha256(repr(headers).encode()).hexdigest()
