"""Kernels in Triton's interpreter, with its types set right, and only some programs of a large grid."""

import ast
import builtins
import dataclasses
import inspect
import itertools
import math
import traceback
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import triton.language as tl
from triton.language.extra import libdevice
from triton.runtime import interpreter
from triton.runtime.jit import JITFunction

from . import events, host, memory
from .lanes import Lanes

_MOST_PROGRAMS = 2**10
_MOST_PROGRAMS_FOR_COVERAGE = 2**17
_UNKNOWN_VALUES = "functions of libdevice that NumPy lacks give their first argument"


def _integer(value: int, dtype: Any) -> Any:
    return tl.tensor(
        interpreter.TensorHandle(np.array([value], interpreter._get_np_dtype(dtype)), dtype), dtype
    )


def _counters(*bounds: Any, **named: Any) -> Iterator[Any]:
    """The interpreter counts in Python's integers, which never overflow."""
    given = [*bounds, *(named[key] for key in ("arg1", "arg2") if key in named)]
    given = [*[0] * (len(given) == 1), *given, named.get("step") or 1][:3]
    semantic = interpreter.interpreter_semantic
    start, stop, step = (semantic.to_tensor(each) for each in given)
    dtype = semantic.integer_promote_impl(semantic.integer_promote_impl(start.dtype, stop.dtype), step.dtype)
    return (_integer(each, dtype) for each in range(start, stop, step))


def _extreme(name: str, *values: Any) -> Any:
    if not any(isinstance(each, tl.tensor) for each in values):
        return getattr(builtins, name)(*values)
    pair = tl.minimum if name == "min" else tl.maximum
    return pair(values[0], _extreme(name, *values[1:]) if len(values) > 2 else values[1])


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name in ("min", "max"):
            node.args.insert(0, ast.Constant(name))
        if name in ("min", "max") or name.rpartition(".")[2] == "range":
            node.func = ast.Name("_extreme" if name in ("min", "max") else "_counters", ast.Load())
        return node


def _from_numpy(name: str) -> Any:
    def apply(first: Any, *others: Any, **_: Any) -> Any:
        if hasattr(
            tl.math, plain := name.removeprefix("fast_").replace("expf", "exp").replace("logf", "log")
        ):
            return getattr(tl.math, plain)(first, *others)
        function = getattr(np, plain, None)
        if not isinstance(function, np.ufunc):
            events.note("emulated", _UNKNOWN_VALUES)
            return first
        operands = (interpreter.interpreter_semantic.to_tensor(each).handle.data for each in (first, *others))
        data = function(*operands).astype(first.handle.data.dtype)
        return tl.tensor(interpreter.TensorHandle(data, first.dtype), first.type)

    return apply


def _prepare_interpreter(lanes: Lanes) -> None:
    """Before the source is imported, since it may import functions of the language by name."""
    interpreter._patch_lang(SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))
    interpreter._patch_lang = lambda _: None
    tl.tensor.__index__ = lambda tensor: int(lanes.decides(tensor.handle).item())
    tl.tensor.__bool__ = lambda tensor: bool(lanes.decides(tensor.handle).all())
    builder = interpreter.interpreter_builder
    builder.options = dataclasses.replace(builder.options, debug=True, sanitize_overflow=False)
    interpreter._counters, interpreter._extreme = _counters, _extreme  # it lends its globals to each kernel
    inner = interpreter.FunctionRewriter.ast_transformer
    rewriter = SimpleNamespace(visit=lambda tree: inner.visit(_Rewriter().visit(tree)))
    interpreter.FunctionRewriter.ast_transformer = rewriter
    for name, _ in inspect.getmembers(libdevice, inspect.isfunction):
        setattr(libdevice, name, _from_numpy(name))
    np.seterr(all="ignore")


def _argument(parameter: Any, value: Any) -> Any:
    if parameter.is_constexpr or isinstance(value, tl.constexpr):
        return value.value if isinstance(value, tl.constexpr) else value
    if isinstance(value, bool):
        return _integer(value, tl.int1)
    if isinstance(value, float):
        return interpreter.interpreter_semantic.to_tensor(value)
    if not isinstance(value, int):
        return interpreter._implicit_cvt(value)
    usual = "i32" if -(2**31) <= value < 2**31 else "i64" if value < 2**63 else "u64"
    dtype = tl.str_to_ty(parameter.annotation_type or usual, None)
    if dtype.is_int() and not dtype.get_int_min_value() <= value <= dtype.get_int_max_value():
        place = events.place_among(traceback.walk_stack(None))
        events.fault("narrowing", f"'{parameter.name}' = {value} does not fit {dtype}", **place)
        events.end("stopped")
    return _integer(value, dtype)


