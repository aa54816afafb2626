"""PyTorch as the wrapper sees it: allocations are watched, and a CPU stands in for the GPU."""

import traceback
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.autotuner import Autotuner

from . import events, memory

_EMPTY = {torch.empty, torch.empty_like, torch.empty_strided, torch.Tensor.new_empty}
_ZEROS = {torch.zeros, torch.zeros_like, torch.Tensor.new_zeros}
_GPU = torch.device("cuda", 0)


def _is_gpu(value: object) -> bool:
    return isinstance(value, torch.device | str) and str(value).startswith("cuda")


class Host(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, on_gpu: bool) -> None:
        super().__init__()
        self._on_gpu = on_gpu

    def __torch_function__(self, function: Any, types: Any, given: Any = (), named: Any = None) -> Any:
        named = named or {}
        if function in _EMPTY | _ZEROS and "out" not in named:
            like = given[0] if given and isinstance(given[0], torch.Tensor) else None
            if _is_gpu(named.get("device") or (like is not None and self._device(like))):
                return self._allocate(function, given, named)
        if self._on_gpu:
            return function(*given, **named)
        answer = getattr(getattr(function, "__self__", None), "__name__", function.__name__)
        if answer in ("device", "is_cuda", "is_cpu", "get_device") and given:
            device = self._device(given[0])
            facts = {"device": device, "is_cuda": device == _GPU, "is_cpu": device != _GPU}
            return facts.get(answer, 0 if device == _GPU else -1)
        if function is torch.Tensor.cuda:
            return given[0]
        given = ["cpu" if _is_gpu(each) and function is not torch.device else each for each in given]
        return function(*given, **{key: "cpu" if _is_gpu(x) else x for key, x in named.items()})

    def _device(self, tensor: Any) -> Any:
        return tensor.device if self._on_gpu or memory.allocation_of(tensor).is_on_host else _GPU

    def _allocate(self, function: Any, given: Any, named: dict[str, Any]) -> Any:
        like = function(*given, **named | {"device": "meta"})
        line = events.place_among(traceback.walk_stack(None)).get("line")
        made = memory.allocate(f"the tensor from line {line}", like, self._on_gpu)
        if function in _EMPTY:
            memory.poison(made)
        return made.requires_grad_(like.requires_grad)


def imitate_gpu(facts: dict[str, Any]) -> None:
    properties, cuda = SimpleNamespace(**facts["torch"]), torch.cuda
    version = properties.major, properties.minor
    torch.version.hip, torch.version.cuda = ("7.0.0", None) if facts["target"][0] == "hip" else (None, "13.0")
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": version,
        "get_device_name": properties.name,
        "get_device_properties": properties,
        "is_bf16_supported": True,
        "is_current_stream_capturing": False,
        "current_stream": SimpleNamespace(cuda_stream=0, synchronize=lambda: None),
        **dict.fromkeys(("device", "device_of", "stream"), nullcontext()),
        **dict.fromkeys(("synchronize", "set_device", "empty_cache")),
    }
    for name, answer in answers.items():
        setattr(cuda, name, lambda *_, answer=answer, **__: answer)
    driver = SimpleNamespace(
        get_current_target=lambda: GPUTarget(*facts["target"]),
        get_current_device=lambda: 0,
        get_current_stream=lambda *_: 0,
        get_active_torch_device=lambda: _GPU,
        get_device_interface=lambda: cuda,
        get_device_capability=lambda *_: version,
        get_benchmarker=lambda: None,
        utils=SimpleNamespace(get_device_properties=lambda _: facts["triton"]),
    )
    triton.runtime.driver.set_active(driver)


def choose_configurations(size: dict[str, int]) -> None:
    """The autotuner takes the configuration that the size names, and skips one that refuses to compile."""
    launches: Counter[str] = Counter()

    def run(tuner: Any, /, *given: Any, **named: Any) -> Any:
        launches[name := tuner.base_fn.__name__] += 1
        chosen = size.get(f"{name}_config{f'_{launches[name]}' * (launches[name] > 1)}", 0)
        configs, arguments = list(tuner.configs), dict(zip(tuner.arg_names, given, strict=False))
        if tuner.early_config_prune and len(configs) > 1:
            configs = list(tuner.early_config_prune(configs, arguments, **named))
        refusal = AssertionError("the autotuner has no configuration")
        for config in [*configs[min(chosen, len(configs) - 1) :][:1], *configs]:
            if config.pre_hook:
                config.pre_hook({**arguments, **named, **config.all_kwargs()})
            try:
                return tuner.fn.run(*given, **named, **config.all_kwargs())
            except (AssertionError, triton.compiler.errors.CompileTimeAssertionFailure) as error:
                refusal = error
        raise refusal

    Autotuner.run = run
