"""Calls an entry on the inputs that a spec allows, on each of its paths."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from types import ModuleType
from typing import Any

import torch
import triton
from triton.runtime.jit import KernelInterface

from verifier.errors import InputError, nearest
from verifier.frontend.c_types import VOID, CType
from verifier.frontend.signatures import Parameter, Signature
from verifier.frontend.triton import tuning
from verifier.frontend.triton.inputs import Inputs, InputsOf
from verifier.frontend.triton.llvm import Tables
from verifier.frontend.triton.numbers import Real, integer
from verifier.frontend.triton.observations import Observations, Returned
from verifier.frontend.triton.paths import Event, Explorer, Rejected, Unmodelled, branch, unmodelled
from verifier.frontend.triton.program import ENTRY, Lowered
from verifier.frontend.triton.wrappers import autograd, parameters
from verifier.frontend.triton.wrappers.device import Device
from verifier.frontend.triton.wrappers.events import Result
from verifier.frontend.triton.wrappers.exceptions import ending_of
from verifier.frontend.triton.wrappers.factories import device_of, elements_of
from verifier.frontend.triton.wrappers.host import HostWriter
from verifier.frontend.triton.wrappers.importer import Snapshot, current_place
from verifier.frontend.triton.wrappers.launches import Launcher
from verifier.frontend.triton.wrappers.layouts import Layout, dense
from verifier.frontend.triton.wrappers.parameters import BOOL, FLOAT, INT, UNSIGNED, Plan, Recipe
from verifier.frontend.triton.wrappers.storage import Storage, View
from verifier.frontend.triton.wrappers.tensors import MODELS, PROPERTIES, Tensor, view_of, wrap
from verifier.results import Place
from verifier.spec import Expression, Instance, Spec
from verifier.spec.expressions import parse
from verifier.targets import ONE_DEVICE
from verifier.terms.atoms import Variable
from verifier.terms.formulas import TRUE, all_of, at_most, equal
from verifier.terms.polynomial import Poly

_SELECTOR = CType("int", "int", 2, False)
_LLVM_TYPES = {INT: "i64", UNSIGNED: "i64", BOOL: "i1", _SELECTOR: "i16"}


class Entry:
    """A function, or the `forward` or `backward` of an autograd function."""

    def __init__(self, module: ModuleType, name: str) -> None:
        owner: Any = None
        found: Any = module
        for part in name.split("."):
            if not hasattr(found, part):
                known = [each for each in vars(found) if callable(getattr(found, each))]
                raise InputError(f"the entry '{name}' is not a function of the source{nearest(part, known)}")
            owner, found = found, getattr(found, part)
        owner, part = (found, "forward") if autograd.is_function(found) else (owner, part)
        self.owner = (
            owner if autograd.is_function(owner) and part in ("forward", "backward", "apply") else None
        )
        self.is_backward = self.owner is not None and part == "backward"
        found = getattr(self.owner, "backward" if self.is_backward else "forward", found)
        self.function = getattr(found, "_init_fn", found)  # of a custom operator
        if isinstance(found, KernelInterface):
            raise InputError(f"the entry '{name}' is a kernel; name the function that launches it")
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        if code is None or (isinstance(owner, type) and not self.owner and "self" in code.co_varnames[:1]):
            raise InputError(f"the entry '{name}' needs an object; write a short function that calls it")
        self.place = Place(code.co_filename, _line_of_def(code), 0, name)
        self.parameters = list(inspect.signature(self.function).parameters.values())
        self.gradients: list[str] = []
        if self.owner:
            named = [each.name for each in self.parameters[1:] if each.kind is not each.VAR_POSITIONAL]
            self.gradients = named if self.is_backward else []
            self.parameters = autograd.forward_parameters(self.owner)

    def call(self, make: Callable[[str], Any], plan: Plan) -> Any:
        given, named = list[Any](), {}
        for each in (each for each in self.parameters if each.name in plan.recipes):
            value = each.default if plan.recipes[each.name][0] == "default" else make(each.name)
            if each.kind is each.KEYWORD_ONLY:
                named[each.name] = value
            else:
                given += value if each.kind is each.VAR_POSITIONAL else [value]
        if self.owner is None:
            return self.function(*given, **named)
        output, context = autograd.run_forward(self.owner, *given, **named)
        if not self.is_backward:
            return output
        outputs = output if isinstance(output, tuple) else (output,)
        stated = [make(name) if plan.recipes[name][0] != "output" else ... for name in self.gradients]
        stated += [...] * (len(outputs) - len(stated))
        with torch.no_grad():
            return self.function(
                context, *(_gradient(x) if y is ... else y for x, y in zip(outputs, stated, strict=False))
            )


def _line_of_def(code: Any) -> int:
    try:
        lines, first = inspect.getsourcelines(code)
    except OSError:
        return int(code.co_firstlineno)
    return first + next((n for n, line in enumerate(lines) if line.lstrip().startswith("def ")), 0)


def _gradient(output: Any) -> Any:
    if type(output) is not Tensor:
        return None
    made = MODELS["empty_like"](output, memory_format=torch.contiguous_format)
    view_of(made).write(None)
    return made


def _reason(ending: Event) -> str:
    if isinstance(ending, Rejected):
        return f"rejected by {ending.how}"
    return f"not modelled: {ending.what}" if isinstance(ending, Unmodelled) else "a fault"


class Lowering:
    """Of one instance of a spec."""

    asserted: tuple[str, str] | None = None  # as if it stood at the entry's start: a file, and a condition

    def __init__(
        self, entry: Entry, spec: Spec, instance: Instance, inputs_of: InputsOf, device: Device
    ) -> None:
        self._entry, self._spec, self._instance, self._device = entry, spec, instance, device
        self._plan = plan = parameters.plan_for(spec, instance, entry.parameters, entry.gradients)
        self._choices: dict[str, tuple[Variable, CType]] = {}
        self._inputs: Inputs = inputs_of(spec, instance, self._signature())
        # Python's integers have no type. One that the spec keeps from being negative may need all 64 bits.
        path, names = self._inputs.path, self._inputs.names
        for name in (name for name, type in plan.scalars.items() if type is INT and name not in spec.fixed):
            if path.proves(at_most(0, names[name])) and not path.proves(at_most(names[name], 2**63 - 2)):
                plan.scalars[name] = UNSIGNED
        self._inputs = inputs_of(spec, instance, self._signature())
        self._tensors: dict[str, Tensor | None] = {}

    def _signature(self) -> Signature:
        listed = list(parameters.engine_parameters(self._spec, self._instance, self._plan))
        listed += [Parameter(name, type) for name, (_, type) in self._choices.items()]
        placed = tuple(replace(each, positions=(n,), offsets=(0,)) for n, each in enumerate(listed))
        return Signature(ENTRY, self._spec.entry, self._entry.place, placed, VOID)

    def _choice(self, name: str, type: CType = _SELECTOR) -> Poly:
        """A further size, for something that no parameter decides."""
        if name not in self._choices:
            self._choices[name] = Variable(name, (0, 1 if type is BOOL else 2**16 - 1)), type
        return self._choices[name][0].poly

    def lower(
        self, namespaces: Callable[[], Sequence[dict[str, Any]]], files: Callable[[], Iterator[Any]]
    ) -> Lowered:
        inputs, place, tables = self._inputs, self._entry.place, Tables()
        count = self._device.multiprocessors
        stated = inputs.device["multiprocessors"]
        path = inputs.path.given(equal(count.poly, stated.poly) if self._spec.stated_facts else TRUE)
        explorer = Explorer.current = Explorer(path, lambda: current_place(place), ending_of)
        launcher = Launcher(self._device.target, tables, self._choice)
        launcher.install()
        PROPERTIES["requires_grad"] = self._requires_grad
        MODELS["requires_grad_"] = lambda tensor, requires_grad=True: tensor
        state, seen = Snapshot(namespaces()), Observations.current

        def run() -> None:
            launcher.tuned.clear()
            Storage.made.clear()
            seen.steps, seen.recent, seen.is_launching = 0, [], False
            if seen.is_probe and seen.launching >= tuning.MAX_PROBED:
                unmodelled("more paths than a probe needs")
            try:
                self._run()
                seen.launching += seen.is_launching
            except Exception as error:
                explorer.end(ending_of(error))
            finally:
                state.restore()
                seen.gaps |= {explorer.ending.place} if isinstance(explorer.ending, Unmodelled) else set()
                if seen.steps >= seen.progress and (explorer.ending or not seen.is_launching):
                    seen.progress, seen.blamed = seen.steps, seen.recent
                    ending = explorer.ending
                    seen.problem = (ending.place, _reason(ending)) if ending else None

        block = explorer.explore(run)
        host, signature = HostWriter(tables, place, explorer.definitions), self._signature()
        host.device_facts = {count: 0} | {each: n for n, each in enumerate(inputs.device.values())}
        for each in signature.parameters:
            if each.type is FLOAT:
                host.take_float(each.name)
            elif each.type.kind == "pointer":
                host.take_tensor(each.name, inputs.buffers[each.name].is_null)
            else:
                variable = (
                    self._choices[each.name][0] if each.name in self._choices else inputs.sizes[each.name]
                )
                host.take_integer(variable, _LLVM_TYPES[each.type], each.type.signed)
        text = f"\ndefine void @{ENTRY}{host.finish(block)}"
        return Lowered(
            signature,
            text,
            "".join(
                f"\ndefine ptx_kernel void @{symbol}{body}" for (_, body), symbol in launcher.kernels.items()
            ),
            {symbol: name for (name, _), symbol in launcher.kernels.items()},
            tuple(tables.places),
            tuple(tables.texts),
            tables.data_sources,
            tuple(launcher.selectors.values()),
            self._plan.recipes,
            self._plan.results,
            tuple(self._assumptions()),
            tuple(files()),
            seen,
        )

    def _assumptions(self) -> Iterator[str]:
        yield from self._plan.assumptions
        if any(kind == "output" for kind, _ in self._plan.recipes.values()):
            yield "a gradient that the spec does not declare is contiguous, and has the shape of its output"
        if any(type in (INT, UNSIGNED) for type in self._plan.scalars.values()):
            yield "integer arguments fit 64 bits"
        yield ONE_DEVICE
        yield "the modules are as their import leaves them"

    def _requires_grad(self, tensor: Tensor) -> bool:
        """A `backward` runs only if some input does, which is taken to be the first."""
        floats = [
            name for name, each in self._tensors.items() if each is not None and each.is_floating_point()
        ]
        sources = [name for name in floats if name in view_of(tensor).storage.inputs]
        if not tensor.is_floating_point() or (
            not isinstance(view_of(tensor).storage.memory, str) and not torch.is_grad_enabled()
        ):
            return False
        return any(
            (self._entry.is_backward and name == floats[0])
            or branch(equal(self._choice(f"{name}_requires_grad", BOOL), 1))
            for name in sources
        )

    def _number(self, expression: Expression) -> Poly:
        value: Poly = self._inputs.translator().number(expression).value
        return value

    def _declared(self, name: str) -> View:
        tensor, buffer = self._spec.tensors[name], self._inputs.buffers[name]
        sizes, dtype = (
            tuple(map(self._number, tensor.shape)),
            parameters.dtype_of(self._spec, self._instance, name),
        )
        layout = Layout(sizes, tuple(map(self._number, tensor.strides))) if tensor.strides else dense(sizes)
        storage = Storage(
            name, layout, dtype, device_of(tensor.device), buffer.size, is_shared=True, is_written=True
        )
        storage.is_owed = bool(buffer.declaration.owed)
        storage.alignment, storage.inputs = buffer.region.align, frozenset([name])
        storage.promise = buffer.region.elements.allowed or storage.promise
        return View(storage, layout, dtype)

    def _make(self, recipe: Recipe) -> Any:
        kind, detail = recipe
        match kind:
            case "tensor":
                is_null = self._inputs.buffers[detail].is_null
                is_absent = is_null is not None and branch(equal(is_null.poly, 1))
                self._tensors[detail] = None if is_absent else wrap(self._declared(detail))
                return self._tensors[detail]
            case "items":
                return tuple(integer(self._number(parse(each, "objects"))) for each in detail)
            case "list":
                return list(map(self._make, detail))
            case "dtype":
                return getattr(torch, detail)
            case "int":
                return integer(self._inputs.names[detail])
            case "bool":
                return branch(equal(self._inputs.names[detail], 1))
            case "float":
                return Real("input", detail)
        return detail

    def _run(self) -> None:
        self._tensors = {}
        make = cache(lambda name: self._make(self._plan.recipes[name]))
        if self.asserted:
            code = compile(self.asserted[1], self.asserted[0], "eval")
            values = {name: make(name) for name in code.co_names if name in self._plan.recipes}
            if not eval(code, {"triton": triton, **values}):
                Explorer.current.end(Rejected(Place(self.asserted[0], 1), "an assert"))
                return
        returned = self._entry.call(make, self._plan)
        items = returned if isinstance(returned, tuple | list) else [returned]
        if spell := Observations.current.spell:
            Observations.current.returned.append(tuple(_described(each, spell) for each in items))
        for name, position in self._plan.results.items():
            self._hand_over(name, items[position] if position < len(items) else None)

    def _hand_over(self, name: str, tensor: Any) -> None:
        """Let the spec's tensor stand for the one that is returned."""
        explorer, declared = Explorer.current, self._declared(name)
        is_null = self._inputs.buffers[name].is_null
        if is_null is not None and (tensor is None or branch(equal(is_null.poly, 1))):
            if tensor is None and not branch(equal(is_null.poly, 1)):
                declared.write(None)
            return
        if type(tensor) is not Tensor:
            unmodelled(f"a return with no tensor for '{name}'")
        view, sizes = view_of(tensor), declared.layout.sizes
        own = (view.layout.count,) if self._spec.tensors[name].is_flat else view.layout.sizes
        if view.dtype is not declared.dtype or len(sizes) != len(own):
            unmodelled(f"a result whose dtype or rank is not what the spec gives '{name}'")
        if not branch(all_of(map(equal, sizes, own))):
            unmodelled(f"a result whose shape is not what the spec gives '{name}'")
        is_own = (
            isinstance(view.storage.memory, int) and view.is_whole and not self._spec.tensors[name].strides
        )
        if is_own:
            view.storage.share()
        with explorer.collecting(TRUE) as copy:
            if declared.storage.is_owed:
                view.read()
            declared.write(elements_of(tensor) if declared.storage.promise is not Storage.promise else None)
        explorer.add(Result(explorer.locate(), name, view.storage.memory if is_own else None, tuple(copy)))


def _described(item: Any, spell: Callable[[Poly], str]) -> Returned | None:
    if type(item) is not Tensor:
        return None
    view = view_of(item)
    is_open = isinstance(view.storage.memory, int) and view.storage.is_shared and not view.storage.is_written
    dtype = str(view.dtype).removeprefix("torch.")
    return Returned(spell(view.layout.count), dtype, view.storage.place.line if is_open else 0)
