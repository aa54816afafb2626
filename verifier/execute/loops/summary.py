"""Runs one arbitrary iteration of a loop in place of all of them.

It starts from the guessed forms and invariants and must end in them again, which is the induction.
Where it does not, they are widened or dropped, and it is run again.
"""

from __future__ import annotations

from verifier.decide import audit
from verifier.decide.path import Iteration, PathCondition, branches
from verifier.execute import tuning
from verifier.execute.loops.body import LoopBody, Pending
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.exits import SummarisedIteration, leave
from verifier.execute.loops.fragments import results_among
from verifier.execute.loops.induction import Recurrence
from verifier.execute.loops.rehearsal import Rehearsal
from verifier.execute.machine import Machine
from verifier.execute.numbers.sums import check_loop_sum
from verifier.execute.substitution import Renaming
from verifier.terms.formulas import TRUE, Comparison, Formula, all_of, at_most, conjuncts, equal
from verifier.terms.polynomial import ZERO, Atom, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.axioms import Axiom
from verifier.trace.control import Recurrent, SummarisedLoop
from verifier.trace.values import is_data


class Summary:
    def __init__(
        self, m: Machine, body: LoopBody, invariants: list[Formula], rehearsal: Rehearsal | None = None
    ) -> None:
        self._m, self._body, self._invariants, self._rehearsal = m, body, invariants, rehearsal

    def run(self) -> Pending:
        """The edges that leave the loop."""
        m, body, mark = self._m, self._body, self._m.log.mark()
        with m.iterating(body.counter):
            for _ in range(tuning.MAX_WIDENING_ROUNDS):
                if (result := self._try_iteration(mark)) is not None:
                    break
                m.log.roll_back(mark)
            else:
                m.state = body.entry
                m.unsupported("no summary of this loop was found")
                return {}
            self._record(result)
        with audit.purpose(audit.Purpose.INDUCTION):
            return leave(m, body.entry, result)

    def _record(self, done: SummarisedIteration) -> None:
        m = self._m
        if done.back and m.look_ahead_level is None:
            values = {
                each.term: Recurrent(each.start.term if each.start else None, after)
                for each, after in done.following.items()
            }
            loop = SummarisedLoop(done.iteration, done.back.path, m.site(), m.dispatch, m.variables, values)
            m.log.loops.append(loop)

    def _try_iteration(self, mark: dict[str, int]) -> SummarisedIteration | None:
        m, body, k = self._m, self._body, self._body.counter
        for region in body.blurred if m.look_ahead_level is None else ():
            region.is_blurred |= region.starts_unwritten
        iteration = Iteration(k)
        head = PathCondition(body.entry.path, iteration=iteration)
        previous = Substitution({k: k.poly - 1})
        earlier = Renaming(m, {atom: previous.poly(term) for atom, term in body.closed_forms().items()})
        inside = head.given(all_of(self._invariants))
        freed = dict(body.freed)
        if self._rehearsal:
            start, before, pending = self._rehearsal.repeat(m, body, inside)
        else:
            start, before, pending = body.run(inside, lambda each: each.value(m, k, earlier))
        back, following, picks, results = body.go_round(pending), {}, TRUE, set[Carried]()
        if back is not None:
            added = body.add_cells(start, back)
            for each in added:
                each.is_tracked = False
            body.read_cells(back)
            forms = {each: (each.step, each.fits) for each in body.tracked()}
            is_checked = m.look_ahead_level is None
            with audit.purpose(audit.Purpose.INDUCTION):
                kept = [
                    each.confirm(m, before[each], body.after[each])
                    for each in before
                    if is_checked and each in body.after
                ]
            is_wider = added or freed != body.freed or body.has_new_taint or body.has_new_objects
            if is_checked and (is_wider or not all(kept)):
                m.state = body.entry
                if any((each.step, each.fits) != form for each, form in forms.items()):
                    self._reshape(forms)
                return None
            for each in body.tracked():
                if each.step is None and each.term.atom and (number := each.number_in(body.after[each])):
                    following[each] = m.path.settled(number.term)
            recurrence = Recurrence(k, following)
            preserved = self._invariants
            if is_checked:
                with audit.purpose(audit.Purpose.INDUCTION):
                    preserved = recurrence.preserved(
                        back.path, recurrence.true_at_first(body.entry.path, preserved)
                    )
            if len(preserved) < len(self._invariants):
                self._invariants = preserved
                return None
            iteration.steps = back.path.steps(head)
            for each in following if is_checked else ():
                if each.start and (number := each.number_in(body.after[each])):
                    check_loop_sum(m, each.term, each.start.term, number, k)
            results = results_among(following, iteration.steps, m.log.obligations[mark["obligations"] :])
            following = {each: term for each, term in following.items() if each not in results}
            picks = Recurrence(k, following).picks(all_of(step.fact for step in iteration.steps), m.variables)
        elif self._invariants and m.look_ahead_level is None and not self._keeps_first_invariants():
            return None
        history = m.assumed(
            Axiom.LOOP_HISTORY, self._history(iteration, following, results, back is not None)
        )
        iteration.history = history & m.assumed(Axiom.LOOP_PICKS, picks)
        ends_early = any(len(getattr(m.log, name)) > mark[name] for name in ("rejections", "unsupported"))
        if back and m.look_ahead_level is None:
            exits = [back.path] if ends_early else [x.path for edges in pending.values() for x, _ in edges]
            iteration.tests = _tests_before_exits(iteration.steps, exits)
        return SummarisedIteration(iteration, head, inside, back, pending, following, ends_early)

    def _keeps_first_invariants(self) -> bool:
        """Whether all hold in the first iteration, for a loop that seems to have no second. Others go."""
        body = self._body
        unchanged = {each: each.term for each in body.tracked() if each.step is None and each.term.atom}
        guessed = self._invariants
        with audit.purpose(audit.Purpose.INDUCTION):
            self._invariants = Recurrence(body.counter, unchanged).true_at_first(body.entry.path, guessed)
        return len(self._invariants) == len(guessed)

    def _reshape(self, forms: dict[Carried, tuple[Poly | None, int]]) -> None:
        renamed: dict[Atom, Poly] = {}
        for each, (step, fits) in forms.items():
            if each.step is None and (step is not None or each.fits != fits):
                old = each.term
                each.shape(self._m, self._body.counter, is_data(old))
                if step is None and old.atom:
                    renamed[old.atom] = each.term
        self._invariants = list(map(Substitution(renamed).formula, self._invariants))

    def _history(
        self, iteration: Iteration, following: dict[Carried, Poly], results: set[Carried], repeats: bool
    ) -> Formula:
        """This is the first iteration, or the first and the one before this both went round."""
        k = self._body.counter
        if not repeats:
            return equal(k.poly, 0)
        first, previous = Substitution({k: ZERO}), Substitution({k: k.poly - 1})
        starts = [
            (each.term, start.term)
            for each in self._body.tracked()
            if each.step is None and each not in results and (start := each.start)
        ]
        is_first = all_of([at_most(k.poly, 0), *(equal(term, start) for term, start in starts)])
        went_round = all_of(
            [
                at_most(1, k.poly),
                *(previous.formula(step.fact) for step in iteration.steps),
                *(equal(each.term, previous.poly(term)) for each, term in following.items()),
                *(equal(first.poly(term), start) for term, start in starts),
                first.formula(branches(iteration.steps)) if iteration.steps else TRUE,
            ]
        )
        return is_first | went_round


def _tests_before_exits(steps: list[PathCondition], exits: list[PathCondition]) -> Formula:
    """A later branch, or one that the path implies, only says that the body's ways meet again."""
    last = max((steps[-1].common_ancestor(each).depth for each in exits), default=0) if steps else 0
    forks = [each for each in steps if each.is_branch]
    forks = forks[: sum(each.depth <= last for each in forks) + 1]
    return all_of(
        part
        for step in forks
        for part in conjuncts(step.fact)
        if isinstance(part, Comparison) or not (step.parent and step.parent.proves(part))
    )
