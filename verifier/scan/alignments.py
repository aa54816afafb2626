"""Finds the operands whose alignment the code tests, so that its way for an unaligned one is checked too."""

import copy
from collections.abc import Callable

from verifier.decide.path import branches
from verifier.entry.run import Run
from verifier.scan.draft import Draft
from verifier.terms.atoms import Remainder
from verifier.terms.traversal import atoms_in, contained


def tested_for_alignment(draft: Draft, run: Run, rerun: Callable[[Draft], Run]) -> list[str]:
    """A pointer to void is left out, since its elements are not known."""
    trial, buffers = copy.deepcopy(draft), run.domain.buffers
    taken = [x for x in buffers if buffers[x].region.is_address_taken and not draft.operands[x].in_bytes]
    for name in taken:
        trial.operands[name].is_any_slice = True
    if not taken:
        return []
    trace, buffers = (found := rerun(trial)).trace, found.domain.buffers
    paths = dict.fromkeys([*(x.path for x in trace.dispatches), *(x.path for x in trace.accesses)])
    sizes = [size for each in trace.dispatches for size in (*each.grid, *each.block)]
    tests = atoms_in([*(branches(x.steps()) for x in paths), *sizes, *(x.offset for x in trace.accesses)])
    reduced = {x for each in tests if isinstance(each, Remainder) for x in contained(each)}
    return [name for name in taken if buffers[name].region.base in reduced]
