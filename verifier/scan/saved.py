"""Keeps inferred specs: in a folder that the user names, and in the cache, where `replay` finds them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.cache_dir import store
from verifier.errors import InputError
from verifier.results import Result
from verifier.run.inputs import NEXT_FORM, scanned_file
from verifier.scan.draft import header
from verifier.scan.entries import Entry
from verifier.scan.plan import Inferred
from verifier.spec.document import absolute


def keep(checked: Sequence[tuple[Entry, Inferred, Result]], folder: Path | None) -> None:
    """The cache gets each spec that has a finding at a new place, or else an entry's first."""
    texts: dict[str, dict[str, None]] = {}
    places: set[tuple[object, ...]] = set()
    for entry, inferred, result in sorted(checked, key=lambda each: not each[2].findings):
        own = {(entry.label, each.file, each.line, each.kind) for each in result.findings}
        if entry.label not in texts or not own <= places:
            texts.setdefault(entry.label, {})[text_of(entry, inferred)] = None
        places |= own
    for label, forms in texts.items():
        store(scanned_file(label), NEXT_FORM.join(forms).encode(errors="replace"))
    if folder:
        _write_all(list({(x.label, i.body): (x, i) for x, i, _ in checked}.values()), folder)


def _write_all(specs: Sequence[tuple[Entry, Inferred]], folder: Path) -> None:
    forms, names = Counter(entry.label for entry, _ in specs), Counter[str]()
    for entry, inferred in specs:
        stem = file_stem(entry.name, *(map(str, inferred.label.values()) if forms[entry.label] > 1 else ()))
        names[stem.lower()] += 1
        name = stem if names[stem.lower()] == 1 else f"{stem}-{names[stem.lower()]}"
        _write(folder / f"{name}.toml", text_of(entry, inferred, absolute(folder)))


def text_of(entry: Entry, inferred: Inferred, folder: Path | None = None) -> str:
    needs = [
        "Inferred. The code relies on these, and does not check them:",
        *(f"- {x.text}" for x in inferred.needs),
    ]
    comment = "".join(f"# {' '.join(line.split())}\n" for line in needs) if inferred.needs else ""
    return comment + header(replace(entry.spec, host_only=inferred.host_only), folder) + inferred.body


def file_stem(*words: str) -> str:
    return re.sub(r"\W+", "_", "_".join(words)).strip("_")[:100]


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
