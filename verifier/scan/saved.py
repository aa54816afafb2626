"""Keeps inferred specs: in a folder that the user names, and in the cache, for commands that take an entry."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from verifier.cache_dir import cache_dir, key_of, store
from verifier.errors import InputError
from verifier.results import Result
from verifier.scan.draft import header
from verifier.scan.entries import Entry
from verifier.scan.plan import Inferred
from verifier.spec import Spec
from verifier.spec.document import absolute, read_text
from verifier.spec.loader import from_text


def keep(checked: Sequence[tuple[Entry, Inferred, Result]], folder: Path | None) -> None:
    """The cache gets one spec of each entry: the first that has a finding, or else the first."""
    first = {}
    for entry, inferred, _ in sorted(checked, key=lambda each: not each[2].findings):
        first.setdefault(entry.label, (entry, inferred))
    for label, (entry, inferred) in first.items():
        store(cache_dir() / "specs" / key_of(label), text_of(entry, inferred).encode(errors="replace"))
    names: set[str] = set()
    for entry, inferred in {
        (x.label, i.body): (x, i) for x, i, _ in reversed(checked) if folder
    }.values().__reversed__():
        assert folder
        stem = file_stem(
            entry.name, *(f"{value}" for value in inferred.label.values() if len(_forms(checked, entry)) > 1)
        )
        name = next(
            each for n in count(1) if (each := stem if n == 1 else f"{stem}_{n}").lower() not in names
        )
        names.add(name.lower())
        _write(folder / f"{name}.toml", text_of(entry, inferred, absolute(folder)))


def scanned_spec(name: str) -> Spec:
    """The spec that the last scan inferred for `SOURCE::ENTRY`."""
    source, _, entry = name.partition("::")
    label = f"{absolute(Path(source))}::{entry}"
    path = cache_dir() / "specs" / key_of(label)
    if not path.is_file():
        raise InputError(f"{name}: no scan has met this entry; run 'guardproof scan' on its folder first")
    return from_text(Path(label), read_text(path))


def text_of(entry: Entry, inferred: Inferred, folder: Path | None = None) -> str:
    needs = [
        "Inferred. The code relies on these, and does not check them:",
        *(f"- {x.text}" for x in inferred.needs),
    ]
    comment = "".join(f"# {' '.join(line.split())}\n" for line in needs) if inferred.needs else ""
    return comment + header(replace(entry.spec, host_only=inferred.host_only), folder) + inferred.body


def file_stem(*words: str) -> str:
    return re.sub(r"\W+", "_", "_".join(words)).strip("_")[:100]


def _forms(checked: Sequence[tuple[Entry, Inferred, Result]], entry: Entry) -> set[str]:
    return {inferred.body for other, inferred, _ in checked if other is entry}


def _write(path: Path, text: str) -> None:
    """A file that is there may have been edited, so it stays."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        if not path.is_file():
            raise InputError(f"--write-specs: {path.parent} is no folder, or {path} is no file") from None
    except (OSError, UnicodeEncodeError) as error:
        raise InputError(f"--write-specs: cannot write {path}: {getattr(error, 'strerror', error)}") from None
