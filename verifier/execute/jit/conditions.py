"""Evaluates the expression of an `#if`, in the preprocessor's 64-bit arithmetic."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from verifier.execute.instructions.arithmetic import integer_operation
from verifier.execute.machine import Machine
from verifier.execute.memory import pointers
from verifier.execute.memory.cells import as_integer
from verifier.execute.numbers import integers
from verifier.execute.numbers.wraps import branch_condition
from verifier.frontend.rtc.specialisation import NUMBER
from verifier.ir.types import IntType
from verifier.terms.formulas import Formula
from verifier.trace.values import Int, Value, canonical

_WORD = IntType(64, 8, 8)
_TOKEN = re.compile(
    rf"\(\s*\{{[^{{}}]*{NUMBER}\w+\s*\(\s*\d+\s*\)\s*;\s*\}}\s*\)|\w+|<<|>>|[<>=!]=|&&|\|\||\S"
)
_HOLE = re.compile(rf".*{NUMBER}\w+\s*\(\s*(\d+).*")
_LITERAL = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)([uUlL]*)")
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_BINDING = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_OPERATIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor", "<<": "shl"}
_SIGNED_OPERATIONS = {"/": ("udiv", "sdiv"), "%": ("urem", "srem"), ">>": ("lshr", "ashr")}


class Unreadable(Exception):
    pass


class LazyOperand(NamedTuple):
    evaluate: Callable[[], Value]  # late, because `&&`, `||` and `?:` skip operands
    is_signed: bool

    def integer(self, m: Machine) -> Int | int:
        return as_integer(m, self.evaluate(), 64)


def parse_condition(m: Machine, expression: str, hole: Callable[[int], LazyOperand]) -> Callable[[], Formula]:
    """Raises Unreadable, before anything is evaluated."""
    parser = _Parser(m, _TOKEN.findall(expression), hole)
    whole = parser.conditional()
    if parser.tokens:
        raise Unreadable
    return lambda: parser.truth(whole)


class _Parser:
    def __init__(self, m: Machine, tokens: list[str], hole: Callable[[int], LazyOperand]) -> None:
        self._m, self.tokens, self._hole = m, tokens, hole

    def _accept(self, token: str) -> bool:
        found = self.tokens[:1] == [token]
        del self.tokens[:found]
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise Unreadable

    def truth(self, operand: LazyOperand) -> Formula:
        return branch_condition(self._m, integers.comparison(self._m, "ne", operand.integer(self._m), 0))

    def _choice(self, test: LazyOperand, a: LazyOperand, b: LazyOperand) -> LazyOperand:
        def evaluate() -> Value:
            return pointers.by_cases(self._m, self.truth(test), (a.evaluate, b.evaluate), _WORD)

        return LazyOperand(evaluate, a.is_signed and b.is_signed)

    def conditional(self) -> LazyOperand:
        test = self._binary(0)
        if not self._accept("?"):
            return test
        then = self.conditional()
        self._expect(":")
        return self._choice(test, then, self.conditional())

    def _binary(self, level: int) -> LazyOperand:
        left = self._unary()
        while self.tokens and _BINDING.get(self.tokens[0], -1) >= level:
            operator = self.tokens.pop(0)
            left = self._apply(operator, left, self._binary(_BINDING[operator] + 1))
        return left

    def _apply(self, operator: str, a: LazyOperand, b: LazyOperand) -> LazyOperand:
        m, is_signed = self._m, a.is_signed and (b.is_signed or operator in ("<<", ">>"))
        if operator in ("&&", "||"):
            second = self._apply("!=", b, _constant(0))
            return (
                self._choice(a, second, _constant(0))
                if operator == "&&"
                else self._choice(a, _constant(1), second)
            )
        if operator in _RELATIONS:
            predicate = ("" if operator in ("==", "!=") else "us"[is_signed]) + _RELATIONS[operator]

            def compare() -> Value:
                return integers.extend(
                    m, integers.comparison(m, predicate, a.integer(m), b.integer(m)), 1, 64, False
                )

            return LazyOperand(compare, True)
        name = _OPERATIONS.get(operator) or _SIGNED_OPERATIONS[operator][is_signed]
        is_checked = is_signed and operator in _OPERATIONS
        return LazyOperand(
            lambda: integer_operation(m, name, a.evaluate(), b.evaluate(), 64, is_checked), is_signed
        )

    def _unary(self) -> LazyOperand:
        if not self.tokens:
            raise Unreadable
        token = self.tokens.pop(0)
        if token == "(":
            inner = self.conditional()
            self._expect(")")
            return inner
        if token in ("+", "-", "!", "~"):
            operator, left = {"!": ("==", 0), "~": ("^", -1)}.get(token, (token, 0))
            return self._apply(operator, _constant(left), self._unary())
        if hole := _HOLE.fullmatch(token):
            return self._hole(int(hole[1]))
        if literal := _LITERAL.fullmatch(token):
            value = int(literal[1], 8 if literal[1].isdigit() and token[0] == "0" else 0)
            return _constant(canonical(value, 64), "u" not in literal[2].lower() and value < 2**63)
        # Any other name counts as 0, unless it is a word for an operator or a truth value.
        if not token.isidentifier() or token in ("defined", "true", "not", "compl") or NUMBER in token:
            raise Unreadable
        return _constant(0)


def _constant(value: int, is_signed: bool = True) -> LazyOperand:
    return LazyOperand(lambda: value, is_signed)
