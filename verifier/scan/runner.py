"""From paths to a report: index each file, find the entries, infer their specs, check those, judge."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.errors import InputError
from verifier.record.log import read_calls
from verifier.run import gate
from verifier.run.discovery import has_spec_name, specs_in
from verifier.run.excerpts import Excerpts
from verifier.run.inputs import load_all, with_clang
from verifier.run.outcome import Outcome, Report, file_failure
from verifier.run.runner import Options, job_for, open_baseline
from verifier.scan import former, selection, tuning
from verifier.scan.build_macros import switched_off, with_build_macros
from verifier.scan.entries import Entry, Library
from verifier.scan.kernel_names import kernels_by_file
from verifier.scan.python.wrappers import NOT_IMPORTED, wrappers_for
from verifier.scan.recorded.matching import with_calls
from verifier.scan.scanner import Scanner
from verifier.scan.tree import Settings, files_in, units_of, unread_launches
from verifier.spec import Spec, instances


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    settings: Settings
    memory: float | None = None  # GiB that an entry's buffers may take together; default: the target's card
    specs_folder: Path | None = None  # where to save what was inferred
    only: tuple[str, ...] = ()  # patterns of the entries to check; default: all
    logs: Sequence[Path] = ()  # of recorded calls


def scan(request: Request, options: Options) -> Report:
    """A file or an entry that fails becomes a result; only wrong options raise InputError."""
    if request.memory is not None and not 0 < request.memory <= 2**30:
        raise InputError(f"--memory must be more than 0 GiB and at most 2^30, not {request.memory:g}")
    options = replace(
        options, timeout=options.timeout or tuning.TIMEOUT, max_memory=options.max_memory or tuning.MEMORY
    )
    baseline = open_baseline(options)
    files = files_in(request.paths, request.settings.exclude)
    units, unreadable = units_of(request.paths, files, request.settings)
    units = [with_clang(each, options.clang) for each in units]
    written, outcomes = _written_specs(request.paths, options)
    outcomes += [file_failure(str(source), problem) for source, problem in unreadable.items()]
    calls = read_calls(request.logs)
    wrappers = wrappers_for(request.paths, files, calls, request.settings)
    if wrappers.left_out and not units:
        raise InputError(f"{', '.join(map(os.path.relpath, wrappers.left_out))}: {NOT_IMPORTED}")
    if not units and not written and not outcomes and not wrappers.units:
        raise InputError(f"no CUDA, HIP, Triton, C or C++ source in {', '.join(map(str, request.paths))}")
    with Scanner(options, request.memory, wrappers.libraries) as scanner:
        units, indexes = scanner.compiled(units)
        if not request.settings.compile_commands:
            units, indexes = with_build_macros(request.paths, units, indexes, scanner.indexes)
        entries = with_calls(Library(units, indexes).entries(), calls, [each.source for each in units])
        entries += wrappers.entries
        if calls and not any(each.calls for each in entries) and not wrappers.left_out:
            raise InputError("--calls: no call in the log is of an entry in the scanned files")
        specs_for = {each.label: [x for x in written if _covers(x, each)] for each in entries}
        all_entries, entries = entries, [each for each in entries if not specs_for[each.label]]
        units, indexes = [*units, *wrappers.units], [*indexes, *wrappers.indexes]
        found = [*(each.label for each in entries), *(str(each.source) for each in units)]
        problems = {
            unit.source: index.problem for unit, index in zip(units, indexes, strict=True) if index.problem
        }
        if not entries and not written and not outcomes and not problems and not baseline:
            raise InputError(
                f"nothing in {', '.join(map(str, request.paths))} launches a kernel or registers an operator"
            )
        work = selection.chosen([*entries, *written], request.only, list(problems.values()))
        work += [unit for unit in units if unit.source in problems]
        registrars = [unit for unit, index in zip(units, indexes, strict=True) if index.registered]
        work, unchanged = selection.affected(
            work, registrars, request.paths, request.settings, options, baseline
        )
        work, shard = selection.share(work, options)
        specs = [each for each in work if isinstance(each, Spec)]
        outcomes += [file_failure(str(x.source), problems[x.source]) for x in specs if not x.entry]
        entries = [each for each in work if isinstance(each, Entry)]
        answers = scanner.results(entries, request.specs_folder)
        if baseline and not scanner.workers.interrupted:
            former.follow_labels(entries, answers, baseline)
            if not options.update_baseline:
                answers += former.unchecked(entries, answers, baseline, scanner.answers)
        answers += scanner.workers.answers(
            [job_for(x, i, options) for x in specs if x.entry for i in instances(x)]
        )
    excerpts = Excerpts()
    outcomes = [*map(excerpts.outcome, answers), *outcomes]
    is_recorded = options.update_baseline and not scanner.workers.interrupted
    covered = [label for label, own in specs_for.items() if own]
    judged = gate.judge_scan(
        outcomes, baseline, record=is_recorded, found=found, specs=written, covered=covered
    )
    if baseline and is_recorded:
        baseline.write()
    missing = dict.fromkeys(wrappers.left_out, NOT_IMPORTED) | switched_off(units, indexes)
    missing |= unread_launches([each for each in files if each not in unreadable], [*units, *written])
    taken = [x for x in all_entries if x in entries or any(each in specs for each in specs_for[x.label])]
    own, of_entries = _kernels(taken), _kernels(all_entries)
    takes_rest = not request.only and options.since is None
    return Report(
        tuple(judged),
        unchanged,
        shard,
        scanner.workers.interrupted,
        (baseline.gone(found) if baseline else {}) | missing,
        cached=sum(each.cached for each in answers),
        files=kernels_by_file(units, indexes, lambda x: x in own or (takes_rest and x not in of_entries)),
    )


def _kernels(entries: Sequence[Entry]) -> set[str]:
    return {kernel for each in entries for kernel in each.kernels}


def _written_specs(paths: Sequence[Path], options: Options) -> tuple[list[Spec], list[Outcome]]:
    files = [
        spec for path in paths for spec in (specs_in(path) if path.is_dir() else [path] * has_spec_name(path))
    ]
    specs, errors = load_all(files) if files else ([], [])
    return [with_clang(each, options.clang) for each in specs], errors


def _covers(spec: Spec, entry: Entry) -> bool:
    names = tuple(f"::{name.removeprefix('::')}" for name in (spec.entry, *spec.covers))
    files = map(os.path.realpath, (spec.source, *spec.sources))
    return f"::{entry.name}".endswith(names) and os.path.realpath(entry.units[0].source) in files
