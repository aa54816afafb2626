"""Writes clauses as C++ in which no operation can overflow, with no more casts than that takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from verifier.decide.path import PathCondition
from verifier.repair.elimination import without_quotients
from verifier.repair.powers import exponent_of
from verifier.repair.separation import Clause
from verifier.repair.shapes import ProductShape, Shape, SumShape, shape_of, sides
from verifier.repair.sizes import IntegerType, Spellings
from verifier.terms.atoms import Division, Quotient, Variable, divide, modulo
from verifier.terms.formulas import Comparison, Formula, any_of, at_most
from verifier.terms.polynomial import Atom, Poly, Range, constant
from verifier.terms.traversal import Model, atoms_in, contained
from verifier.trace.values import limits

_SUM, _PRODUCT, _PRIMARY = range(3)
_NAMED = {2**31 - 1: "INT32_MAX", 2**32 - 1: "UINT32_MAX", 2**63 - 1: "INT64_MAX"}


class Unwritable(Exception):
    """No type holds some step of it."""


_INT, _INT64, _UINT64, _INT128 = (
    IntegerType(32, False),
    IntegerType(64, False),
    IntegerType(64, True),
    IntegerType(128, False),
)


@dataclass(frozen=True)
class _CppText:
    text: str
    value: Poly
    range: Range
    type: IntegerType
    binding: int = _PRIMARY

    def bound(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def write_clauses(clauses: Sequence[Clause], known: PathCondition, sizes: Spellings) -> list[str]:
    """Each clause may rely on those before it, and on what is `known`."""
    texts = []
    for clause in clauses:
        texts.append(" || ".join(_CppWriter(known, sizes).literal(each, len(clause) > 1) for each in clause))
        known = known.branch(any_of(clause))
    return texts


class _CppWriter:
    def __init__(self, known: PathCondition, sizes: Spellings) -> None:
        self._known, self._sizes = known, sizes
        self._widths = [_INT64, _UINT64]

    def literal(self, literal: Formula, has_siblings: bool) -> str:
        if isinstance(literal, Comparison):
            tests = [*self._tests(preconditions(literal)), self._named(literal) or self._comparison(literal)]
        else:
            (size,) = contained(literal)
            text = self._atom(size).text
            tests = [*self._tests([at_most(1, size.poly)]), f"({text} & ({text} - 1)) == 0"]
        if len(tests) == 1:
            return tests[0]
        both = " && ".join(f"({test})" if "||" in test else test for test in tests)
        return f"({both})" if has_siblings else both

    def _tests(self, needs: Iterable[Formula]) -> Iterator[str]:
        for need in needs:
            if isinstance(need, Comparison) and not self._known.proves(need):
                yield self._comparison(need)
                self._known = self._known.branch(need)

    def _named(self, literal: Comparison) -> str | None:
        """A test of a bool, or of an enum against one of its enumerators."""
        atom = literal.varying.atom or (-literal.varying).atom
        if not isinstance(atom, Variable):
            return None
        size = self._sizes[atom]
        if size.is_bool:
            return size.text if Model({atom: 1}).holds(literal) else f"!{size.text}"
        name = size.enumerators.get(-literal.poly.offset)
        return f"{size.text} {literal.relation} {name}" if name and literal.relation != ">=" else None

    def _comparison(self, literal: Comparison) -> str:
        left, operator, right = sides(literal)
        with suppress(Unwritable):
            return self._compare(self._poly(left), operator, self._poly(right))
        with suppress(Unwritable):
            return self._by_factors(left, operator, right)
        with suppress(Unwritable):
            return self._by_division(left, operator, right)
        self._widths.append(_INT128)
        return self._compare(self._poly(left), operator, self._poly(right))

    def _by_factors(self, left: Poly, operator: str, right: Poly) -> str:
        """A product of positive factors is over 1 where one of them is."""
        shape = shape_of(left)
        if (operator, right.value) != (">", 1) or not isinstance(shape, ProductShape):
            raise Unwritable
        factors = [self._shape(factor) for factor in shape.factors]
        tests = [at_most(2, factor.value) for factor in factors]
        tests = [without_quotients(test) if isinstance(test, Comparison) else test for test in tests]
        plain = [test for test in tests if isinstance(test, Comparison)]
        if len(plain) < len(tests) or any(factor.range[0] < 1 for factor in factors):
            raise Unwritable
        return " || ".join(map(self._comparison, plain))

    def _by_division(self, left: Poly, operator: str, right: Poly) -> str:
        """`a * b <= limit` as `a <= limit / b`, which is the same for a positive b."""
        shape = shape_of(left)
        if operator != "<=" or right.value is None or right.value < 0 or not isinstance(shape, ProductShape):
            raise Unwritable
        first, *divisors = sorted(map(self._shape, shape.factors), key=lambda code: code.range[0] >= 1)
        if any(code.range[0] < 1 for code in divisors):
            raise Unwritable
        return self._compare(first, "<=", reduce(self._quotient, divisors, self._poly(right)))

    def _compare(self, a: _CppText, operator: str, b: _CppText) -> str:
        a, b, _ = self._widened(a, b, a.range)
        return f"{a.text} {operator} {b.text}"

    def _poly(self, poly: Poly) -> _CppText:
        return self._shape(shape_of(poly))

    def _shape(self, shape: Shape) -> _CppText:
        if isinstance(shape, int):
            return _number(shape)
        if isinstance(shape, ProductShape):
            return reduce(self._product, map(self._shape, shape.factors))
        if isinstance(shape, SumShape):
            code, *added = map(self._shape, shape.added or (0,))
            for operator, parts in (("+", added), ("-", map(self._shape, shape.subtracted))):
                for part in parts:
                    value = code.value + part.value if operator == "+" else code.value - part.value
                    code = self._operation(code, operator, part, value)
            return code
        return self._atom(shape)

    def _atom(self, atom: Atom) -> _CppText:
        if isinstance(atom, Variable):
            size = self._sizes[atom]
            type = max(size.type, _INT)
            text = f"{type}({size.text})" if size.enumerators else size.text
            return _CppText(text, atom.poly, self._range(atom.poly), type)
        if exponent := exponent_of(atom):
            type = _INT if _INT.holds(atom.range) else _INT64 if _INT64.holds(atom.range) else _UINT64
            one = {_INT: "1", _INT64: "1LL", _UINT64: "1ULL"}[type]
            return _CppText(f"({one} << {self._atom(exponent).text})", atom.poly, atom.range, type)
        assert isinstance(atom, Division)
        dividend, divisor = self._poly(atom.dividend), self._poly(atom.divisor)
        if isinstance(atom, Quotient):
            return self._quotient(dividend, divisor)
        return self._operation(dividend, "%", divisor, modulo(dividend.value, divisor.value))

    def _product(self, a: _CppText, b: _CppText) -> _CppText:
        return self._operation(a, "*", b, a.value * b.value)

    def _quotient(self, a: _CppText, b: _CppText) -> _CppText:
        return self._operation(a, "/", b, divide(a.value, b.value))

    def _operation(self, a: _CppText, operator: str, b: _CppText, value: Poly) -> _CppText:
        bounds = self._range(value)
        if operator == "*":  # multiplied out, a factor such as `n - 1` loses its range
            corners = [x * y for x in a.range for y in b.range]
            bounds = max(bounds[0], min(corners)), min(bounds[1], max(corners))
        elif operator == "+":
            bounds = max(bounds[0], a.range[0] + b.range[0]), min(bounds[1], a.range[1] + b.range[1])
        a, b, type = self._widened(a, b, bounds)
        binding = _SUM if operator in "+-" else _PRODUCT
        return _CppText(f"{a.bound(binding)} {operator} {b.bound(binding + 1)}", value, bounds, type, binding)

    def _widened(self, a: _CppText, b: _CppText, result: Range) -> tuple[_CppText, _CppText, IntegerType]:
        common = max(a.type, b.type)
        for type in (common, *(each for each in self._widths if each > common)):
            if type.holds(a.range, b.range, result):
                if type == common:
                    return a, b, type
                return replace(a, text=f"{type}({a.text})", type=type, binding=_PRIMARY), b, type
        raise Unwritable

    def _range(self, poly: Poly) -> Range:
        low, high = self._known.range(poly)
        for floor in (1, 0):
            if low < floor and self._known.proves(at_most(floor, poly)):
                low = floor
        if high > _INT64_MAX and self._known.proves(at_most(poly, _INT64_MAX)):
            high = _INT64_MAX
        return low, high


_INT64_MAX = limits(64, True)[1]


def preconditions(literal: Comparison) -> Iterator[Formula]:
    """Divisors are positive, and a shift stays within its table."""
    for atom in literal.poly.atoms():
        if exponent := exponent_of(atom):
            least, most = (each.bit_length() - 1 for each in atom.range)
            yield from (at_most(least, exponent.poly), at_most(exponent.poly, most))
    yield from (at_most(1, atom.divisor) for atom in atoms_in([literal]) if isinstance(atom, Division))


def _number(value: int) -> _CppText:
    type = next((each for each in (_INT, _INT64, _UINT64) if each.holds((value, abs(value)))), None)
    if type is None:
        raise Unwritable
    text = str(value) + "ULL" * (type == _UINT64)
    if value in _NAMED:
        text, type = _NAMED[value], IntegerType(32, True) if value == 2**32 - 1 else type
    elif value >= 1 << 20 and value.bit_count() == 1 and type != _UINT64:
        text = f"(1{'LL' * (type == _INT64)} << {value.bit_length() - 1})"
    return _CppText(text, constant(value), (value, value), type)
