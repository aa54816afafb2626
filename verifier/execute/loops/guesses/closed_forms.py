"""Guesses at `start + step * progress` for the values that do not grow evenly."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from verifier.decide.points import plainest
from verifier.execute import tuning
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.guesses.digits import follow_digits
from verifier.execute.loops.induction import is_fixed, is_linear, ways_of
from verifier.terms.atoms import (
    Application,
    Extreme,
    Variable,
    arms,
    choose,
    divide,
    maximum,
    minimum,
    modulo,
)
from verifier.terms.formulas import Comparison, Formula, any_of, at_most, disjuncts, less, within
from verifier.terms.polynomial import ONE, ZERO, Poly, total
from verifier.terms.traversal import Substitution, atoms_in, contained, is_input


def propose_closed_forms(tracked: list[Carried], counter: Variable) -> None:
    """Propose a form for each value that has none, from what one iteration added to its placeholder."""
    _follow_clamps(tracked, counter)
    _sum_counters(tracked, counter)
    _telescope(tracked, counter)
    _follow_cycles(tracked, counter)
    follow_digits(tracked, counter)
    loose = [each for each in tracked if each.step is None]
    _follow_stages(tracked, counter)
    _follow_latches(tracked, counter)
    for each in loose:
        each.has_cases = each.step is not None and each.progress is not counter.poly


def _follow_clamps(tracked: list[Carried], counter: Variable) -> None:
    """Steps of `min(chunk, left)`, where `left` falls by each step, add up to `min(k * chunk, left)`."""
    loose = [each for each in tracked if each.step is None and each.change and each.start]
    for clamp in {atom for each in loose if each.change for atom in each.change.atoms()}:
        if not isinstance(clamp, Extreme) or clamp.sign > 0:
            continue
        rates = {e: rate for e in loose if e.change and (rate := e.change.exact_quotient(clamp.poly))}
        rates = {
            each: rate
            for each, rate in rates.items()
            if is_fixed(rate, counter.level) and len(each.regions) < 2
        }
        starts = Substitution({e.placeholder: e.start.term for e in rates if e.placeholder and e.start})
        moved = Substitution({e.placeholder: e.placeholder.poly + rates[e] for e in rates if e.placeholder})
        for chunk, left in ((clamp.a, clamp.b), (clamp.b, clamp.a)):
            if (
                is_fixed(chunk, counter.level)
                and moved.poly(left) is left - 1
                and is_fixed(starts.poly(left), counter.level)
            ):
                progress = minimum(counter.poly * chunk, maximum(starts.poly(left), 0))
                for each, rate in rates.items():
                    each.propose(counter, rate, progress)


def _even_values(tracked: list[Carried], counter: Variable) -> Substitution:
    """The values that grow evenly, in terms of the counter."""
    k, even = counter.poly, [each for each in tracked if each.step is not None and each.progress is None]
    return Substitution(
        {e.placeholder: e.start.term + k * e.step for e in even if e.placeholder and e.start and e.step}
    )


def _sum_counters(tracked: list[Carried], counter: Variable) -> None:
    """Steps of `a * k + b` add up to `a * k * (k - 1) / 2 + b * k`."""
    k = counter.poly
    now = _even_values(tracked, counter)
    for each in (each for each in tracked if each.step is None and len(each.regions) < 2):
        slope, degree, rest = now.poly(each.change or ZERO).split(counter.id)
        if degree == 1 and is_fixed(slope, counter.level) and is_fixed(rest, counter.level):
            each.propose(counter, ONE, slope * divide(k * (k - 1), 2) + rest * k)
        elif each.change and each.placeholder and each.start and is_fixed(slope, counter.level):
            first = rest + each.placeholder.poly - each.start.term  # it copies a counter
            if degree == 1 and is_fixed(first, counter.level):
                each.propose(counter, ONE, k * slope + choose(at_most(1, k), first - slope, 0))


def _telescope(tracked: list[Carried], counter: Variable) -> None:
    """Steps of `f(k + 1) - f(k)`, as the counts of a table with a sum are, add up to `f(k) - f(0)`."""
    now, earlier = _even_values(tracked, counter), Substitution({counter: counter.poly - 1})
    for each in (each for each in tracked if each.step is None and len(each.regions) < 2):
        change = now.poly(each.change or ZERO)
        for atom in (x for x in change.atoms() if isinstance(x, Application)):
            rate, here = change.split(atom.id)[0], earlier.poly(atom.poly)
            if is_fixed(rate, counter.level) and change is rate * (atom.poly - here):
                each.propose(counter, rate, here - Substitution({counter: ZERO}).poly(here))


def _follow_cycles(tracked: list[Carried], counter: Variable) -> None:
    """A value that swaps between two constants or counts round a ring, as a pipeline's stage does."""
    k = counter.poly
    for each in tracked:
        if each.step is not None or each.regions or not (each.placeholder and each.change and each.start):
            continue
        orbit = [each.start.term]
        while len(orbit) <= tuning.MAX_PERIOD and orbit[-1].value is not None and orbit[0] not in orbit[1:]:
            orbit.append(orbit[-1] + Substitution({each.placeholder: orbit[-1]}).poly(each.change))
        first, period = orbit[0], len(orbit) - 1
        if period < 2 or orbit[-1] is not first:
            continue
        if period == 2:
            each.propose(counter, orbit[1] - first, modulo(k, 2))
        elif all(value is modulo(first + steps, period) for steps, value in enumerate(orbit)):
            each.propose(counter, ONE, modulo(k + first, period) - first)


