"""Launches. Each configuration and each typing of the arguments is a case, and the cases join again."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import triton
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITCallable, JITFunction, KernelInterface, MockTensor, mangle_type

from verifier.frontend.triton import numbers, tuning
from verifier.frontend.triton.kernels import blocks, compiler
from verifier.frontend.triton.kernels.graph import KernelGraph
from verifier.frontend.triton.kernels.lowering import LoweredKernel, lower
from verifier.frontend.triton.llvm import Tables
from verifier.frontend.triton.numbers import Real, Size, computation_of, pinned, term_of
from verifier.frontend.triton.observations import Observations, fingerprint, names_in
from verifier.frontend.triton.paths import Block, Branch, Explorer, Rejected, branch, fail, unmodelled
from verifier.frontend.triton.program import Selector
from verifier.frontend.triton.wrappers.device import Opaque
from verifier.frontend.triton.wrappers.events import Address, Launch, Scalar
from verifier.frontend.triton.wrappers.storage import Storage
from verifier.frontend.triton.wrappers.tensors import Tensor, number_of, tensors_in, view_of
from verifier.results import Kind, Place
from verifier.targets import Target
from verifier.terms.formulas import Formula, all_of, any_of, at_most, equal, within
from verifier.terms.polynomial import ONE, Poly

_RANGES = {f"i{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)}
_RANGES |= {f"u{bits}": (0, 2**bits - 1) for bits in (1, 8, 16, 32, 64)}
_DEFAULT_WARPS = 4
_SETTINGS = (Size, int, bool, str)


@dataclass
class _Arguments:
    """Those of one case, as Triton's binder would type them."""

    signature: dict[str, Any]
    constants: dict[tuple[int, ...], Any]
    passed: list[Address | Scalar]
    storages: list[Storage | None]  # for each that is passed
    descriptors: list[tuple[int, tuple[int, ...]]]  # the position of each among those, and its block

    def add(self, value: Address | Scalar, storage: Storage | None = None) -> None:
        self.passed.append(value)
        self.storages.append(storage)

    @property
    def aliases(self) -> tuple[int | None, ...]:
        return tuple(self.storages.index(each) if each else None for each in self.storages)


