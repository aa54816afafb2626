"""Evaluates expressions at concrete sizes, and bounds how large their values can grow."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from verifier.errors import nearest
from verifier.spec.expressions import error_in
from verifier.spec.fold import Fold, SyntaxTree, names_in
from verifier.spec.limits import MAX_EXPONENT, MAX_VALUE_BITS
from verifier.spec.model import Expression, Instance, Spec

_SIZE_BITS = 64


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ZeroDivisionError("a negative exponent has no integer result")
    if (abs(base).bit_length() - 1) * exponent > MAX_VALUE_BITS:
        raise OverflowError
    return int(base**exponent)


_OPERATORS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
    "neg": operator.neg,
    "pos": operator.pos,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "min": min,
    "max": max,
    "abs": abs,
    "cdiv": lambda a, b: -(-a // b),
}


def evaluate(expression: Expression, names: Mapping[str, int]) -> int:
    """Return the value, with conditions as 1 or 0. Raise ZeroDivisionError where there is none."""
    try:
        return int(_Evaluator(names).fold(expression.tree))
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
            names[name] = int(_Evaluator(names).fold(expression.tree))
    return names


class _Evaluator(Fold[int]):
    def __init__(self, names: Mapping[str, int]) -> None:
        self._names = names

    def constant(self, value: int) -> int:
        return value

    def name(self, name: str) -> int:
        return self._names[name]

    def apply(self, operator: str, operands: Sequence[SyntaxTree]) -> int:
        return _OPERATORS[operator](*map(self.fold, operands))

    def compare(self, relations: Sequence[str], operands: Sequence[SyntaxTree]) -> int:
        previous = self.fold(operands[0])
        for relation, operand in zip(relations, operands[1:], strict=True):
            if not _OPERATORS[relation](previous, previous := self.fold(operand)):
                return False
        return True

    def connect(self, is_and: bool, operands: Sequence[SyntaxTree]) -> int:
        return (all if is_and else any)(map(self.fold, operands))

    def negate(self, operand: SyntaxTree) -> int:
        return not self.fold(operand)

    def choose(self, test: SyntaxTree, body: SyntaxTree, other: SyntaxTree) -> int:
        return self.fold(body if self.fold(test) else other)


class Growth:
    """Refuses expressions whose values would be too large to compute with, through `let` names too."""

    def __init__(self, constants: Mapping[str, int]) -> None:
        self._constants = dict(constants)
        self._bits: dict[str, int] = {}

    def define(self, name: str, expression: Expression) -> None:
        self._bits[name] = self.check(expression)
        if (value := _constant(expression.tree, self._constants)) is not None:
            self._constants[name] = value

    def check(self, expression: Expression) -> int:
        return _BitCounter(expression, self._constants, self._bits).fold(expression.tree)


def _constant(tree: SyntaxTree, constants: Mapping[str, int]) -> int | None:
    if all(name in constants for name in names_in(tree)):
        with suppress(ZeroDivisionError):
            return int(_Evaluator(constants).fold(tree))
    return None


class _BitCounter(Fold[int]):
    """Bounds the bits of a value, and refuses an expression if any part of it could have too many."""

    def __init__(self, whole: Expression, constants: Mapping[str, int], bits: Mapping[str, int]) -> None:
        self._whole, self._constants, self._bits = whole, constants, bits

    def fold(self, tree: SyntaxTree) -> int:
        bits = super().fold(tree)
        if bits > MAX_VALUE_BITS:
            raise error_in(self._whole, f"the value could pass the limit of {MAX_VALUE_BITS} bits")
        return bits

    def constant(self, value: int) -> int:
        return value.bit_length()

    def name(self, name: str) -> int:
        constant = self._constants.get(name)
        return self._bits.get(name, _SIZE_BITS) if constant is None else constant.bit_length()

    def apply(self, operator: str, operands: Sequence[SyntaxTree]) -> int:
        parts = list(map(self.fold, operands))
        if operator == "**":
            return parts[0] * self._exponent(operands[1])
        return sum(parts) if operator == "*" else max(parts) + (operator in ("+", "-", "//", "%"))

    def compare(self, relations: Sequence[str], operands: Sequence[SyntaxTree]) -> int:
        return max(map(self.fold, operands))

    def connect(self, is_and: bool, operands: Sequence[SyntaxTree]) -> int:
        return max(map(self.fold, operands))

    def negate(self, operand: SyntaxTree) -> int:
        return self.fold(operand)

    def choose(self, test: SyntaxTree, body: SyntaxTree, other: SyntaxTree) -> int:
        return max(map(self.fold, (test, body, other)))

    def _exponent(self, tree: SyntaxTree) -> int:
        exponent = _constant(tree, self._constants)
        if exponent is None:
            return _SIZE_BITS
        if not 0 <= exponent <= MAX_EXPONENT:
            raise error_in(self._whole, f"an exponent must be from 0 to {MAX_EXPONENT}")
        return exponent