def _follow_stages(tracked: list[Carried], counter: Variable) -> None:
    """Values that move by a stage's number, as a pointer does that is set back at the end of a ring."""
    known = [each for each in tracked if each.placeholder and each.change and each.start]
    changes = {e.placeholder: e.change for e in known if e.placeholder and e.change and len(e.regions) < 2}
    starts = {e.placeholder: e.start.term for e in known if e.placeholder and e.start}
    for each in known:
        if each.step is not None or each.placeholder not in changes:
            continue
        group = _closure(each.placeholder, changes, counter.level)
        orbit = _orbit({v: starts[v] for v in group}, changes, each.placeholder) if group else []
        moves = [plainest(b - a) for a, b in pairwise(orbit)]
        if len(set(moves)) == 1:  # its choices all go one way, or a swizzle is undone in each iteration
            each.propose(counter, moves[0], counter.poly)
        elif period := next((p for p in range(2, len(moves) // 2 + 1) if moves[p:] == moves[:-p]), None):
            each.propose(counter, ONE, _periodic(moves[:period], counter.poly))


def _closure(value: Variable, changes: Mapping[Variable, Poly], level: int) -> list[Variable]:
    """The values that this one's next depends on. None of them if it depends on anything else in the loop."""
    group = [value]
    for each in group:
        for atom in atoms_in([changes[each]]):
            if isinstance(atom, Variable) and atom in changes:
                group += [atom] * (atom not in group)
            elif is_input(atom) and atom.level >= level:
                return []
    return group


def _orbit(values: dict[Variable, Poly], changes: Mapping[Variable, Poly], wanted: Variable) -> list[Poly]:
    """One value in the first iterations. Empty where their choices are not decided."""
    orbit = [values[wanted]]
    for _ in range(2 * tuning.MAX_STAGES + 1):
        now = Substitution(values)
        values = {each: plainest(plainest(old) + now.poly(changes[each])) for each, old in values.items()}
        orbit.append(values[wanted])
        new = contained(orbit[-1]) - contained(orbit[0])
        if len(new) > tuning.MAX_STAGES or any(arms(atom) for atom in new):
            return []
    return orbit


def _periodic(moves: list[Poly], k: Poly) -> Poly:
    """The sum of the first k moves, which repeat."""
    period, usual = len(moves), max(moves, key=moves.count)
    odd = [at for at, move in enumerate(moves) if move is not usual]
    drift = plainest(total(moves))
    if drift is not ZERO or len(odd) > 1:
        rounds = drift * divide(k, period)
        return rounds + total(choose(less(at, modulo(k, period)), move, 0) for at, move in enumerate(moves))
    shift = period - 1 - odd[0]
    return usual * (modulo(k + shift, period) - shift)


def _follow_latches(tracked: list[Carried], counter: Variable) -> None:
    """A value that is set for good once a counter gets somewhere, as a mask is cleared at the last tile."""
    now, k = _even_values(tracked, counter), counter.poly
    for each in tracked:
        if each.step is not None or each.regions or not (each.placeholder and each.change and each.start):
            continue
        old, start = each.placeholder.poly, each.start.term
        ways = list(ways_of(now.poly(old + each.change)))
        kept, set_to = [when for when, arm in ways if arm is old], {arm for _, arm in ways} - {old}
        if len(kept) != 1 or len(set_to) != 1 or not is_fixed(value := set_to.pop(), counter.level):
            continue
        earlier = [_held_earlier(test, counter) for test in disjuncts(~kept[0])]
        if all(earlier):
            has_held = any_of(filter(None, earlier))
            each.propose(counter, ONE, choose(has_held & at_most(1, k), value, start) - start)
            each.propose(counter, ONE, choose(has_held, value, start) - start)  # simpler, if it starts right


def _held_earlier(test: Formula, counter: Variable) -> Formula | None:
    """That the test held in some iteration before this one, if there was any."""
    if not isinstance(test, Comparison) or not is_linear(counter, test.poly):
        return None
    slope, _, rest = test.poly.split(counter.id)
    if test.relation == ">=" and slope.range[0] >= 0:
        return at_most(0, test.poly - slope)
    if test.relation == "==" and slope.value in (1, -1):
        return within(0, -rest * slope, counter.poly - 1)
    return None
