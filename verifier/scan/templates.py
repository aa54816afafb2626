"""Reads a template's constant as the size that picked it, as in `case 64: kernel<64>`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from verifier.scan import tuning
from verifier.scan.reach import Reach, is_size
from verifier.terms.atoms import Variable, divide
from verifier.terms.polynomial import Poly, constant
from verifier.terms.traversal import Model, Substitution, contained

Cases = dict[Poly, int]  # the value of each size that has picked a template, from the largest down


def cases_in(facts: Sequence[Poly]) -> Cases:
    equalities = sorted((each for each in facts if -each in facts), key=lambda each: each.offset)
    return {
        size: -fact.offset
        for fact in equalities
        if fact.offset < -1 and list((size := fact - fact.offset).terms.values()) == [1]
        if all(map(is_size, size.atoms()))
    }


def extent_in_its_case(reach: Reach, offset: Poly, width: Poly, facts: Sequence[Poly]) -> Poly | None:
    """An index may have both a size and the constant that stands for it."""
    found = reach.extent(offset, width, facts)
    used = {x.atom: constant(n) for x, n in cases_in(facts).items() if x.atom and x.atom in contained(offset)}
    if used and not _is_product(found):
        case = Substitution(used)
        plain = reach.extent(case.poly(offset), width, list(map(case.poly, facts)))
        is_shorter = plain is not None and len(plain.terms) == 1 and (found is None or len(found.terms) > 1)
        return plain if is_shorter or _is_product(plain) else found
    return found


def _is_product(count: Poly | None) -> bool:
    return count is not None and len(count.terms) == 1 and all(isinstance(x, Variable) for x in count.atoms())


def in_sizes(counts: Sequence[tuple[Poly, Cases]], typical: Model) -> Iterator[Poly]:
    """The extents of one dimension. A size has no say if the largest is the same at each of its values."""
    by_case = defaultdict[Poly, dict[int, list[Poly]]](dict)
    for count, cases in counts:
        for size, value in cases.items():
            by_case[size].setdefault(value, []).append(count)
    idle = {
        size
        for size, each in by_case.items()
        if len(each) > 1 and len({max(found, key=typical.value) for found in each.values()}) == 1
    }
    for count, cases in counts:
        for size in (each for each in cases if each not in idle):
            count = _with_size(count, size, cases[size])
        yield count


def _with_size(count: Poly, size: Poly, value: int) -> Poly:
    for part in (each for each in tuning.TEMPLATE_PARTS if each == 1 or value % (8 * each) == 0):
        if (times := count.exact_quotient(constant(value // part))) is not None:
            return times * divide(size, part)
    return count
