"""Finds the integer parameters that are addresses, as a binding takes which is given `x.data_ptr()`."""

import copy
import re
from collections.abc import Callable, Mapping

from verifier.decide.path import branches
from verifier.entry.run import Run
from verifier.frontend import is_bundled
from verifier.frontend.leaves import is_wide_integer
from verifier.scan.draft import Draft, Operand
from verifier.terms.formulas import equal
from verifier.terms.traversal import contained


def addresses_in(draft: Draft, run: Run, rerun: Callable[[Draft], Run]) -> dict[str, bool]:
    """Those that are cast to pointers to the GPU's memory, each with whether the code tests it for 0.

    A stream leads to no memory, and an object's handle to memory that the host reads.
    """
    wide = (each.name for each in run.domain.entry.parameters if is_wide_integer(each.type))
    cast = [each for each in wide if each in draft.scalars and each in run.trace.cast_integers]
    if not cast:
        return {}
    take_as_addresses(trial := copy.deepcopy(draft), dict.fromkeys(cast, False))
    accesses = rerun(trial).trace.accesses
    by_host = {x.region.key for x in accesses if not x.dispatch and not is_bundled(x.site.place.file)}
    used = {each.region.key for each in accesses} - by_host
    return {name: _is_tested(run, name) for name in cast if name in used}


def take_as_addresses(draft: Draft, is_nullable: Mapping[str, bool]) -> None:
    for name in (each for each in is_nullable if each in draft.scalars):
        del draft.scalars[name]
        draft.assume = [each for each in draft.assume if name not in re.findall(r"[\w.\[\]]+", each)]
        size, optional = draft.fresh(f"{name}_bytes"), is_nullable[name] or None
        draft.operands[name] = Operand(
            name, [size], optional=optional, is_pointer=True, in_bytes=True, is_flat=True
        )


def _is_tested(run: Run, name: str) -> bool:
    variable, trace = run.domain.sizes[name], run.trace
    paths = dict.fromkeys([*(x.path for x in trace.dispatches), *(x.path for x in trace.accesses)])
    is_null = equal(variable.poly, 0)
    tests = (each for each in paths if variable in contained(branches(each.steps())))
    return any(each.proves(is_null) or each.proves(~is_null) for each in tests)
