"""Float instructions. Floats are opaque until an integer or a branch depends on one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verifier.decide.ladder import holds_by_cases
from verifier.decide.path import branches
from verifier.decide.problem import Problem
from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.memory.cells import opaque_float
from verifier.execute.numbers.float_bounds import Integers, rounding
from verifier.execute.numbers.float_math import (
    INEXACT_OPERATIONS,
    OPERATIONS,
    PRECISION,
    compares,
    compute,
    nearest,
    rounded_integer,
)
from verifier.execute.numbers.float_shapes import HUGE, PAIR, forgotten, measure
from verifier.execute.numbers.hashes import are_bits_meant
from verifier.execute.numbers.integers import Integer, relation
from verifier.execute.numbers.wraps import Use, all_fine, judge, judge_sizes_in, passed_limit, read, read_bits
from verifier.results import Arithmetic, Kind
from verifier.terms.atoms import Application, choose, maximum, minimum
from verifier.terms.formulas import FALSE, Formula, at_most, conjuncts, equal, implies, within
from verifier.terms.polynomial import ONE, Poly
from verifier.terms.traversal import Model, contained
from verifier.trace.axioms import Axiom
from verifier.trace.float_bits import is_ieee
from verifier.trace.records import Fault
from verifier.trace.values import (
    SIGNED,
    UNSIGNED,
    Bool,
    Converted,
    Float,
    Int,
    Loss,
    Reading,
    Real,
    Value,
    WrapSite,
    boolean,
    fitting,
    is_data,
    is_unbounded,
    limits,
    number,
    union,
    wrapped,
)

_CLAMPS = ("convert", "floor", "ceil", "trunc", "round", "rint", "fmin", "fmax")
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}


def operate(m: Machine, op: str, name: str, *values: Value) -> Real:
    operands = tuple([x for x in values if isinstance(x, Float | float)])
    if op not in OPERATIONS or not is_ieee(name) or len(operands) < len(values):
        return opaque_float(m, name)
    size = 1 + sum(x.size for x in operands if isinstance(x, Float))
    if op in INEXACT_OPERATIONS:
        return forgotten(m, Float(name, op, operands, m.variables, size))
    if size == 1:
        return compute(op, name, *(x for x in operands if isinstance(x, float)))
    most = tuning.MAX_FLOAT_NODES + (op in _CLAMPS) * (tuning.CLAMP_NODES + (len(operands) == 1))
    if size > most:  # the operation still tells something, as a clamp does
        kept = [
            forgotten(m, x) if isinstance(x, Float) and x.size > tuning.KEPT_FLOAT_NODES else x
            for x in operands
        ]
        return Float(name, op, tuple(kept), m.variables, 1 + len(kept) * tuning.KEPT_FLOAT_NODES)
    return Float(name, op, operands, m.variables, size)


def from_integer(m: Machine, value: Integer, bits: int, signed: bool, name: str) -> Real:
    if name not in PRECISION:
        return opaque_float(m, name)
    reading, precision = _read_for_float(m, value, bits, signed), PRECISION[name]
    actual = reading.actual
    if actual.value is not None and not reading.losses:
        return nearest(float(rounded_integer(actual.value, precision)), name)
    is_small = within(-(1 << precision), actual, 1 << precision)
    if m.path.proves(is_small) or (bits <= precision + signed):
        return Float(name, "int", (), m.variables, converted=Converted(reading, actual))
    m.rely_on(Axiom.INTEGER_TO_FLOAT)
    stored, site = rounding(precision, bits)(actual), m.site()
    if m.allows(Kind.NARROWING, site):
        return Float(
            name, "int", (), m.variables, converted=Converted(reading._replace(ideal=stored), stored)
        )
    loss = Loss(equal(stored, actual), site, actual, precision, signed, is_float=True)
    if not (isinstance(value, Int) and value.is_hashed):  # a random number is meant to be rounded
        reading = reading._replace(losses=(*reading.losses, loss))
    return Float(name, "int", (), m.variables, converted=Converted(reading, stored))


def _read_for_float(m: Machine, value: Integer, bits: int, signed: bool) -> Reading:
    """Read an integer, and judge a wrap of sizes. One of contents waits until it is an integer again."""
    if are_bits_meant(value):
        judge_sizes_in(m, value, Use.FLOAT)
        return read_bits(m, value, bits, signed)
    reading = read(m, value, bits, signed)
    waiting = tuple(each for each in reading.losses if is_unbounded(each.number))
    exact = judge(
        m, reading._replace(losses=tuple(each for each in reading.losses if each not in waiting)), Use.FLOAT
    )
    return Reading(exact, exact, waiting)


def _losses(x: Real) -> Iterator[Loss]:
    if isinstance(x, Float) and x.converted:
        yield from x.converted.reading.losses
    elif isinstance(x, Float) and x.condition is not None:
        for side, arm in zip((x.condition, ~x.condition), x.operands, strict=True):
            yield from (replace(loss, fine=implies(side, loss.fine)) for loss in _losses(arm))
    elif isinstance(x, Float):
        for operand in x.operands:
            yield from _losses(operand)


def _open_losses(m: Machine, *values: Real) -> tuple[Loss, ...]:
    losses = union(*(tuple(_losses(value)) for value in values), ())
    return tuple(loss for loss in dict.fromkeys(losses) if not m.path.proves(loss.fine))


def to_integer(m: Machine, x: Value, bits: int, signed: bool) -> Integer:
    if not isinstance(x, Float | float):
        x = opaque_float(m, "double")
    exact, losses, site = Integers(m), _open_losses(m, x), m.site()
    actual, is_nan = exact.whole(x, "trunc"), exact.is_nan(x)
    ideal = actual
    if losses:
        ideal, lossless = Integers(m, ideal=True).whole(x, "trunc"), m.path.given(all_fine(losses))
        if not holds_by_cases(lossless, equal(actual, ideal)):  # other roundings are no conversion's fault
            ideal = choose(all_fine(losses), actual, ideal)
        if ideal is actual:  # it has no unbounded form to compare with, so any loss counts
            losses = tuple(replace(loss, is_hard=True) for loss in losses)
    if m.dispatch and bits == 32 and _is_single(x) and (is_data(is_nan) or m.concrete_memory):
        actual, ideal, is_nan = choose(is_nan, 0, actual), choose(is_nan, 0, ideal), FALSE  # as GPUs convert
    fits = fitting(actual, bits, signed) & ~is_nan
    if is_data(actual):
        _learn_from_comparisons(m, actual, fits)
    if not m.path.proves(fits) and (is_data(actual) or m.allows(Kind.OVERFLOW, site)):
        shown = choose(is_nan, HUGE, actual)
        wrap_site = WrapSite(Kind.OVERFLOW, site, "convert", (shown,), shown, bits)
        if not m.allows(Kind.OVERFLOW, site):
            losses = (*losses, Loss(fits, site, shown, bits, signed, (wrap_site,), is_hard=True))
        result = _beyond_range(m, actual, is_nan, bits, signed, _is_single(x))
        return number(
            bits, result, SIGNED if signed else UNSIGNED, result if ideal is actual else ideal, losses
        )

    def explain(model: Model) -> Fault:
        if model.holds(is_nan):
            return Fault("a NaN is converted to an integer")
        value = model.value(actual)
        arithmetic = Arithmetic("convert", (value,), value, passed_limit(value, bits, signed))
        return Fault(f"a float does not fit its {bits}-bit integer", arithmetic)

    m.oblige(Kind.OVERFLOW, fits, explain)
    return number(bits, actual, SIGNED if signed else UNSIGNED, ideal, losses)


def _beyond_range(m: Machine, whole: Poly, is_nan: Formula, bits: int, signed: bool, is_single: bool) -> Poly:
    """The result of a conversion that may not fit. A GPU's instruction for 32 bits saturates."""
    if not m.dispatch or bits != 32:
        anything = wrapped(m.unknown((0, 1 << bits), "a float that does not fit", True), bits, signed)
        return choose(fitting(whole, bits, signed) & ~is_nan, whole, anything)
    low, high = limits(bits, signed)
    result = whole if m.path.proves(at_most(low, whole)) else maximum(whole, low)
    result = result if m.path.proves(at_most(whole, high)) else minimum(result, high)
    return choose(is_nan, 0 if is_single or m.environment.target.is_amd else low or 1 << 31, result)


