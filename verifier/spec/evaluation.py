"""Evaluates expressions at concrete sizes, and bounds how large their values can grow."""

import ast
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress

from verifier.errors import nearest
from verifier.spec.expressions import error_in, name_of, names_in
from verifier.spec.limits import MAX_EXPONENT, MAX_VALUE_BITS
from verifier.spec.model import Expression, Instance, Spec

_SIZE_BITS = 64


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ZeroDivisionError("a negative exponent has no integer result")
    if (abs(base).bit_length() - 1) * exponent > MAX_VALUE_BITS:
        raise OverflowError
    return int(base**exponent)


_OPERATORS: dict[type[ast.AST], Callable[..., int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., int]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "cdiv": lambda a, b: -(-a // b),
}


def evaluate(expression: Expression, names: Mapping[str, int]) -> int:
    """Return the value, with conditions as 1 or 0. Raise ZeroDivisionError where there is none."""
    try:
        return int(_value(expression.tree, names))
    except OverflowError:
        raise error_in(expression, f"the value passes the limit of {MAX_VALUE_BITS} bits") from None
    except KeyError as error:
        raise error_in(expression, f"unknown name '{error.args[0]}'{nearest(error.args[0], names)}") from None


class _Bindings(dict[str, int]):
    """Values by name. Reading a `let` that is undefined is undefined in its turn."""

    def __init__(self, values: Mapping[str, int], lets: Mapping[str, Expression]) -> None:
        super().__init__(values)
        self._lets = lets

    def __missing__(self, name: str) -> int:
        raise ZeroDivisionError(f"'{name}' is undefined") if name in self._lets else KeyError(name)


def integer_macros(spec: Spec, instance: Instance) -> dict[str, int]:
    return {name: value for name, value in {**spec.defines, **instance}.items() if isinstance(value, int)}


def bind(spec: Spec, instance: Instance, witness: Mapping[str, int]) -> dict[str, int]:
    """Return the integer defines and matrix values, the witness, and each `let` that is defined there."""
    names = _Bindings({**integer_macros(spec, instance), **witness}, spec.let)
    for name, expression in spec.let.items():
        with suppress(ArithmeticError, KeyError):
            names[name] = int(_value(expression.tree, names))
    return names


def _value(node: ast.expr, names: Mapping[str, int]) -> int:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.Name() | ast.Attribute():
            return names[name_of(node)]
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_value(left, names), _value(right, names))
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](_value(operand, names))
        case ast.BoolOp(op, values):
            return (all if isinstance(op, ast.And) else any)(_value(value, names) for value in values)
        case ast.IfExp(test, body, other):
            return _value(body if _value(test, names) else other, names)
        case ast.Call(ast.Name(id=function), arguments):
            return _FUNCTIONS[function](*(_value(argument, names) for argument in arguments))
        case ast.Compare(first, comparisons, rest):
            previous = _value(first, names)
            for comparison, operand in zip(comparisons, rest, strict=True):
                if not _OPERATORS[type(comparison)](previous, previous := _value(operand, names)):
                    return False
            return True
    raise AssertionError(f"{ast.dump(node)} is not spec syntax")


class Growth:
    """Refuses expressions whose values would be too large to compute with, through `let` names too."""

    def __init__(self, constants: Mapping[str, int]) -> None:
        self._constants = dict(constants)
        self._bits: dict[str, int] = {}

    def define(self, name: str, expression: Expression) -> None:
        self._bits[name] = self.check(expression)
        if (value := self._constant(expression.tree)) is not None:
            self._constants[name] = value

    def check(self, expression: Expression) -> int:
        return self._bits_of(expression.tree, expression)

    def _constant(self, node: ast.expr) -> int | None:
        if all(name in self._constants for name in names_in(node)):
            with suppress(ZeroDivisionError):
                return int(_value(node, self._constants))
        return None

    def _bits_of(self, node: ast.expr, whole: Expression) -> int:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            bits = node.value.bit_length()
        elif isinstance(node, ast.Name | ast.Attribute):
            name = name_of(node)
            constant = self._constants.get(name)
            bits = self._bits.get(name, _SIZE_BITS) if constant is None else constant.bit_length()
        else:
            children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
            parts = [self._bits_of(child, whole) for child in children if isinstance(child, ast.expr)]
            match node:
                case ast.BinOp(op=ast.Pow()):
                    bits = parts[0] * self._exponent(node.right, whole)
                case ast.BinOp(op=ast.Mult()):
                    bits = sum(parts)
                case _:
                    bits = max(parts) + isinstance(node, ast.BinOp)
        if bits > MAX_VALUE_BITS:
            raise error_in(whole, f"the value could pass the limit of {MAX_VALUE_BITS} bits")
        return bits

    def _exponent(self, node: ast.expr, whole: Expression) -> int:
        exponent = self._constant(node)
        if exponent is None:
            return _SIZE_BITS
        if not 0 <= exponent <= MAX_EXPONENT:
            raise error_in(whole, f"an exponent must be from 0 to {MAX_EXPONENT}")
        return exponent