def _tensors_in(value: Any) -> Iterator[Any]:
    for each in value if isinstance(value, tuple | list) else ():
        yield from _tensors_in(each)
    if hasattr(value, "data_ptr") or hasattr(value, "block_shape"):
        yield value if isinstance(value, torch.Tensor) else value.base


class Device:
    excuse = ""

    def __init__(self, case: dict[str, Any], _: bool) -> None:
        events.emit("device", text="CPU")
        self._case, self._launches, self.is_whole = case, 0, True
        self._lanes = Lanes(interpreter.interpreter_builder, case["watches_races"])
        host.imitate_gpu(case["device"])
        _prepare_interpreter(self._lanes)
        interpreter.InterpretedFunction.run = lambda *given, **named: self._launch(*given, **named)

    def _launch(self, kernel: Any, /, *given: Any, grid: Any, warmup: bool, **named: Any) -> None:
        function = JITFunction(kernel.fn)
        bound = function.signature.bind(*given, **{k: x for k, x in named.items() if k in kernel.arg_names})
        bound.apply_defaults()
        sizes = [int(each) for each in (*(grid(dict(bound.arguments)) if callable(grid) else grid), 1, 1)[:3]]
        if min(sizes) < 1:
            return
        self._check_grid(kernel.fn.__name__, sizes, named.get("num_warps") or 4)
        with torch._C.DisableTorchFunction():
            self._lanes.start([memory.allocation_of(x) for x in _tensors_in([*bound.arguments.values()])])
            arguments = {x.name: _argument(x, bound.arguments[x.name]) for x in function.params}
        interpreter.interpreter_builder.set_grid_dim(*sizes)
        for program in self._programs(kernel.fn.__name__, sizes):
            interpreter.interpreter_builder.set_grid_idx(*program)
            self._run(kernel, arguments)
        self._launches += 1

    def _check_grid(self, name: str, sizes: list[int], warps: int) -> None:
        limits = self._case["device"]
        broken = [(f"grid {x}", n, most) for x, n, most in zip("xyz", sizes, limits["grid"], strict=True)]
        if limits["threads"]:
            broken.append(
                ("the global size", sizes[0] * warps * limits["triton"]["warpSize"], limits["threads"])
            )
        for what, value, most in [*broken, ("the number of programs", math.prod(sizes), 2**31 - 1)]:
            if value > most:
                events.fault("launch", f"{what} = {value} of {name} is over the limit of {most}")
                events.end("stopped")

    def _programs(self, name: str, sizes: list[int]) -> Iterator[tuple[int, ...]]:
        first = [tuple(each) for number, *each in self._case["programs"] if number == self._launches]
        first = [each for each in first if all(x < n for x, n in zip(each, sizes, strict=True))]
        yield from first
        is_large = math.prod(sizes) > (
            _MOST_PROGRAMS_FOR_COVERAGE if self._case["covers"] else _MOST_PROGRAMS
        )
        if is_large:
            self.is_whole = False
            events.note("partial", f"all but the corners of the {math.prod(sizes)} programs of {name}")
        axes = (sorted({0, n - 1}) if is_large else range(n) for n in sizes)
        yield from (each for each in itertools.product(*axes) if each not in first)

    def _run(self, kernel: Any, arguments: dict[str, Any]) -> None:
        try:
            kernel.rewrite()(**arguments)
        except Exception as raised:
            error: BaseException = raised
            while isinstance(error, interpreter.InterpreterError) and error.__cause__:
                error = error.__cause__
            raiser = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)][-1]
            if raiser == "_new_static_assert":
                raise error from None
            if raiser == "validate" or "16-byte aligned" in str(error):
                events.fault("misaligned", f"a tensor descriptor's {error}")
            elif raiser in ("arange", "validate_block_shape"):
                events.fault("launch", f"{kernel.fn.__name__} does not compile: {events.described(error)}")
            else:
                events.end("not run", f"Triton's interpreter raises {events.described(error)}")
            events.end("stopped")
