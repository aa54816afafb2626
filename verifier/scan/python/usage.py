"""Guesses what each parameter of a wrapper is, from what the code and its kernels do with it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from verifier.scan.python.sources import Function, Sources

_OF_TENSORS = re.compile(
    "shape|size|stride|dtype|device|(is_)?contiguous|view|reshape|numel|n?dim|transpose|permute|[Tt]|sum"
    "|(un)?squeeze|flatten|is_cuda|requires_grad|data_ptr|element_size|new_[a-z]+|detach|clone|expand|float"
)
_KEEP_THE_OBJECT = ("contiguous", "view", "reshape", "to", "flatten", "detach", "float", "long")
_ACCESSES = re.compile(r"load|store|atomic_\w+|make_block_ptr|make_tensor_descriptor")
_BY_NAME = {
    "float": r"(.*_)?(eps\w*|scale|alpha|beta|gamma|softcap|temperature|smoothing|p|lr|mult\w*|theta)(_.*)?",
    "bool": r"(is|has|use|return|allow|with|output)_.*|in_?place|causal|reverse|training",
    "int": r"(n|num|max|min)_.*|.*_(size|len|length|dim|index|idx|count|stride)|dim|axis|seed|[mnk]"
    r"|[A-Z_]*BLOCK.*",
    "None": r".*_(group|pg)|group|generator|stream",
}
_INDICES = re.compile(r".*(label|_?ids?$|idx|index|indices|seqlens|offsets|starts|lengths|positions|table).*")
_MOST_DEPTH = 8


@dataclass
class Usage:
    kinds: set[str] = field(default_factory=set)  # of "tensor", "int", "float", "bool", "items" and "dtype"
    words: list[str] = field(default_factory=list)  # the texts that it is compared with
    may_be_none: bool = False
    holds_indices: bool = False
    length: int = 0  # of a sequence

    def add(self, other: Usage) -> None:
        self.kinds |= other.kinds
        self.words += [each for each in other.words if each not in self.words]
        self.may_be_none |= other.may_be_none
        self.holds_indices |= other.holds_indices
        self.length = max(self.length, other.length)


def _texts(node: ast.AST) -> list[str]:
    parts = node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", [node])
    return [each.value for each in parts if isinstance(each, ast.Constant) and isinstance(each.value, str)]


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _base(node: ast.AST) -> Iterator[str]:
    """The names that a pointer may start from."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield from _base(node.left)
    elif isinstance(node, ast.Subscript):
        yield from _base(node.value)
    elif isinstance(node, ast.IfExp):
        yield from (*_base(node.body), *_base(node.orelse))
    elif isinstance(node, ast.Call) and (address := _address(node)) and "make_" in ast.unparse(node.func):
        yield from _base(address)


def _address(node: ast.AST) -> ast.expr | None:
    if (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and _ACCESSES.fullmatch(node.func.attr)
    ):
        return next(iter([*node.args, *(each.value for each in node.keywords)]), None)
    return None


def _assignments(function: Function) -> Iterator[tuple[set[str], ast.expr]]:
    for node in ast.walk(function.node):
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple):
            parts = zip(getattr(node.targets[0], "elts", ()), node.value.elts, strict=False)
            yield from ((_names(target), value) for target, value in parts)
        elif isinstance(node, ast.Assign):
            yield _names(node.targets[0]), node.value
        elif isinstance(node, ast.AugAssign | ast.AnnAssign) and node.value:
            yield _names(node.target), node.value
        elif isinstance(node, ast.For):
            yield _names(node.target), node.iter


def _same_object(value: ast.expr) -> ast.expr:
    """`x` for `x.contiguous().view(...)`, and for `x.float() if ... else None`."""
    while True:
        if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
            if value.func.attr not in _KEEP_THE_OBJECT:
                return value
            value = value.func.value
        elif isinstance(value, ast.IfExp | ast.Subscript):
            value = value.body if isinstance(value, ast.IfExp) else value.value
        else:
            return value


