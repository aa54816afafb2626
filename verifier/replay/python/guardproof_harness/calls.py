"""Makes the arguments, calls the entry, and judges how the call ends."""

import dis
import importlib
import inspect
import traceback
from typing import Any, NoReturn

import torch

from . import events, host, memory

_REFUSALS = (AssertionError, ValueError, RuntimeError, LookupError)


class _Arguments:
    def __init__(self, case: dict[str, Any], on_gpu: bool) -> None:
        self._case, self._on_gpu = case, on_gpu
        self.tensors: dict[str, Any] = {}

    def make(self, recipe: list[Any]) -> Any:
        kind, detail = recipe
        if kind == "tensor":
            self.tensors[detail] = self._tensor(detail, self._case["tensors"][detail])
            return self.tensors[detail]
        if kind == "list":
            return list(map(self.make, detail))
        return getattr(torch, detail) if kind == "dtype" else tuple(detail) if kind == "items" else detail

    def _tensor(self, name: str, stated: dict[str, Any]) -> Any:
        dtype, on_host = getattr(torch, stated["dtype"]), stated["device"] == "cpu"
        like = torch.empty(stated["shape"], dtype=dtype, device="meta")
        if stated["strides"]:
            like = torch.empty_strided(stated["shape"], stated["strides"], dtype=dtype, device="meta")
        made = memory.allocate(
            f"'{name}'", like, self._on_gpu and not on_host, stated["skew"], stated["bytes"]
        )
        memory.allocation_of(made).is_on_host = on_host
        for run in stated["fills"]:
            memory.fill(made, *run)
        if stated["is_output"]:
            memory.poison(made)
        return made.requires_grad_(stated["requires_grad"])


class _Context:
    """What autograd gives `forward` and `backward`."""

    def __init__(self, arguments: list[Any]) -> None:
        self.needs_input_grad = tuple(isinstance(x, torch.Tensor) and x.requires_grad for x in arguments)

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def mark_dirty(self, *_: Any) -> None:
        """Only the graph of gradients needs this."""

    mark_non_differentiable = set_materialize_grads = save_for_forward = mark_dirty


def _call(found: Any, owner: Any, case: dict[str, Any], values: dict[str, Any]) -> Any:
    given: list[Any] = []
    parameters, named = list(inspect.signature(owner.forward if owner else found).parameters.values()), {}
    takes_context = bool(owner) and owner.setup_context is torch.autograd.Function.setup_context
    for each in parameters[takes_context:]:
        value = values.get(each.name, each.default)
        if each.kind is each.KEYWORD_ONLY:
            named[each.name] = value
        elif each.kind is not each.VAR_KEYWORD:
            given += value if each.kind is each.VAR_POSITIONAL else [value]
        if value is each.empty and each.kind is not each.VAR_KEYWORD:
            events.end("not run", f"the case has no value for the parameter '{each.name}'")
    if not owner:
        return found(*given, **named)
    with torch.no_grad():
        context = _Context(given)
        output = owner.forward(*[context] * takes_context, *given, **named)
        if not takes_context:
            owner.setup_context(context, tuple(given), output)
        if not case["entry"].endswith(".backward"):
            return output
        names = list(inspect.signature(owner.backward).parameters)[1:]
        outputs = output if isinstance(output, tuple) else (output,)
        stated = [values.get(name, ...) for name in names] + [...] * len(outputs)
        return owner.backward(context, *map(_gradient, outputs, stated))


def _gradient(output: Any, stated: Any) -> Any:
    if stated is not ... or not isinstance(output, torch.Tensor):
        return None if stated is ... else stated
    return torch.zeros_like(output, memory_format=torch.contiguous_format)


def _entry(case: dict[str, Any]) -> tuple[Any, Any]:
    """The function, and the autograd function that it belongs to, if any."""
    steps: list[Any] = [importlib.import_module(case["module"])]
    for part in case["entry"].split("."):
        steps.append(getattr(steps[-1], part))
    owners = [x for x in steps[-2:] if isinstance(x, type) and issubclass(x, torch.autograd.Function)]
    is_own = owners and (steps[-1] is owners[0] or part in ("forward", "backward", "apply"))
    return getattr(steps[-1], "_init_fn", steps[-1]), owners[0] if is_own else None


def _end_with(error: Exception, case: dict[str, Any]) -> NoReturn:
    frames = list(traceback.walk_tb(error.__traceback__))
    place, last = events.place_among(reversed(frames)), frames[-1][0]
    is_raised = dis.opname[last.f_code.co_code[last.f_lasti]] == "RAISE_VARARGS"
    is_raised &= events.is_users(last.f_code.co_filename) or "CompileTimeAssertion" in type(error).__name__
    if isinstance(error, ZeroDivisionError):
        events.fault("div-zero", "the divisor is zero, which raises ZeroDivisionError", **place)
        events.end("stopped")
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error):
        events.end("not run", "too little memory")
    if not is_raised and not isinstance(error, _REFUSALS):
        events.end("not run", events.described(error))
    if case["must_accept"]:
        events.fault(
            "assertion",
            f"a size that must be accepted raises {events.described(error)}",
            clause="must_accept",
        )
    events.end("rejected", f"it was rejected at line {place.get('line')} with {events.described(error)}")


def replay(case: dict[str, Any], on_gpu: bool, device: Any) -> NoReturn:
    torch.set_num_threads(1)
    host.choose_configurations(case["size"])
    arguments = _Arguments(case, on_gpu)
    with host.Host(on_gpu):
        found, owner = _entry(case)
    values = {name: arguments.make(recipe) for name, recipe in case["arguments"].items()}
    try:
        with host.Host(on_gpu):
            returned = _call(found, owner, case, values)
    except Exception as error:
        _end_with(error, case)
    items = dict(enumerate(returned if isinstance(returned, tuple | list) else [returned]))
    tensors = arguments.tensors | {name: items.get(number) for name, number in case["results"].items()}
    for name in case["written"] if device.is_whole else ():
        if isinstance(tensors.get(name), torch.Tensor):
            memory.check_written(name, tensors[name])
    events.end("not run" if device.excuse else "accepted", device.excuse)
