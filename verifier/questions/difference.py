"""What a change does to the sizes that are accepted, and to the findings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from verifier.decide.ladder import problem_at, satisfiable
from verifier.decide.outcomes import PROVED, Proved, Unknown
from verifier.decide.path import branches
from verifier.engine.instances import Progress
from verifier.engine.sizes import Size, reaches, shrunk
from verifier.entry.run import Run
from verifier.errors import InputError
from verifier.questions import tuning
from verifier.questions.hazards import Failure, Hazard, Survey, survey
from verifier.questions.revisions import Revision
from verifier.results import Place, Verdict
from verifier.run.excerpts import Excerpts, read_lines
from verifier.run.finding_pairs import pair
from verifier.run.job import JobResult
from verifier.run.outcome import JudgedFinding, JudgedUndecided, Outcome
from verifier.spec import Instance, Spec
from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.formulas import TRUE, Formula, all_of, any_of, equal, within
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Model, Substitution, atoms_in
from verifier.trace.records import Unsupported
from verifier.trace.trace import rejected_at
from verifier.witness.findings import witness_of
from verifier.witness.validation import objection_to


@dataclass(frozen=True)
class MovedSize:
    """A size that one revision rejects and the other does not. With none, `is_decided` means a proof."""

    size: Size | None = None
    is_decided: bool = True
    rejected_at: Place | None = None
    source_line: str = ""
    fails: bool = False  # in the revision that does not reject it


@dataclass(frozen=True)
class Difference:
    before: Verdict | None  # None for an instance that is new
    after: Verdict
    gained: tuple[JudgedFinding, ...]
    lost: tuple[JudgedFinding, ...] = ()
    undecided: tuple[JudgedUndecided, ...] = ()  # now
    newly_accepted: MovedSize | None = None
    newly_rejected: MovedSize | None = None
    notes: tuple[str, ...] = ()
    newly_fails: Size | None = None  # it fails now, and was safe or rejected before


@arena.arena()
def difference(
    spec: Spec, instance: Instance, report: Progress, base: Revision, earlier: tuple[Spec, Instance] | None
) -> Difference:
    new = survey(spec, instance, report, exhaustive=True)
    after = _outcome(new)
    if earlier is None:
        return Difference(None, after.verdict, after.findings, undecided=after.undecided)
    try:
        old = survey(*earlier, lambda status, _: report(f"at {base.name}: {status}", None), exhaustive=True)
    except InputError as error:
        raise InputError(f"at {base.name}: {base.as_in_work_tree(str(error))}") from None
    report("comparing", None)
    before, accepted = _outcome(old), moved(old, new)
    pairing = pair(after.findings, before.findings)
    known = {now: before.findings[then].witness for now, then in pairing.easier.items()}
    gained = tuple(
        replace(finding, known_witness=known.get(now))
        for now, finding in enumerate(after.findings)
        if now not in pairing.same
    )
    lost = [before.findings[then] for then in pairing.unpaired(len(before.findings))]
    place = accepted.rejected_at and replace(
        accepted.rejected_at, file=base.as_in_work_tree(accepted.rejected_at.file)
    )
    return Difference(
        before.verdict,
        after.verdict,
        gained,
        tuple(replace(each, file=base.as_in_work_tree(each.file), stack=(), used_at=None) for each in lost),
        after.undecided,
        replace(accepted, rejected_at=place),
        moved(new, old),
        tuple(_notes(old, new, base)),
        newly_failing(old, new),
    )


def _outcome(checked: Survey) -> Outcome:
    return Excerpts().outcome(JobResult(checked.outcome))


def newly_failing(old: Survey, new: Survey) -> Size | None:
    """A size at which a fault is confirmed now, and at which the earlier revision is proved to have none."""
    shared = shared_inputs(new.run, old.run)
    renaming = Substitution({theirs: ours.poly for theirs, ours in shared.items()})
    allowed = renaming.formula(all_of(old.run.domain.path.facts()))
    for hazard in [each for each in new.hazards if not each.is_unsupported][: tuning.MAX_COMPARED_HAZARDS]:
        wanted = [~hazard.goal, allowed]
        for _ in range(tuning.MAX_DIFFERENCE_ROUNDS):
            found = satisfiable(hazard.path, all_of(wanted))
            if not isinstance(found, Model):
                break
            model = shrunk(new.run, problem_at(hazard.path, *wanted), found)
            earlier = old.failure_at({theirs: model.value(ours.poly) for theirs, ours in shared.items()})
            if earlier is PROVED and new.confirms(hazard, model):
                return witness_of(new.run, model)
            wanted.append(~all_of(equal(each.poly, model.value(each.poly)) for each in shared.values()))
            if isinstance(earlier, Failure):
                wanted.append(~_fails_as_before(hazard, earlier, shared))
    return None


def _fails_as_before(hazard: Hazard, earlier: Failure, shared: Mapping[Variable, Variable]) -> Formula:
    """The earlier fault, in the thread and the iteration of today's. It only steers the search."""
    now, then = (all_of((*each.path.facts(), ~each.goal)) for each in (hazard, earlier.hazard))
    ours = {each.name: each for each in atoms_in([now]) if isinstance(each, Variable)}
    theirs = [each for each in atoms_in([then]) if isinstance(each, Variable)]
    twins = {each: shared.get(each) or ours.get(each.name) for each in theirs}
    values = {
        each: twin.poly if twin else constant(earlier.model.value(each.poly)) for each, twin in twins.items()
    }
    return Substitution(values).formula(then)


