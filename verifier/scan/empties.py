"""Finds the tensors that stand for none when they are empty, as in `b.numel() ? b.data_ptr() : nullptr`.

Needs are inferred where they have elements, and the spec then leaves open whether they do. One that changes
how other tensors are accessed is a case of its own.
"""

import copy
from collections.abc import Callable, Iterator
from typing import NamedTuple

from verifier.entry.probe import Probe
from verifier.entry.run import Run
from verifier.results import Kind, Place
from verifier.scan import tuning
from verifier.scan.draft import Draft
from verifier.terms.formulas import FALSE, equal


class Empty(NamedTuple):
    tensor: str
    axis: int


def find_empties(draft: Draft, run: Run, loose: Probe, rerun: Callable[[Draft], Run]) -> Empty | None:
    """Mark each that a launch can do without, and return one that calls for cases.

    One that is tested and then used all the same gets a need.
    """
    for empty in _tested(draft, run, loose):
        failures, accesses, without = _failures(run), _accesses(run), rerun(_emptied(draft, empty))
        failing = [each for each in _failures(without) if each not in failures]
        changed = [place for key, place in _accesses(without).items() if key not in accesses]
        if not failing and not changed:
            draft.operands[empty.tensor].empty_axis = empty.axis
        elif not failing and len(draft.switched) < tuning.MOST_SWITCHES:
            return empty
        else:
            draft.add_emptiness_need(draft.operands[empty.tensor], (*failing, *changed)[0])
    return None


def with_and_without(blank: Draft, empty: Empty) -> Iterator[Draft]:
    for word, draft in (("given", copy.deepcopy(blank)), ("empty", _emptied(blank, empty))):
        draft.switched[empty.tensor] = word
        yield draft


def allow_empties(draft: Draft) -> None:
    for operand in draft.operands.values():
        if (axis := operand.empty_axis) is not None:
            flag = draft.fresh(f"{operand.name}_has_elements")
            draft.names[flag] = f"({operand.method('numel()')} > 0)"
            draft.assume.append(f"0 <= {flag} <= 1")
            operand.shape[axis] = f"({operand.shape[axis]} if {flag} == 1 else 0)"
            operand.empty_axis = None  # later needs hold for an empty one too


def _emptied(draft: Draft, empty: Empty) -> Draft:
    emptied = copy.deepcopy(draft)
    emptied.operands[empty.tensor].shape[empty.axis] = "0"
    return emptied


def _tested(draft: Draft, run: Run, loose: Probe) -> Iterator[Empty]:
    for name, tensor in loose.domain.spec.tensors.items():
        operand = draft.operands[name]
        if name in draft.switched or any(each.text == draft.emptiness(name) for each in draft.needs):
            continue
        is_null_tested = name in run.trace.null_tests and operand.optional is None
        for axis, size in enumerate(loose.domain.sizes[x.text] for x in tensor.shape[: len(operand.shape)]):
            if (is_null_tested or size.name in loose.size_tests.zero) and loose.may_launch(
                equal(size.poly, 0)
            ):
                yield Empty(name, axis)
                break


def _failures(run: Run) -> list[Place]:
    """The places that fail at any size."""
    certain = (x for x in run.trace.obligations if x.goal is FALSE and x.kind is not Kind.ASSERTION)
    return [each.site.user_frames()[0] for each in certain]


def _accesses(run: Run) -> dict[object, Place]:
    """By their text, since two runs share no terms."""
    own = (each for each in run.trace.accesses if each.dispatch and each.region.key in run.domain.buffers)
    return {(each.region.key, repr(each.offset)): each.site.user_frames()[0] for each in own}
