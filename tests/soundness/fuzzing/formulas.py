"""Programs from a grammar, with an assertion at the very edge of what they compute, or one inside it.

Each piece of code comes with a Python function that finds that edge. The native run alone says
whether the program is correct.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

from soundness.fuzzing.draft import EXACT_FUNCTION, ROOT, SHORT, TOP, Draft, block, points

_TYPES = {"int": (32, True), "unsigned": (32, False), "int64_t": (64, True), "uint64_t": (64, False)}
_NARROW = {"int16_t": (16, True), "uint8_t": (8, False)}
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq, "!=": operator.ne}
_THREADS = 6
_MOST_PASSES = 200
Names = dict[str, int]


class Code(NamedTuple):
    text: str
    type: str
    value: Callable[[Names], int]


def _converted(value: int, type_: str) -> int:
    bits, signed = (_TYPES | _NARROW)[type_]
    half = 1 << bits - 1 if signed else 0
    return (value + half) % (1 << bits) - half


def _checked(value: int, type_: str) -> int:
    if _TYPES[type_][1] and value != _converted(value, type_):
        raise OverflowError
    return _converted(value, type_)


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def name(text: str) -> Code:
    return Code(text, "int", lambda names: names[text])


def number(value: int) -> Code:
    return Code(str(value) if value >= 0 else f"({value})", "int", lambda _: value)


def cast(code: Code, type_: str) -> Code:
    promoted = type_ if type_ in _TYPES else "int"
    return Code(f"(({type_}){code.text})", promoted, lambda names: _converted(code.value(names), type_))


def _common(a: Code, b: Code) -> str:
    return max(a.type, b.type, key=list(_TYPES).index)


def binary(symbol: str, a: Code, b: Code) -> Code:
    type_ = a.type if symbol in ("<<", ">>") else _common(a, b)
    compute = {
        **_OPERATORS, **_BITWISE, **_RELATIONS, "min": min, "max": max,
        "<<": operator.lshift, ">>": operator.rshift, "/": _truncated,
        "%": lambda x, y: x - y * _truncated(x, y),
    }[symbol]  # fmt: skip

    def value(names: Names) -> int:
        return _checked(
            int(compute(_converted(a.value(names), type_), _converted(b.value(names), type_))), type_
        )

    text = (
        f"std::{symbol}<{type_}>({a.text}, {b.text})" if symbol.isalpha() else f"({a.text} {symbol} {b.text})"
    )
    return Code(text, "int" if symbol in _RELATIONS else type_, value)


def _expression(d: Draft, depth: int) -> Code:
    if depth <= 0:
        return d.pick(
            name("n"), name("n"), name("m"), name("t"), number(d.pick(1, 2, 3, 7, 8, -1, -5, 255, 65536))
        )
    a = _expression(d, depth - 1)
    other = _expression(d, depth - d.pick(1, 2, 3))
    match d.pick(
        "plain", "plain", "plain", "divide", "divide", "shift", "mask", "clamp", "choose", "cast", "cast"
    ):
        case "plain":
            return binary(d.pick("+", "+", "-", "-", "*"), a, other)
        case "divide":
            divisor = d.pick(
                number(d.pick(2, 3, 4, 10, -3, 256)), name("m"), binary("+", name("t"), number(1))
            )
            return binary(d.pick("/", "%"), a, divisor)
        case "shift":
            count = d.pick(number(d.pick(1, 2, 5, 16, 31)), name("t"))
            return (
                binary(">>", a, count)
                if d.maybe()
                else binary("<<", cast(a, d.pick("unsigned", "uint64_t")), count)
            )
        case "mask":
            mask = number(d.pick(1, 3, 6, 15, -4, -2, 0xFF00, 0x7FFFFFFF))
            return binary(d.pick("&", "&", "|", "^"), a, mask if d.maybe(0.85) else name("t"))
        case "clamp":
            return binary(d.pick("min", "max"), a, other)
        case "choose":
            test, type_ = binary(d.pick(*_RELATIONS), _expression(d, 1), _expression(d, 0)), _common(a, other)
            return Code(
                f"({test.text} ? {a.text} : {other.text})",
                type_,
                lambda names: _converted((a if test.value(names) else other).value(names), type_),
            )
    return cast(a, d.pick(*_TYPES, *_TYPES, *_NARROW))


def _results(d: Draft, run: Callable[[Names], list[int]]) -> tuple[list[int], bool]:
    """Everything that is computed at the accepted sizes, and whether all of that is defined."""
    d.trim()
    results, is_defined = set(), True
    for point in points(d.windows):
        for thread in range(_THREADS) if point["m"] >= 1 else ():
            try:
                results.update(run(point | {"t": thread}))
            except ArithmeticError:
                is_defined = False
    return sorted(results), is_defined


def _claim(d: Draft, text: str, results: list[int]) -> str:
    low, high, some = results[0], results[-1], d.pick(*results)
    gap = next((value + 1 for value in results if value >= some and value + 1 not in results), high + 1)
    claims = [(">=", low, low + 1), ("<=", high, high - 1), ("<=", high, high - 1), ("!=", gap, some)]
    relation, right, wrong = d.pick(*claims)
    edge = max(-(2**63) + 1, min(d.slip(right, wrong), 2**63 - 1))
    return f"assert({text} {relation} {edge}LL);"


def _launch(d: Draft) -> None:
    d.is_correct = False
    d.require("m >= 1")
    d.kernel.insert(0, "const int t = blockIdx.x * blockDim.x + threadIdx.x;")
    d.host.append(d.launch("2", _THREADS // 2))


def expression(d: Draft) -> None:
    d.windows = {
        "n": [(-4, 6), *d.large(ROOT, SHORT, TOP)],
        "m": [(0, 3), *([d.pick(ROOT, SHORT)] * d.maybe())],
    }
    must_be_defined = d.maybe(0.85)
    while True:
        code = cast(_expression(d, d.pick(2, 3, 3, 4)), "int64_t")
        results, is_defined = _results(d, lambda names: [code.value(names)])  # noqa: B023
        if len(results) > 1 and (is_defined or not must_be_defined):
            break
    d.helpers += block(f"__device__ int64_t {EXACT_FUNCTION}(int n, int m, int t)", f"return {code.text};")
    d.kernel.append(_claim(d, f"{EXACT_FUNCTION}(n, m, t)", results))
    _launch(d)


def _affine(d: Draft, *names: str) -> Code:
    code = name(d.pick(*names))
    if d.maybe(0.3):
        code = binary("*", code, number(d.pick(2, 3)))
    return (
        binary(d.pick("+", "-"), code, d.pick(number(1), number(3), name(d.pick(*names))))
        if d.maybe(0.6)
        else code
    )


class _Loop:
    """`for (i = first; test; i = step)`, with a second counter, and perhaps a `break` or a `continue`."""

    def __init__(self, d: Draft) -> None:
        i, n, m, t = map(name, "inmt")
        stride = d.pick(number(1), number(1), number(2), number(3), m)
        self.first, self.test, self.step = d.pick(
            (
                d.pick(number(0), t),
                binary(d.pick("<", "<="), i, _affine(d, "n", "n", "m")),
                binary("+", i, stride),
            ),
            (d.pick(number(0), t), binary("<", binary("+", i, stride), n), binary("+", i, stride)),
            (_affine(d, "n"), binary(">", i, d.pick(number(0), number(-1), t)), binary("-", i, stride)),
            (number(0), binary("!=", i, m), binary("+", i, number(1))),
            (d.pick(number(1), m), binary(d.pick("<", "<="), i, n), binary("*", i, number(2))),
            (n, binary(">", i, d.pick(number(0), number(1))), binary(d.pick("/", ">>"), i, number(2))),
        )
        self.leave = d.pick("", "", "break", "continue")
        self.when = binary(d.pick("<", ">", ">", "=="), _affine(d, "i"), _affine(d, "m", "t", "n"))
        self.total = binary(d.pick("+", "+", "-"), name("sum"), d.pick(number(1), number(2), m))
        self.is_inside = d.maybe()
        self.seen = d.pick(name("i"), name("sum"), _affine(d, "i", "sum"), binary("-", name("i"), n))

    def run(self, names: Names) -> list[int]:
        names, seen = names | {"sum": 0}, []
        names["i"] = self.first.value(names)
        for _ in range(_MOST_PASSES):
            leaves = self.test.value(names) and self.leave and self.when.value(names)
            if not self.test.value(names) or (leaves and self.leave == "break"):
                return seen if self.is_inside else [self.seen.value(names)]
            if not leaves:
                names["sum"] = self.total.value(names)
                seen.append(self.seen.value(names))
            names["i"] = self.step.value(names)
        raise OverflowError

    def lines(self, claim: str) -> list[str]:
        body = [f"if ({self.when.text}) {self.leave};" if self.leave else "", f"sum = {self.total.text};"]
        loop = block(
            f"for (; {self.test.text}; i = {self.step.text})", *body, claim if self.is_inside else ""
        )
        return [f"int i = {self.first.text}, sum = 0;", *loop, "" if self.is_inside else claim]


def loop(d: Draft) -> None:
    d.windows = {"n": [(-2, 14)], "m": [(0, 4)]}
    results: list[int] = []
    is_defined = False
    while len(results) < 2 or not is_defined:
        shape = _Loop(d)
        results, is_defined = _results(d, shape.run)
    d.kernel += shape.lines(_claim(d, shape.seen.text, results))
    _launch(d)