def _notes(old: Survey, new: Survey, base: Revision) -> Iterator[str]:
    if _allows_more(old.run, new.run) or _allows_more(new.run, old.run):
        yield "the two revisions allow different sizes; only those that both allow are compared"
    if names := sorted(old.run.domain.sizes.keys() ^ new.run.domain.sizes.keys()):
        yield f"only one revision has {', '.join(names)}"
    if old.outcome.undecided:
        yield f"not all was decided at {base.name}, so a finding that is gained may be older"
    if new.outcome.undecided and old.outcome.findings:
        yield "not all is decided now, so a finding that is lost may still be there"
    if shared := [file for file in old.program.dependencies if file.is_relative_to(base.root)]:
        yield f"{shared[0]} is named by its absolute path, so both revisions were read with today's"
    for name in base.stale:
        yield f"the submodule {name} has changed, and both revisions were read with today's"


def shared_inputs(run: Run, other: Run) -> dict[Variable, Variable]:
    """For each input of the other run, the one of this run that has its name."""
    own = {variable.name: variable for variable in run.domain.chosen}
    return {variable: own[variable.name] for variable in other.domain.chosen if variable.name in own}


def _allows_more(run: Run, other: Run) -> bool:
    shared = shared_inputs(run, other)
    renaming = Substitution({theirs: ours.poly for theirs, ours in shared.items()})
    in_range = all_of(within(theirs.range[0], ours.poly, theirs.range[1]) for theirs, ours in shared.items())
    allowed = in_range & renaming.formula(all_of(other.domain.path.facts()))
    return isinstance(satisfiable(run.domain.path, ~allowed), Model)


def moved(rejecting: Survey, accepting: Survey) -> MovedSize:
    """A size that the first rejects and the second does not."""
    run, other = rejecting.run, accepting.run
    shared = shared_inputs(run, other)
    renaming = Substitution({theirs: ours.poly for theirs, ours in shared.items()})
    is_rejected = any_of(branches(each.path.steps()) for each in other.trace.rejections)
    passes = all_of(
        (
            *(within(theirs.range[0], ours.poly, theirs.range[1]) for theirs, ours in shared.items()),
            *map(renaming.formula, (*other.domain.path.facts(), ~is_rejected)),
        )
    )
    # Code that is not modelled may reject a size too.
    is_decided = all(
        satisfiable(unsupported.path, passes) is PROVED for unsupported in _unsupported_on_host(run)
    )
    for rejection in run.trace.rejections:
        found = satisfiable(rejection.path, passes)
        is_decided &= found is PROVED
        if not isinstance(found, Model):
            continue
        problem = problem_at(rejection.path, passes)
        for model in (shrunk(run, problem, found), found, *problem.samples(tuning.DIFFERENCE_CANDIDATES)):
            theirs = {each: model.value(shared.get(each, each).poly) for each in other.domain.chosen}
            ways_out = [
                *(each.path for each in other.trace.rejections),
                *(unsupported.path for unsupported in _unsupported_on_host(other)),
            ]
            is_sure = not objection_to(rejection.path, TRUE, model, run.trace)
            if is_sure and all(reaches(path, theirs) is PROVED for path in ways_out):
                place = rejected_at(run.trace.comparisons, rejection, model).user_frames()[0]
                size = witness_of(run, model) | witness_of(other, Model(theirs))
                line = "".join(read_lines(place.file)[place.line - 1 : place.line])
                return MovedSize(
                    size, True, place, line, not isinstance(accepting.failure_at(theirs), Proved | Unknown)
                )
    return MovedSize(is_decided=is_decided)


def _unsupported_on_host(run: Run) -> list[Unsupported]:
    device = run.program.device
    return [unsupported for unsupported in run.trace.unsupported if unsupported.site.module is not device]