class Launcher:
    def __init__(self, target: Target, tables: Tables, choose: Callable[[str], Poly]) -> None:
        """`choose` gives the size of that name, which stands for a choice of the autotuner."""
        self._target, self._tables, self._choose = target, tables, choose
        self._compiled: dict[Hashable, list[tuple[dict[Formula, bool], LoweredKernel]]] = {}
        self.kernels: dict[tuple[str, str], str] = {}  # the symbol for each name and body
        self.selectors: dict[str, Selector] = {}
        self.tuned: Counter[str] = Counter()  # the launches so far on this path, by kernel
        self._selector = self._label = ""
        self._written: set[Storage] = set()
        self._place = Place("", 0)  # of the launch, which a subclass of the autotuner would hide

    def install(self) -> None:
        KernelInterface.__getitem__ = lambda kernel, grid: partial(self._launch, kernel, grid)
        KernelInterface.warmup = Autotuner.warmup = lambda *_, **__: unmodelled("the warmup of a kernel")
        Autotuner.run = lambda *arguments, **named: self._tune(*arguments, **named)
        JITFunction.run = lambda *arguments, **named: self._run(*arguments, **named)

    def _launch(self, kernel: Any, grid: Any, /, *arguments: Any, **named: Any) -> Any:
        explorer, inner, is_tuned = Explorer.current, kernel, False
        while not isinstance(inner, JITFunction):
            inner, is_tuned = inner.fn, is_tuned or isinstance(inner, Autotuner)
        self.tuned[name := inner.__name__] += is_tuned
        self._selector = f"{name}_config{f'_{self.tuned[name]}' * (self.tuned[name] > 1)}"
        for tensor in tensors_in([arguments, named]):
            view_of(tensor).storage.share()
        self._written, self._label, self._place = set(), "", explorer.locate()
        seen, numbers = (
            Observations.current,
            [x.term for x in (*arguments, *named.values()) if type(x) is Size],
        )
        memories = (view_of(each).storage.memory for each in tensors_in([arguments, named]))
        seen.passed = {each: explorer.locate() for each in memories if isinstance(each, str)} | seen.passed
        seen.used |= {*names_in(numbers)}
        seen.is_launching = True
        events = explorer.explore(lambda: kernel.run(*arguments, grid=grid, warmup=False, **named))
        if seen.is_probe:
            self._note([name, bool(events)])
        else:
            explorer.add(*events)
        for storage in self._written:
            storage.version += 1
        return Opaque("a compiled kernel")

    def _note(self, given: Iterable[Any]) -> None:
        """What a probe sees of a launch."""
        settings = [fingerprint(x.term) if type(x) is Size else x for x in given if type(x) in _SETTINGS]
        Observations.current.launches.add(repr((self._place, settings)))

    def _tune(self, tuner: Any, /, *arguments: Any, **named: Any) -> None:
        """A model of speed may leave any configuration, so only `early_config_prune` prunes."""
        explorer, given = Explorer.current, dict(zip(tuner.arg_names, arguments, strict=False))
        configs = tuner.configs
        if tuner.early_config_prune and len(configs) > 1:
            configs = list(tuner.early_config_prune(configs, given, **named))

        def run(config: Any) -> None:
            self._label = _label(config)
            if config.pre_hook:
                config.pre_hook({**given, **named, **config.all_kwargs()})
            tuner.fn.run(*arguments, **named, **config.all_kwargs())

        if configs and Observations.current.is_probe:
            self._note(map(_label, configs))
            for other in configs[1:]:  # its heuristics may ask what the first's do not
                explorer.explore(partial(run, other))
            run(configs[0])
            return
        cases = [explorer.explore(partial(run, each)) for each in configs]
        groups: dict[Block, list[int]] = {}
        for number, case in reversed(list(enumerate(cases))):
            for other in cases if _may_refuse(case) else ():  # the autotuner skips one that refuses
                case = _instead_of_refusal(case, other)
            groups.setdefault(case, []).append(number)
        (found, _), *others = groups.items() or unmodelled("an autotuner with no configuration")
        if others:
            selector = Selector(self._selector, tuner.base_fn.__name__, tuple(map(_label, configs)))
            if self.selectors.setdefault(selector.name, selector) != selector:
                self.selectors[selector.name] = replace(selector, configurations=())
        for case, members in others:
            is_chosen = any_of(equal(self._choose(self._selector), each) for each in members)
            found = (Branch(explorer.locate(), is_chosen, case, found),)
        explorer.add(*found)

    def _run(self, function: Any, /, *given: Any, grid: Any, warmup: bool, **named: Any) -> None:
        if warmup or function.is_gluon():
            unmodelled("the warmup of a kernel" if warmup else "a Gluon kernel")
        for hook in function.pre_run_hooks:
            hook(*given, **named)
        options = {name: named.pop(name) for name in list(named) if name not in function.arg_names}
        if unknown := options.keys() - compiler.option_names(self._target):
            unmodelled(f"the option '{min(unknown)}', which Triton does not take on {self._target.name}")
        bound = function.signature.bind(*given, **named)
        bound.apply_defaults()
        sizes = grid(dict(bound.arguments)) if callable(grid) else grid
        if Observations.current.is_probe:
            self._note([*sizes, *bound.arguments.values(), *options.values()])
            return
        arguments = _Arguments({}, {}, [], [], [])
        for parameter, value in zip(function.params, bound.arguments.values(), strict=True):
            arguments.signature[parameter.name] = _typed(
                function, parameter, (parameter.num,), value, arguments
            )
        kernel = self._kernel(function, arguments)
        self._written |= {x for n, x in enumerate(arguments.storages) if x and kernel.written & {n, None}}

        x, y, z = (term_of(number_of(each)) for each in (*sizes, 1, 1)[:3])
        Observations.current.used |= {*names_in([x, y, z])}
        if branch(all_of(at_most(1, each) for each in (x, y, z))):
            name = f"{function.__name__}[{self._label}]" if self._label else function.__name__
            symbol = self.kernels.setdefault((name, kernel.body), f"kernel{len(self.kernels)}")
            warps = term_of(options.get("num_warps") or _DEFAULT_WARPS)
            threads = warps * self._target.warp if self._target.is_amd else ONE
            passed = (*arguments.passed, *(Scalar(*each) for each in kernel.hidden))  # type: ignore[arg-type]
            Explorer.current.add(Launch(self._place, symbol, (x, y, z), threads, passed))

    def _kernel(self, function: Any, arguments: _Arguments) -> LoweredKernel:
        """An earlier compilation serves if its branches on the constants go the same way here."""
        constants = tuple((path, _identity(value)) for path, value in arguments.constants.items())
        key = id(function), tuple(arguments.signature.values()), constants, arguments.aliases
        for answers, kernel in self._compiled.setdefault(key, []):
            if all(branch(condition) == answer for condition, answer in answers.items()):
                return kernel
        with Explorer.current.listening() as answers:
            graph = compiler.compile_kernel(function, arguments.signature, arguments.constants, self._target)
            _bind_descriptors(graph, arguments)
            compiler.resolve_windows(graph)
            kernel = lower(graph, arguments.aliases, self._tables)
        self._compiled[key].append((answers, kernel))
        return kernel


def _label(config: Any) -> str:
    return ", ".join(f"{name}={value}" for name, value in config.kwargs.items())


def _may_refuse(block: Block) -> bool:
    return _instead_of_refusal(block, ()) != block


