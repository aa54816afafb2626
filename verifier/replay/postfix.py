"""Turns a condition on the entry's result into the form that harness/conditions.h evaluates."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from verifier.spec import Expression, evaluate
from verifier.spec.expressions import names_in

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
_COMPARISONS = {
    ast.Lt: "{0} {1} <",
    ast.Gt: "{1} {0} <",
    ast.LtE: "{1} {0} < 0 ==",
    ast.GtE: "{0} {1} < 0 ==",
    ast.Eq: "{0} {1} ==",
    ast.NotEq: "{0} {1} == 0 ==",
}


def postfix(expression: Expression, names: Mapping[str, int]) -> str:
    """Every part that does not read `result` is evaluated here, with unbounded integers."""

    def convert(node: ast.expr) -> str:
        if "result" not in names_in(node):
            try:
                value = evaluate(replace(expression, tree=node), names)
            except ZeroDivisionError:
                return "undefined"
            return str(value) if value >= 0 else f"0 {-value} -"
        match node:
            case ast.BinOp(left, operator, right):
                return f"{convert(left)} {convert(right)} {_OPERATORS[type(operator)]}"
            case ast.UnaryOp(ast.Not(), operand):
                return f"{convert(operand)} 0 =="
            case ast.UnaryOp(operator, operand):
                return f"0 {convert(operand)} {'-' if isinstance(operator, ast.USub) else '+'}"
            case ast.BoolOp(operator, values):
                return _joined(list(map(convert, values)), isinstance(operator, ast.And))
            case ast.IfExp(test, body, other):
                return f"{convert(test)} {convert(body)} {convert(other)} ?"
            case ast.Compare(first, operators, rest):
                pairs = zip(operators, pairwise(map(convert, (first, *rest))), strict=True)
                return _joined([_COMPARISONS[type(operator)].format(*pair) for operator, pair in pairs], True)
            case ast.Call(ast.Name(id="abs"), [operand]):
                return f"{convert(operand)} 0 {convert(operand)} - max"
            case ast.Call(ast.Name(id="cdiv"), [a, b]):
                return f"0 0 {convert(a)} - {convert(b)} // -"
            case ast.Call(ast.Name(id=function), operands):
                return reduce(lambda a, b: f"{a} {b} {function}", map(convert, operands))
        return "result"

    return convert(expression.tree)


def _joined(conditions: list[str], needs_all: bool) -> str:
    """A later condition may be undefined where an earlier one has settled the answer."""
    text = "1" if needs_all else "0"
    for condition in reversed(conditions):
        text = f"{condition} {text} 0 ?" if needs_all else f"{condition} 1 {text} ?"
    return text
