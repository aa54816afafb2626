"""What a verdict rests on that no code enforces: the alignment of buffers, and the spec's assumptions."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.entry.run import Run
from verifier.results import Need


def alignment_needs(run: Run) -> Iterator[Need]:
    """Code that turns a pointer into a number is taken to test it."""
    spec = run.domain.spec
    for name, buffer in run.domain.buffers.items():
        elements = buffer.region.elements
        uses = [
            x
            for x in run.trace.accesses
            if x.region is buffer.region and x.dispatch and x.width.value in (2, 4, 8, 16)
        ]
        widest = max(uses, key=lambda each: each.width.offset, default=None)
        if elements and widest and widest.width.offset > elements.size:
            align, site = widest.width.offset, widest.site
            method = "->" if name in spec.tensors and spec.tensors[name].optional else "."
            pointer = f"{name}{method}data_ptr()" if name in spec.tensors else name
            condition = f"reinterpret_cast<uintptr_t>({pointer}) % {align} == 0"
            place = site.user_frames()[0]
            check = _statement(run, f"!{name} || {condition}" if method == "->" else condition)
            yield Need(f"{name} is aligned to {align} bytes", place.file, place.line, place.column, check)


def _statement(run: Run, condition: str) -> str:
    return f"{'TORCH_CHECK' if run.domain.spec.tensors else 'assert'}({condition});"
