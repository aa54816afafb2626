"""Reads how a loaded value enters an index, and what the code tests of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.scan.reach import is_size
from verifier.terms.atoms import Application, Division, Variable, arms
from verifier.terms.formulas import Choice, Comparison, Formula, conjuncts
from verifier.terms.polynomial import Atom, Poly


def lone_digits(offset: Poly) -> Iterator[tuple[Application, Poly]]:
    """Each load that is a whole digit but for a constant, with the most that keeps it in that digit."""
    steps = {each: offset.split(each.id)[0] for each in offset.atoms() if not is_size(each)}
    if not all(len(x.terms) == 1 and all(map(is_size, x.atoms())) for x in steps.values()):
        return
    for load, step in steps.items():
        rooms = [x for each in steps.values() if (x := each.exact_quotient(step)) and x.value is None]
        room = next((x for x in rooms if all(other.exact_quotient(x) for other in rooms)), None)
        if isinstance(load, Application) and room and room.content() == 1 and min(room.terms.values()) > 0:
            shift = offset.divide(room * step)[1].divide(step)[0] - load.poly
            yield from [(load, room - 1 - shift)] if shift.value is not None else []


def digits_of(atom: Atom) -> list[Atom]:
    """The loads that go into an index as they are, divided or clamped, but not those that place them."""
    if isinstance(atom, Application):
        return [atom]
    inner = atom.operands()[:1] if isinstance(atom, Division) else (arms(atom) or ())[1:]
    return [each for poly in inner for part in poly.atoms() for each in digits_of(part)]


def tests_for_its_index(atom: Atom) -> Sequence[Formula]:
    """The test in `label == ignored ? 0 : label`, as it holds where the label is taken."""
    if not isinstance(atom, Choice) or (atom.then.value is None) == (atom.otherwise.value is None):
        return ()
    return conjuncts(atom.condition if atom.then.value is None else ~atom.condition)


def values_skipped(test: Formula, load: Application) -> list[Poly]:
    if not isinstance(test, Comparison) or test.relation != "!=":
        return []
    slope, _, rest = test.poly.split(load.id)
    return [-rest * slope] if slope.value in (1, -1) and all(map(is_size, rest.atoms())) else []


def tests_sign(fact: Comparison, load: Application) -> bool:
    return is_floor(fact, load) or (fact.relation == "!=" and fact.poly in (load.poly + 1, -load.poly - 1))


def is_floor(fact: Comparison, load: Application) -> bool:
    is_lower = fact.relation == ">=" and (fact.poly.split(load.id)[0].value or 0) > 0
    return is_lower and not subtracts_neighbours(fact.poly.replace(loaded_arm), load)


def loaded_arm(atom: Atom) -> Poly:
    """The next offset, in `i + 1 < n ? offsets[i + 1] : total`."""
    loads = [each for each in (arms(atom) or ())[1:] if isinstance(each.atom, Application)]
    return loads[0] if isinstance(atom, Choice) and len(loads) == 1 else atom.poly


def has_a_length(limit: Poly) -> bool:
    """Whether it counts up to the difference of two neighbouring offsets."""
    limit = limit.replace(loaded_arm)
    return any(subtracts_neighbours(limit, each) for each in limit.atoms() if isinstance(each, Application))


def subtracts_neighbours(limit: Poly, load: Application) -> bool:
    peers = [x for x in limit.atoms() if isinstance(x, Application) and x.function is load.function]
    slopes = [limit.split(each.id)[0] for each in peers]
    is_pair = len(peers) == 2 and not (slopes[0] + slopes[1]).terms and bool(peers[0].arguments)
    return is_pair and (peers[0].arguments[0] - peers[1].arguments[0]).value is not None


def ends_a_descent(limit: Poly, load: Application, offset: Poly) -> bool:
    """Whether it is the `first` of `for (i = last; i >= first; --i) x[i]`."""
    counters = (each for each in limit.atoms() if isinstance(each, Variable) and not is_size(each))
    slopes = ([poly.split(each.id)[0].terms.values() for poly in (limit, offset)] for each in counters)
    falls = any(all(steps and max(steps) < 0 for steps in each) for each in slopes)
    return falls and limit.split(load.id)[0].value == -1
