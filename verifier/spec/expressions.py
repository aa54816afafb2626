"""Parses the expressions of a spec, and refuses all Python syntax that specs do not allow."""

import ast
import re
import warnings
from collections.abc import Container

from verifier.errors import InputError, nearest
from verifier.spec.fold import ARITHMETIC, RELATIONS, SIGNS, is_condition, name_of
from verifier.spec.limits import MAX_DEPTH, MAX_EXPRESSION_LENGTH
from verifier.spec.model import Expression
from verifier.targets import DEVICE_FACTS

DEVICE_NAMES = tuple(f"device.{fact}" for fact in DEVICE_FACTS)
FUNCTIONS = {"min": (2, None), "max": (2, None), "abs": (1, 1), "cdiv": (2, 2)}  # fewest and most arguments

_MEMBER = re.compile(r"(?!\d)\w+(\.(?!\d)\w+|\[(0|[1-9][0-9]*)\])*")
_OPERATOR_ADVICE: dict[type[ast.AST], str] = {
    ast.Div: "write '//' for '/', or cdiv(a, b) to round up",
    ast.BitXor: "write '**' for '^'",
    ast.BitAnd: "write 'and' for '&', or 'a % 2**k' for a mask",
    ast.BitOr: "write 'or' for '|'",
    ast.LShift: "write 'a * 2**k' for 'a << k'",
    ast.RShift: "write 'a // 2**k' for 'a >> k'",
    ast.Invert: "write 'not' for '~'",
    ast.In: "write 'x == a or x == b' for 'in'",
    ast.NotIn: "write 'x != a and x != b' for 'not in'",
    ast.Is: "write '==' for 'is'",
    ast.IsNot: "write '!=' for 'is not'",
}
_SPELLING_ADVICE = (
    (r"&&", "write 'and' for '&&'"),
    (r"\|\|", "write 'or' for '||'"),
    (r"!(?!=)", "write 'not' for '!'"),
    (r"\?", "write 'a if c else b' for 'c ? a : b'"),
    (r"=<|=>", "write '<=' or '>='"),
    (r"(?<![<>=!])=(?!=)", "write '==' for '='"),
    (r"\bstd::", "leave out 'std::'"),
    (r"\b(\d+|0[xX][0-9a-fA-F]+)[uUlL]+\b", "integers are unbounded and take no suffix"),
    (r"[^\x00-\x7f]", "write operators in ASCII, such as '<=', '*' and '-'"),
)


class _BadExpression(Exception):
    pass


class _Members(ast.NodeTransformer):
    """Makes one name of `problem.lengths[2]`."""

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.expr:
        text = ast.unparse(node)
        return node if text in DEVICE_NAMES else ast.Name(text, ast.Load())

    visit_Subscript = visit_Attribute


def is_member(text: str) -> bool:
    """Whether this names a parameter, or a field or an element of one."""
    return bool(_MEMBER.fullmatch(text))


def root_of(name: str) -> str:
    return re.split(r"[.\[]", name)[0]


def parse(text: str, key: str = "", file: str = "", line: int = 0, *, number: bool = False) -> Expression:
    """Parse `text`, which must yield a `number` or else may be a condition. True and False become 1 and 0."""
    text = " ".join(text.split())
    try:
        tree = _syntax_tree(text)
        _check(tree, 1, number)
        tree = _Members().visit(tree)
    except _BadExpression as refusal:
        raise error_in(Expression(text, ast.Constant(0), key, file, line), str(refusal)) from None
    return Expression(text, tree, key, file, line)


def error_in(expression: Expression, problem: str) -> InputError:
    text = expression.text if len(expression.text) <= 60 else expression.text[:57] + "..."
    place = f"{expression.file}:{expression.line}" if expression.line else expression.file
    return InputError(": ".join(filter(None, (place, f'{expression.key} = "{text}"', problem))))


def _syntax_tree(text: str) -> ast.expr:
    if not text:
        raise _BadExpression("the expression is empty")
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise _BadExpression(f"an expression may have at most {MAX_EXPRESSION_LENGTH} characters")
    if "#" in text:
        raise _BadExpression("put a comment outside the quotes")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    except (SyntaxError, ValueError) as error:
        if "too many nested" in str(error):
            raise _too_deep() from None
        advice = (advice for pattern, advice in _SPELLING_ADVICE if re.search(pattern, text))
        raise _BadExpression("; ".join(advice) or getattr(error, "msg", str(error))) from None


def _too_deep() -> _BadExpression:
    return _BadExpression(f"an expression may nest at most {MAX_DEPTH} deep")


def _check_operator(operator: ast.AST, allowed: Container[type[ast.AST]]) -> None:
    if type(operator) not in allowed:
        raise _BadExpression(_OPERATOR_ADVICE.get(type(operator), "the operators are + - * // % **"))


def _check(node: ast.expr, depth: int, number: bool) -> None:
    if depth > MAX_DEPTH:
        raise _too_deep()
    numbers: list[ast.expr] = []
    conditions: list[ast.expr] = []
    match node:
        case ast.Constant(value=int(value)):
            node.value = int(value)
        case ast.Constant(value=float()):
            raise _BadExpression("numbers are integers: write 10**9 for 1e9")
        case ast.Name(id="true" | "false" as name):
            raise _BadExpression(f"write '{name.title()}' for '{name}'")
        case ast.Name():
            pass
        case ast.Attribute(value=ast.Name(id="device")):
            if (name := name_of(node)) not in DEVICE_NAMES:
                raise _BadExpression(f"unknown name '{name}'{nearest(name, DEVICE_NAMES)}")
        case ast.Attribute(ast.Name() | ast.Attribute() | ast.Subscript() as whole) | ast.Subscript(
            ast.Name() | ast.Attribute() | ast.Subscript() as whole, ast.Constant(value=int())
        ):
            numbers = [whole]
        case ast.BinOp(left, operator, right):
            _check_operator(operator, ARITHMETIC)
            numbers = [left, right]
        case ast.UnaryOp(ast.Not(), operand):
            conditions = [operand]
        case ast.UnaryOp(operator, operand):
            _check_operator(operator, SIGNS)
            numbers = [operand]
        case ast.Compare(left, operators, rest):
            for comparison in operators:
                _check_operator(comparison, RELATIONS)
            numbers = [left, *rest]
        case ast.BoolOp(_, conditions):
            # In Python `n or 1` is n; here it would be 1.
            if number and not all(map(is_condition, conditions)):
                raise _BadExpression(
                    "'and' and 'or' join conditions; write 'a if c else b' to choose a number"
                )
        case ast.IfExp(test, body, other):
            conditions = [test]
            (numbers if number else conditions).extend((body, other))
        case ast.Call(ast.Name(id=name), numbers, []):
            _check_call(name, len(numbers))
        case _:
            raise _BadExpression(
                "only integers, names, arithmetic, comparisons, min, max, abs and cdiv are allowed"
            )
    for child in numbers:
        _check(child, depth + 1, True)
    for child in conditions:
        _check(child, depth + 1, False)


def _check_call(name: str, count: int) -> None:
    if name not in FUNCTIONS:
        raise _BadExpression(
            f"unknown function '{name}'{nearest(name, FUNCTIONS) or '; use min, max, abs or cdiv'}"
        )
    fewest, most = FUNCTIONS[name]
    if not fewest <= count <= (most or count):
        wanted = f"{fewest} argument{'s' * (fewest > 1)}"
        raise _BadExpression(f"{name} takes {wanted if most else 'at least ' + wanted}, not {count}")
