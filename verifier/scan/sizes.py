"""The sizes of a draft as terms, with the relations that have been found between them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.entry.run import Run
from verifier.results import Place
from verifier.scan import tuning
from verifier.scan.draft import Draft, Operand
from verifier.scan.reach import Samples, variables_in
from verifier.scan.spelling import is_spellable, spelled
from verifier.scan.unwrapped import Unwrapped
from verifier.spec.expressions import parse
from verifier.spec.tensors import DEFAULT_MAX_DIM
from verifier.terms.atoms import Remainder, Variable
from verifier.terms.formulas import (
    FALSE,
    Comparison,
    Formula,
    all_of,
    at_most,
    conjuncts,
    equal,
    less,
    within,
)
from verifier.terms.polynomial import ONE, ZERO, Poly, constant, polynomial
from verifier.terms.traversal import Model, Substitution

_MULTIPROCESSORS = "device.multiprocessors"


class _Pending(NamedTuple):
    """A need that is worded once all relations are known. Each `{}` stands for a term."""

    text: str
    condition: str
    terms: tuple[Poly, ...]
    place: Place
    about: Operand | None


class Sizes:
    def __init__(self, draft: Draft, run: Run) -> None:
        grids = {Unwrapped(()).poly(size) for each in run.trace.dispatches for size in each.grid}
        self.draft, self.run, self.samples = draft, run, Samples(grids)
        self.variables = dict(run.domain.sizes)
        self._shapes = {name: list(map(self.term, each.shape)) for name, each in draft.operands.items()}
        self._defined: dict[Variable, Poly] = {}
        self._substitution = Substitution(self._defined)
        self._ordered: list[tuple[Poly, Poly]] = []  # the first of each is at least the second
        self._equal: list[tuple[Poly, Poly]] = []  # where neither is a free size
        self._pending: list[_Pending] = []
        self.quotients: dict[Variable, tuple[Variable, Poly]] = {}  # each is that size, divided by the term
        self.lasts: dict[str, Poly] = {}  # the last value in each of these tables
        self.longest: dict[str, Poly] = {}  # the most that a segment has, in each of these
        self.positive: set[Variable] = set()  # integers that a need takes to be so
        self._multiples: dict[Variable, _Pending] = {}

    def term(self, text: str) -> Poly:
        return self.run.domain.translator().number(parse(text, "a size", number=True)).value

    def now(self, poly: Poly) -> Poly:
        return self._substitution.poly(poly)

    def shape(self, operand: Operand) -> list[Poly]:
        return list(map(self.now, self._shapes[operand.name]))

    def numel(self, operand: Operand) -> Poly:
        return prod(self.shape(operand), start=ONE)

    def pitch(self, operand: Operand, axis: int) -> Poly:
        return self.now(self.variables[operand.pitches[axis]].poly)

    def without_pitches(self, poly: Poly) -> Poly:
        """With each pitch replaced by the size that it is at least."""
        operands = self.draft.operands.values()
        sizes = {self.pitch(x, axis).atom: self.shape(x)[axis] for x in operands for axis in x.pitches}
        return poly.replace(lambda each: sizes.get(each, each.poly))

    def grow(self, operand: Operand) -> Variable:
        """Give it one more dimension, which the code never asks for."""
        rank = len(self._shapes[operand.name])
        known = " * ".join(operand.method(f"size({axis})") for axis in range(rank))
        size = self.fresh(f"{operand.name}_rest", f"({operand.method('numel()')} {self.over} ({known}))")
        self._shapes[operand.name].append(size.poly)
        operand.may_grow = operand.is_copied = False
        return size

    def has_grown(self, operand: Operand) -> bool:
        """Then what the run has allocated like it lacks an axis."""
        return len(self._shapes[operand.name]) > len(operand.shape)

    def fix_last(self, operand: Operand, last: Variable, value: Poly, place: Place) -> None:
        """Its last size stands for all further axes. A tensor made like it then has no room to spare."""
        self.draft.needs = [x for x in self.draft.needs if x.text != operand.rank_need(len(operand.shape))]
        self.define(last, value)
        need = f"{operand.method('numel()')} == {{}}"
        self.need(need, need, [self.numel(operand)], place, operand)

    def without_width(self, operand: Operand, count: Poly, place: Place) -> Poly:
        """A small factor of a count, as the 3 of points, becomes an axis after those that are read."""
        is_open = operand.is_copied and len(operand.shape) - 1 not in operand.unread
        if (
            not is_open
            or len(count.terms) != 1
            or not 1 < (width := count.content()) <= tuning.SMALL_CONSTANT
        ):
            return count
        self.fix_last(operand, self.grow(operand), constant(width), place)
        return count.floor_scaled(width)

    def take_in_rows(self, operand: Operand, width: int, place: Place) -> bool:
        """Give a tensor a last dimension of this width. Where it has one of any size, that is a need."""
        shape, count = self.shape(operand), self.numel(operand)
        if operand.is_flat and not operand.is_pointer and (rows := count.exact_quotient(constant(width))):
            self._shapes[operand.name], operand.is_flat = [rows, constant(width)], False
            return True
        if not shape or operand.is_pointer or operand.pitches:
            return False
        if len(shape) > 1 and len(shape) - 1 not in operand.asked and (last := self.is_free(shape[-1])):
            self.define(last, constant(width))
            need = f"{operand.method('numel()')} == {{}}"
            self.need(need, need, [self.numel(operand)], place, operand)
        return self.shape(operand)[-1].value == width

    @property
    def over(self) -> str:
        return "//" if self.draft.is_python else "/"

    def fresh(self, wish: str, spelling: str = "", instead_of: Variable | None = None) -> Variable:
        if instead_of in self.quotients and instead_of:
            self.variables.pop(instead_of.name)
            self.draft.free.remove(instead_of.name)
            instead_of.name = f"an earlier {instead_of.name}"
        name = self.draft.fresh(wish, self.variables)
        variable = self.variables[name] = Variable(name, (1, DEFAULT_MAX_DIM))
        self.draft.names |= {name: spelling} if spelling else {}
        return variable

    def define(self, variable: Variable, value: Poly) -> None:
        one = Substitution({variable: self.now(value)})
        self._defined = {other: one.poly(each) for other, each in self._defined.items()} | {
            variable: self.now(value)
        }
        self._substitution = Substitution(self._defined)

    def order(self, larger: Poly, smaller: Poly) -> bool:
        """Take one term to be at least another, unless the relations so far rule that out.

        One that they leave only for a size of 1 would narrow the spec to calls that nobody makes.
        """
        path, is_below = self.run.domain.path, less(larger, smaller)
        sizes = (each.poly for each in variables_in(larger, smaller) if self.is_free(each.poly))
        roomy = path.given(all_of(less(1, each) for each in sorted(sizes, key=lambda each: each.serial)))
        if self.holds(path, is_below, Effort.PROBES) or (
            self.holds(roomy, is_below, Effort.PROBES) and not self.holds(roomy, FALSE, Effort.PROBES)
        ):
            return False
        self._ordered.append((larger, smaller))
        return True

    def equate(self, a: Poly, b: Poly) -> bool:
        """Take two terms to be equal, unless the relations so far rule that out."""
        if self.holds(self.run.domain.path, ~equal(a, b), Effort.PROBES):
            return False
        for size, value in ((self.is_free(a), b), (self.is_free(b), a)):
            if size and size not in variables_in(value):
                self.define(size, value)
                return True
        self._equal.append((a, b))
        return True

    def is_ordered(self, larger: Poly) -> bool:
        return any(each is larger for each, _ in self._ordered)

    def is_free(self, poly: Poly) -> Variable | None:
        """The variable, where the term is one of the draft's free sizes."""
        return atom if isinstance(atom := poly.atom, Variable) and atom.name in self.draft.free else None

    def is_spellable(self, poly: Poly) -> bool:
        is_by_card = len(poly.terms) == 1 and [x.name for x in variables_in(poly)] == [_MULTIPROCESSORS]
        return is_spellable(poly, lambda each: is_by_card or self.variables.get(each.name) is each)

    def holds(self, path: PathCondition, goal: Formula, effort: Effort = Effort.EASY) -> bool:
        """Whether the code's own tests and the relations so far imply it."""
        return decide(self._related(path), goal, effort) is PROVED

    def is_met_when_small(self, path: PathCondition, formula: Formula) -> bool:
        """Whether it can hold at sizes that are neither tiny nor as large as a block, if such get there."""
        sizes = [
            each
            for each in self.variables.values()
            if each.name in self.draft.free and each not in self._defined
        ]
        for most in (*tuning.SMALL_SIZES, None):
            limits = (
                within(tuning.LEAST_SMALL_SIZE, x.poly, most) if most else less(1, x.poly) for x in sizes
            )
            small = problem_at(self._related(path), *limits)
            problem = small.restricted(formula)
            if problem.probe(12):
                return True
            points = small.samples(tuning.PINNED_SAMPLES)
            pinnings = [{x: each.value(x.poly) for x in self.run.domain.sizes.values()} for each in points]
            if any(
                isinstance(problem.solve(tuning.TYPICAL_EFFORT, pinned=x), Model) for x in pinnings or [{}]
            ):
                return True
            if points and most == tuning.SMALL_SIZES[-1]:
                break
        return False

    def _related(self, path: PathCondition) -> PathCondition:
        for variable, value in self._defined.items():
            path = path.given(equal(variable.poly, value)) if variable.name in self.variables else path
        for larger, smaller in self._ordered:
            path = path.given(at_most(smaller, larger))
        for a, b in self._equal:
            path = path.given(equal(a, b))
        for operand in self.draft.operands.values():
            for axis in operand.pitches:
                path = path.given(at_most(self.shape(operand)[axis], self.pitch(operand, axis)))
        return path

    def need(
        self, text: str, condition: str, terms: Iterable[Poly], place: Place, about: Operand | None
    ) -> None:
        self._pending.append(_Pending(text, condition, tuple(terms), place, about))

    def code(self, poly: Poly, other_than: Operand | None = None) -> str:
        """In the names of the entry's parameters."""
        for operand in self.draft.operands.values():
            is_whole = operand.is_counted and not operand.optional and not isinstance(poly.atom, Variable)
            if is_whole and operand is not other_than and self.numel(operand) is poly:
                return operand.method("numel()")
        for outer, (whole, part) in self.quotients.items():
            times, degree, rest = poly.split(outer.id)
            if degree == 1 and (more := times.exact_quotient(self.now(part))) is not None:
                poly = rest + more * whole.poly
        names = {_MULTIPROCESSORS: self.draft.multiprocessors, **self.draft.names}
        return spelled(poly, lambda each: names.get(each.name, each.name), not self.draft.is_python)

    def take_checked(self) -> None:
        """Adopt the equalities that the code tests for, so that it does not reject most sizes of the spec."""
        trace, buffers = self.run.trace, self.run.domain.buffers.values()
        paths = [each.path for each in trace.dispatches] or list(filter(None, [trace.accepted]))
        given = Substitution({each.is_null: ZERO for each in buffers if each.is_null})
        optional = [self.draft.operands[each.name] for each in buffers if each.is_null]
        own = variables_in(*(size for operand in optional for size in self.shape(operand)))
        own |= variables_in(*(self.pitch(operand, axis) for operand in optional for axis in operand.pitches))
        for rewrite, allowed in ((lambda fact: fact, None), (given.formula, own)):
            facts = [
                dict.fromkeys(
                    part for step in path.steps() if step.is_branch for part in conjuncts(rewrite(step.fact))
                )
                for path in paths
            ]
            common = [x for first in facts[:1] for x in first if all(x in each for each in facts)]
            zeros = [each.poly for each in common if isinstance(each, Comparison) and each.relation == "=="]
            for zero in zeros * 2:  # a later one may fix a factor of an earlier one
                self._solve(self.now(zero), allowed)

    def _solve(self, zero: Poly, allowed: set[Variable] | None) -> None:
        if not self.is_spellable(zero):
            return
        if isinstance(atom := zero.atom, Remainder) and atom.divisor.value is None and allowed is None:
            self.make_multiple(atom.dividend, atom.divisor)
            return
        if len(zero.terms) > 1 and zero.common_factor():  # as where two counts of elements are equal
            zero = zero.divide(polynomial({zero.common_factor(): 1}))[0]
        pitches = {name for each in self.draft.operands.values() for name in each.pitches.values()}
        free = [each for each in map(self.is_free, (atom.poly for atom in zero.atoms())) if each]
        for variable in sorted(
            free, key=lambda each: (each.name in pitches, self.draft.free.index(each.name)), reverse=True
        ):
            slope, degree, rest = zero.split(variable.id)
            value = (-rest).exact_quotient(slope) if degree == 1 and slope.value else None
            is_allowed = allowed is None or variable in allowed
            if value is not None and value is not ZERO and is_allowed and variable not in variables_in(value):
                self.define(variable, value)
                return

    def make_multiple(self, whole: Poly, part: Poly, place: Place | None = None) -> bool:
        """Take one size in a product to be a multiple of what the product lacks of `part`.

        With a place, that is a need.
        """
        if len(whole.terms) != 1 or len(part.terms) != 1 or not self.is_spellable(whole * part):
            return False
        if not all(isinstance(each, Variable) for each in (*whole.atoms(), *part.atoms())):
            return False
        for atom in part.atoms():
            while (a := whole.exact_quotient(atom.poly)) is not None and (
                b := part.exact_quotient(atom.poly)
            ) is not None:
                whole, part = a, b
        flat = variables_in(*(self.numel(each) for each in self.draft.operands.values() if each.is_flat))
        sizes = [
            each for each in whole.atoms() if isinstance(each, Variable) and each not in variables_in(part)
        ]
        if not sizes or part.value is not None or max(part.terms.values()) >= tuning.LARGEST_CONSTANT:
            return False
        size = max(
            sizes,
            key=lambda each: (each in self.quotients, each in flat, each.name in self.draft.free, each.id),
        )
        first, earlier = self.quotients.get(size, (size, ONE))
        dividend, divisor = self.draft.names.get(first.name, first.name), self.code(earlier * part)
        divisor = divisor if (earlier * part).atom else f"({divisor})"
        outer = self.fresh(
            f"{first.name.removesuffix('_numel')}_outer", f"({dividend} {self.over} {divisor})", size
        )
        self.quotients[outer] = first, earlier * part
        self.define(size, outer.poly * part)
        if place:
            text = f"{dividend} is a multiple of {self.code(earlier * part)}"
            self._multiples[first] = _Pending(text, f"{dividend} % {divisor} == 0", (), place, None)
        return True

    def text(self, poly: Poly) -> str:
        """As the spec has it."""
        return spelled(self.now(poly), lambda each: each.name)

    def finish(self) -> None:
        """Put all that was found into the draft."""
        draft = self.draft
        for text, condition, terms, place, about in (*self._multiples.values(), *self._pending):
            words = [self.code(self.now(each), about) for each in terms]
            draft.add_need(text.format(*words), place, condition.format(*words), about)
        for operand in draft.operands.values():
            shape = self.shape(operand)
            for axis in list(operand.pitches):
                if (pitch := self.pitch(operand, axis)) is shape[axis]:
                    del operand.pitches[axis]
                else:
                    self._ordered.append((pitch, shape[axis]))
                    operand.pitches[axis] = self.text(pitch)
            operand.shape = list(map(self.text, shape))
            operand.total = operand.total and self.text(self.term(operand.total))
            operand.last = self.text(self.lasts[operand.name]) if operand.name in self.lasts else ""
            operand.longest = self.text(self.longest[operand.name]) if operand.name in self.longest else ""
            if not operand.pitches:
                draft.needs = [each for each in draft.needs if each.text != operand.slice_need]
            draft.assume += [
                f"{self.text(each)} >= 1"
                for each in ([] if operand.is_pointer else shape)
                if len(each.terms) > 1 or not all(isinstance(x, Variable) for x in each.atoms())
            ]
        draft.assume += [f"{self.text(larger)} >= {self.text(smaller)}" for larger, smaller in self._ordered]
        draft.assume += [f"{self.text(a)} == {self.text(b)}" for a, b in self._equal]
        gone = {each.name for each in self._defined if each.name in draft.free}
        draft.assume += [f"{v.name} == {self.text(v.poly)}" for v in self._defined if v.name in draft.scalars]
        draft.assume = [each for each in draft.assume if gone.isdisjoint(re.findall(r"\w+", each))]
        stated = [
            *draft.assume,
            *(
                w
                for x in draft.operands.values()
                for w in (*x.shape, *x.pitches.values(), x.values, x.last, x.total)
            ),
        ]
        used = set(re.findall(r"\w+", " ".join(stated))) - gone
        draft.free = [each for each in draft.free if each in used]
        draft.positive = [*draft.free, *(each for each in draft.positive if each in draft.scalars)]
