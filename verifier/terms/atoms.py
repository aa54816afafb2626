"""The atoms, and the constructors that simplify terms as they are built.

Division rounds down and is meant only for a positive divisor: a caller must know that, or put the
result under a choice that does. Elsewhere a Quotient and a Remainder are 0, and a rewritten
division may be anything.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from math import gcd, prod

from verifier.terms import arena
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Choice,
    Comparison,
    Formula,
    at_most,
    comparison,
    is_table,
    table_arms,
)
from verifier.terms.polynomial import (
    ATOMS,
    ONE,
    ZERO,
    Atom,
    Poly,
    Range,
    as_poly,
    constant,
    level_of,
    polynomial,
)

_levels = arena.Counter(1)


def new_level() -> int:
    """A level above all earlier ones, for the variables of a new launch or loop."""
    return _levels.next()


class Variable(Atom):
    __slots__ = ("_likely", "name")

    def __init__(self, name: str, bounds: Range, level: int = 0, likely: tuple[int, ...] = ()) -> None:
        super().__init__(level, bounds)
        self.name, self._likely = name, likely

    @property
    def likely(self) -> tuple[int, ...]:
        return self._likely

    def __repr__(self) -> str:
        return self.name


class Nature(Enum):
    INPUT = auto()  # the caller chooses it, as with buffer contents
    COMPUTED = auto()  # fixed by its arguments, though the solver may know only bounds
    DETERMINED = auto()  # fixed by facts on the path, as a loop's last iteration is
    APPROXIMATE = auto()  # stands for something not tracked, so no witness may rest on it


@dataclass(eq=False)
class FunctionSymbol:
    name: str
    range: Range
    nature: Nature
    compute: Callable[..., int] | None = None
    law: Callable[..., Formula] | None = None  # of the result and the arguments; always true
    likely: tuple[int, ...] = ()
    is_data: bool = False  # buffer contents, on which arithmetic is not checked
    is_bounded: bool = False  # contents for which the spec gives `values`, or a size that contents only pick

    def __call__(self, *arguments: Poly) -> Poly:
        if self.compute and all(argument.value is not None for argument in arguments):
            return constant(self.compute(*(argument.value for argument in arguments)))
        if self.range[0] == self.range[1]:
            return constant(self.range[0])
        return _interned(Application, self, arguments)


class Application(Atom):
    __slots__ = ("arguments", "function")

    def __init__(self, function: FunctionSymbol, arguments: tuple[Poly, ...]) -> None:
        super().__init__(level_of(max((argument.top for argument in arguments), default=0)), function.range)
        self.function, self.arguments = function, arguments

    def operands(self) -> tuple[Poly, ...]:
        return self.arguments

    @property
    def likely(self) -> tuple[int, ...]:
        return self.function.likely

    def law(self) -> Formula:
        return self.function.law(self.poly, *self.arguments) if self.function.law else TRUE

    def __repr__(self) -> str:
        shown = () if self.function.nature is Nature.APPROXIMATE else self.arguments
        return f"{self.function.name}({', '.join(map(repr, shown))})"


def quotient_range(dividend: Range, divisor: Range) -> Range:
    if divisor[1] < 1:
        return 0, 0
    corners = [p // q for p in dividend for q in (max(divisor[0], 1), divisor[1])]
    if divisor[0] < 1:
        corners.append(0)
    return min(corners), max(corners)


def remainder_range(dividend: Range, divisor: Range) -> Range:
    high = max(divisor[1] - 1, 0)
    return 0, min(high, dividend[1]) if dividend[0] >= 0 else high


class Division(Atom):
    __slots__ = ("dividend", "divisor")

    def __init__(self, dividend: Poly, divisor: Poly, bounds: Range) -> None:
        super().__init__(level_of(max(dividend.top, divisor.top)), bounds)
        self.dividend, self.divisor = dividend, divisor

    def operands(self) -> tuple[Poly, ...]:
        return self.dividend, self.divisor


class Quotient(Division):
    __slots__ = ()

    def __init__(self, dividend: Poly, divisor: Poly) -> None:
        super().__init__(dividend, divisor, quotient_range(dividend.range, divisor.range))

    def __repr__(self) -> str:
        return f"div({self.dividend}, {self.divisor})"


class Remainder(Division):
    __slots__ = ("quotient",)

    def __init__(self, dividend: Poly, divisor: Poly) -> None:
        self.quotient = _interned(Quotient, dividend, divisor)  # first, so that it ranks lower
        super().__init__(dividend, divisor, remainder_range(dividend.range, divisor.range))

    def __repr__(self) -> str:
        return f"mod({self.dividend}, {self.divisor})"


class Extreme(Atom):
    """The greater (sign 1) or the lesser (sign -1) of two values."""

    __slots__ = ("a", "b", "sign")

    def __init__(self, sign: int, a: Poly, b: Poly) -> None:
        pick = max if sign > 0 else min
        bounds = pick(a.range[0], b.range[0]), pick(a.range[1], b.range[1])
        super().__init__(level_of(max(a.top, b.top)), bounds)
        self.sign, self.a, self.b = sign, a, b

    def operands(self) -> tuple[Poly, ...]:
        return self.a, self.b

    def __repr__(self) -> str:
        return f"{'max' if self.sign > 0 else 'min'}({self.a}, {self.b})"


def arms(atom: Atom) -> tuple[Formula, Poly, Poly] | None:
    """An atom that picks one of two values, as `(condition, then, otherwise)`."""
    if isinstance(atom, Choice):
        return atom.condition, atom.then, atom.otherwise
    if isinstance(atom, Extreme):
        return at_most(0, (atom.a - atom.b) * atom.sign), atom.a, atom.b
    return None


_atoms: dict[tuple[object, ...], Poly] = arena.table({})


def _interned(kind: Callable[..., Atom], *parts: object) -> Poly:
    key = (kind, *parts)
    found = _atoms.get(key)
    if found is None:
        found = _atoms[key] = kind(*parts).poly
    return found


def extreme(sign: int, a: Poly, b: Poly) -> Poly:
    difference = (a - b) * sign
    for low, high in (difference.range, _unrounded(difference).range):
        if low >= 0 or high <= 0:
            return a if low >= 0 else b
    for table, limit in ((a, b.value), (b, a.value)):
        if limit is not None and is_table(table):
            return map_table(table, partial(max if sign > 0 else min, limit))
    return _interned(Extreme, sign, *sorted((a, b), key=hash))


def _unrounded(poly: Poly) -> Poly:
    """d*(a / d) == a - a % d, for a constant d >= 1."""
    atom = ATOMS.get(poly.top)
    if not isinstance(atom, Quotient) or not atom.divisor.value:
        return poly
    coefficient, degree, rest = poly.split(atom.id)
    times = coefficient.exact_quotient(atom.divisor) if degree == 1 else None
    if times is None or (rest + times * atom.dividend).top:
        return poly
    return rest + times * (atom.dividend - modulo(atom.dividend, atom.divisor))


def maximum(a: Poly | int, b: Poly | int) -> Poly:
    return extreme(1, as_poly(a), as_poly(b))


def minimum(a: Poly | int, b: Poly | int) -> Poly:
    return extreme(-1, as_poly(a), as_poly(b))


def choose(condition: Formula, then: Poly | int, otherwise: Poly | int) -> Poly:
    then, otherwise = as_poly(then), as_poly(otherwise)
    if condition is TRUE or condition is FALSE or then is otherwise:
        return otherwise if condition is FALSE else then
    then, otherwise = _arm_given(then, condition), _arm_given(otherwise, ~condition)
    if then is otherwise:
        return then
    if isinstance(condition, Comparison) and condition.relation == ">=":
        # The arms are equal where the condition turns, so it picks the greater or the lesser.
        difference = then - otherwise
        for sign in (1, -1):
            if condition in (at_most(0, difference * sign), at_most(1, difference * sign)):
                return extreme(sign, then, otherwise)
    if (residue := _last_piece(condition, then, otherwise)) is not None:
        return residue
    shared = {m: c for m, c in then.terms.items() if m and otherwise.terms.get(m) == c}
    if shared:
        common = polynomial({**shared, (): otherwise.offset} if otherwise.offset else shared)
        return common + choose(condition, then - common, otherwise - common)
    if (~condition).serial < condition.serial:
        condition, then, otherwise = ~condition, otherwise, then
    return _interned(Choice, condition, then, otherwise)


def _last_piece(condition: Formula, then: Poly, otherwise: Poly) -> Poly | None:
    """(d if a % d == 0 else a % d) == (a - 1) % d + 1, for d >= 1. It is the length of a residue tile."""
    rest = ATOMS.get(condition.top)
    if not isinstance(rest, Remainder) or rest.divisor.range[0] < 1:
        return None
    is_whole = comparison("==", rest.poly), comparison(">=", -rest.poly)
    if ~condition in is_whole:
        then, otherwise = otherwise, then
    elif condition not in is_whole:
        return None
    times = (then - otherwise).exact_quotient(rest.divisor - rest.poly)
    return times and otherwise + times * (modulo(rest.dividend - 1, rest.divisor) + 1 - rest.poly)


def _arm_given(arm: Poly, condition: Formula) -> Poly:
    atom = arm.atom
    if isinstance(atom, Choice) and atom.condition in (condition, ~condition):
        return atom.then if atom.condition is condition else atom.otherwise
    return arm


def map_table(table: Poly, change: Callable[[int], Poly | int]) -> Poly:
    """Apply `change` to each constant that a table can pick."""
    done: dict[Poly, Poly] = {}

    def visit(part: Poly) -> Poly:
        if part not in done:
            if part.value is not None:
                done[part] = as_poly(change(part.value))
            else:
                condition, then, otherwise = table_arms(part)
                done[part] = choose(condition, visit(then), visit(otherwise))
        return done[part]

    return visit(table)


def without_remainders(poly: Poly, modulus: int) -> Poly:
    """A polynomial congruent to `poly`, with the remainders dropped that make no difference to that."""
    for atom in poly.atoms():
        if isinstance(atom, Remainder) and atom.divisor.value is not None:
            coefficient, degree, rest = poly.split(atom.id)
            step = gcd(*coefficient.terms.values()) * atom.divisor.value
            if degree == 1 and step % modulus == 0:
                return without_remainders(coefficient * atom.dividend + rest, modulus)
    return poly


@arena.memoised
def multiple_in(atom: Atom) -> int:
    """A number that divides every value of the atom."""
    cases = arms(atom)
    return gcd(*map(common_multiple, cases[1:])) if cases else 1


def common_multiple(poly: Poly) -> int:
    """A number that divides every value of the polynomial; 0 for zero."""
    return gcd(*(c * prod(multiple_in(ATOMS[factor]) for factor in m) for m, c in poly.terms.items()))


def _without_multiples(poly: Poly, modulus: int) -> Poly:
    kept = {m: c for m, c in poly.terms.items() if c * prod(multiple_in(ATOMS[f]) for f in m) % modulus}
    return poly if len(kept) == len(poly.terms) else polynomial(kept)


def _reduce(dividend: Poly, divisor: Poly) -> tuple[Poly, Poly, Poly, Poly, int]:
    """Return `(whole, p, q, scale, rest)`: `dividend = whole * divisor + scale * p + rest`,
    `divisor = scale * q` and `0 <= rest < scale`."""
    whole, remaining = dividend.divide(divisor)
    if divisor.value is not None:
        carry = remaining.offset // divisor.value
        whole, remaining = whole + carry, remaining - carry * divisor.value
    elif len(remaining.terms) >= len(dividend.terms):
        whole, remaining = ZERO, dividend
    factor = gcd(remaining.content(), *divisor.terms.values())
    rest = remaining.offset % factor
    remaining, divisor = remaining.floor_scaled(factor), divisor.floor_scaled(factor)
    scale = constant(factor)
    for atom_id in divisor.common_factor():
        atom = ATOMS[atom_id]
        smaller = remaining.exact_quotient(atom.poly) if atom.range[0] >= 0 else None
        if smaller is not None:
            remaining, divisor, scale = smaller, divisor.divide(atom.poly)[0], scale * atom.poly
    return whole, remaining, divisor, scale, rest


def divide(dividend: Poly | int, divisor: Poly | int) -> Poly:
    dividend, divisor = as_poly(dividend), as_poly(divisor)
    if divisor.range[1] < 1:
        return ZERO
    if divisor.value is not None and is_table(dividend):
        return map_table(dividend, lambda value: value // divisor.offset)
    if dividend.value is not None and is_table(divisor):
        return map_table(divisor, lambda value: dividend.offset // value if value > 0 else 0)
    whole, p, q, _, _ = _reduce(dividend, divisor)
    if q is ONE:
        return whole + p
    low, high = quotient_range(p.range, (max(q.range[0], 1), q.range[1]))
    return whole + (low if low == high else _interned(Quotient, p, q))


def modulo(dividend: Poly | int, divisor: Poly | int) -> Poly:
    dividend, divisor = as_poly(dividend), as_poly(divisor)
    if divisor.range[1] < 1:
        return ZERO
    if divisor.value is not None:
        if is_table(dividend):
            return map_table(dividend, lambda value: value % divisor.offset)
        low, high = quotient_range(dividend.range, divisor.range)
        if low == high:
            return dividend - divisor * low
        dividend = _without_multiples(without_remainders(dividend, divisor.value), divisor.value)
    elif isinstance(inner := dividend.atom, Remainder) and inner.divisor.exact_quotient(divisor):
        return modulo(inner.dividend, divisor)
    if (same := _signed_remainder_of(dividend, divisor)) is not None:
        return modulo(same, divisor)
    _, p, q, scale, rest = _reduce(dividend, divisor)
    if q is ONE:
        return constant(rest)
    low, high = quotient_range(p.range, (max(q.range[0], 1), q.range[1]))
    return scale * (p - q * low if low == high else _interned(Remainder, p, q)) + rest


def _signed_remainder_of(dividend: Poly, divisor: Poly) -> Poly | None:
    """`x`, where the dividend is C's `x % divisor` and a multiple of the divisor."""
    for atom in dividend.atoms():
        if isinstance(atom, Choice) and (dividend - atom.poly).exact_quotient(divisor):
            for up, down in ((atom.then, atom.otherwise), (atom.otherwise, atom.then)):
                a, b = up.atom, (-down).atom
                if not isinstance(a, Remainder) or not isinstance(b, Remainder):
                    continue
                if a.divisor is b.divisor is divisor and (a.dividend + b.dividend).exact_quotient(divisor):
                    return a.dividend
    return None


