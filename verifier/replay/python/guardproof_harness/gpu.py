"""Kernels as Triton compiles them. A stray access meets unmapped memory."""

import math
import os
import sys
import tempfile
import time
import traceback
from typing import Any

import torch
import triton
from triton.compiler.code_generator import CodeGenerator
from triton.language.semantic import TritonSemantic
from triton.runtime.jit import JITFunction

from . import events

_TOO_QUICK = 0.01  # seconds, for 2^31 programs that need no compiling
_FAULTS = {
    "illegal memory access": "out-of-bounds",
    "misaligned address": "misaligned",
    "invalid argument": "launch",
    "invalid configuration": "launch",
    "device-side assert": "assertion",
}


def _compiled_place() -> dict[str, Any]:
    """The user's line that Triton is compiling."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(sys._getframe()))
    generator = next(
        each for each in owners if isinstance(each, CodeGenerator) and events.is_users(each.file_name)
    )
    return {"file": generator.file_name, "line": generator.begin_line + generator.cur_node.lineno}


class Device:
    is_whole = True
    excuse = ""  # why a run with no fault says nothing

    def __init__(self, case: dict[str, Any], checks: bool) -> None:
        if not torch.cuda.is_available():
            events.end("not run", "PyTorch finds no GPU")
        events.emit("device", text=torch.cuda.get_device_name())
        count = torch.cuda.get_device_properties(0).multi_processor_count
        if events.sought and (wanted := case["multiprocessors"]) not in (None, count):
            self.excuse = f"the witness has {wanted} multiprocessors and this card {count}; use the CPU"
        self._checked: dict[str, Any] = {}  # the place of the overflow that Triton checks for
        self._run = JITFunction.run
        JITFunction.run = lambda *given, **named: self._launch(*given, **named)
        if checks or events.is_sought("assertion"):
            self._check_overflow()

    def _check_overflow(self) -> None:
        """Triton's own check also sees lanes that are masked off, so it is kept to the sought line."""
        check = TritonSemantic.binary_op_sanitize_overflow_impl

        def at_sought_line(*arguments: Any) -> None:
            if events.is_sought("overflow", (place := _compiled_place())["line"]):
                self._checked = place
                check(*arguments)

        TritonSemantic.binary_op_sanitize_overflow_impl = at_sought_line
        triton.knobs.runtime.debug = True
        # These kernels must not reach the user's cache.
        self._cache = tempfile.TemporaryDirectory(prefix="guardproof-")
        os.environ["TRITON_CACHE_DIR"] = self._cache.name
        events.before_end.append(self._cache.cleanup)

    def _launch(self, function: Any, /, *given: Any, grid: Any, **named: Any) -> Any:
        sizes: list[int] = []

        def noted(arguments: Any) -> list[int]:
            sizes[:] = grid(arguments) if callable(grid) else grid
            return sizes

        def run() -> tuple[Any, float]:
            start = time.perf_counter()
            with torch._C.DisableTorchFunction():
                kernel = self._run(function, *given, grid=noted, **named)
                torch.cuda.synchronize()
            return kernel, time.perf_counter() - start

        try:
            kernel, _ = run()
            if (count := math.prod(sizes)) >= 2**31 and (seconds := run()[1]) < _TOO_QUICK:
                text = (
                    f"{function.__name__} is skipped: {count} programs return after {1000 * seconds:.1f} ms"
                )
                events.fault("launch", text)
        except triton.compiler.errors.CompileTimeAssertionFailure:
            raise
        except Exception as error:
            self._failed(function.__name__, error)
        return kernel

    def _failed(self, kernel: str, error: Exception) -> None:
        if words := next((each for each in _FAULTS if each in str(error)), None):
            if _FAULTS[words] == "assertion" and self._checked:
                events.fault("overflow", f"Triton's check for overflow stops {kernel}", **self._checked)
            events.fault(_FAULTS[words], f"{kernel} ends with the error '{words}'")
        elif isinstance(error, triton.CompilationError | OverflowError):
            events.fault("launch", f"{kernel} does not start: {events.described(error.__cause__ or error)}")
        else:
            events.end("not run", events.described(error))
        events.end("stopped")
