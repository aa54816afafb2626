"""Writes formulas as SMT-LIB over the integers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from verifier.decide import tuning
from verifier.terms.atoms import Application, Extreme, FunctionSymbol, Quotient, Remainder, Variable
from verifier.terms.formulas import TRUE, Choice, Comparison, Connective, Formula
from verifier.terms.polynomial import ATOMS, Atom, Poly


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _applied(operator: str, operands: list[str], empty: str) -> str:
    return f"({operator} {' '.join(operands)})" if len(operands) > 1 else operands[0] if operands else empty


class Script:
    """Declares each atom once, with what defines it. Names count up, so equal problems read the same."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[Atom, str] = {}
        self._formulas: dict[Formula, str] = {}
        self._polys: dict[Poly, str] = {}
        self._calls: dict[FunctionSymbol, list[Application]] = defaultdict(list)

    def require(self, formulas: Iterable[Formula]) -> Script:
        for formula in formulas:
            self._assert(self.formula(formula))
        return self

    def text(self) -> str:
        return "\n".join(self.lines)

    def _assert(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def formula(self, formula: Formula) -> str:
        found = self._formulas.get(formula)
        if found is None:
            if isinstance(formula, Comparison):
                poly = formula.poly
                operator = {">=": ">=", "==": "=", "!=": "distinct"}[formula.relation]
                found = f"({operator} {self.poly(formula.varying)} {number(-poly.offset)})"
            else:
                assert isinstance(formula, Connective)
                parts = [self.formula(part) for part in formula.parts]
                found = _applied(*(("and", parts, "true") if formula.is_and else ("or", parts, "false")))
                if len(found) > 200:
                    name = f"condition{len(self._formulas)}"
                    self.lines.append(f"(define-fun {name} () Bool {found})")
                    found = name
            self._formulas[formula] = found
        return found

    def poly(self, poly: Poly) -> str:
        if poly not in self._polys:
            self._polys[poly] = self._sum(poly)
        return self._polys[poly]

    def _sum(self, poly: Poly) -> str:
        terms = []
        for monomial, coefficient in sorted(poly.terms.items()):
            factors = [self.atom(ATOMS[factor]) for factor in reversed(monomial)]
            terms.append(_applied("*", factors if coefficient == 1 else [number(coefficient), *factors], "1"))
        return _applied("+", terms, "0")

    def atom(self, atom: Atom) -> str:
        if atom not in self.names:
            if isinstance(atom, Remainder):
                self.poly(atom.quotient)
            for operand in atom.operands():
                self.poly(operand)
            label = atom.name if isinstance(atom, Variable) else type(atom).__name__.lower()
            label = "".join(c if c.isascii() and c.isalnum() else "_" for c in label).lstrip("0123456789")
            name = self.names[atom] = f"{label}!{len(self.names)}"
            self.lines.append(f"(declare-const {name} Int)")
            self._define(atom, name)
        return self.names[atom]

    def _define(self, atom: Atom, name: str) -> None:
        if isinstance(atom, Choice):
            condition = self.formula(atom.condition)
            self._assert(f"(= {name} (ite {condition} {self.poly(atom.then)} {self.poly(atom.otherwise)}))")
        elif isinstance(atom, Extreme):
            a, b = self.poly(atom.a), self.poly(atom.b)
            self._assert(f"(= {name} (ite ({'>=' if atom.sign > 0 else '<='} {a} {b}) {a} {b}))")
        elif isinstance(atom, Quotient):
            q = self.poly(atom.divisor)
            rest = f"(- {self.poly(atom.dividend)} (* {q} {name}))"
            self._if_positive(atom.divisor, name, f"(and (<= 0 {rest}) (< {rest} {q}))")
        elif isinstance(atom, Remainder):
            p, q = self.poly(atom.dividend), self.poly(atom.divisor)
            self._if_positive(atom.divisor, name, f"(= {p} (+ (* {q} {self.poly(atom.quotient)}) {name}))")
        else:
            self._assert(f"(<= {number(atom.range[0])} {name} {number(atom.range[1])})")
            if isinstance(atom, Application):
                self._define_call(atom, name)

    def _if_positive(self, divisor: Poly, name: str, definition: str) -> None:
        if divisor.range[0] < 1:
            definition = f"(ite (> {self.poly(divisor)} 0) {definition} (= {name} 0))"
        self._assert(definition)

    def _define_call(self, atom: Application, name: str) -> None:
        for other in self._calls[atom.function][-tuning.MAX_RELATED_CALLS :]:
            pairs = list(zip(atom.arguments, other.arguments, strict=True))
            if not any(a is not b and a - a.offset is b - b.offset for a, b in pairs):
                same = [f"(= {self.poly(a)} {self.poly(b)})" for a, b in pairs if a is not b]
                self._assert(f"(=> {_applied('and', same, 'true')} (= {name} {self.names[other]}))")
        self._calls[atom.function].append(atom)
        if (law := atom.law()) is not TRUE:
            self._assert(self.formula(law))


def standalone(facts: Iterable[Formula], goal: Formula, title: str) -> str:
    """A file that is unsatisfiable when the facts imply the goal."""
    heading = "".join(f"; {line}\n" for line in title.splitlines())
    return f"{heading}(set-logic QF_NIA)\n{Script().require([*facts, ~goal]).text()}\n(check-sat)\n"