def _is_single(x: Real) -> bool:
    return not isinstance(x, Float) or x.type != "double"


def _learn_from_comparisons(m: Machine, whole: Poly, fits: Formula) -> None:
    """Prove once that a coordinate fits and is not negative, from the tests that its float has passed."""
    own = {atom for atom in contained(whole) if isinstance(atom, Application) and atom.range[1] > 1 << 64}
    tests = [part for part in conjuncts(branches(m.path.steps())) if not own.isdisjoint(contained(part))]
    if tests and not m.path.proves(fits):
        near = Problem(m.path.reasoner, m.path.scope, tests)
        for goal in (fits, at_most(0, whole)):
            if near.narrowed(~goal).is_refuted(tuning.FLOAT_TEST_EFFORT):
                m.state.path = m.path.given(goal)


def comparison(m: Machine, predicate: str, left: Value, right: Value) -> Bool | int:
    a, b = (x if isinstance(x, Float | float) else opaque_float(m, "double") for x in (left, right))
    if isinstance(a, float) and isinstance(b, float):
        return int(compares(predicate, a, b))
    formula = _as_integers(Integers(m), predicate, a, b)
    if formula is None:
        formula = equal(measure(m, Float("double", PAIR, (a, b), m.variables), predicate, (0, 1)), 1)
    losses = () if is_data(formula) else _open_losses(m, a, b)
    if not losses:
        return boolean(formula)
    ideal = _as_integers(Integers(m, ideal=True), predicate, a, b)
    same = FALSE if ideal is None or ideal is formula else (formula & ideal) | (~formula & ~ideal)
    return Bool(
        formula, formula, (replace(losses[0], fine=all_fine(losses) | same, is_hard=True, causes=losses),)
    )


def _as_integers(integers: Integers, predicate: str, a: Real, b: Real) -> Formula | None:
    name = predicate[1:]
    if name not in _MIRRORED:
        return None
    left, right = integers.enclosure(a), integers.enclosure(b)
    if left.is_exact and right.is_exact and left.low and right.low:
        return relation(name, left.low * right.scale, right.low * left.scale)
    if left.is_exact and left.scale is ONE:
        a, right, name = b, left, _MIRRORED[name]
    if not right.is_exact or right.scale is not ONE or right.low is None:
        return None
    floor, bound = integers.whole(a, "floor"), right.low
    if name in ("lt", "ge"):
        ordered = relation(name, floor, bound)
    elif name in ("le", "gt"):
        ordered = relation(name, integers.whole(a, "ceil"), bound)
    else:
        ordered = equal(floor, bound) & equal(integers.whole(a, "ceil"), bound)
        ordered = ordered if name == "eq" else ~ordered
    is_nan = integers.is_nan(a)
    return ordered | is_nan if predicate[0] == "u" else ordered & ~is_nan
