"""The targets of a spec: those that it names, or else those that its build is for."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.command_line import Flags
from verifier.flags.compile_commands import distinct_entries, read_flags
from verifier.spec.model import DATABASE_ENTRY, TARGET, Instance, Spec
from verifier.targets import TARGETS


def default_target(source: Path) -> str:
    return "sm_90" if source.suffix in (".cu", ".py") else "gfx942"


def with_targets(spec: Spec, named: Sequence[str]) -> Spec:
    """Several targets are one more dimension of the matrix. Each entry of the database has its own."""

    def targets_of(entry: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(named)) or built_for(spec, entry) or (default_target(spec.source),)

    targets = targets_of(1)
    later: tuple[Instance, ...] = tuple(
        {DATABASE_ENTRY: entry, **({} if (target,) == targets else {TARGET: target})}
        for entry in _later_entries(spec)
        for target in targets_of(entry)
    )
    matrix = {**spec.matrix, TARGET: targets} if len(targets) > 1 else spec.matrix
    return replace(spec, target=targets[0], matrix=matrix, later_entries=later)


def on_target(spec: Spec, instance: Instance) -> Spec:
    """The spec with the target of one of its instances."""
    return replace(spec, target=str(instance[TARGET])) if TARGET in instance else spec


def _later_entries(spec: Spec) -> list[int]:
    if not spec.compile_commands:
        return []
    try:
        return distinct_entries(spec.compile_commands, (spec.source, *spec.sources), spec.defines)[1:]
    except InputError:
        return []  # the check reads it again, and reports this


def built_for(spec: Spec, entry: int = 1) -> tuple[str, ...]:
    """The spec's own flags win over the database's."""
    if not spec.flags and not spec.compile_commands:
        return ()
    own, key = Flags(), "flags"
    try:
        own.read(spec.flags, spec.source.parent)
        targets = own.architectures.targets
        if not targets and spec.compile_commands:
            key = "compile_commands"
            targets = read_flags(
                spec.compile_commands, spec.source, spec.sources, entry
            ).architectures.targets
    except InputError:
        return ()  # the check reads them again, and reports this
    if unknown := [name for name in targets if name not in TARGETS]:
        raise InputError(
            f"{spec.origins.get(key, spec.path)}: the build is for {', '.join(unknown)}, whose limits are "
            f"not known. Give the ones to check as 'target' or --target. The choices are {', '.join(TARGETS)}"
        )
    return targets
