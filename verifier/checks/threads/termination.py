"""Proves that a loop ends: some quantity has a floor, and falls in each iteration that goes round."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import permutations

from verifier.checks.threads import tuning
from verifier.checks.threads.situations import Situation
from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import branches
from verifier.terms.atoms import Application, Nature, Remainder
from verifier.terms.formulas import Comparison, all_of, comparisons_in, conjuncts, equal, less
from verifier.terms.polynomial import ZERO, Atom, Poly
from verifier.terms.traversal import Model, Substitution, contained
from verifier.trace.control import SummarisedLoop
from verifier.trace.records import Access


class Progress:
    def __init__(self, loop: SummarisedLoop) -> None:
        self.loop, self._counter = loop, loop.iteration.counter
        self._tests = branches(loop.iteration.steps)
        self._values = {term.atom: each for term, each in loop.values.items() if term.atom}
        following: dict[Atom, Poly] = {atom: each.following for atom, each in self._values.items()}
        self._next = Substitution(following | {self._counter: self._counter.poly + 1})

    def is_sure(self, may_solve: bool) -> bool:
        back, counter = self.loop.back, self._counter
        if back.is_impossible or back.range(counter.poly)[1] < counter.range[1] // 2:
            return True
        goals = [less(self._next.poly(each), each) for each in dict.fromkeys(self._rankings())]
        return any(map(back.proves, goals)) or any(
            decide(back, goal, Effort.RESTATED) is PROVED
            for goal in goals[: tuning.MAX_SOLVED_RANKINGS * may_solve]
        )

    def without_progress(self) -> Situation:
        """Where this is impossible, the loop ends."""
        first = next(self._rankings(), ZERO)
        return Situation(self.loop.back, [], goal=less(self._next.poly(first), first))

    def _rankings(self) -> Iterator[Poly]:
        """Terms that are bounded wherever the loop goes round."""
        back, moving = self.loop.back, {self._counter, *self._values}
        tests = [each for each in conjuncts(self._tests) if isinstance(each, Comparison)]
        found = [each.poly for each in tests if each.relation == ">="]
        others = [each.poly for each in comparisons_in(self._tests)] + [each.poly for each in self._values]
        if len(self._values) <= tuning.MAX_RANKED_PAIRS:
            others += [a.poly - b.poly for a, b in permutations(self._values, 2)]
        for each in others:
            # A counter's own range is no fact about the loop.
            is_bounded = all(
                isinstance(atom, Application | Remainder) or self._counter not in contained(atom)
                for atom in each.atoms()
            )
            for signed in (each, -each):
                if (is_bounded and back.range(signed)[0] > -(1 << 130)) or back.proves(less(-1, signed)):
                    found.append(signed)
        return (each for each in found if not moving.isdisjoint(contained(each)))

    def _steering(self) -> set[Atom]:
        """The atoms that its tests depend on, in this iteration or a later one."""
        found, waiting = set[Atom](), list(contained(self._tests))
        while waiting:
            if (atom := waiting.pop()) not in found:
                found.add(atom)
                if value := self._values.get(atom):
                    waiting += contained(value.following) | contained(value.start or ZERO)
        return found

    def waits_on_data(self, accesses: Iterable[Access]) -> bool:
        """Whether a test reads memory in each iteration, or something that is not tracked."""
        polled = {each.region.key for each in accesses if self._counter.poly in each.variables}
        for atom in self._steering():
            if value := self._values.get(atom):
                if value.start is None:
                    return True
            elif isinstance(atom, Application) and not atom.function.compute:
                is_anew = self._counter in contained(atom) or not contained(atom).isdisjoint(self._values)
                if is_anew or atom.function.name in polled or atom.function.nature is not Nature.INPUT:
                    return True
        return False

    def standstills(self) -> Iterator[Situation]:
        """An iteration that goes round and changes nothing for the next: the first, or any."""
        steering = self._steering()
        polys = [each.poly for each in comparisons_in(self._tests)]
        polys += [atom.poly for atom in self._values if atom in steering]
        still = all_of(equal(self._next.poly(each), each) for each in polys)
        for more in ([equal(self._counter.poly, 0)], []):
            yield Situation(self.loop.back, [still, *more])

    def repeats_after(self, model: Model) -> int | None:
        """After how many iterations its state at these sizes comes round again, if no exit comes first."""
        steering, counter = self._steering(), self._counter
        atoms = [atom for atom in self._values if atom in steering]
        fixed = {a: ZERO + model.value(a.poly) for a in steering if counter not in contained(a)}
        state = tuple(model.value(self._values[atom].start or ZERO) for atom in atoms)
        seen = set[tuple[int, ...]]()
        while state not in seen and len(seen) < tuning.MAX_WALKED_STATES:
            seen.add(state)
            here = Substitution(
                fixed | {atom: ZERO + value for atom, value in zip(atoms, state, strict=True)}
            )
            following = [here.poly(self._values[atom].following).value for atom in atoms]
            if conjuncts(here.formula(self._tests)) or None in following:
                return None
            state = tuple(each or 0 for each in following)
        return len(seen) if state in seen else None
