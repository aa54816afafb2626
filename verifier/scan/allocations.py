"""Asks that the tensor which an entry allocates and returns is written in full."""

from verifier.entry.probe import Probe
from verifier.scan.draft import Draft, Operand
from verifier.scan.spelling import is_spellable, spelled
from verifier.spec.tensors import MAX_ALLOCATION


def add_result(draft: Draft, probe: Probe, name: str) -> None:
    """`probe` ran the complete draft."""
    made, sizes = probe.returned, probe.domain.sizes
    if (
        made is None
        or made.number > MAX_ALLOCATION
        or not is_spellable(made.elements, lambda x: sizes.get(x.name) is x)
    ):
        return
    accesses = [each for each in probe.trace.accesses if each.region is made.region]
    if any(each.is_write for each in accesses) or not probe.launches:
        return
    varying = (each for each in draft.operands.values() if isinstance(each.dtype, list))
    dtype = next(
        (each.name for each in varying if probe.domain.instance.get(f"{each.name}.dtype") == made.dtype),
        made.dtype,
    )
    count = spelled(made.elements, lambda each: each.name)
    draft.operands[name] = Operand(name, [count], dtype, is_flat=True, allocation=made.number)
