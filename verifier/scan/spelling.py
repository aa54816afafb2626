"""Writes a term of sizes as a spec, C++ or Python would."""

from collections.abc import Callable

from verifier.terms.atoms import Division, Extreme, Quotient, Variable
from verifier.terms.formulas import Choice, Comparison, Connective, Formula
from verifier.terms.polynomial import ATOMS, Atom, Poly, constant
from verifier.terms.traversal import contained

_MANY_TERMS = 4  # from here on, a product of sums is written as one


def is_spellable(poly: Poly, names: Callable[[Variable], bool], with_cases: bool = False) -> bool:
    """Only a spec takes cases, such as those of C's division."""

    def is_known(atom: Atom) -> bool:
        is_case = with_cases and isinstance(atom, Choice) and isinstance(atom.condition, Comparison)
        return names(atom) if isinstance(atom, Variable) else is_case or isinstance(atom, Division | Extreme)

    return all(map(is_known, contained(poly)))


def spelled_condition(condition: Formula) -> str:
    """As a spec would have it."""
    if isinstance(condition, Comparison):
        right = constant(-condition.poly.offset)
        return (
            f"{spelled(condition.poly + right, _own_name)} {condition.relation} {spelled(right, _own_name)}"
        )
    assert isinstance(condition, Connective)
    parts = (
        spelled_condition(x) if isinstance(x, Comparison) else f"({spelled_condition(x)})"
        for x in condition.parts
    )
    return (" and " if condition.is_and else " or ").join(parts)


def _own_name(size: Variable) -> str:
    return size.name


def spelled(poly: Poly, name: Callable[[Variable], str], is_cpp: bool = False) -> str:
    def grouped(part: Poly) -> str:
        return whole(part) if isinstance(part.atom, Variable) or (part.value or 0) > 0 else f"({whole(part)})"

    def factor(atom: Atom, is_alone: bool) -> str:
        if isinstance(atom, Variable):
            return name(atom)
        if isinstance(atom, Extreme):
            function = "max" if atom.sign > 0 else "min"
            return f"{f'std::{function}<int64_t>' if is_cpp else function}({whole(atom.a)}, {whole(atom.b)})"
        if isinstance(atom, Choice) and isinstance(test := atom.condition, Comparison):
            return (
                f"({whole(atom.then)} if {whole(test.poly)} {test.relation} 0 else {whole(atom.otherwise)})"
            )
        assert isinstance(atom, Division)
        operator = ("/" if is_cpp else "//") if isinstance(atom, Quotient) else "%"
        text = f"{grouped(atom.dividend)} {operator} {grouped(atom.divisor)}"
        return text if is_alone else f"({text})"

    def whole(part: Poly) -> str:
        terms, is_negated = [], max(part.terms.values(), default=0) < 0  # `-a // b` is not `-(a // b)`
        for monomial, coefficient in part.terms.items():
            is_alone = len(monomial) == 1 and abs(coefficient) == 1 and not is_negated
            factors = sorted(factor(ATOMS[each], is_alone) for each in monomial)
            factors[:0] = [str(abs(coefficient))] if abs(coefficient) != 1 or not monomial else []
            terms.append((coefficient < 0, -len(monomial), " * ".join(factors)))
        text = " ".join(f"{'-' if is_negative else '+'} {term}" for is_negative, _, term in sorted(terms))
        return f"-{text[2:]}" if text.startswith("-") else text.removeprefix("+ ") or "0"

    has_cases = any(isinstance(each, Choice) for each in contained(poly))
    if has_cases or len(poly.terms) < _MANY_TERMS or len(parts := _factors(poly)) < 2:
        return whole(poly)
    return " * ".join(sorted(map(grouped, parts), key=lambda each: (each[0] == "(", each)))


def _factors(poly: Poly) -> list[Poly]:
    from verifier.repair.symbolic import from_sympy, to_sympy  # sympy is slow to import

    number, powers = to_sympy(poly).as_poly().factor_list()
    factors = [from_sympy(base.as_expr()) for base, power in powers for _ in range(power)]
    return [from_sympy(number)] * (number != 1) + factors
