"""What a wrapper learns when it asks PyTorch or Triton about the GPU."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import torch
import triton

from verifier.frontend.triton import cards
from verifier.frontend.triton.kernels.compiler import gpu_target
from verifier.frontend.triton.numbers import Size
from verifier.frontend.triton.paths import unmodelled
from verifier.frontend.triton.wrappers.factories import GPU
from verifier.targets import DEVICE_FACTS, Target
from verifier.terms.atoms import Variable


class Opaque:
    """An object of which only some attributes are modelled."""

    def __init__(self, what: str, **known: Any) -> None:
        self.__dict__.update(known, _what=what)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        unmodelled(f"'{name}' of {self._what}")


class Device:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.multiprocessors = Variable("device.multiprocessors", DEVICE_FACTS["multiprocessors"])

    def install(self) -> None:
        target, count = self.target, Size(self.multiprocessors.poly)
        torch.version.hip, torch.version.cuda = ("7.0.0", None) if target.is_amd else (None, "13.0")
        properties = cards.triton_properties(target, count)
        driver = Opaque(
            "Triton's driver",
            get_current_target=lambda: gpu_target(target),
            get_current_device=lambda: 0,
            get_current_stream=lambda *_: 0,
            get_active_torch_device=lambda: GPU,
            get_device_interface=lambda: torch.cuda,
            get_device_capability=lambda *_: target.version,
            utils=Opaque("Triton's driver", get_device_properties=lambda _: properties),
        )
        triton.runtime.driver.set_active(driver)

    def models(self) -> dict[Any, Callable[..., Any]]:
        target, cuda = self.target, torch.cuda
        known = cards.torch_properties(target, Size(self.multiprocessors.poly))
        properties = Opaque("the device's properties", **known)
        answers = {
            cuda.is_available: True,
            cuda.is_initialized: True,
            cuda.device_count: 1,
            cuda.current_device: 0,
            cuda.get_device_capability: target.version,
            cuda.get_device_name: known["name"],
            cuda.get_device_properties: properties,
            cuda.is_bf16_supported: target.is_amd or target.version >= (8, 0),
            cuda.is_current_stream_capturing: False,
            cuda.current_stream: SimpleNamespace(cuda_stream=0, synchronize=lambda: None),
            **dict.fromkeys((cuda.device, cuda.device_of, cuda.stream, cuda.nvtx.range), nullcontext()),
            **dict.fromkeys((cuda.synchronize, cuda.set_device, cuda.empty_cache)),
            **dict.fromkeys((cuda.nvtx.range_push, cuda.nvtx.range_pop)),
        }
        return {function: lambda *_, answer=answer, **__: answer for function, answer in answers.items()}
