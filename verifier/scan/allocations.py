"""Asks that the tensors which an entry allocates and returns are written in full."""

from collections.abc import Collection, Iterator

from verifier.entry.probe import Probe
from verifier.scan.draft import Draft, Operand
from verifier.scan.spelling import is_spellable, spelled, spelled_condition
from verifier.spec.tensors import MAX_ALLOCATION
from verifier.terms.formulas import FALSE, TRUE, at_most, comparisons_in
from verifier.terms.polynomial import Poly
from verifier.trace.records import Access

_UNCHECKED = "it was not checked whether {} is written in full: {}"
RESULT_UNSEEN = _UNCHECKED.format("what it returns", "the run that looks for that was cut short")


def add_results(draft: Draft, probes: Iterator[Probe], taken: Collection[str]) -> Probe:
    """Each probe runs an instance of the draft, and the first is returned. Parameters have `taken` names."""
    probe = next(probes)
    filled = {each.region for each in probe.trace.accesses if fills(each)}
    results = [each for each in probe.returned if each.data not in filled and probe.launches]
    stem = "the_result" if any(x.startswith("result") for x in taken) else "result"
    conditions = _conditions(probe)
    for other in probes if conditions else ():
        conditions = dict(conditions.items() & _conditions(other).items())
    for position, (data, made, _, may_be_scratch) in enumerate(results):
        if data.name in draft.scattered:
            add_unchecked(draft, data.name, is_scattered=True)
            continue
        if made is None or made.number > MAX_ALLOCATION or not _is_on_sizes(made.elements, probe):
            add_unchecked(draft, data.name, is_scattered=False)
            continue
        varying = (each for each in draft.operands.values() if isinstance(each.dtype, list))
        dtype = next(
            (each.name for each in varying if probe.domain.instance.get(f"{each.name}.dtype") == made.dtype),
            made.dtype,
        )
        name = stem if len(results) == 1 else f"{stem}{position}"
        count, condition = spelled(made.elements, lambda each: each.name), conditions.get(made.number, "")
        draft.scratch += [name] * (may_be_scratch and not condition)
        draft.operands[name] = Operand(
            name, [count], dtype, is_flat=True, is_result=True, allocation=made.number, returned_if=condition
        )
    return probe


def _conditions(probe: Probe) -> dict[int, str]:
    """By its number, when an allocation is returned that not every call returns."""
    return {
        made.number: spelled_condition(condition)
        for _, made, condition, _ in probe.returned
        if made and condition is not TRUE and condition is not FALSE and not probe.is_cut_short
        if all(_is_on_sizes(each.poly, probe) for each in comparisons_in(condition))
    }


def _is_on_sizes(poly: Poly, probe: Probe) -> bool:
    return is_spellable(poly, lambda each: probe.domain.sizes.get(each.name) is each, with_cases=True)


def add_unchecked(draft: Draft, subject: str, is_scattered: bool) -> None:
    by_contents = "that depends on the contents of the arguments"
    reason = by_contents if is_scattered else "no tensor of a spec can stand for it"
    draft.limits.append(_UNCHECKED.format(subject, reason))


def fills(access: Access) -> bool:
    """Whether it writes all of its allocation, as `zeros` does."""
    size = access.region.size
    return access.is_write and size is not None and access.path.proves(at_most(size, access.width))