def from_residues(atom: Remainder) -> Poly:
    """The same remainder by a constant, with each factor of a product first reduced by it."""
    products = {factor for monomial in atom.dividend.terms if len(monomial) > 1 for factor in monomial}
    small = atom.dividend.replace(lambda x: modulo(x.poly, atom.divisor) if x.id in products else x.poly)
    return _interned(Remainder, small, atom.divisor)


def ceiling_divide(dividend: Poly | int, divisor: Poly | int) -> Poly:
    return divide(as_poly(dividend) + divisor - 1, divisor)


def recombine(poly: Poly) -> Poly:
    """Give one form to the ways of writing a remainder, a dividend and a rounded-up quotient.

    Every division among the factors must have a positive divisor.
    """
    if len(poly.terms) < 2:
        return poly
    for atom in poly.atoms():
        if isinstance(atom, Quotient):
            rewritten = _recombine_quotient(poly, atom)
            if rewritten is not poly:
                return recombine(rewritten)
    return poly


def _recombine_quotient(poly: Poly, atom: Quotient) -> Poly:
    coefficient, degree, rest = poly.split(atom.id)
    if degree != 1:
        return poly
    remainder = _interned(Remainder, atom.dividend, atom.divisor)
    if (
        isinstance(inner := atom.dividend.atom, Remainder)
        and atom.divisor.top
        and remainder.top not in rest.atom_ids()
    ):
        remainder = modulo(inner.poly, atom.divisor)  # as `%` spells the lowest digit
    multiple = coefficient.exact_quotient(atom.divisor)
    if multiple is not None:
        rewritten = rest + multiple * (atom.dividend - remainder)
        if len(rewritten.terms) < len(poly.terms) or rest.split(remainder.top)[:2] == (multiple, 1):
            return rewritten
    for other in rest.atoms():
        if isinstance(other, Choice) and {other.then, other.otherwise} == {ZERO, ONE}:
            is_set = other.condition if other.then is ONE else ~other.condition
            inexact = is_set in (comparison("!=", remainder), comparison(">=", remainder - 1))
            if inexact and rest.split(other.id)[:2] == (coefficient, 1):
                rounded_up = ceiling_divide(atom.dividend, atom.divisor)
                return rest + coefficient * (rounded_up - other.poly)
    return poly
