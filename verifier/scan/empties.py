"""Finds the tensors that stand for none when they are empty, as in `b.numel() ? b.data_ptr() : nullptr`.

Needs are inferred where they have elements, and the spec then leaves open whether they do. One that changes
how other tensors are accessed is a case of its own.
"""

import copy
from collections.abc import Callable, Iterator

from verifier.entry.probe import Probe
from verifier.entry.run import Run
from verifier.results import Kind, Place
from verifier.scan import tuning
from verifier.scan.draft import Draft, Operand
from verifier.terms.formulas import FALSE, equal


def find_empties(draft: Draft, run: Run, loose: Probe, rerun: Callable[[Draft], Run]) -> str | None:
    """Mark each that a launch can do without, and return one that calls for cases.

    One that is tested and then used all the same gets a need.
    """
    for operand in _tested(draft, run, loose):
        failures, accesses = _failures(run), _accesses(run)
        without = rerun(_emptied(draft, operand.name))
        failing = [each for each in _failures(without) if each not in failures]
        changed = [place for key, place in _accesses(without).items() if key not in accesses]
        if not failing and not changed:
            operand.may_be_empty = True
        elif not failing and len(draft.switched) < tuning.MOST_SWITCHES:
            return operand.name
        else:
            draft.add_emptiness_need(operand, (*failing, *changed)[0])
    return None


def with_and_without(blank: Draft, tensor: str) -> Iterator[Draft]:
    for word, draft in (("given", copy.deepcopy(blank)), ("empty", _emptied(blank, tensor))):
        draft.switched[tensor] = word
        yield draft


def _emptied(draft: Draft, tensor: str) -> Draft:
    emptied = copy.deepcopy(draft)
    emptied.operands[tensor].shape[0] = "0"
    return emptied


def allow_empties(draft: Draft) -> None:
    for operand in (each for each in draft.operands.values() if each.may_be_empty):
        flag = draft.fresh(f"{operand.name}_has_elements")
        draft.names[flag] = f"({operand.method('numel()')} > 0)"
        draft.assume.append(f"0 <= {flag} <= 1")
        operand.shape[0] = f"({operand.shape[0]} if {flag} == 1 else 0)"
        operand.may_be_empty = False  # later needs hold for an empty one too


def _tested(draft: Draft, run: Run, loose: Probe) -> Iterator[Operand]:
    for name, tensor in loose.domain.spec.tensors.items():
        operand, is_needed = draft.operands[name], any(x.text == draft.emptiness(name) for x in draft.needs)
        if is_needed or name in draft.switched or not tensor.shape or not operand.shape:
            continue
        first = loose.domain.sizes[tensor.shape[0].text]
        is_tested = first.name in loose.size_tests.zero or (
            name in run.trace.null_tests and operand.optional is None
        )
        if is_tested and loose.may_launch(equal(first.poly, 0)):
            yield operand


def _failures(run: Run) -> list[Place]:
    """The places that fail at any size."""
    certain = (x for x in run.trace.obligations if x.goal is FALSE and x.kind is not Kind.ASSERTION)
    return [each.site.user_frames()[0] for each in certain]


def _accesses(run: Run) -> dict[object, Place]:
    """By their text, since two runs share no terms."""
    own = (each for each in run.trace.accesses if each.dispatch and each.region.key in run.domain.buffers)
    return {(x.region.key, repr(x.offset)): x.site.user_frames()[0] for x in own}
