"""Guesses at `start + step * progress` for the values that do not grow evenly."""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.induction import is_fixed
from verifier.terms.atoms import Extreme, Variable, choose, divide, maximum, minimum, modulo
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ONE, ZERO
from verifier.terms.traversal import Substitution


def propose_closed_forms(tracked: list[Carried], counter: Variable) -> None:
    """Propose a form for each value that has none, from what one iteration added to its placeholder."""
    _follow_clamps(tracked, counter)
    _sum_counters(tracked, counter)
    _follow_cycles(tracked, counter)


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


def _sum_counters(tracked: list[Carried], counter: Variable) -> None:
    """Steps of `a * k + b` add up to `a * k * (k - 1) / 2 + b * k`."""
    k = counter.poly
    affine = [each for each in tracked if each.step is not None and each.progress is None]
    now = Substitution(
        {e.placeholder: e.start.term + k * e.step for e in affine if e.placeholder and e.start and e.step}
    )
    for each in (each for each in tracked if each.step is None and len(each.regions) < 2):
        slope, degree, rest = now.poly(each.change or ZERO).split(counter.id)
        if degree == 1 and is_fixed(slope, counter.level) and is_fixed(rest, counter.level):
            each.propose(counter, ONE, slope * divide(k * (k - 1), 2) + rest * k)
        elif each.change and each.placeholder and each.start and is_fixed(slope, counter.level):
            first = rest + each.placeholder.poly - each.start.term  # it copies a counter
            if degree == 1 and is_fixed(first, counter.level):
                each.propose(counter, ONE, k * slope + choose(at_most(1, k), first - slope, 0))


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
