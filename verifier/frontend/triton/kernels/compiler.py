"""Runs Triton's code generator on one kernel, with terms among its constants."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any

import triton
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import code_generator, make_backend
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.language import core
from triton.language.semantic import TritonSemantic

from verifier.frontend.triton.cards import target_words
from verifier.frontend.triton.kernels import blocks
from verifier.frontend.triton.kernels.builder import Builder, float_type, pointer_to
from verifier.frontend.triton.kernels.graph import (
    Access,
    KernelGraph,
    Loop,
    Type,
    Value,
    cone,
    integer_type,
    walk,
)
from verifier.frontend.triton.numbers import Real, Size, is_symbolic
from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.paths import Explorer, Rejected, fail, unmodelled
from verifier.results import Kind, Place
from verifier.targets import Target

STATIC_ASSERT = "tl.static_assert"
_TRITON = os.path.dirname(triton.__file__) + os.sep
# The errors that depend on a size. Any other may come of a stand-in, and so is no finding.
_SIZE_ERRORS = {
    "exceeds triton maximum tensor numel": "a block has more than 2^20 elements",
    "must be a power of 2": "the size of a block is no power of two",
    "end argument must be greater": "a block is empty",
    "arange must fit in int32": "a block has more than 2^20 elements",
    "is out of range for type": "a constant does not fit the type of the other operand",
    "Input shapes should have": "a block is too small for tl.dot",
    "Block pointers only support 32 bit": "the offset of a block pointer has 64 bits",
    "'int' object has no attribute": "an argument of 1 becomes a constant, which has no such attribute",
}


def gpu_target(target: Target) -> GPUTarget:
    return GPUTarget(*target_words(target))


def type_of(dtype: Any) -> Type:
    if dtype.is_block():
        return type_of(dtype.scalar).shaped(core._unwrap_shape(dtype.shape))
    if dtype.is_ptr():
        return pointer_to(type_of(dtype.element_ty))
    if dtype.is_int():
        return integer_type(dtype.int_bitwidth, dtype.is_int_signed())
    return float_type(dtype.name) if dtype.is_floating() else Type("void")


def place_of(function: Any) -> Place:
    """Where the `def` of a `@triton.jit` function is."""
    lines = enumerate(function.raw_src, function.starting_line_number)
    number, line = next(each for each in lines if each[1].lstrip().startswith("def "))
    file = os.path.abspath(function.fn.__code__.co_filename)
    return Place(file, number, len(line) - len(line.lstrip()) + 1, function.__name__)


def operator_position(node: ast.AST, lines: list[str]) -> tuple[int, int]:
    """The line and the column, from 0, of a binary operator, or else of the node's start."""
    left: Any = getattr(node, "left", None) or (node.target if isinstance(node, ast.AugAssign) else None)
    if left is None:
        return node.lineno - 1, node.col_offset  # type: ignore[attr-defined]
    number, column = left.end_lineno - 1, left.end_col_offset
    while True:
        line = lines[number].encode()
        rest = line[column:].lstrip(b" \t)\\\r\n")
        if rest and not rest.startswith(b"#"):
            return number, len(line) - len(rest)
        number, column = number + 1, 0


class _Generator(code_generator.CodeGenerator):  # type: ignore[misc]
    place = Place("", 0)  # the innermost outside Triton. An error leaves it where it arose

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._head, self._lines = place_of(self.jit_fn), self.jit_fn.src.split("\n")
        self._open_nodes: list[ast.AST | None] = [None]

    def visit(self, node: ast.AST | None) -> Any:
        outer, head = _Generator.place, self._head
        if node and hasattr(node, "lineno") and not head.file.startswith(_TRITON):
            line, column = operator_position(node, self._lines)
            _Generator.place = Place(head.file, head.line + line, head.column + column, head.function)
        self.cur_node = node
        self._open_nodes.append(node)
        result = None if node is None else ast.NodeVisitor.visit(self, node)
        self._open_nodes.pop()
        is_dtype = isinstance(result.value if isinstance(result, core.constexpr) else result, core.dtype)
        if is_dtype and not head.file.startswith(_TRITON) and _may_test_a_dtype(self._open_nodes[-1]):
            Observations.current.dtype_test = _Generator.place
        _Generator.place = outer
        return result


def _may_test_a_dtype(user: ast.AST | None) -> bool:
    """A cast to one, as in `x.to(y.dtype.element_ty)`, changes no index."""
    if isinstance(user, ast.Attribute):
        return user.attr not in ("element_ty", "scalar")
    return isinstance(user, ast.Compare) or (isinstance(user, ast.Call) and isinstance(user.func, ast.Name))


