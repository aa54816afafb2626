"""What a wrapper learns when it asks PyTorch or Triton about the GPU."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import torch
import triton

from verifier.frontend.triton.kernels.compiler import gpu_target
from verifier.frontend.triton.numbers import Size
from verifier.frontend.triton.paths import unmodelled
from verifier.frontend.triton.wrappers.factories import GPU
from verifier.targets import DEVICE_FACTS, Target
from verifier.terms.atoms import Variable

_REGISTERS = 65536  # of a multiprocessor
_CARDS = {"sm_70": "V100", "sm_75": "T4", "sm_80": "A100", "sm_86": "A10", "sm_89": "L40", "sm_90": "H100"}
_CARDS |= {"sm_100": "B200", "gfx90a": "MI250X", "gfx942": "MI300X", "gfx950": "MI355X"}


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
        card = _CARDS.get(target.name.removesuffix("a") if not target.is_amd else target.name, target.name)
        self.name = f"AMD Instinct {card}" if target.is_amd else f"NVIDIA {card}"

    def install(self) -> None:
        target, count = self.target, Size(self.multiprocessors.poly)
        torch.version.hip, torch.version.cuda = ("7.0.0", None) if target.is_amd else (None, "13.0")
        properties = {
            "max_shared_mem": target.opt_in_shared_bytes,
            "multiprocessor_count": count,
            "max_num_regs": _REGISTERS,
            "warpSize": target.warp,
        }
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
        properties = Opaque(
            "the device's properties",
            name=self.name,
            major=target.version[0],
            minor=target.version[1],
            multi_processor_count=Size(self.multiprocessors.poly),
            warp_size=target.warp,
            gcnArchName=target.name if target.is_amd else self.name,
            max_threads_per_multi_processor=target.resident_threads,
            regs_per_multiprocessor=_REGISTERS,
            shared_memory_per_block=target.shared_bytes,
            shared_memory_per_block_optin=target.opt_in_shared_bytes,
            shared_memory_per_multiprocessor=target.resident_shared_bytes,
        )
        answers = {
            cuda.is_available: True,
            cuda.is_initialized: True,
            cuda.device_count: 1,
            cuda.current_device: 0,
            cuda.get_device_capability: target.version,
            cuda.get_device_name: self.name,
            cuda.get_device_properties: properties,
            cuda.is_bf16_supported: target.is_amd or target.version >= (8, 0),
            cuda.is_current_stream_capturing: False,
            cuda.current_stream: SimpleNamespace(cuda_stream=0, synchronize=lambda: None),
            **dict.fromkeys((cuda.device, cuda.device_of, cuda.stream, cuda.nvtx.range), nullcontext()),
            **dict.fromkeys((cuda.synchronize, cuda.set_device, cuda.empty_cache)),
            **dict.fromkeys((cuda.nvtx.range_push, cuda.nvtx.range_pop)),
        }
        return {function: lambda *_, answer=answer, **__: answer for function, answer in answers.items()}
