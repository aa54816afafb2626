"""From the paths that a user names to specs."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from verifier.cache_dir import cache_dir, key_of
from verifier.errors import InputError
from verifier.run.discovery import dangling_links, is_source, specs_in
from verifier.run.outcome import Outcome, failure, split_name
from verifier.spec import Spec, load
from verifier.spec.document import absolute, read_text
from verifier.spec.loader import from_text

Input = Spec | str | os.PathLike[str]

NEXT_FORM = "\n# Another form of the entry:\n"


def load_one(path: Path, clang: Path | None = None) -> Spec:
    return load_forms(path, clang)[0]


def load_forms(path: Path, clang: Path | None = None) -> list[Spec]:
    """A single spec, or for a scan's SOURCE::ENTRY the specs that have its findings between them."""
    source, entry = split_name(str(path))
    if entry and not os.path.exists(path):
        label = f"{absolute(Path(source))}::{entry}"
        if not scanned_file(label).is_file():
            raise InputError(f"{path}: no scan has met this entry; run 'guardproof scan' on its folder first")
        texts = read_text(scanned_file(label)).split(NEXT_FORM)
        return [with_clang(from_text(Path(label), text), clang) for text in texts]
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; this command takes one spec")
    if is_source(path):
        raise InputError(
            f"{path} is a source file; this command takes a spec, which 'guardproof init' drafts"
        )
    return [with_clang(load(path), clang)]


def scanned_file(label: str) -> Path:
    """Where the specs are that the last scan inferred for an entry."""
    return cache_dir() / "specs" / key_of(label)


def load_all(inputs: Iterable[Input]) -> tuple[list[Spec], list[Outcome]]:
    specs: list[Spec] = []
    errors: list[Outcome] = []
    seen: set[Path] = set()
    for given in inputs:
        if isinstance(given, Spec):
            specs.append(given)
            continue
        try:
            paths = [path for path in _spec_files(Path(given)) if path not in seen]
        except InputError as error:
            errors.append(failure(os.fspath(given), str(error)))
            continue
        seen.update(paths)
        for path in paths:
            try:
                specs.append(load(path))
            except InputError as error:
                errors.append(failure(str(path), str(error)))
    if not specs and not errors:
        raise InputError("name a spec, or a folder of specs")
    return specs, errors


def broken_links(inputs: Iterable[Input], specs: Iterable[Spec]) -> tuple[list[Outcome], list[Path]]:
    """Return an error for each link beside specs that leads nowhere, and the other such links."""
    homes = {folder for spec in specs for folder in spec.path.parents[:1]}
    links: list[Path] = []
    for given in inputs:
        with contextlib.suppress(InputError):  # the search for specs has reported it
            links += (
                dangling_links(Path(given)) if not isinstance(given, Spec) and os.path.isdir(given) else []
            )
    problem = "this link leads nowhere, and may have led to specs; mend or remove it"
    errors = [failure(str(link), f"{link}: {problem}") for link in links if link.parent in homes]
    return errors, [link for link in links if link.parent not in homes]


def _spec_files(path: Path) -> list[Path]:
    if os.path.isdir(path):
        if found := specs_in(path):
            return found
        raise InputError(f"{path}: no specs in this folder; a spec is a .toml file with 'source' and 'entry'")
    if is_source(path) and os.path.exists(path):
        raise InputError(f"{path} is a source file: add --entry FUNCTION; 'guardproof init' lists them")
    return [absolute(path)]


def with_clang(spec: Spec, clang: Path | None) -> Spec:
    if clang is None:
        return spec
    found = shutil.which(clang)
    if found is None:
        raise InputError(f"--clang: {clang} is no program that can be run")
    return replace(spec, clang=Path(os.path.abspath(found)))
