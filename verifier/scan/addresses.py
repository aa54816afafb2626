"""Finds the integer parameters that are addresses, as a binding takes which is given `x.data_ptr()`."""

import copy
import re
from collections.abc import Callable, Mapping

from verifier.entry.run import Run
from verifier.frontend import is_bundled
from verifier.frontend.leaves import is_wide_integer
from verifier.results import ARITHMETIC_KINDS
from verifier.scan.alignments import branches_in, takes_low_bits
from verifier.scan.draft import Draft, Operand
from verifier.terms.atoms import Remainder, Variable
from verifier.terms.formulas import Choice, Comparison, comparisons_in
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Model, atoms_in, contained
from verifier.trace.trace import Trace


def addresses_in(draft: Draft, run: Run, rerun: Callable[[Draft], Run]) -> dict[str, bool]:
    """Those that are cast to pointers to the GPU's memory, each with whether the code tests it for 0.

    A stream leads to no memory, and an object's handle to memory that the host reads. One that is tested
    for more than 0 and its alignment stays an integer, since a buffer would take only one way of that test.
    """
    wide = (each.name for each in run.domain.entry.parameters if is_wide_integer(each.type))
    cast = [each for each in wide if each in draft.scalars and each in run.trace.cast_integers]
    tests, is_nullable = _tests_in(run.trace) if cast else (), {}
    for name in cast:
        own = [each for each in tests if run.domain.sizes[name] in contained(_without_low_bits(each.poly))]
        if all(_is_for_null(each, run.domain.sizes[name]) for each in own):
            is_nullable[name] = bool(own)
    if not is_nullable:
        return {}
    take_as_addresses(trial := copy.deepcopy(draft), is_nullable)
    accesses = rerun(trial).trace.accesses
    by_host = {x.region.key for x in accesses if not x.dispatch and not is_bundled(x.site.place.file)}
    used = {each.region.key for each in accesses} - by_host
    return {name: each for name, each in is_nullable.items() if name in used}


def take_as_addresses(draft: Draft, is_nullable: Mapping[str, bool]) -> None:
    for name in (each for each in is_nullable if each in draft.scalars):
        del draft.scalars[name]
        draft.assume = [each for each in draft.assume if name not in re.findall(r"[\w.\[\]]+", each)]
        size, optional = draft.fresh(f"{name}_bytes"), is_nullable[name] or None
        draft.operands[name] = Operand(
            name, [size], optional=optional, is_pointer=True, in_bytes=True, is_flat=True
        )


def _tests_in(trace: Trace) -> set[Comparison]:
    """What its branches and choices ask. A goal may be all that is left of a choice."""
    conditions = branches_in(trace)
    conditions += [each.goal for each in trace.obligations if each.kind not in ARITHMETIC_KINDS]
    atoms = atoms_in([*conditions, *(x.goal for x in trace.obligations), *(x.offset for x in trace.accesses)])
    conditions += [each.condition for each in atoms if isinstance(each, Choice)]
    return {test for each in conditions for test in comparisons_in(each)}


def _without_low_bits(poly: Poly) -> Poly:
    return poly.replace(lambda x: ZERO if isinstance(x, Remainder) and takes_low_bits(x) else x.poly)


def _is_for_null(test: Comparison, address: Variable) -> bool:
    if list(test.poly.atoms()) != [address]:
        return False
    return Model({address: 0}).holds(test) != Model({address: 1}).holds(test)
