"""The targets of a spec: those that it names, or else those that its build is for."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.errors import InputError
from verifier.spec.model import TARGET, Instance, Spec
from verifier.targets import TARGETS


def default_target(source: Path) -> str:
    return "sm_90" if source.suffix == ".cu" else "gfx942"


def with_targets(spec: Spec, named: Sequence[str]) -> Spec:
    """Several targets are one more dimension of the matrix."""
    targets = tuple(dict.fromkeys(named)) or _built_for(spec) or (default_target(spec.source),)
    matrix = {**spec.matrix, TARGET: targets} if len(targets) > 1 else spec.matrix
    return replace(spec, target=targets[0], matrix=matrix)


def on_target(spec: Spec, instance: Instance) -> Spec:
    """The spec with the target of one of its instances."""
    return replace(spec, target=str(instance[TARGET])) if TARGET in instance else spec


def _built_for(spec: Spec) -> tuple[str, ...]:
    """The spec's own flags win over the database's."""
    if not spec.flags and not spec.compile_commands:
        return ()
    from verifier.frontend.compile_commands import read_flags  # the front end is slow to import
    from verifier.frontend.flags import Flags

    own, key = Flags(), "flags"
    try:
        own.read(spec.flags, spec.source.parent)
        targets = own.architectures.targets
        if not targets and spec.compile_commands:
            key = "compile_commands"
            targets = read_flags(spec.compile_commands, spec.source, spec.sources).architectures.targets
    except InputError:
        return ()  # the check reads them again, and reports this
    if unknown := [name for name in targets if name not in TARGETS]:
        raise InputError(
            f"{spec.origins.get(key, spec.path)}: the build is for {', '.join(unknown)}, whose limits are "
            f"not known. Set 'target' to the ones to check. The choices are {', '.join(TARGETS)}"
        )
    return targets
