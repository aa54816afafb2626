"""Decides which integers are taken to be positive, and which tensors the code cannot take empty."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.entry.probe import Probe
from verifier.entry.run import Run
from verifier.results import Kind, Place
from verifier.scan import tuning
from verifier.scan.draft import Draft
from verifier.scan.reach import variables_in
from verifier.scan.sizes import Sizes
from verifier.scan.unwrapped import Unwrapped
from verifier.terms.atoms import Variable
from verifier.terms.formulas import FALSE, Formula, at_most, equal, within
from verifier.terms.polynomial import Atom, as_poly
from verifier.terms.traversal import Model, contained
from verifier.trace.records import Obligation
from verifier.trace.regions import Storage

_SMALL = 64  # sizes at which no limit of a type or a GPU plays a part


def settle_signs(sizes: Sizes, loose: Probe | None) -> None:
    """`loose` ran the host with no sign assumed, and so shows what the code rejects by itself."""
    draft, trace = sizes.draft, sizes.run.trace
    extents = [size for operand in draft.operands.values() for size in sizes.shape(operand)]
    for name, is_signed in draft.scalars.items():
        variable = sizes.variables[name]
        uses = [each for each in trace.obligations if variable in contained(each.goal)]
        place = _fails_at(uses, {variable: 0}, list(sizes.variables.values()))
        uses = uses or (_open_uses(loose, name) if loose else [])
        accesses = [each for each in trace.accesses if variable in contained(each.offset)]
        is_factor = any(size.exact_quotient(variable.poly) is not None for size in extents) or (
            sizes.now(variable.poly) is not variable.poly
        )
        is_factor = is_factor or variable in sizes.positive or _empties_what_is_used(sizes.run, variable)
        places = [site.user_frames()[0] for site in (*(x.site for x in accesses), *(x.site for x in uses))]
        places += _taken_unsigned(loose, name) if loose else []
        least = 1 if place or is_factor else 0 if places or variable in variables_in(*extents) else None
        if least != 0:
            draft.assume = [each for each in draft.assume if each != f"{name} >= 0"]
        draft.positive += [name] * (least == 1)
        is_implied = least == 0 and (not is_signed or sizes.is_ordered(variable.poly))
        if least is not None and not is_implied and not (loose and _is_enforced(loose, name, least)):
            first = next(iter(places), sizes.run.domain.entry.place)
            spelled, others = draft.names.get(name, name), draft.sentinels.get(name, ())
            condition = " || ".join([f"{spelled} >= {least}", *(f"{spelled} == {each}" for each in others)])
            draft.add_need(condition, place or first, condition)
    _settle_sums(sizes)
    _settle_segments(sizes)


def _empties_what_is_used(run: Run, factor: Variable) -> bool:
    """Whether an allocation is a multiple of it, and at 0 a kernel uses the null pointer that is left."""
    used = (each.region for each in run.trace.accesses if each.dispatch)
    sizes = {as_poly(each.size or 1) for each in used if each.storage is Storage.WORKSPACE}
    if not any(Unwrapped(()).poly(each).exact_quotient(factor.poly) for each in sizes):
        return False
    positive = run.domain.path.given(at_most(1, factor.poly))
    faults = (x for x in run.trace.obligations if x.dispatch and x.kind is Kind.OUT_OF_BOUNDS)
    tests = (each.path.fact for each in faults if each.goal is FALSE and not each.path.is_impossible)
    return any(factor in contained(each) and positive.branch(each).is_impossible for each in tests)


def _open_uses(loose: Probe, name: str) -> list[Obligation]:
    """Those that hold by themselves once the integer is not negative, as its conversion to `size_t` does."""
    variable = loose.domain.sizes.get(name)
    return [x for x in loose.trace.obligations if not x.is_proved and variable in contained(x.goal)]


def _taken_unsigned(loose: Probe, name: str) -> list[Place]:
    """The launches whose kernels take it so."""
    variable = loose.domain.sizes.get(name)
    return [each.place for each in loose.launches if variable in variables_in(*each.unsigned)]


def _settle_sums(sizes: Sizes) -> None:
    """Of counts that are added, such as two kinds of heads, each may be 0 but not all."""
    draft, uses = sizes.draft, dict[tuple[Variable, ...], list[Obligation]]()
    counts = [sizes.variables[name] for name in draft.scalars if f"{name} >= 0" in draft.assume]
    for obligation in sizes.run.trace.obligations:
        if obligation.kind in (Kind.LAUNCH, Kind.DIV_ZERO):
            uses.setdefault(tuple(x for x in counts if x in contained(obligation.goal)), []).append(
                obligation
            )
    stated: list[set[Variable]] = []
    for added in sorted((each for each in uses if len(each) > 1), key=len):
        names = [each.name for each in added]
        is_new = not any(each <= {*added} for each in stated)
        if is_new and (
            place := _fails_at(uses[added], dict.fromkeys(added, 0), list(sizes.variables.values()))
        ):
            stated.append({*added})
            draft.assume.append(f"{' + '.join(names)} >= 1")
            condition = f"{' + '.join(draft.names.get(each, each) for each in names)} >= 1"
            draft.add_need(condition, place, condition)


def _settle_segments(sizes: Sizes) -> None:
    """A table of offsets with a single entry stands for an empty batch."""
    for table in (each for each in sizes.draft.operands.values() if each.is_sorted and not each.is_pointer):
        if count := sizes.is_free(sizes.numel(table)):
            launches = (each for each in sizes.run.trace.obligations if each.kind is Kind.LAUNCH)
            uses = [each for each in launches if count in contained(each.goal)]
            if place := _fails_at(uses, {count: 1}, list(sizes.variables.values())):
                sizes.draft.assume.append(f"{count.name} >= 2")
                condition = f"{table.method('numel()')} >= 2"
                sizes.draft.add_need(f"{table.name} has at least one segment", place, condition, table)


def add_emptiness_needs(draft: Draft, loose: Probe) -> None:
    domain = loose.domain
    for name, tensor in domain.spec.tensors.items():
        for size in (domain.sizes[each.text] for each in tensor.shape):
            uses = [each for each in loose.trace.obligations if size in contained(each.goal)]
            if_empty = (place for path, place in loose.attempts if path.proves(equal(size.poly, 0)))
            if place := _fails_at(uses, {size: 0}, list(domain.sizes.values())) or next(if_empty, None):
                draft.add_emptiness_need(draft.operands[name], place)
                break


def _fails_at(
    uses: Sequence[Obligation], values: Mapping[Variable, int], sizes: Sequence[Variable]
) -> Place | None:
    """A place that fails at these values and at no ordinary ones, as an empty launch does."""
    risky: dict[object, Obligation] = {}  # the first of its like, since a later one may lie on no real path
    for each in (x for x in uses if x.kind is not Kind.OUT_OF_BOUNDS and not x.is_proved):
        risky.setdefault((each.goal, each.site.place), each)
    small = [within(0, each.poly, _SMALL) for each in sizes if each.range[0] <= _SMALL]
    for obligation in risky.values():
        ordinary = Model(dict(values), default=_ordinary)
        if ordinary.holds(obligation.goal) or not Model(default=_ordinary).holds(obligation.goal):
            continue
        problem = problem_at(
            obligation.path, *(equal(x.poly, n) for x, n in values.items()), ~obligation.goal, *small
        )
        if problem.probe(8) or isinstance(problem.solve(tuning.TYPICAL_EFFORT), Model):
            return obligation.site.user_frames()[0]
    return None


def _ordinary(atom: Atom) -> int:
    return min(max(0 if atom.level else _SMALL, atom.range[0]), atom.range[1])


def _is_enforced(loose: Probe, name: str, least: int) -> bool:
    goal = at_most(least, loose.domain.sizes[name].poly)
    paths = [each.path for each in loose.launches] or list(filter(None, [loose.trace.accepted]))
    return not loose.is_cut_short and all(
        _follows_from_tests(loose.domain.path, each, goal) for each in dict.fromkeys(paths)
    )


def _follows_from_tests(start: PathCondition, path: PathCondition, goal: Formula) -> bool:
    return decide(start.branch(branches(path.steps())), goal, Effort.EASY) is PROVED
