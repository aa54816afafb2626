"""Proves that threads pass the same barriers in the same order, unless they have exited.

A thread meets events in the order of their iterations, and within one iteration in that of the trace. The
claim is that a thread at any barrier has passed each earlier one that another thread of its group passes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verifier.checks.threads.launch import Event, Indices, Launch
from verifier.checks.threads.situations import Situation
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.terms.formulas import TRUE, Formula, all_of, equal, less, truth
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Substitution, contained
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.control import Barrier, Group
from verifier.trace.records import Access, next_order
from verifier.trace.regions import Storage


class Alignment:
    def __init__(self, launch: Launch, may_race: bool) -> None:
        self._launch = launch
        self._uneven: dict[tuple[PathCondition, Group], list[Formula]] = {}
        self._skips: dict[tuple[PathCondition, Group, PathCondition, bool], Situation | None] = {}
        self._in_step: dict[tuple[PathCondition, frozenset[Formula]], bool] = {}
        self._may_race = may_race
        while doubted := [f for f, load in launch.broadcasts().items() if not self.is_broadcast(load)]:
            launch.distrust(doubted)
            for remembered in (self._uneven, self._skips):
                remembered.clear()

    def is_broadcast(self, load: Access) -> bool:
        """Threads load one value from one cell if they have passed the same barriers, and none races."""
        groups = (
            (Group.BLOCK, Group.SOME) if load.region.storage is Storage.SHARED else set(Group) - {Group.WARP}
        )
        barriers = (each for each in self._launch.barriers if each.group in groups)
        is_alike = not self._may_race and all(self.has_passed(load, each) for each in barriers)
        return by_axiom(Axiom.BROADCAST, truth(is_alike)) is TRUE

    def divergences(self) -> Iterator[tuple[Barrier, Situation | None]]:
        """Each barrier of a block or a grid, with a way for a thread to miss it if one is not ruled out."""
        for barrier, later in self._meeting_places():
            yield barrier, next(filter(None, (self._skip(barrier, each) for each in later)), None)

    def open_situations(self) -> Iterator[Situation]:
        for barrier, later in self._meeting_places():
            ways = (way for each in later for way in self._ways_to_skip(barrier, each))
            yield from (each for each in ways if each.outcome is not PROVED)

    def _meeting_places(self) -> Iterator[tuple[Barrier, list[Barrier]]]:
        """Each barrier, with the places that no thread may get to by missing it."""
        barriers = [each for each in self._launch.barriers if each.group in (Group.BLOCK, Group.GRID)]
        for barrier in barriers:
            later = [each for each in barriers if each.group is barrier.group]
            yield (
                barrier,
                [self._end_of_first_threads(barrier), *later] if barrier.group is Group.GRID else later,
            )

    def has_passed(self, event: Event, barrier: Barrier) -> bool:
        """Whether a thread at the event has passed the barrier wherever another one passes it earlier."""
        return barrier.group is not Group.SOME and self._skip(barrier, event) is None

    def _end_of_first_threads(self, barrier: Barrier) -> Barrier:
        """A block arrives at a grid's barrier through its first thread, which may thus miss none."""
        launch, dispatch = self._launch, self._launch.dispatch
        assert dispatch.block_index
        path = dispatch.path
        for index, size in zip(dispatch.block_index, dispatch.grid, strict=True):
            path = path.branch(less(index, size))
        path = path.branch(all_of(equal(each, 0) for each in sorted(launch.threads, key=hash)))
        return replace(barrier, path=path, variables=(), order=next_order())

    def _differing(self, group: Group) -> Indices:
        return self._launch.indices if group is Group.GRID else self._launch.threads

    def _uneven_tests(self, path: PathCondition, group: Group) -> list[Formula]:
        """Those on the way there that may differ between the threads of a group."""
        if (path, group) not in self._uneven:
            launch, differing = self._launch, self._differing(group)
            self._uneven[path, group] = [
                test for test in launch.tests(path) if not differing.isdisjoint(launch.indices_in(test))
            ]
        return self._uneven[path, group]

    def _skip(self, barrier: Barrier, event: Event) -> Situation | None:
        key = barrier.path, barrier.group, event.path, barrier.order < event.order
        if key not in self._skips:
            situations = self._ways_to_skip(barrier, event)
            self._skips[key] = next((each for each in situations if each.outcome is not PROVED), None)
        return self._skips[key]

    def _ways_to_skip(self, barrier: Barrier, event: Event) -> Iterator[Situation]:
        """The first thread is at the event. The second passes the barrier, at iterations of its own."""
        launch = self._launch
        counters, common = launch.counters(barrier), launch.common_counters(barrier, event)
        for depth in range(len(common) + (barrier.order < event.order)):
            moved = counters[depth:]
            known = {each for each in launch.tests(event.path) if not _mentions(each, moved)}
            premises: list[Formula] = []
            if is_earlier := depth < len(common):  # the first thread went round in that iteration
                back = launch.loops[moved[0]].back
                known.update(launch.tests(back))
                premises = back.facts()
            # The second thread also went round each inner loop, in all iterations before the barrier's.
            for path in (barrier.path, *(launch.loops[each].back for each in moved[is_earlier:])):
                if missing := [each for each in self._uneven_tests(path, barrier.group) if each not in known]:
                    then = Substitution({each.atom: launch.twin(each) for each in moved if each.atom})
                    merge = launch.merging(
                        [*counters[:depth], *launch.indices - self._differing(barrier.group)]
                    )
                    theirs = [merge.formula(launch.second.formula(each)) for each in launch.tests(path)]
                    goal = then.formula(all_of(missing))
                    core = [*theirs, ~goal, *launch.tests(event.path)]
                    core += [less(launch.twin(moved[0]), moved[0])] if is_earlier else []
                    background = [merge.formula(launch.second.formula(each)) for each in path.facts()]
                    second = {each: merge.poly(launch.twin(each)) for each in launch.indices}
                    yield Situation(
                        event.path, core, [*background, *map(then.formula, premises)], second, goal
                    )

    def is_in_step(self, barrier: Barrier, a: Event, b: Event) -> bool:
        """Whether lanes of one warp that get to these events pass a warp's barrier together or not at all."""
        launch, counters = self._launch, self._launch.counters(barrier)
        both = launch.tests(a.path).keys() & launch.tests(b.path).keys()
        for path in (barrier.path, *(launch.loops[each].back for each in counters)):
            uneven = self._uneven_tests(path, Group.WARP)
            known = frozenset(each for each in uneven if each in both and not _mentions(each, counters))
            if len(known) < len(uneven) and (path, known) not in self._in_step:
                merge = launch.merging([*counters, *launch.blocks])
                given, goal = (
                    merge.formula(launch.second.formula(all_of(e for e in uneven if (e in known) is side)))
                    for side in (True, False)
                )
                core = [*launch.tests(path), given, ~goal, launch.agree([launch.warp])]
                self._in_step[path, known] = Situation(path, core, goal=goal).outcome is PROVED
            if not self._in_step.get((path, known), True):
                return False
        return True


def _mentions(test: Formula, counters: tuple[Poly, ...]) -> bool:
    return any(each.atom in contained(test) for each in counters if each is not ZERO)
