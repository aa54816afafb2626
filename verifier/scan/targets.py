"""Gives the files of one build the same GPUs. A compile database names none for a file of the host's."""

from collections.abc import Sequence
from dataclasses import replace

from verifier.spec import Spec, instances
from verifier.spec.build_targets import built_for, with_targets
from verifier.spec.model import TARGET
from verifier.targets import TARGETS


def is_for_amd(unit: Spec) -> bool:
    return TARGETS[unit.target].is_amd


def on_the_builds_target(units: Sequence[Spec], defaults: Sequence[str]) -> list[Spec]:
    """A file with no target of its own takes the newest that the others have of its default's vendor."""
    stated = [built_for(each) for each in units]
    named = _newest_first([target for own in stated for target in own])

    def like(default: str) -> str:
        return next((each for each in named if TARGETS[each].is_amd == TARGETS[default].is_amd), default)

    return [
        unit if own else with_targets(unit, [like(default)])
        for unit, own, default in zip(units, stated, defaults, strict=True)
    ]


def on_common_targets(units: Sequence[Spec], with_kernels: Sequence[Spec]) -> tuple[Spec, ...]:
    """The files of one entry, for each GPU that their kernels are built for. Inference takes the first."""
    if len(units) == 1 and units[0].later_entries:  # each has targets of its own
        return tuple(units)
    built = (str(x.get(TARGET, unit.target)) for unit in with_kernels or units[:1] for x in instances(unit))
    targets = _newest_first([each for each in built if TARGETS[each].is_amd == is_for_amd(units[0])])
    if not units[0].compile_commands:  # only the files that test for it were taken to be built for an `a`
        targets = [each for each in targets if f"{each}a" not in targets]
    return tuple(with_targets(replace(each, matrix={}), targets) for each in units)


def _newest_first(targets: Sequence[str]) -> list[str]:
    return sorted(set(targets), key=lambda each: (TARGETS[each].version, each), reverse=True)
