"""What each kernel takes from a multiprocessor, for the harness: static shared memory and registers."""

import contextlib
from collections.abc import Iterator, Sequence

from verifier.flags.command_line import MAX_REGISTERS
from verifier.frontend.registers import Uncounted, count_registers
from verifier.frontend.static_shared import static_shared
from verifier.ir.module import Module
from verifier.replay.native.unit import NativeUnit
from verifier.targets import TARGETS


def records(
    unit: NativeUnit, kernels: Sequence[str], unchecked_ir: Sequence[tuple[str, NativeUnit]]
) -> Iterator[tuple[object, ...]]:
    """Lines for harness/checked.cpp. Each text is the IR of a source, or of its run-time kernel."""
    target = TARGETS[unit.target]
    holds = (target.resident_threads, target.resident_blocks, target.resident_shared_bytes)
    yield ("multiprocessor", *holds, target.reserved_shared_bytes, target.shared_granule)
    for text, source in (each for each in unchecked_ir if each[0]):
        module = Module(text)
        for symbol in filter(module.has_function, kernels):
            counts = (0, 0, 0)
            with contextlib.suppress(Uncounted):
                if found := count_registers(text, symbol, target, source.macros.get(MAX_REGISTERS)):
                    counts = (found.least, found.counted, found.most)
            yield ("needs", symbol, static_shared(module, symbol), *counts)
