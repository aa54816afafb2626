"""Tensors with nothing next to them, whose memory costs nothing until it is touched."""

import ctypes
import math
import mmap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any

import torch

from . import events

POISON = 0xA5  # in each byte that nothing has written
_MOST_POISONED = 2**28
_FENCE = 2**36  # an offset of 32 bits, times the widest element
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_INTEGERS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


@dataclass
class Allocation:
    name: str
    start: int
    size: int
    is_poisoned: bool = False
    is_on_host: bool = False


allocations: dict[int, Allocation] = {}  # by start
_kept: list[Any] = []


def _on_cpu(size: int, skew: int) -> Any:
    try:
        pages = mmap.mmap(-1, size + skew + mmap.PAGESIZE, mmap.MAP_PRIVATE | mmap.MAP_ANON | _NO_RESERVE)
    except (OSError, OverflowError):
        events.end("not run", f"too little memory: a tensor has {size} bytes")
    return torch.frombuffer(pages, dtype=torch.uint8, count=size, offset=skew)


@cache
def _cuda() -> Callable[..., None]:
    torch.zeros(1, device="cuda")  # makes the context
    library = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: Any) -> None:
        if status := getattr(library, name)(
            *(ctypes.c_uint64(x) if type(x) is int else x for x in arguments)
        ):
            events.end("not run", "too little memory on the GPU" if status == 2 else f"{name} gave {status}")

    return call


def _on_gpu(size: int, is_fenced_before: bool) -> Any:
    """Unmapped addresses touch one end of it. AMD's cards get ordinary memory."""
    if torch.version.hip:
        return torch.zeros(size, dtype=torch.uint8, device="cuda")
    call, device = _cuda(), torch.cuda.current_device()
    kind = (ctypes.c_int * 8)(1, 0, 1, device)  # CUmemAllocationProp: pinned, on this device
    granule, base, handle = ctypes.c_uint64(), ctypes.c_uint64(), ctypes.c_uint64()
    call("cuMemGetAllocationGranularity", ctypes.byref(granule), kind, 0)
    mapped = -(-size // granule.value) * granule.value
    call("cuMemAddressReserve", ctypes.byref(base), mapped + 2 * _FENCE, 0, 0, 0)
    call("cuMemCreate", ctypes.byref(handle), mapped, kind, 0)
    call("cuMemMap", start := base.value + _FENCE, mapped, 0, handle, 0)
    call("cuMemSetAccess", start, mapped, (ctypes.c_int * 3)(1, device, 3), 1)
    data = start if is_fenced_before else start + mapped - size, False
    interface = {"shape": (size,), "typestr": "|u1", "data": data, "version": 2}
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface), device="cuda").zero_()


def allocate(name: str, like: Any, on_gpu: bool, skew: int = 0, size: int | None = None) -> Any:
    """Zeros, with the shape, strides and dtype of `like`."""
    if size is None:
        steps = zip(like.shape, like.stride(), strict=True)
        size = (1 + sum((n - 1) * step for n, step in steps)) * like.element_size() if like.numel() else 0
    if not size:
        device = "cuda" if on_gpu else "cpu"
        return torch.empty_strided(like.shape, like.stride(), dtype=like.dtype, device=device)
    is_before = events.sought is not None and events.sought["is_before"]
    _kept.append(raw := _on_gpu(size, is_before) if on_gpu else _on_cpu(size, skew))
    allocations[raw.data_ptr()] = Allocation(name, raw.data_ptr(), size)
    return raw.new_empty(0, dtype=like.dtype).set_(raw.untyped_storage(), 0, like.shape, like.stride())


def bytes_of(tensor: Any) -> Any:
    return tensor.new_empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())


def allocation_of(tensor: Any) -> Allocation:
    storage = getattr(tensor, "untyped_storage", None) or tensor.base.untyped_storage
    start, size = storage().data_ptr(), storage().nbytes()
    return allocations.get(start) or Allocation("a tensor that PyTorch made", start, size)


def poison(tensor: Any) -> None:
    if 0 < (allocation := allocation_of(tensor)).size <= _MOST_POISONED:
        bytes_of(tensor).fill_(POISON)
        allocation.is_poisoned = True


def fill(tensor: Any, offset: int, count: int, width: int, value: int) -> None:
    pattern = torch.tensor(list((value % 256**width).to_bytes(width, "little")), dtype=torch.uint8)
    bytes_of(tensor)[offset : offset + count * width].view(count, width).copy_(pattern)


def check_written(name: str, tensor: Any) -> None:
    allocation, width = allocation_of(tensor), tensor.element_size()
    if allocation.size > _MOST_POISONED:
        events.note("partial", f"the coverage of '{name}', which is too large")
    if not allocation.is_poisoned or width not in _INTEGERS:
        return
    pattern = int.from_bytes(bytes([POISON]) * width, "little", signed=width > 1)
    unwritten = (tensor.detach().view(_INTEGERS[width]) == pattern).flatten().nonzero()
    if len(unwritten):
        message = (
            f"element {int(unwritten[0])} of '{name}', which has {math.prod(tensor.shape)}, is never written"
        )
        events.fault("uncovered", message, buffer=name, certain=width > 1)
