"""Turns a condition on the entry's result into the form that harness/conditions.h evaluates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from verifier.spec import Expression, evaluate
from verifier.spec.fold import Fold, SyntaxTree, names_in

_FORMS = {
    "<": "{0} {1} <",
    ">": "{1} {0} <",
    "<=": "{1} {0} < 0 ==",
    ">=": "{0} {1} < 0 ==",
    "==": "{0} {1} ==",
    "!=": "{0} {1} == 0 ==",
    "neg": "0 {0} -",
    "pos": "0 {0} +",
    "abs": "{0} 0 {0} - max",
    "cdiv": "0 0 {0} - {1} // -",
}


def postfix(expression: Expression, names: Mapping[str, int]) -> str:
    """Every part that does not read `result` is evaluated here, with unbounded integers."""
    return _PostfixWriter(expression, names).fold(expression.tree)


class _PostfixWriter(Fold[str]):
    def __init__(self, whole: Expression, names: Mapping[str, int]) -> None:
        self._whole, self._names = whole, names

    def fold(self, tree: SyntaxTree) -> str:
        if "result" in names_in(tree):
            return super().fold(tree)
        try:
            return self.constant(evaluate(replace(self._whole, tree=tree), self._names))
        except ZeroDivisionError:
            return "undefined"

    def constant(self, value: int) -> str:
        return str(value) if value >= 0 else f"0 {-value} -"

    def name(self, name: str) -> str:
        return name

    def apply(self, operator: str, operands: Sequence[SyntaxTree]) -> str:
        texts = map(self.fold, operands)
        if operator in _FORMS:
            return _FORMS[operator].format(*texts)
        return reduce(lambda a, b: f"{a} {b} {operator}", texts)

    def compare(self, relations: Sequence[str], operands: Sequence[SyntaxTree]) -> str:
        pairs = zip(relations, pairwise(map(self.fold, operands)), strict=True)
        return _joined([_FORMS[relation].format(*pair) for relation, pair in pairs], True)

    def connect(self, is_and: bool, operands: Sequence[SyntaxTree]) -> str:
        return _joined(list(map(self.fold, operands)), is_and)

    def negate(self, operand: SyntaxTree) -> str:
        return f"{self.fold(operand)} 0 =="

    def choose(self, test: SyntaxTree, body: SyntaxTree, other: SyntaxTree) -> str:
        return f"{self.fold(test)} {self.fold(body)} {self.fold(other)} ?"


def _joined(conditions: list[str], needs_all: bool) -> str:
    """A later condition may be undefined where an earlier one has settled the answer."""
    text = "1" if needs_all else "0"
    for condition in reversed(conditions):
        text = f"{condition} {text} 0 ?" if needs_all else f"{condition} 1 {text} ?"
    return text