def _instead_of_refusal(block: Block, other: Block) -> Block:
    last = block[-1] if block else None
    if isinstance(last, Branch):
        then, otherwise = (_instead_of_refusal(each, other) for each in (last.then, last.otherwise))
        return (*block[:-1], replace(last, then=then, otherwise=otherwise))
    return other if isinstance(last, Rejected) and last.how == compiler.STATIC_ASSERT else block


def _identity(value: Any) -> Hashable:
    """Equal for equal constants, with no branch."""
    if isinstance(value, tuple | list):
        return tuple(map(_identity, value))
    if type(value) in (Size, Real):
        return computation_of(value)
    return id(value) if isinstance(value, JITCallable) else f"{type(value)} {value!r}"


def _constant(value: Any) -> Any:
    value = pinned(value.value if isinstance(value, triton.language.constexpr) else value)
    if type(value) is Tensor:
        unmodelled("a tensor as a constexpr")
    is_block = type(value) is Size and numbers.is_power(value.term)
    return (
        int(value) if is_block and len(numbers.candidates(value.term)) <= tuning.MAX_SPLIT_BLOCKS else value
    )


@cache
def _with_attributes(source: str) -> frozenset[str]:
    owners = (each.value for each in ast.walk(ast.parse(source)) if isinstance(each, ast.Attribute))
    return frozenset(each.id for each in owners if isinstance(each, ast.Name))


def _typed(function: Any, parameter: Any, path: tuple[int, ...], value: Any, found: _Arguments) -> Any:
    """The argument's type in Triton's words. It is added to those that are found."""
    stated, value = parameter.annotation_type, pinned(value)
    is_constant = (
        parameter.is_constexpr or value is None or isinstance(value, triton.language.constexpr | JITCallable)
    )
    # A 1 becomes a constant. That acts like an i32, but has none of its attributes.
    may_differ = type(value) is int or (
        type(value) is Size and parameter.name in _with_attributes(function.src)
    )
    if may_differ and not (is_constant or stated or parameter.do_not_specialize) and value == 1:
        is_constant, value = True, 1
    if is_constant:
        found.constants[path] = _constant(value)
        return "constexpr"
    if isinstance(value, tuple):
        types = [_typed(function, parameter, (*path, n), each, found) for n, each in enumerate(value)]
        return type(value)(*types) if hasattr(value, "_fields") else tuple(types)
    if isinstance(value, int) and not stated.startswith(("fp", "bf", "*")):
        return _integer(parameter.name, value, stated, found)
    if isinstance(value, int | float) and stated in ("", "fp32", "fp64"):
        found.add(Scalar(computation_of(value), "double" if stated == "fp64" else "float"))
        return stated or "fp32"
    if type(value).__name__ == "TensorDescriptor":
        found.descriptors.append((len(found.passed), block := tuple(map(int, value.block_shape))))
        element = _pointer(value.base, found)[1:]
        for sizes, type_name in ((value.shape, "i32"), (value.strides, "i64")):
            for each in sizes:
                _integer(parameter.name, each, type_name, found)
        return f"tensordesc<{element}{list(block)}>"
    if not tensors_in(value) or type(value) is not Tensor:
        unmodelled(f"a {type(value).__name__} as the argument '{parameter.name}' of a kernel")
    own = _pointer(value, found)
    return stated or own


def _pointer(tensor: Tensor, found: _Arguments) -> str:
    view = view_of(tensor)
    if not tensor.is_cuda and tensor.numel() != 0:
        unmodelled("a CPU tensor as the argument of a kernel, which Triton takes only if it is pinned")
    view.storage.share()
    found.add(view.address(), view.storage)
    return str(mangle_type(MockTensor(view.dtype)))


def _integer(name: str, value: Any, stated: str, found: _Arguments) -> str:
    term = term_of(value)
    for type_name in [stated] if stated else ["u1"] if isinstance(value, bool) else ["i32", "i64", "u64"]:
        if branch(within(_RANGES[type_name][0], term, _RANGES[type_name][1])):
            found.add(Scalar(term, f"i{type_name[1:]}", type_name[0] == "i"))
            return type_name
        if Observations.current.is_narrow:
            unmodelled("a wide integer")
    fail(Kind.NARROWING, f"the argument '{name}' does not fit {stated or '64 bits'}")


def _bind_descriptors(graph: KernelGraph, arguments: _Arguments) -> None:
    """The host passes a descriptor as its base, and then its sizes and strides."""
    for position, block in arguments.descriptors:
        descriptor, parts = graph.parameters[position], graph.parameters[position + 1 :]
        assert descriptor.type.pointee
        base = replace(descriptor, type=replace(descriptor.type, pointee=descriptor.type.pointee.shaped(())))
        window = blocks.Window(base, parts[: len(block)], parts[len(block) : 2 * len(block)], block)
        descriptor.become("descriptor", detail=window)
        graph.parameters[position] = base
