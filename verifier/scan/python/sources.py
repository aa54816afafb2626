"""Reads Python files without running them, and finds what their names refer to."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from verifier.results import Place
from verifier.spec.python_sources import module_of

_SELF = ("self", "cls")
_MOST_HOPS = 12  # through aliases and imports


@dataclass(frozen=True)
class Function:
    file: Path
    name: str  # with its class
    node: ast.FunctionDef = field(compare=False, repr=False)
    is_autograd: bool = False
    is_jitted: bool = False  # by a call, as in `kernel = triton.jit(function)`

    @property
    def place(self) -> Place:
        return Place(str(self.file), self.node.lineno, 0, self.name)

    @property
    def is_kernel(self) -> bool:
        return self.is_jitted or any(map(_is_jit, self.node.decorator_list))

    @property
    def parameters(self) -> list[ast.arg]:
        """Without the context of an autograd function."""
        listed = [*self.node.args.posonlyargs, *self.node.args.args]
        has_context = self.is_autograd and listed[:1] and "ctx" in listed[0].arg.replace("context", "ctx")
        return [*listed[bool(has_context) :], *self.node.args.kwonlyargs]

    def size_names(self, tensor: str, rank: int) -> list[str]:
        """As in the code's own `batch, length = x.shape`, if it has that."""
        for node in ast.walk(self.node):
            if isinstance(node, ast.Assign) and ast.unparse(node.value) in (
                f"{tensor}.shape",
                f"{tensor}.size()",
            ):
                names = [getattr(each, "id", "_") for each in getattr(node.targets[0], "elts", ())]
                if len(names) == rank:
                    return [each if each.strip("_") else f"{tensor}_{n}" for n, each in enumerate(names)]
        return [f"{tensor}_{axis}" for axis in range(rank)]

    @property
    def defaults(self) -> dict[str, ast.expr]:
        given = self.node.args
        positional = zip(reversed([*given.posonlyargs, *given.args]), reversed(given.defaults), strict=False)
        named = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        return {parameter.arg: value for parameter, value in (*positional, *named) if value}


@dataclass
class Module:
    file: Path
    functions: dict[str, Function] = field(default_factory=dict)
    values: dict[str, ast.expr] = field(default_factory=dict)  # what other names are set to
    imports: dict[str, str] = field(default_factory=dict)  # each name, with its absolute dotted one
    stars: list[str] = field(default_factory=list)  # the modules of `from ... import *`
    jitted: set[str] = field(default_factory=set)  # the names that `jit` is called on

    def function(self, node: ast.FunctionDef) -> Function:
        return Function(self.file, node.name, node, is_jitted=node.name in self.jitted)


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _is_jit(node: ast.AST) -> bool:
    """With or without options."""
    return _last_name(getattr(node, "func", node)) == "jit"


