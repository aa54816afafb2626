"""The allocators of the GPU runtime."""

from __future__ import annotations

from verifier.execute import access
from verifier.execute.memory import Storage
from verifier.execute.models.c_library import allocate
from verifier.execute.models.registry import Call, models
from verifier.execute.values import Value
from verifier.ir.types import PointerType


@models("__guardproof_allocate")
def _allocate(call: Call) -> Value:
    block = allocate(call.m, "the workspace", call.size(0), 256, Storage.WORKSPACE)
    block.region.is_returned = True
    return block


@models("__guardproof_try_allocate")
def _try_allocate(call: Call) -> Value:
    block = allocate(call.m, "the workspace", call.size(1), 256, Storage.WORKSPACE)
    access.store(call.m, call.arguments[0], block, PointerType(), 1)
    return 0