def _around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace a method by a function that gets the original first."""

    def replace_with(function: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, wraps(original)(lambda *given, **named: function(original, *given, **named)))

    return replace_with


@cache
def _install() -> None:
    """Put the recording builder under Triton, and let terms pass where it takes numbers."""
    code_generator.ir = SimpleNamespace(**vars(ir) | {"builder": Builder})
    code_generator.CodeGenerator = _Generator
    code_generator._condition_types.add(Size)
    core.constexpr.__index__ = lambda self: self.value.__index__()
    ir.make_attr = lambda *_: None

    @_around(core.tensor, "__init__")
    def _(original: Any, tensor: Any, handle: Any, type: Any) -> None:
        original(tensor, handle, type)
        if isinstance(handle, Value) and type.is_ptr() and type.element_ty.is_block():
            handle.type = replace(integer_type(32), shape=(len(type.element_ty.shape),))
            handle.type, handle.is_typed = replace(handle.type, pointee=type_of(type.element_ty)), True
        elif isinstance(handle, Value) and not handle.is_typed:
            handle.type, handle.is_typed = type_of(type), True

    @_around(core.tensor_descriptor_base, "__init__")
    def _(original: Any, descriptor: Any, handle: Value, block: Any) -> None:
        original(descriptor, handle, block)
        handle.type = pointer_to(type_of(block))

    @_around(TritonSemantic, "to_tensor")
    def _(original: Any, semantic: Any, value: Any, *rest: Any, **named: Any) -> Any:
        if type(number := core._unwrap_if_constexpr(value)) is Real:
            return semantic.scalar_constant(number, core.float32)
        return original(semantic, value, *rest, **named)

    @_around(TritonSemantic, "scalar_constant")
    def _(original: Any, semantic: Any, value: Any, dtype: Any) -> Any:
        if is_symbolic(number := core._unwrap_if_constexpr(value)):
            return core.tensor(semantic.builder.constant(number, type_of(dtype)), dtype)
        return original(semantic, value, dtype)

    @_around(TritonSemantic, "binary_op_type_checking_impl")
    def _(original: Any, *arguments: Any, **named: Any) -> Any:
        try:
            Real.is_never_negative = True
            return original(*arguments, **named)
        finally:
            Real.is_never_negative = False

    def broadcast(original: Any, *arguments: Any) -> Any:
        try:
            Size.is_never_one = True
            return original(*arguments)
        except ValueError:  # the shapes may still match where one of the sizes is 1
            Size.is_never_one = False
            return original(*arguments)
        finally:
            Size.is_never_one = False

    _around(TritonSemantic, "broadcast_impl_value")(broadcast)
    _around(TritonSemantic, "broadcast_impl_shape")(broadcast)


@cache
def _settings(target: Target) -> tuple[Any, Any, Any]:
    backend = make_backend(gpu_target(target))
    # Assertions are judged whether or not the user's run turns them on.
    options = backend.parse_options({"sanitize_overflow": False, "debug": True})
    return options, backend.get_codegen_implementation(options), backend.get_module_map()


def option_names(target: Target) -> set[str]:
    return set(vars(_settings(target)[0]))


def compile_kernel(
    function: Any, signature: Mapping[str, Any], constants: Mapping[tuple[int, ...], Any], target: Target
) -> KernelGraph:
    """Ends the path if the kernel does not compile on it."""
    _install()
    explorer, source = Explorer.current, SimpleNamespace(signature=signature, constants=constants, attrs={})
    outer, explorer.locate = explorer.locate, lambda: _Generator.place
    _Generator.place = place_of(function)
    try:
        entry = code_generator.ast_to_ttir(function, source, None, *_settings(target)).functions[0].entry
        return KernelGraph(function.__name__, place_of(function), entry.arguments, entry.statements)
    except Exception as error:
        if os.environ.get("GUARDPROOF_DEBUG") == "kernels":
            raise
        while error.__cause__:
            error = error.__cause__  # type: ignore[assignment]
        if isinstance(error, CompileTimeAssertionFailure):
            explorer.stop(Rejected(explorer.locate(), STATIC_ASSERT))
        if isinstance(error, ZeroDivisionError):
            fail(Kind.DIV_ZERO, "the divisor of constants is zero, so the kernel does not compile")
        text = str(getattr(error, "error_message", None) or error).strip().partition("\n")[0]
        if cause := next((cause for words, cause in _SIZE_ERRORS.items() if words in text), None):
            fail(Kind.LAUNCH, f"the kernel does not compile: {cause}")
        unmodelled(f"a kernel that does not compile here ({type(error).__name__}: {text})")
    finally:
        explorer.locate = outer


def resolve_windows(graph: KernelGraph) -> None:
    """Run once the parameters are bound."""
    statements = list(walk(graph.body))
    for loop in (each for each in statements if isinstance(each, Loop)):
        for first, following in zip(loop.firsts, loop.nexts, strict=True):
            if blocks.window_of(first) is not blocks.window_of(following):
                unmodelled("a block pointer or a descriptor whose tensor changes in a loop")
    used = [x for each in statements if isinstance(each, Access) for x in (each.pointer, each.mask) if x]
    for value in cone(used):
        if value.op == "part":
            blocks.resolve(value)
