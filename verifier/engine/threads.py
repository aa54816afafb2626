"""Judges races, divergence and hangs. A place that is left open is listed, and changes no verdict."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from verifier.checks.threads import tuning
from verifier.checks.threads.barriers import Alignment
from verifier.checks.threads.contents import SORTED, UNIQUE, Promise
from verifier.checks.threads.launch import Launch
from verifier.checks.threads.races import Races
from verifier.checks.threads.situations import Situation
from verifier.checks.threads.termination import Progress
from verifier.decide import audit
from verifier.decide.outcomes import PROVED
from verifier.entry.run import Run
from verifier.frontend import is_bundled
from verifier.results import Finding, Kind, Need, Undecided
from verifier.spec import Instance
from verifier.targets import TARGETS
from verifier.terms.traversal import contained
from verifier.trace.control import Group, SummarisedLoop
from verifier.trace.records import Access, Dispatch, Obligation
from verifier.trace.sites import Site
from verifier.witness.collector import Cause, Witnesses
from verifier.witness.thread_faults import ThreadFaults
from verifier.witness.thread_watch import Suspicion
from verifier.witness.trials import Trial


class ThreadChecks:
    def __init__(self, run: Run, instance: Instance, witnesses: Witnesses) -> None:
        self._run, self._witnesses, self._faults = run, witnesses, ThreadFaults(run, instance)
        self.not_judged: dict[Cause, Undecided] = {}
        self.needs: dict[str, Need] = {}
        self.proved = Counter[Kind]()
        self.confirmed: list[tuple[Situation, Dispatch | None]] = []
        self._others: list[Callable[[], Iterable[Situation]]] = []
        self._needed = frozenset[Promise]()
        self._setbacks = 0  # in this launch: suspicions that no run confirmed
        self._deadline = 0.0

    def judge(self, report: Callable[[str], None], failing: Iterable[Obligation]) -> None:
        wraps = [each for each in failing if each.kind is Kind.WRAP]
        run, trace = self._run, self._run.trace.narrowed()
        is_hurried = run.options.hurries and bool(self._witnesses.findings)
        self._deadline = time.process_time() + (tuning.HURRIED_SECONDS if is_hurried else tuning.MAX_SECONDS)
        with audit.purpose(audit.Purpose.OBLIGATION, lambda: run.domain.entry.place):
            report("deciding whether loops end")
            for loop in trace.loops:
                if not is_bundled(loop.site.place.file) and self._is_open(Kind.HANG, loop.site):
                    self._judge_loop(loop)
                    self._try_wraps(loop, wraps)
            for dispatch in trace.dispatches:
                if dispatch.thread_index is None:
                    continue
                report(f"deciding races and barriers in {dispatch.kernel}")
                launch = Launch(trace, dispatch, TARGETS[run.domain.spec.target])
                if launch.indices:
                    alignment = Alignment(
                        launch, any(each.kind is Kind.RACE for each in run.domain.spec.allow)
                    )
                    self._judge_barriers(launch, alignment)
                    self._judge_races(launch, Races(launch, alignment))

    def other_situations(self) -> Iterator[Situation]:
        """A size that has none of these is free of the findings. They may hold where no fault is."""
        return (situation for each in self._others for situation in each())

    def _add(
        self,
        finding: Finding,
        situation: Situation,
        dispatch: Dispatch | None,
        others: Callable[[], Iterable[Situation]],
    ) -> None:
        self._witnesses.add(finding)
        self.confirmed.append((situation, dispatch))
        self._others.append(others)

    @property
    def _is_late(self) -> bool:
        """A clock backs up the counted efforts, so that these checks take no proof to its time limit."""
        return time.process_time() > self._deadline

    def _is_open(self, kind: Kind, site: Site) -> bool:
        cause = self._witnesses.cause_at(kind, site)
        return cause not in self._witnesses.findings and not self._run.allows(kind, site)

    def _leave(self, kind: Kind, site: Site, reason: str) -> None:
        place = site.user_frames()[0]
        undecided = Undecided(place.file, place.line, place.column, reason, kind, place.function)
        self.not_judged.setdefault(self._witnesses.cause_at(kind, site), undecided)

    def _judge_loop(self, loop: SummarisedLoop) -> None:
        progress = Progress(loop)
        if progress.is_sure(may_solve=not self._is_late):
            self.proved[Kind.HANG] += 1
            return
        if progress.waits_on_data(self._run.trace.accesses):
            self._leave(Kind.HANG, loop.site, "whether this loop ends depends on data or on other threads")
            return
        for situation in (
            each for each in progress.standstills() if not self._is_late and each.outcome is not PROVED
        ):
            if (model := self._faults.smallest(situation)) and (rounds := progress.repeats_after(model)):
                suspicion = Suspicion(
                    Kind.HANG, loop.dispatch.kernel if loop.dispatch else "", (loop.site,), rounds
                )
                if finding := self._faults.confirmed(suspicion, situation, loop.dispatch, model):
                    self._add(finding, situation, loop.dispatch, lambda: [progress.without_progress()])
                    return
        self._leave(
            Kind.HANG, loop.site, "no proof was found that this loop ends, and no size at which it does not"
        )

    def _try_wraps(self, loop: SummarisedLoop, wraps: list[Obligation]) -> None:
        """A proof that it ends takes its variables not to wrap. If one may, as in `p <<= 1`, try that."""
        suspicion = Suspicion(Kind.HANG, loop.dispatch.kernel if loop.dispatch else "", (loop.site,))
        for wrap in (
            each for each in wraps if not contained(each.goal).isdisjoint(x.atom for x in loop.values)
        ):
            situation = Situation(wrap.path, [], goal=wrap.goal)
            model = (
                self._is_open(Kind.HANG, loop.site) and not self._is_late and self._faults.smallest(situation)
            )
            if model and (finding := self._faults.confirmed(suspicion, situation, loop.dispatch, model)):
                self._add(finding, situation, loop.dispatch, list)

    def _judge_barriers(self, launch: Launch, alignment: Alignment) -> None:
        for each in launch.barriers:
            if each.group is Group.SOME and self._is_open(Kind.DIVERGENCE, each.site):
                self._leave(Kind.DIVERGENCE, each.site, "a barrier for part of a block is not modelled")
        is_found, open_sites = False, list[Site]()
        for barrier, situation in alignment.divergences():
            if situation is None:
                self.proved[Kind.DIVERGENCE] += 1
            elif self._is_open(Kind.DIVERGENCE, barrier.site):
                suspicion = Suspicion(
                    Kind.DIVERGENCE, launch.dispatch.kernel, (barrier.site,), group=barrier.group
                )
                model = (
                    None if is_found or open_sites[1:] or self._is_late else self._faults.smallest(situation)
                )
                if model and (
                    finding := self._faults.confirmed(suspicion, situation, launch.dispatch, model)
                ):
                    self._add(finding, situation, launch.dispatch, alignment.open_situations)
                    is_found = True
                else:
                    open_sites.append(barrier.site)
        for site in () if is_found else open_sites:
            reason = (
                "no proof was found that threads meet here in step, which the proofs against races rely on"
            )
            self._leave(Kind.DIVERGENCE, site, reason)

    def _judge_races(self, launch: Launch, races: Races) -> None:
        self._setbacks = 0
        for number, (a, b) in enumerate(races.pairs()):
            write, other = sorted((a, b), key=lambda each: (not each.is_write, each.is_atomic))
            if not self._is_open(Kind.RACE, write.site) or self._run.allows(Kind.RACE, other.site):
                continue
            if (
                number >= tuning.MAX_ACCESS_PAIRS
                or races.questions >= tuning.MAX_THREAD_QUESTIONS
                or self._setbacks >= tuning.MAX_UNSOLVED_RACES
                or self._is_late
            ):
                self._leave(Kind.RACE, write.site, "the search for races in this kernel was cut short")
            elif self._is_proved(races, a, b):
                self.proved[Kind.RACE] += 1
            elif reason := self._why_not_found(launch, races, a, b):
                self._setbacks += 1
                line = other.site.user_frames()[0].line
                subject = f"this store and the {'store' if other.is_write else 'load'} on line {line}"
                self._leave(
                    Kind.RACE, write.site, reason.format("two threads' stores here" if a is b else subject)
                )

    def _is_proved(self, races: Races, a: Access, b: Access) -> bool:
        """If need be, with the fewest promises from the caller."""
        known = races.contents.stated | self._needed
        for more in _choices([each for each in races.contents.likely_promises(a, b) if each not in known]):
            if next(races.meetings(a, b, known | more), None) is None:
                self._needed |= more
                place = (a if a.is_write else b).site.user_frames()[0]
                for text in sorted(f"`{each.region.key}` {each.property}" for each in more):
                    self.needs.setdefault(text, Need(text, place.file, place.line, place.column))
                return True
        return False

    def _why_not_found(self, launch: Launch, races: Races, a: Access, b: Access) -> str | None:
        """Add the finding, or say why there is none. A witness keeps every promise that callers may make."""
        if a.is_atomic and b.is_atomic:
            return "{} may meet, which `volatile` may mean to allow"
        contents = races.contents
        likely = [each for each in contents.likely_promises(a, b) if each.property == UNIQUE]
        positions = contents.unexplained_positions(a, b)
        suspicion = Suspicion(Kind.RACE, launch.dispatch.kernel, (a.site, b.site))
        for first, second, situation in races.meetings(a, b, contents.stated | frozenset(likely)):
            if plain := contents.plain_layouts(first, second, situation.merge):
                situation = replace(situation, core=[*situation.core, *plain])
            if situation.outcome is PROVED:
                continue
            accepts = partial(_has_no_duplicates, [each.region.key for each in likely])
            model = self._faults.smallest(situation)
            if model and (
                finding := self._faults.confirmed(suspicion, situation, launch.dispatch, model, accepts)
            ):
                others = partial(races.open_situations, a.region, contents.stated | self._needed)
                self._add(finding, situation, launch.dispatch, others)
                return None
            break
        if positions:
            return f"whether {{}} can meet depends on what {positions[0].name} holds"
        return "no proof was found that {} never meet, and no size at which they do"


def _choices(promises: list[Promise]) -> Iterator[frozenset[Promise]]:
    yield frozenset()
    yield from (frozenset([each]) for each in promises)
    if len(together := frozenset(each for each in promises if each.property != SORTED)) > 1:
        yield together


def _has_no_duplicates(buffers: list[str], trial: Trial) -> bool:
    held = [
        (function.name, value)
        for (function, _), value in trial.model.points.items()
        if function.name in buffers
    ]
    return len(held) == len(set(held))
