"""Narrows the work of a scan by `--entry`, `--since` and `--shard`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.run import shards
from verifier.run.baseline import Baseline
from verifier.run.job import Job
from verifier.run.outcome import Shard
from verifier.run.runner import Options
from verifier.scan.entries import Entry
from verifier.scan.tree import Settings, Tree
from verifier.spec import Spec
from verifier.spec.document import absolute


def chosen(work: list[Entry | Spec], patterns: Sequence[str], problems: Sequence[str]) -> list[Entry | Spec]:
    """A spec goes by its entry, and by the functions that it covers. `problems` are of unread files."""

    def names(item: Entry | Spec) -> tuple[str, ...]:
        return (item.name,) if isinstance(item, Entry) else (item.entry, *item.covers)

    def matches(item: Entry | Spec, pattern: str) -> bool:
        return any(name == pattern or fnmatchcase(f"::{name}", f"*::{pattern}") for name in names(item))

    for pattern in patterns:
        if not any(matches(each, pattern) for each in work):
            known = [name for each in work for name in names(each)]
            lines = [f"--entry: no entry is named {pattern!r}{nearest(pattern, known)}"]
            lines += ["It may be in a file that gave no entries:"] * bool(problems)
            raise InputError("\n".join([*lines, *(each.partition("\n")[0] for each in problems)]))
    return [each for each in work if not patterns or any(matches(each, pattern) for pattern in patterns)]


def affected(
    work: list[Entry | Spec],
    registrars: Sequence[Spec],
    paths: Sequence[Path],
    settings: Settings,
    options: Options,
    baseline: Baseline | None,
) -> tuple[list[Entry | Spec], tuple[str, ...]]:
    """An entry can be new, or built otherwise, with no change to its own files.

    It is registered or its caller goes; a build file changes; a file or a definition goes, and its namesake
    is taken.
    """
    if options.since is None:
        return work, ()
    from verifier.frontend.outline import functions_in
    from verifier.run.changes import Changes

    changes, also = Changes(options.since, paths), [baseline.path] if baseline else []
    if not settings.compile_commands:
        also += Tree(list(map(absolute, paths)), ()).build_paths
    specs = list(map(_spec_of, work))
    new = {x.label for x in work if baseline and isinstance(x, Entry) and not baseline.knows(x.label)}
    defined = {each.name for text in changes.earlier_texts() for each in functions_in(text) if each.body}
    new |= {x.label for x in work if isinstance(x, Entry) and not defined.isdisjoint(x.imports)}
    are_all_new = any(changes.removed_sources()) or (not baseline and any(map(changes.affect, registrars)))
    hits = [are_all_new or str(each.path) in new or changes.affect(each, tuple(also)) for each in specs]
    unchanged = tuple(str(each.path) for each, is_hit in zip(specs, hits, strict=True) if not is_hit)
    return [each for each, is_hit in zip(work, hits, strict=True) if is_hit], unchanged


def share(work: list[Entry | Spec], options: Options) -> tuple[list[Entry | Spec], Shard | None]:
    if options.shard is None:
        return work, None
    jobs = [Job(_spec_of(each), {}) for each in work]
    mine, shard = shards.share(jobs, options.shard, options.baseline)
    return [each for each, job in zip(work, jobs, strict=True) if any(job is own for own in mine)], shard


def _spec_of(item: Entry | Spec) -> Spec:
    return item.spec if isinstance(item, Entry) else item