class Usages:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._open = sources, set[tuple[Function, str]]()
        self._of = cache(self._usage)

    def kind_of(self, function: Function, parameter: ast.arg) -> tuple[str, Usage]:
        """One of a usage's kinds, "text" or "None"."""
        name, usage = parameter.arg, self._of(function, parameter.arg)
        hint = ast.unparse(parameter.annotation) if parameter.annotation else ""
        default = function.defaults.get(name)
        usage.may_be_none = "None" in hint or "Optional" in hint or usage.may_be_none
        usage.holds_indices |= bool(re.search("Long|Int[T3]", hint) or _INDICES.fullmatch(name))
        if "Tensor" in hint:
            return "tensor", usage
        if isinstance(default, ast.Constant) and default.value is not None:
            return type(default.value).__name__.replace("str", "text"), usage
        stated = {"list": "items", "tuple": "items", "sequence": "items", "str": "text"}
        for word in ("list", "tuple", "sequence", "dtype", "bool", "float", "int", "str"):
            if re.search(rf"\b{word}\b", hint, re.IGNORECASE):
                return stated.get(word, word), usage
        if "tensor" in usage.kinds or usage.words:
            return "tensor" if "tensor" in usage.kinds else "text", usage
        named = (kind for kind, pattern in _BY_NAME.items() if re.fullmatch(pattern, name))
        used = (kind for kind in ("items", "dtype", "int", "bool", "float") if kind in usage.kinds)
        return next(named, None) or next(used, "None" if usage.may_be_none or default else "tensor"), usage

    def _usage(self, function: Function, name: str) -> Usage:
        usage = Usage()
        if (function, name) in self._open or len(self._open) > _MOST_DEPTH:
            return usage
        self._open.add((function, name))
        names = {name}
        for targets, value in _assignments(function):
            source = next(_base(value), "") if function.is_kernel else getattr(_same_object(value), "id", "")
            names |= targets if source in names and len(targets) == 1 else set()
        for node in ast.walk(function.node):
            self._note(function, node, names, usage)
        if function.is_kernel:
            _note_in_kernel(function, name, names, usage)
        self._open.remove((function, name))
        return usage

    def _note(self, function: Function, node: ast.AST, names: set[str], usage: Usage) -> None:
        def is_it(each: ast.AST) -> bool:
            return isinstance(each, ast.Name) and each.id in names

        if isinstance(node, ast.Attribute) and is_it(node.value) and not function.is_kernel:
            usage.kinds |= {"tensor"} if _OF_TENSORS.fullmatch(node.attr) else set()
        elif isinstance(node, ast.Compare) and is_it(node.left):
            other = node.comparators[0]
            values = self._sources.module(function.file).values
            usage.words += _texts(values.get(other.id, other) if isinstance(other, ast.Name) else other)
            usage.may_be_none |= isinstance(other, ast.Constant) and other.value is None
        elif isinstance(node, ast.If | ast.IfExp) and is_it(getattr(node.test, "operand", node.test)):
            usage.kinds.add("bool")
        elif isinstance(node, ast.Subscript) and is_it(node.value) and not function.is_kernel:
            index = getattr(node.slice, "value", None)
            usage.kinds.add("items" if isinstance(index, int) else "tensor")
            usage.length = max(usage.length, index + 1 if isinstance(index, int) else 0)
        elif isinstance(node, ast.Subscript) and is_it(node.slice) and isinstance(node.value, ast.Name):
            usage.words += _texts(self._sources.module(function.file).values.get(node.value.id, node.value))
        elif isinstance(node, ast.BinOp) and (is_it(node.left) or is_it(node.right)):
            is_whole = isinstance(node.op, ast.FloorDiv | ast.Mod | ast.LShift) and not function.is_kernel
            usage.kinds |= {"int"} if is_whole else set()
        elif isinstance(node, ast.keyword) and is_it(node.value) and node.arg == "dtype":
            usage.kinds.add("dtype")
        elif isinstance(node, ast.Call):
            self._follow(function, node, names, usage)

    def _follow(self, function: Function, call: ast.Call, names: set[str], usage: Usage) -> None:
        def is_it(each: ast.expr) -> bool:
            base = next(_base(each), "") if function.is_kernel else getattr(_same_object(each), "id", "")
            return base in names

        positions = [n for n, each in enumerate(call.args) if is_it(each)]
        keywords = [each.arg for each in call.keywords if each.arg and is_it(each.value)]
        if not positions and not keywords:
            return
        called = call.func.value if isinstance(call.func, ast.Subscript) else call.func
        word = ast.unparse(called).rpartition(".")[2]
        if word in ("range", "cdiv", "next_power_of_2", "empty", "zeros", "view", "reshape", "arange"):
            usage.kinds.add("int")
        elif 0 in positions and (word.endswith("_like") or word == "save_for_backward"):
            usage.kinds |= set() if function.is_kernel else {"tensor"}
        first_star = next(
            (n for n, each in enumerate(call.args) if isinstance(each, ast.Starred)), len(call.args)
        )
        for callee in self._sources.lookup(function.file, called) or self._local(function, called):
            parameters = [each.arg for each in callee.parameters]
            for position in positions:
                # After `*x.stride()` the position is not known.
                keywords_of = parameters[position : position + 1] if position < first_star else []
                for each in keywords_of:
                    usage.add(self._of(callee, each))
            for each in set(keywords) & set(parameters):
                usage.add(self._of(callee, each))

    def _local(self, function: Function, called: ast.expr) -> list[Function]:
        """What a local name was set to, as in `kernel = a if ... else b`."""
        values = (value for targets, value in _assignments(function) if getattr(called, "id", "") in targets)
        named = (each for value in values for each in ast.walk(value) if isinstance(each, ast.Name))
        return [found for each in named for found in self._sources.lookup(function.file, each)]


def _note_in_kernel(kernel: Function, name: str, names: set[str], usage: Usage) -> None:
    accesses = [(node, address) for node in ast.walk(kernel.node) if (address := _address(node))]
    placing = {each for _, address in accesses for each in _names(address)}
    placing |= {x for node in ast.walk(kernel.node) if isinstance(node, ast.For) for x in _names(node.iter)}
    assignments = list(_assignments(kernel))
    for _ in range(_MOST_DEPTH):
        placing |= {each for targets, value in assignments if targets & placing for each in _names(value)}
    own = [node for node, address in accesses if names & set(_base(address))]
    if not own:
        usage.kinds.add("int" if name in placing else "float")
        return
    usage.kinds.add("tensor")
    loaded = {
        x for targets, value in assignments if any(each in own for each in ast.walk(value)) for x in targets
    }
    compared = (node for node in ast.walk(kernel.node) if isinstance(node, ast.Compare))
    is_label = any(_names(each) & loaded and "index" in ast.unparse(each) for each in compared)
    is_inline = any(each in own for _, address in accesses for each in ast.walk(address))
    usage.holds_indices |= bool((loaded - names) & placing) or is_inline or is_label
