"""What each kernel takes from a multiprocessor, for the harness: static shared memory and registers."""

import contextlib
from collections.abc import Iterator, Sequence

from verifier.flags.command_line import MAX_REGISTERS
from verifier.frontend.registers import Uncounted, count_registers
from verifier.frontend.static_shared import static_shared
from verifier.ir.module import Module
from verifier.replay.native.unit import NativeUnit
from verifier.targets import TARGETS

_FEW_KERNELS = 8


def records(
    unit: NativeUnit, kernels: Sequence[str], unchecked_ir: Sequence[tuple[str, NativeUnit]]
) -> Iterator[tuple[object, ...]]:
    """Lines for harness/checked.cpp. Each text is the IR of a source, or of its run-time kernel."""
    target = TARGETS[unit.target]
    holds = (target.resident_threads, target.resident_blocks, target.resident_shared_bytes)
    yield ("multiprocessor", *holds, target.reserved_shared_bytes, target.shared_granule)
    modules = [(Module(text), text, source) for text, source in unchecked_ir if text]
    names = {
        x: module.source_name(x) for module, _, _ in modules for x in filter(module.has_function, kernels)
    }
    # ptxas takes a second for each, and a dispatch on types and sizes can name hundreds.
    is_known = unit.launched is not None and set(unit.launched) <= set(names.values())
    counted = {x for x, name in names.items() if not is_known or name in (unit.launched or ())}
    counted = counted if len(names) > _FEW_KERNELS else set(names)
    for module, text, source in modules:
        for symbol in filter(module.has_function, kernels):
            counts = (0, 0, 0)
            with contextlib.suppress(Uncounted):
                limit = source.macros.get(MAX_REGISTERS)
                if symbol in counted and (found := count_registers(text, symbol, target, limit)):
                    counts = (found.least, found.counted, found.most)
            yield ("needs", symbol, static_shared(module, symbol), *counts)
