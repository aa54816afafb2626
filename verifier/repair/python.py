"""Writes clauses as Python, whose integers cannot overflow."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.decide.path import PathCondition
from verifier.repair.cpp import preconditions
from verifier.repair.powers import exponent_of
from verifier.repair.separation import Clause
from verifier.repair.shapes import ProductShape, Shape, SumShape, shape_of, sides
from verifier.repair.sizes import Spellings
from verifier.terms.atoms import Division, Quotient, Variable
from verifier.terms.formulas import Comparison, Formula
from verifier.terms.traversal import Model, contained


def write_clauses(clauses: Sequence[Clause], known: PathCondition, sizes: Spellings) -> list[str]:
    return [" or ".join(_literal(each, known, sizes) for each in clause) for clause in clauses]


def conjunction(clauses: Sequence[str]) -> str:
    return " and ".join(f"({text})" if " or " in text and len(clauses) > 1 else text for text in clauses)


def _literal(literal: Formula, known: PathCondition, sizes: Spellings) -> str:
    if not isinstance(literal, Comparison):
        (size,) = contained(literal)
        text = _text(size, sizes)
        return f"{text} > 0 and triton.next_power_of_2({text}) == {text}"
    atom = literal.varying.atom or (-literal.varying).atom
    if isinstance(atom, Variable) and sizes[atom].is_bool:
        return f"{'not ' * (not Model({atom: 1}).holds(literal))}{sizes[atom].text}"
    needs = [x for x in preconditions(literal) if isinstance(x, Comparison) and not known.proves(x)]
    return " and ".join(
        f"{_text(shape_of(left), sizes)} {operator} {_text(shape_of(right), sizes)}"
        for left, operator, right in map(sides, [*needs, literal])
    )


def _text(shape: Shape, sizes: Spellings, is_factor: bool = False) -> str:
    if isinstance(shape, int):
        return _number(shape, is_factor)
    if isinstance(shape, Variable):
        return sizes[shape].text
    if isinstance(shape, ProductShape):
        return " * ".join(_text(each, sizes, True) for each in shape.factors)
    if isinstance(shape, SumShape):
        added = " + ".join(_text(each, sizes) for each in shape.added or (0,))
        text = " - ".join([added, *(_text(each, sizes, True) for each in shape.subtracted)])
    elif exponent := exponent_of(shape):
        return f"2 ** {sizes[exponent].text}"
    else:
        assert isinstance(shape, Division)
        dividend, divisor = (_text(shape_of(each), sizes, True) for each in shape.operands())
        divisor = f"({divisor})" if isinstance(shape_of(shape.divisor), ProductShape) else divisor
        text = f"{dividend} {'//' if isinstance(shape, Quotient) else '%'} {divisor}"
    return f"({text})" if is_factor else text


def _number(value: int, is_factor: bool) -> str:
    if value >= 2**20 and value.bit_count() == 1:
        return f"2**{value.bit_length() - 1}"
    is_limit = value >= 2**20 and (value + 1).bit_count() == 1 and not is_factor
    return f"2**{value.bit_length()} - 1" if is_limit else str(value)
