"""Which specs a change since some git revision can affect. In doubt, a spec counts as affected."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.includes import reachable
from verifier.run.discovery import has_spec_name, is_source, was_spec
from verifier.run.git import commit_named, git, repository_root
from verifier.run.includes import search_of
from verifier.spec import Spec, instances
from verifier.spec.python_sources import is_python

_SUBMODULE = "160000"
_MOST_LINKS = 40


class Changes:
    """Git cannot tell how a file outside the repository has changed, so such a file counts as changed."""

    def __init__(self, revision: str, paths: Sequence[Path]) -> None:
        """`paths` are those that the user named. They decide which repositories the revision is of."""
        self._paths = [Path(os.path.realpath(path)) for path in paths]
        folders = dict.fromkeys(_nearest_folder(Path(path).absolute()) for path in paths)
        roots = dict.fromkeys(map(_root_of, folders))
        self._commits = {root: commit_named(root, revision, "--since") for root in roots}
        self._changed = cache(lambda root: _changed_paths(root, self._commits[root]))
        self._includes = cache(reachable)
        self._route = cache(_route)

    def affect(self, spec: Spec, also: tuple[Path, ...] = ()) -> bool:
        roots = [root for root in self._commits if spec.path.is_relative_to(root)]
        # Only a run shows which files the kernel of a [launch] includes, and which a module imports.
        if not roots or spec.launch or is_python(spec.source):
            return True
        root = min(roots)
        try:
            searches = {search_of(spec, instance) for instance in instances(spec)}
        except InputError:
            return True  # the check will say what is wrong
        for search in searches:
            includes = self._includes(search)
            if includes.computed or not all(self._route(f)[-1].is_relative_to(root) for f in search.folders):
                return True
            files = (*spec.files, *also, *search.settings, *map(Path, includes.paths))
            if any(self._differs(file, root) for file in files):
                return True
        return False

    def removed_sources(self) -> Iterator[Path]:
        """Yield the sources and headers of the revision that are gone, and its submodules."""
        for root in self._commits:
            gone = (each for each in self._changed(root) if not os.path.exists(each))
            yield from (each for each in gone if not each.suffix or (is_source(each) and not is_python(each)))

    def earlier_texts(self) -> Iterator[bytes]:
        """Yield each source and header that has been edited, as the revision has it."""
        for root, commit in self._commits.items():
            edited = git(root, "diff", "--name-only", "--diff-filter=MT", "-z", commit, "--").split("\0")[:-1]
            for name in (each for each in edited if is_source(Path(each)) and not is_python(Path(each))):
                yield os.fsencode(git(root, "cat-file", "blob", f"{commit}:{name}"))

    def removed_specs(self) -> Iterator[Path]:
        """Yield the files under the named paths that were specs at the revision, and are none now."""
        for root, commit in self._commits.items():
            for path in _removed_specs(root, commit):
                if any(path.is_relative_to(named) for named in self._paths):
                    yield path

    def _differs(self, file: Path, root: Path) -> bool:
        folder = self._route(file.parent)
        route = (*folder, *_route(Path(file.name), folder[-1]))
        is_outside = not route[-1].is_relative_to(root) and os.path.exists(route[-1])
        return is_outside or not self._changed(root).isdisjoint(route)


def _nearest_folder(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.isdir(each))


def _root_of(folder: Path) -> Path:
    """The repository in which the command runs, if it holds the folder; else the outermost superproject."""
    with contextlib.suppress(InputError):
        here = repository_root(Path.cwd(), "--since")
        if Path(os.path.abspath(folder)).is_relative_to(here) or folder.resolve().is_relative_to(here):
            return here
    root = repository_root(folder, "--since")
    while above := git(root, "rev-parse", "--show-superproject-working-tree").removesuffix("\n"):
        root = Path(above)
    return root


def _route(path: Path, start: Path = Path(os.sep)) -> tuple[Path, ...]:
    """Return every folder and link that opening a path passes through. The last is where it ends."""
    route, ahead, links = [start], list(reversed(path.parts)), 0
    while ahead:
        here, name = route[-1], ahead.pop()
        route.append(here.parent if name == os.pardir else here / name)
        if os.path.islink(route[-1]) and (links := links + 1) <= _MOST_LINKS:
            ahead += reversed(route[-1].readlink().parts)
            route.append(here)
    return tuple(route)


def _changed_paths(root: Path, commit: str) -> set[Path]:
    """Git names a submodule or a new folder whole. What a changed link leads to is new under that name."""
    names = git(root, "diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit, "--")
    changed = {*(root / name for name in names.split("\0") if name), *_unwatched(root)}
    return changed | {Path(os.path.realpath(path)) for path in changed if os.path.islink(path)}


def _unwatched(root: Path) -> Iterator[Path]:
    """Yield what git does not track, such as a generated header, or was told not to look at."""
    yield from (root / n for n in git(root, "ls-files", "--others", "--directory", "-z").split("\0") if n)
    for entry in git(root, "ls-files", "--stage", "-v", "-z").split("\0")[:-1]:
        facts, _, name = entry.partition("\t")
        state, mode = facts.split()[:2]
        if state != "H":
            yield root / name
        elif mode == _SUBMODULE:
            yield from _unwatched(root / name) if os.path.exists(root / name / ".git") else [root / name]


def _removed_specs(root: Path, commit: str) -> Iterator[Path]:
    options = ("--raw", "--no-abbrev", "--no-renames", "--diff-filter=DMT", "--ignore-submodules=none", "-z")
    fields = git(root, "diff", *options, commit, "--").split("\0")[:-1]
    for facts, name in zip(fields[::2], fields[1::2], strict=True):
        mode, _, before, *_ = facts.removeprefix(":").split()
        path = root / name
        if mode == _SUBMODULE and os.path.exists(path / ".git"):
            with contextlib.suppress(InputError):  # a shallow submodule lacks the earlier commit
                yield from _removed_specs(path, before)
        elif mode != _SUBMODULE and has_spec_name(path):
            is_gone = not os.path.isfile(path) or not was_spec(path.read_bytes())
            if is_gone and was_spec(os.fsencode(git(root, "cat-file", "blob", before))):
                yield path
