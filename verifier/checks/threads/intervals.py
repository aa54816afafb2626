"""The ways in which one thread's access can come before another's with no barrier between them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from verifier.checks.threads.barriers import Alignment
from verifier.checks.threads.launch import Launch
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, at_most, less
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.control import Barrier, Group
from verifier.trace.records import Access


class Interval(NamedTuple):
    """The first thread makes the first access, and the second thread the second."""

    first: Access
    second: Access
    same: tuple[Poly, ...] = ()  # the counters that are equal in both
    next: Poly | None = None  # one that is greater by 1 in the second
    condition: Formula = TRUE


class Intervals:
    """Each barrier that is left out here only makes an interval longer."""

    def __init__(self, launch: Launch, alignment: Alignment) -> None:
        self._launch, self._alignment = launch, alignment
        self._passes: dict[tuple[object, ...], Formula] = {}

    def between(self, a: Access, b: Access, groups: Collection[Group]) -> Iterator[Interval]:
        """`a` stands no later in the trace than `b`."""
        barriers = [
            each
            for each in self._launch.barriers
            if each.group in groups
            and (each.group is not Group.WARP or self._alignment.is_in_step(each, a, b))
        ]
        common = tuple(
            counter
            for counter in self._launch.common_counters(a, b)
            if any(counter in each.variables for each in barriers)
        )
        within = [each for each in barriers if all(counter in each.variables for counter in common)]
        if (condition := self._none_passed(self._in_one_iteration(a, b, len(common), within))) is not FALSE:
            yield Interval(a, b, common, None, condition)
        for depth, counter in enumerate(common):
            inside = [each for each in barriers if counter in each.variables]
            for first, second in dict.fromkeys([(a, b), (b, a)]):
                passed = self._across_iterations(first, second, depth, inside)
                if (condition := self._none_passed(passed)) is not FALSE:
                    is_next = any(self._reach(each, second, counter, -1) is TRUE for each in inside)
                    condition &= less(counter, self._launch.twin(counter))
                    yield Interval(first, second, common[:depth], counter if is_next else None, condition)

    @staticmethod
    def _none_passed(passed: Iterator[Formula]) -> Formula:
        missed = []
        for each in passed:
            if each is TRUE:
                return FALSE
            missed.append(~each)
        return all_of(missed)

    def _in_one_iteration(
        self, a: Access, b: Access, depth: int, barriers: list[Barrier]
    ) -> Iterator[Formula]:
        """Conditions under each of which a barrier lies between the two."""
        launch = self._launch
        of_a, of_b = (launch.counters(each)[depth:] for each in (a, b))
        for each in barriers:
            is_with_a = any(counter in each.variables for counter in of_a)
            is_with_b = any(counter in each.variables for counter in of_b)
            if not is_with_a and (is_with_b or a.order < each.order < b.order):
                yield from self._before(each, b, depth)
            if is_with_a or a.order < each.order < b.order:
                yield from self._after(each, a, depth, b)

    def _across_iterations(
        self, a: Access, b: Access, depth: int, barriers: list[Barrier]
    ) -> Iterator[Formula]:
        """The same, where `b` is in a later iteration of the loop at this depth."""
        launch = self._launch
        counter, *inner = launch.counters(a)[depth:]
        for each in barriers:
            yield from self._before(each, b, depth + 1)
            last_time = launch.second.formula(self._reach(each, b, counter, -1))
            is_after_a = each.order > a.order and not any(c in each.variables for c in inner)
            yield last_time if is_after_a else last_time & less(counter + 1, launch.twin(counter))
            yield from self._after(each, a, depth + 1, b)

    def _before(self, barrier: Barrier, access: Access, depth: int) -> Iterator[Formula]:
        """That the second thread has passed it since it last began an iteration of the outer loops."""
        launch = self._launch
        if barrier.order < access.order:
            yield launch.second.formula(self._reach(barrier, access))
        for counter in launch.common_counters(barrier, access)[depth:]:
            yield launch.second.formula(at_most(1, counter) & self._reach(barrier, access, counter, -1))

    def _after(self, barrier: Barrier, access: Access, depth: int, later: Access) -> Iterator[Formula]:
        """That the first thread passes it before it ends those iterations, and so the second has too."""
        counters = self._launch.common_counters(barrier, access)[depth:]
        if (counters or barrier.order > access.order) and (
            barrier.group is Group.WARP or self._alignment.has_passed(later, barrier)
        ):
            if barrier.order > access.order:
                yield self._reach(barrier, access)
            for counter in counters:
                yield self._reach(barrier, access, counter, 1)

    def _reach(
        self, barrier: Barrier, access: Access, counter: Poly | None = None, shift: int = 0
    ) -> Formula:
        """When the thread at the access passes the barrier.

        That is in the access's iterations, but `shift` away in one loop, and the first of any other loop.
        """
        key = barrier.path, access.path, counter, shift
        if key not in self._passes:
            launch, own = self._launch, self._launch.counters(barrier)
            kept = own.index(counter) + 1 if counter else len(launch.common_counters(barrier, access))
            known = launch.tests(launch.loops[counter].back if counter and shift < 0 else access.path)
            tests = all_of(each for each in launch.tests(barrier.path) if shift > 0 or each not in known)
            for inner in reversed(own[kept:]):
                starts = {term: each.start for term, each in launch.loops[inner].values.items()} | {
                    inner: ZERO
                }
                tests = Substitution({t.atom: new for t, new in starts.items() if t.atom and new}).formula(
                    tests
                )
            if counter and counter.atom:
                tests = Substitution({counter.atom: counter + shift}).formula(tests)
                rounds = launch.tests(launch.loops[counter].back) if shift > 0 else ()
                tests &= all_of(each for each in rounds if each not in known)
            self._passes[key] = TRUE if access.path.proves(tests) else tests
        return self._passes[key]
