"""Sends a module's calls, `in` and `is`, loops and handlers through a hook. Real values do as before."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

HOOK = "__guardproof__"
_TESTS = {ast.In: "contains", ast.NotIn: "contains", ast.Is: "is_same", ast.IsNot: "is_same"}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_ESCAPES = (ast.Break, ast.Return, ast.Yield, ast.YieldFrom, ast.Await, ast.Delete, *_SCOPES[:2])


def _hook(method: str, *arguments: ast.expr) -> ast.expr:
    function: ast.expr = ast.Name(HOOK, ast.Load())
    function = ast.Attribute(function, method, ast.Load()) if method else function
    return ast.copy_location(ast.Call(function, list(arguments), []), arguments[0])


def _watch() -> ast.withitem:
    return ast.withitem(ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), "watch", ast.Load()), [], []))


def _watched(body: list[ast.stmt]) -> list[ast.stmt]:
    return [ast.copy_location(ast.With([_watch()], body), body[0])] if body else []


class Rewriter(ast.NodeTransformer):
    def visit_Try(self, node: ast.Try | ast.TryStar) -> ast.AST:
        self.generic_visit(node)
        node.body = _watched(node.body)
        if node.finalbody:  # a `return` there drops an exception of any part
            node.orelse = _watched(node.orelse)
            for handler in node.handlers:
                handler.body = _watched(handler.body)
        return node

    visit_TryStar = visit_Try

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        node.items = [each for item in node.items for each in (item, _watch())]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _hook("", node.func)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        op, right = type(node.ops[0]), node.comparators[0]
        method = _TESTS.get(op) if len(node.ops) == 1 else None
        if method is None or (method == "is_same" and isinstance(right, ast.Constant)):
            return node
        test = ast.copy_location(_hook(method, node.left, right), node)
        return test if op in (ast.In, ast.Is) else ast.copy_location(ast.UnaryOp(ast.Not(), test), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Triton reads a kernel's body from the file."""
        names = [ast.unparse(getattr(each, "func", each)) for each in node.decorator_list]
        if {"triton.jit", "jit"} & set(names):
            node.decorator_list = [self.visit(each) for each in node.decorator_list]
        else:
            self.generic_visit(node)
        node.decorator_list = [_hook("", each) for each in node.decorator_list]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return node  # an annotation may be read as text

    def visit_For(self, node: ast.For) -> ast.AST:
        """A loop that always runs to its end is told which names an iteration may leave to the next."""
        inner = [each for statement in node.body for each in ast.walk(statement)]
        carried = _assigned(node.body) & set(_read_first(node.body, _assigned([node.target])))
        self.generic_visit(node)
        if not any(isinstance(each, _ESCAPES) for each in inner):
            node.iter = _hook("loop", node.iter, ast.Constant(" ".join(sorted(carried))))
        return node


def _assigned(nodes: Sequence[ast.AST]) -> set[str]:
    names = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return {each.id for each in names if isinstance(each.ctx, ast.Store)}


def _read_first(statements: Sequence[ast.stmt], known: set[str]) -> Iterator[str]:
    """The names that may be read before these statements set them. `known` grows by those that surely are."""
    for statement in statements:
        if isinstance(statement, ast.If):
            yield from _read(statement.test) - known
            then, otherwise = set(known), set(known)
            yield from _read_first(statement.body, then)
            yield from _read_first(statement.orelse, otherwise)
            known |= then & otherwise
        elif isinstance(statement, ast.With):
            yield from set().union(*map(_read, statement.items)) - known
            yield from _read_first(statement.body, known)
        elif isinstance(statement, ast.For):
            yield from _read(statement.iter) - known
            yield from _read_first(statement.body, known | _assigned([statement.target]))
            yield from _read_first(statement.orelse, set(known))
        else:
            updated = _assigned([statement.target]) if isinstance(statement, ast.AugAssign) else set()
            yield from (_read(statement) | updated) - known
            known |= _assigned(statement.targets) if isinstance(statement, ast.Assign) else set()


def _read(node: ast.AST) -> set[str]:
    return {x.id for x in ast.walk(node) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load)}
