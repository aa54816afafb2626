"""Writes formulas as SMT-LIB over bit-vectors, each term as narrow as its range allows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from verifier.terms.atoms import Application, Division, FunctionSymbol, Quotient, arms
from verifier.terms.formulas import Comparison, Formula, all_of, at_most, equal, implies
from verifier.terms.polynomial import ATOMS, Atom, Poly, Range, polynomial


class Word(NamedTuple):
    text: str
    bits: int
    signed: bool

    def resized(self, bits: int) -> str:
        """The same number modulo 2^bits."""
        if bits < self.bits:
            return f"((_ extract {bits - 1} 0) {self.text})"
        extend = "sign_extend" if self.signed else "zero_extend"
        return self.text if bits == self.bits else f"((_ {extend} {bits - self.bits}) {self.text})"


def _shape(*ranges: Range) -> tuple[int, bool]:
    low, high = min(each[0] for each in ranges), max(each[1] for each in ranges)
    if low >= 0:
        return max(high.bit_length(), 1), False
    return max((~low).bit_length(), max(high, 0).bit_length()) + 1, True


def _literal(value: int, bits: int) -> str:
    return f"(_ bv{value % (1 << bits)} {bits})"


def _applied(operator: str, operands: list[str], empty: str) -> str:
    return f"({operator} {' '.join(operands)})" if len(operands) > 1 else operands[0] if operands else empty


def bit_vector_script(formulas: Iterable[Formula]) -> str:
    script = _Script()
    for formula in formulas:
        script.require(formula)
    return "\n".join(script.lines)


class _Script:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._words: dict[Atom, Word] = {}
        self._formulas: dict[Formula, str] = {}
        self._calls: dict[FunctionSymbol, list[Application]] = defaultdict(list)

    def require(self, formula: Formula) -> None:
        self.lines.append(f"(assert {self._formula(formula)})")

    def _define(self, sort: str, text: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"(define-fun {name} () {sort} {text})")
        return name

    def _formula(self, formula: Formula) -> str:
        if formula not in self._formulas:
            if isinstance(formula, Comparison):
                left = polynomial({m: c for m, c in formula.poly.terms.items() if c > 0})
                right = left - formula.poly
                bits, signed = _shape(left.range, right.range)
                operator = {">=": "bvsge" if signed else "bvuge", "==": "=", "!=": "distinct"}
                text = f"({operator[formula.relation]} {self._poly(left, bits)} {self._poly(right, bits)})"
            else:
                operator, empty = ("and", "true") if formula.is_and else ("or", "false")
                text = _applied(operator, [self._formula(part) for part in formula.parts], empty)
            self._formulas[formula] = self._define("Bool", text)
        return self._formulas[formula]

    def _poly(self, poly: Poly, bits: int) -> str:
        terms = []
        for monomial, coefficient in sorted(poly.terms.items()):
            width, signed = _shape(polynomial({monomial: 1}).range)
            width = min(width, bits)
            factors = [self._atom(ATOMS[factor]).resized(width) for factor in reversed(monomial)]
            product = [Word(_applied("bvmul", factors, ""), width, signed).resized(bits)] if factors else []
            scale = [_literal(coefficient, bits)] if coefficient != 1 or not factors else []
            terms.append(_applied("bvmul", scale + product, ""))
        return _applied("bvadd", terms, _literal(0, bits))

    def _atom(self, atom: Atom) -> Word:
        if atom in self._words:
            return self._words[atom]
        bits, signed = _shape(atom.range)
        if cases := arms(atom):
            text = (
                f"(ite {self._formula(cases[0])} {self._poly(cases[1], bits)} {self._poly(cases[2], bits)})"
            )
        elif isinstance(atom, Division):
            is_positive = self._formula(at_most(1, atom.divisor))
            text = f"(ite {is_positive} {self._division(atom).resized(bits)} {_literal(0, bits)})"
        else:
            return self._input(atom, bits, signed)
        self._words[atom] = Word(self._define(f"(_ BitVec {bits})", text), bits, signed)
        return self._words[atom]

    def _division(self, atom: Division) -> Word:
        (low, high), most = atom.dividend.range, atom.divisor.range[1]
        bits, signed = _shape((low - most if low < 0 else low, high), (0, most))
        a, b = self._poly(atom.dividend, bits), self._poly(atom.divisor, bits)
        if isinstance(atom, Quotient):
            text = f"(bvsdiv (bvsub {a} (bvsmod {a} {b})) {b})" if signed else f"(bvudiv {a} {b})"
        else:
            text = f"({'bvsmod' if signed else 'bvurem'} {a} {b})"
        return Word(text, bits, signed)

    def _input(self, atom: Atom, bits: int, signed: bool) -> Word:
        name, order = f"v{len(self.lines)}", "bvsle" if signed else "bvule"
        low, high = (_literal(end, bits) for end in atom.range)
        self.lines.append(f"(declare-const {name} (_ BitVec {bits}))")
        self.lines.append(f"(assert (and ({order} {low} {name}) ({order} {name} {high})))")
        self._words[atom] = Word(name, bits, signed)
        if isinstance(atom, Application):
            self._calls[atom.function].append(atom)
            for other in self._calls[atom.function][:-1]:
                same = all_of(map(equal, atom.arguments, other.arguments))
                self.require(implies(same, equal(atom.poly, other.poly)))
            self.require(atom.law())
        return self._words[atom]