def _top_level(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for each in statements:
        yield each
        if isinstance(each, ast.If | ast.Try | ast.With):
            yield from _top_level([*getattr(each, "orelse", ()), *each.body])


def _assigned(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for each in statements:
        if isinstance(each, ast.Assign | ast.AnnAssign) and each.value:
            targets = each.targets if isinstance(each, ast.Assign) else [each.target]
            names = (x for target in targets for x in getattr(target, "elts", [target]))
            yield from ((x.id, each.value) for x in names if isinstance(x, ast.Name))


class Sources:
    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self._folders = folders
        self.module, self.references = cache(self._read), cache(self._references)

    def _read(self, file: Path) -> Module:
        """Raises SyntaxError, ValueError and OSError."""
        tree, module = ast.parse(file.read_bytes(), str(file)), Module(file)
        calls = (each for each in ast.walk(tree) if isinstance(each, ast.Call) and _is_jit(each.func))
        module.jitted = {_last_name(each.args[0]) for each in calls if each.args}
        for each in _top_level(tree.body):
            if isinstance(each, ast.FunctionDef):
                module.functions[each.name] = module.function(each)
            elif isinstance(each, ast.ClassDef):
                is_autograd = any(_last_name(base).endswith("Function") for base in each.bases)
                for method in (x for x in each.body if isinstance(x, ast.FunctionDef)):
                    name = f"{each.name}.{method.name}"
                    module.functions[name] = Function(file, name, method, is_autograd)
                module.values |= {f"{each.name}.{name}": value for name, value in _assigned(each.body)}
        module.values |= _assigned(_top_level(tree.body))
        package = module_of(file)[1].split(".")[: None if file.stem == "__init__" else -1]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                module.imports |= {x.asname or x.name: x.name for x in node.names}
            elif isinstance(node, ast.ImportFrom):
                above = package[: len(package) - node.level + 1] if node.level else []
                origin = ".".join([*above, *filter(None, [node.module])])
                module.imports |= {x.asname or x.name: f"{origin}.{x.name}".lstrip(".") for x in node.names}
                module.stars += [origin] * (node.names[0].name == "*")
        return module

    def lookup(self, file: Path, node: ast.expr) -> list[Function]:
        """The functions that a name, or a chain of attributes, may stand for."""
        parts = []
        while isinstance(node, ast.Attribute):
            parts.append(node.attr)
            node = node.value
        return list(self._named(file, [node.id, *reversed(parts)], 0)) if isinstance(node, ast.Name) else []

    def _named(self, file: Path, parts: list[str], hops: int) -> Iterator[Function]:
        try:
            module = self.module(file)
        except (SyntaxError, ValueError, OSError):
            return
        head, rest = parts[0], parts[1:]
        if rest and f"{head}.{rest[0]}" in module.values:  # an attribute of a class
            head, rest = f"{head}.{rest[0]}", rest[1:]
        method = f"{head}.{'forward' if rest[:1] == ['apply'] else ''.join(rest[:1])}"
        if found := module.functions.get(method) or module.functions.get(head):
            yield found
        elif hops < _MOST_HOPS and head in module.values:
            for node in ast.walk(module.values[head]):
                if (
                    isinstance(node, ast.Name | ast.Attribute)
                    and (words := ast.unparse(node).split("."))[0] != head
                ):
                    yield from self._named(file, words + rest, hops + 1)
        elif hops < _MOST_HOPS:
            is_imported = any(name.partition(".")[0] == head for name in module.imports)
            origins = (
                [module.imports.get(head, head)] if is_imported else [f"{x}.{head}" for x in module.stars]
            )
            for origin in origins:
                yield from self._imported(file, [*origin.split("."), *rest], hops)

    def _imported(self, user: Path, parts: list[str], hops: int) -> Iterator[Function]:
        for folder in (module_of(user)[0], *self._folders):
            for length in reversed(range(1, len(parts))):
                path = folder.joinpath(*parts[:length])
                for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
                    if file.is_file() and (found := list(self._named(file, parts[length:], hops + 1))):
                        yield from found
                        return

    def _references(self, function: Function) -> list[Function]:
        """The functions that its body names, also to pass them on, and the kernels that it defines."""
        nodes = [each for statement in function.node.body for each in ast.walk(statement)]
        inner = {id(each.value) for each in nodes if isinstance(each, ast.Attribute)}
        named = (x for x in nodes if isinstance(x, ast.Name | ast.Attribute) and id(x) not in inner)
        distinct = {ast.unparse(each): each for each in named}.values()
        found = [target for each in distinct for target in self.lookup(function.file, each)]
        owner = function.name.rpartition(".")[0]
        attributes = (each for each in distinct if owner and isinstance(each, ast.Attribute))
        members = (each.attr for each in attributes if _last_name(each.value) in _SELF)
        found += (x for name in members for x in self._named(function.file, [owner, name], 0) if x.is_kernel)
        nested = (self.module(function.file).function(x) for x in nodes if isinstance(x, ast.FunctionDef))
        return list(dict.fromkeys([*found, *(each for each in nested if each.is_kernel)]))

    def reached(self, function: Function) -> list[Function]:
        """The host functions and the kernels that a call may lead to."""
        found = [function]
        for each in found:
            found += [] if each.is_kernel else [x for x in self.references(each) if x not in found]
        return found[1:]
