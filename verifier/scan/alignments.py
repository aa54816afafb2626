"""Finds the operands whose addresses the code takes low bits of, so that unaligned ones are checked too."""

import copy
from collections.abc import Callable, Sequence
from math import gcd

from verifier.decide.path import branches
from verifier.entry.run import Run
from verifier.results import Kind
from verifier.scan.draft import Draft
from verifier.spec.model import FULL_ALIGNMENT
from verifier.terms.atoms import Quotient, Remainder
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Atom
from verifier.terms.traversal import atoms_in, contained
from verifier.trace.regions import Region
from verifier.trace.trace import Trace

_WRAP = 1 << 32  # a divisor from here on comes from a type


def allow_unaligned(draft: Draft, run: Run, rerun: Callable[[Draft], Run]) -> None:
    """Each may start at any element."""
    trial = copy.deepcopy(draft)
    taken = [name for name, each in run.domain.buffers.items() if each.region.is_address_taken]
    for name in taken:
        trial.operands[name].align = "element"
    if not taken:
        return
    found = rerun(trial)
    divisions = _divisions_in(found.trace)
    for name in taken:
        operand, region = draft.operands[name], found.domain.buffers[name].region
        if own := [each for each in divisions if region.base in contained(each)]:
            operand.align = _least_alignment(region, found.trace, own) if operand.in_bytes else "element"


def _least_alignment(region: Region, trace: Trace, divisions: Sequence[Atom]) -> int:
    """Of a pointer to void: what its narrowest access takes, or less, so that each test goes both ways."""
    tests = (x for x in divisions if isinstance(x, Remainder) and region.base in x.dividend.atoms())
    failing = [gcd(each.divisor.value or 0, FULL_ALIGNMENT) // 2 or 1 for each in tests]
    return min([*failing, *(x.align for x in trace.accesses if x.region is region and x.dispatch)], default=1)


def takes_low_bits(atom: Atom) -> bool:
    return isinstance(atom, Remainder | Quotient) and (atom.divisor.value or 0) < _WRAP


def branches_in(trace: Trace) -> list[Formula]:
    """The tests on the way to each launch, access, obligation and unsupported place."""
    paths = [x.path for x in trace.dispatches] + [x.path for x in trace.accesses]
    paths += [x.path for x in trace.obligations] + [x.path for x in trace.unsupported]
    return [branches(each.steps()) for each in dict.fromkeys(paths)]


def _divisions_in(trace: Trace) -> list[Atom]:
    """Those on the way to a launch, an access or a fault. An access's own alignment is no use."""
    uses = atoms_in(
        [
            *branches_in(trace),
            *(each.goal for each in trace.obligations if each.kind is not Kind.MISALIGNED),
            *(size for each in trace.dispatches for size in (*each.grid, *each.block)),
            *(each.offset for each in trace.accesses),
        ]
    )
    return list(filter(takes_low_bits, uses))
