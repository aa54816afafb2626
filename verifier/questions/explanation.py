"""What happens at one size: whether it is accepted, where it is rejected, what runs, and if that is safe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from verifier.decide.ladder import satisfiable
from verifier.decide.outcomes import PROVED
from verifier.decide.path import branches
from verifier.engine import statements
from verifier.engine.instances import Progress
from verifier.engine.sizes import Size, pin, reaches, shrunk_at
from verifier.engine.verification import Verification
from verifier.entry.builds import compile_spec
from verifier.entry.run import Run, run_program
from verifier.errors import InputError, nearest
from verifier.questions import tuning
from verifier.results import Place, Result, Triple, Undecided, Verdict
from verifier.spec import Instance, Spec
from verifier.spec.expressions import parse
from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.formulas import TRUE, Formula, all_of, at_most, equal
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, contained
from verifier.trace.records import Dispatch
from verifier.trace.trace import rejected_at
from verifier.witness.findings import witness_of
from verifier.witness.validation import Dependence, objection_to


class Fate(StrEnum):
    SAFE = "safe"  # it runs without a fault, unless there is a refusal too and that applies
    REJECTED = "rejected"
    FAILS = "fails"
    UNKNOWN = "unknown"
    EXCLUDED = "excluded"  # outside what the spec assumes


@dataclass(frozen=True)
class Refusal:
    place: Place
    how: str
    size: Size


@dataclass(frozen=True)
class Dispatched:
    kernel: str
    place: Place
    grid: Triple | None  # None where the shape is not tracked
    block: Triple | None
    shared_bytes: int
    in_loop: bool  # then this is its first iteration


@dataclass(frozen=True)
class Explanation:
    fate: Fate
    open: tuple[str, ...] = ()  # sizes that were not given; the fate covers all their values
    accepted: Size | None = None  # a size that the code does not reject, and that `launches` are for
    refusal: Refusal | None = None
    launches: tuple[Dispatched, ...] = ()
    device: Mapping[str, int] = field(default_factory=dict)  # facts that the launches depend on
    result: Result | None = None  # the findings, and what is undecided
    limits: tuple[str, ...] = ()  # what the check leaves out
    reason: str = ""  # why it is excluded


@arena.arena()
def explain(
    spec: Spec, instance: Instance, report: Progress, sizes: Sequence[Mapping[str, int]]
) -> list[Explanation]:
    report("compiling", None)
    program = compile_spec(spec, instance)
    report("executing", None)
    run = run_program(spec, instance, program)
    explainer = _Explainer(run, instance)
    conditions = [explainer.condition(size) for size in sizes]
    if len(sizes) >= tuning.WORTH_A_WHOLE_CHECK:
        explainer.is_proved = Verification(run, instance, report).conclude().verdict is Verdict.PROVED
    explanations = []
    for number, (size, condition) in enumerate(zip(sizes, conditions, strict=True), start=1):
        report(f"size {number} of {len(sizes)}", None)
        explanations.append(explainer.explained(size, condition))
    return explanations


class _Narrowed(Verification):
    """The usual check, of the paths as they are under a condition on the sizes."""

    def __init__(self, run: Run, instance: Instance, condition: Formula) -> None:
        trace = run.trace.where(condition)
        if trace.accepted and satisfiable(trace.accepted) is PROVED:
            trace = replace(trace, accepted=None)
        super().__init__(replace(run, trace=trace), instance)
        self._condition = condition

    def decided(self) -> Result:
        """A search for a witness may stray to another size, which says nothing of these."""
        result, domain = self.conclude(), self._run.domain
        kept, undecided = [], list(result.undecided)
        for each in result.findings:
            device = {domain.device[name]: value for name, value in each.device.items()}
            if reaches(domain.path, pin(self._run, each.witness) | device, self._condition) is PROVED:
                reason = "this fails at another size, and was not decided at this one"
                undecided.append(
                    Undecided(each.file, each.line, each.column, reason, each.kind, each.function)
                )
            else:
                kept.append(each)
        return replace(result, findings=tuple(kept), undecided=tuple(undecided))


class _Explainer:
    def __init__(self, run: Run, instance: Instance) -> None:
        self._run, self._domain, self._instance = run, run.domain, instance
        self.is_proved = False

    def condition(self, size: Mapping[str, int]) -> Formula:
        domain, spec = self._domain, self._domain.spec
        known = [*domain.sizes, *spec.let, *(each.name for each in domain.device.values())]
        for name in size:
            if name not in known:
                advice = nearest(name, known) or f"; it has {', '.join(domain.sizes) or 'none'}"
                raise InputError(f"'{name}' is no size of {spec.entry}{advice}")
        translator = domain.translator()
        terms = (translator.number(spec.let[n]) if n in spec.let else (domain.names[n], TRUE) for n in size)
        pairs = zip(terms, size.values(), strict=True)
        return all_of(is_defined & equal(term, value) for (term, is_defined), value in pairs)

    def explained(self, size: Mapping[str, int], condition: Formula) -> Explanation:
        run, domain = self._run, self._domain
        if satisfiable(domain.path, condition) is PROVED:
            return Explanation(Fate.EXCLUDED, reason=self._why_excluded(size))
        result = None if self.is_proved else _Narrowed(run, self._instance, condition).decided()
        refusal = next(self._refusals(condition), None)
        model = self._not_rejected(condition)
        if result and result.findings:
            fate, witness = Fate.FAILS, result.findings[0]
            values = {domain.sizes[name]: value for name, value in witness.witness.items()}
            model = Model(values | {domain.device[name]: value for name, value in witness.device.items()})
            model = (
                None
                if any(model.holds(branches(each.path.steps())) for each in run.trace.rejections)
                else model
            )
        elif result and result.undecided:
            fate = Fate.UNKNOWN
        elif model or (run.accepted and satisfiable(run.accepted, condition) is not PROVED):
            fate = Fate.SAFE if model or refusal else Fate.UNKNOWN
        else:
            fate = Fate.REJECTED
        taken = [each for each in run.trace.dispatches if model and _is_launched(each, model)]
        shapes: list[Poly | Formula] = [size for each in taken for size in (*each.grid, *each.block)]
        shapes += [part for each in taken for part in each.path.facts()]
        facts = {name: v for name, v in domain.device.items() if any(v in contained(part) for part in shapes)}
        return Explanation(
            fate,
            tuple(name for name in domain.sizes if name not in size and name not in domain.fixed),
            witness_of(run, model) if model else None,
            refusal,
            tuple(_dispatched(each, model) for each in taken if model),
            {name: model.value(variable.poly) for name, variable in facts.items() if model},
            result if fate in (Fate.FAILS, Fate.UNKNOWN) else None,
            tuple(statements.limits(run)) if fate is Fate.SAFE else (),
        )

    def _refusals(self, condition: Formula) -> Iterator[Refusal]:
        run = self._run
        for rejection in run.trace.rejections:
            if model := shrunk_at(run, rejection.path.branch(condition)):
                place = rejected_at(run.trace.comparisons, rejection, model).user_frames()[0]
                yield Refusal(place, rejection.how, witness_of(run, model))

    def _not_rejected(self, condition: Formula) -> Model | None:
        run = self._run
        model = shrunk_at(run, run.accepted.branch(condition)) if run.accepted else None
        is_sure = run.accepted and model and not objection_to(run.accepted, TRUE, model, run.trace)
        return model if is_sure else None

    def _why_excluded(self, size: Mapping[str, int]) -> str:
        domain, spec = self._domain, self._domain.spec
        variables = {each.name: each for each in (*domain.sizes.values(), *domain.device.values())}
        pinned: dict[Variable, int] = {variables[name]: size[name] for name in size if name in variables}
        for variable, value in pinned.items():
            if not variable.range[0] <= value <= variable.range[1]:
                return f"{variable.name} ranges from {variable.range[0]} to {variable.range[1]}"
        path, model = domain.path, Model(pinned)
        while path.parent:
            path = path.parent
        claims = [
            (domain.translator(path).condition(each), f"it assumes {each.text}") for each in spec.assume
        ]
        claims += [
            (domain.translator(path).condition(parse(f"{name} >= 1")), f"{name} must be positive")
            for name in spec.positive
            if name in spec.let
        ]
        claims += [
            (at_most(each.size, spec.max_bytes), f"'{name}' would be larger than max_bytes, {spec.max_bytes}")
            for name, each in domain.buffers.items()
        ]
        broken = (text for claim, text in claims if not model.holds(claim))
        return next(broken, "no size that the spec allows has these values")


def _is_launched(dispatch: Dispatch, model: Model) -> bool:
    first_iteration = Model(
        model.variables | {each.counter: 0 for each in dispatch.path.iterations()}, model.points
    )
    return all(map(first_iteration.holds, dispatch.path.facts()))


def _dispatched(dispatch: Dispatch, at: Model) -> Dispatched:
    loops = dispatch.path.iterations()
    model = Model(at.variables | {each.counter: 0 for each in loops}, at.points)
    is_tracked = not any(map(Dependence(model).of_poly, (*dispatch.grid, *dispatch.block)))
    grid, block = (
        (model.value(x), model.value(y), model.value(z)) if is_tracked else None
        for x, y, z in (dispatch.grid, dispatch.block)
    )
    place = dispatch.site.user_frames()[0]
    return Dispatched(dispatch.kernel, place, grid, block, model.value(dispatch.shared_bytes), bool(loops))
