"""Asks that the tensors which an entry allocates and returns are written in full."""

from collections.abc import Collection

from verifier.entry.probe import Probe
from verifier.scan.draft import Draft, Operand
from verifier.scan.spelling import is_spellable, spelled
from verifier.spec.tensors import MAX_ALLOCATION
from verifier.terms.formulas import at_most
from verifier.trace.records import Access

_UNCHECKED = "it was not checked whether {} is written in full: {}"
RESULT_UNSEEN = _UNCHECKED.format("what it returns", "the run that looks for that was cut short")


def add_results(draft: Draft, probe: Probe, taken: Collection[str]) -> None:
    """`probe` ran the complete draft. `taken` are the names of the entry's parameters."""
    filled = {each.region for each in probe.trace.accesses if fills(each)}
    results = [each for each in probe.returned if each.data not in filled and probe.launches]
    sizes, stem = probe.domain.sizes, "the_result" if any(x.startswith("result") for x in taken) else "result"
    for position, (data, made, may_be_scratch) in enumerate(results):
        if data.name in draft.scattered:
            add_unchecked(draft, data.name, is_scattered=True)
            continue
        if (
            made is None
            or made.number > MAX_ALLOCATION
            or not is_spellable(made.elements, lambda x: sizes.get(x.name) is x, with_cases=True)
        ):
            add_unchecked(draft, data.name, is_scattered=False)
            continue
        varying = (each for each in draft.operands.values() if isinstance(each.dtype, list))
        dtype = next(
            (each.name for each in varying if probe.domain.instance.get(f"{each.name}.dtype") == made.dtype),
            made.dtype,
        )
        name = stem if len(results) == 1 else f"{stem}{position}"
        draft.scratch += [name] * may_be_scratch
        count = spelled(made.elements, lambda each: each.name)
        draft.operands[name] = Operand(
            name, [count], dtype, is_flat=True, is_result=True, allocation=made.number
        )


def add_unchecked(draft: Draft, subject: str, is_scattered: bool) -> None:
    by_contents = "that depends on the contents of the arguments"
    reason = by_contents if is_scattered else "no tensor of a spec can stand for it"
    draft.limits.append(_UNCHECKED.format(subject, reason))


def fills(access: Access) -> bool:
    """Whether it writes all of its allocation, as `zeros` does."""
    size = access.region.size
    return access.is_write and size is not None and access.path.proves(at_most(size, access.width))
