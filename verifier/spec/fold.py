"""The one walk over a parsed expression. Only this file and the parser know Python's syntax tree."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

SyntaxTree = ast.expr
_T = TypeVar("_T")

ARITHMETIC: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
SIGNS: dict[type[ast.AST], str] = {ast.USub: "neg", ast.UAdd: "pos"}
RELATIONS: dict[type[ast.AST], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class Fold(ABC, Generic[_T]):
    """Gives an expression a meaning, with one method for each form that it can take.

    A method gets its operands as trees, and folds those that it needs: `and`, `or`, `if` and a chain of
    comparisons may skip an operand that is undefined.
    """

    def fold(self, tree: SyntaxTree) -> _T:
        match tree:
            case ast.Constant(value=int(value)):
                return self.constant(value)
            case ast.Name() | ast.Attribute():
                return self.name(name_of(tree))
            case ast.BinOp(left, operator, right):
                return self.apply(ARITHMETIC[type(operator)], (left, right))
            case ast.Compare(first, relations, rest):
                return self.compare([RELATIONS[type(each)] for each in relations], (first, *rest))
            case ast.BoolOp(operator, operands):
                return self.connect(isinstance(operator, ast.And), operands)
            case ast.UnaryOp(ast.Not(), operand):
                return self.negate(operand)
            case ast.UnaryOp(operator, operand):
                return self.apply(SIGNS[type(operator)], (operand,))
            case ast.IfExp(test, body, other):
                return self.choose(test, body, other)
            case ast.Call(ast.Name(id=function), operands):
                return self.apply(function, operands)
        raise AssertionError(f"{ast.dump(tree)} is not spec syntax")

    @abstractmethod
    def constant(self, value: int) -> _T: ...

    @abstractmethod
    def name(self, name: str) -> _T: ...

    @abstractmethod
    def apply(self, operator: str, operands: Sequence[SyntaxTree]) -> _T:
        """Arithmetic, a sign, or one of min, max, abs and cdiv."""

    @abstractmethod
    def compare(self, relations: Sequence[str], operands: Sequence[SyntaxTree]) -> _T:
        """A chain, in which each relation holds between two neighbours."""

    @abstractmethod
    def connect(self, is_and: bool, operands: Sequence[SyntaxTree]) -> _T:
        """`and` or `or`."""

    @abstractmethod
    def negate(self, operand: SyntaxTree) -> _T:
        """`not`."""

    @abstractmethod
    def choose(self, test: SyntaxTree, body: SyntaxTree, other: SyntaxTree) -> _T:
        """`body if test else other`."""


def name_of(leaf: ast.Name | ast.Attribute) -> str:
    return leaf.id if isinstance(leaf, ast.Name) else f"device.{leaf.attr}"


def as_name(tree: SyntaxTree) -> str | None:
    return name_of(tree) if isinstance(tree, ast.Name | ast.Attribute) else None


def as_literal(tree: SyntaxTree) -> int | None:
    return tree.value if isinstance(tree, ast.Constant) and isinstance(tree.value, int) else None


def is_operation(tree: SyntaxTree) -> bool:
    """Whether its text needs brackets to stand in another expression."""
    return not isinstance(tree, ast.Constant | ast.Name | ast.Call)


def is_condition(tree: SyntaxTree) -> bool:
    """Whether it is a comparison, `and` or `or`."""
    return isinstance(tree, ast.Compare | ast.BoolOp)


def subtrees(tree: SyntaxTree) -> Iterator[SyntaxTree]:
    """Yield the tree, then those of its operands in turn."""
    yield tree
    if not isinstance(tree, ast.Attribute):
        for child in tree.args if isinstance(tree, ast.Call) else ast.iter_child_nodes(tree):
            if isinstance(child, ast.expr):
                yield from subtrees(child)


def names_in(tree: SyntaxTree) -> Iterator[str]:
    """Yield the names that an expression reads, from left to right."""
    return filter(None, map(as_name, subtrees(tree)))
