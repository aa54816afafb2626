"""Finds the expression around a column of one source line, to mark it and to quote it.

This only decorates a report: where it misreads a line, less of it is marked.
"""

import re
from dataclasses import dataclass

from verifier.run.excerpts import text_before

_TOKEN = re.compile(
    r"""//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|\d(?:[eEpP][-+]|[\w.'])*"
    r"|\w+(?:<(?:[\w\s:,*]|<[\w\s:,*]*>)*>(?=\(|\{|::|<<<))?"
    r"|<<<.*?>>>|<<=|>>=|->|::|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S"
)
_ASSIGNMENTS = "= += -= *= /= %= <<= >>= &= |= ^="
_LEVELS = (
    ", ;",
    _ASSIGNMENTS,
    "? :",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== !=",
    "< <= > >=",
    "<< >>",
    "+ -",
    "* / %",
)
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_ASSIGNMENT, _TIGHTEST = 1, len(_LEVELS)
_STATEMENTS = {"if", "else", "for", "while", "do", "switch", "case", "return", "throw"}
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_LONGEST_LINE = 5000


@dataclass(frozen=True)
class Mark:
    """Positions in the line, in characters."""

    start: int
    point: int
    end: int
    operator: str = ""  # the binary operator at the point, if there is one


def mark(line: str, column: int, *, target_only: bool = False) -> Mark | None:
    """With `target_only`, an assignment is marked up to its operator: that is where a store goes."""
    if column < 1 or len(line) > _LONGEST_LINE:
        return None
    point = len(text_before(line, column))
    spans = [token for token in _TOKEN.finditer(line) if not token[0].startswith(("//", "/*"))]
    at = next((n for n, token in enumerate(spans) if token.start() <= point < token.end()), None)
    if at is None:
        return None
    tokens = [token[0] for token in spans]
    level = _binary_level(tokens, at)
    if level is None:
        if tokens[at] in (*_STATEMENTS, "{", "}"):
            return Mark(spans[at].start(), point, spans[at].end())
        first, last = _extend(tokens, at, -1, _TIGHTEST), _extend(tokens, at, 1, _TIGHTEST)
        if tokens[at][0].isalpha() and at and tokens[at - 1] not in (".", "->", "::"):
            first = at
        return Mark(spans[first].start(), point, spans[last].end())
    first = _extend(tokens, at, -1, _TIGHTEST if level == _ASSIGNMENT else level)
    if level == _ASSIGNMENT and target_only and first < at:
        return Mark(spans[first].start(), spans[first].start(), spans[at - 1].end())
    last = _extend(tokens, at, 1, level + 1)
    return Mark(spans[first].start(), point, spans[last].end(), tokens[at])


def _binary_level(tokens: list[str], at: int) -> int | None:
    before = tokens[at - 1] if at else ")"  # a line may begin in the middle of an expression
    follows_operand = before not in _PRECEDENCE and before not in (*_OPENING, *_STATEMENTS, "!", "~")
    return _PRECEDENCE.get(tokens[at]) if follows_operand or tokens[at] not in "+-*&" else None


def _extend(tokens: list[str], at: int, step: int, loosest: int) -> int:
    """Return the furthest token on one side that no operator looser than `loosest` cuts off."""
    entering, leaving = (_OPENING, _CLOSING) if step > 0 else (_CLOSING, _OPENING)
    depth = int(tokens[at] in entering)
    reached = at
    for n in range(at + step, len(tokens) if step > 0 else -1, step):
        token = tokens[n]
        if token in entering:
            depth += 1
        elif token in leaving:
            depth -= 1
            ends_statement = step < 0 and depth == 0 and n > 0 and tokens[n - 1] in _STATEMENTS - {"return"}
            if depth < 0 or ends_statement:
                break
        elif depth == 0:
            level = _binary_level(tokens, n)
            if token in _STATEMENTS or (level is not None and level < loosest):
                break
        if depth == 0:
            reached = n
    return reached
