"""Lays out an earlier revision in a temporary folder. The work tree and git's index are only read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from verifier.errors import InputError
from verifier.run.git import commit_named, git, repository_root
from verifier.spec import Spec, load
from verifier.spec.build_targets import with_targets
from verifier.spec.model import TARGET

_SUBMODULE = "160000"


@dataclass(frozen=True)
class Revision:
    name: str
    root: Path  # of the work tree
    copy: Path
    scratch: Path
    stale: tuple[str, ...]  # submodules that were at another commit, and are read as they are now

    def version_of(self, spec: Spec) -> Spec:
        """The spec as it was; or, if it is new, today's spec over the sources as they were."""
        earlier = self._moved(spec.path)
        try:
            found = (
                load(earlier)
                if earlier.is_file() and not earlier.resolve().is_relative_to(self.root)
                else spec
            )
        except InputError as error:
            raise InputError(f"at {self.name}: {self.as_in_work_tree(str(error))}") from None
        found = replace(
            found, **{each.name: self._moved(getattr(found, each.name)) for each in fields(found)}
        )
        if found.compile_commands:
            found = replace(found, compile_commands=self._database(found.compile_commands))
            # Only now does the database list the earlier sources, with their targets.
            matrix = dict(found.matrix)
            targets = list(map(str, matrix.pop(TARGET, [found.target])))
            found = with_targets(replace(found, matrix=matrix), targets if "target" in found.origins else [])
        if not found.source.is_file():
            raise InputError(f"{self.as_in_work_tree(str(found.source))} does not exist at {self.name}")
        return found

    def as_in_work_tree(self, text: str) -> str:
        return text.replace(str(self.copy), str(self.root))

    def _database(self, path: Path) -> Path:
        """A compile database names the work tree by its absolute path."""
        file = path / "compile_commands.json" if path.is_dir() else path
        text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
        if str(self.root) not in text:
            return path
        moved = self.scratch / "compile_commands.json"
        moved.write_text(self._as_in_copy(text), encoding="utf-8", errors="surrogateescape")
        return moved

    def _as_in_copy(self, text: str) -> str:
        return re.sub(rf"{re.escape(str(self.root))}(?![\w.-])", lambda _: str(self.copy), text)

    def _moved(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self._moved, value))
        if isinstance(value, Path) and not value.is_relative_to(self.copy):
            real = Path(os.path.realpath(value.parent), value.name)
            return self.copy / real.relative_to(self.root) if real.is_relative_to(self.root) else value
        return value


@contextmanager
def revision(name: str, spec: Spec) -> Iterator[Revision]:
    root = repository_root(spec.source.parent, "diff")
    commit = commit_named(root, name, "--base")
    with TemporaryDirectory(prefix="guardproof-") as scratch:
        copy = _among_links(root, Path(scratch).resolve())
        settings = {"GIT_INDEX_FILE": os.path.join(scratch, "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
        plain = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
        git(root, *plain, "read-tree", commit, settings=settings)
        git(root, *plain, "checkout-index", "--all", f"--prefix={copy}/", settings=settings)
        stale = tuple(_link_submodules(root, commit, copy))
        _link_generated(root, copy)
        yield Revision(name, root, copy, Path(scratch), stale)


def _among_links(root: Path, scratch: Path) -> Path:
    """An empty folder with the work tree's surroundings, so that `../sdk/include` still leads there."""
    real, mirror = Path(root.anchor), scratch / "tree"
    mirror.mkdir()
    for part in root.parts[1:]:
        for name in os.listdir(real) if os.access(real, os.R_OK) else ():
            if name != part:
                (mirror / name).symlink_to(real / name)
        real, mirror = real / part, mirror / part
        mirror.mkdir()
    return mirror


def _link_submodules(root: Path, commit: str, copy: Path) -> Iterator[str]:
    """Yields those that differ from the commit."""
    for entry in git(root, "ls-tree", "-r", "-z", commit).split("\0"):
        if entry.startswith(_SUBMODULE):
            name = entry.partition("\t")[2]
            if (copy / name).is_dir():
                (copy / name).rmdir()
            (copy / name).symlink_to(root / name)
            if git(root, "diff", "--name-only", "--ignore-submodules=none", commit, "--", name):
                yield name


def _link_generated(root: Path, copy: Path) -> None:
    """What git ignores, such as a build folder with generated headers, is the same for every revision."""
    for name in git(
        root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"
    ).split("\0"):
        link = copy / name
        if name and not os.path.lexists(link) and link.parent.resolve().is_relative_to(copy):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(root / name)
