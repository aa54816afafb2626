"""What a result assumes, and what it leaves out."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.entry.run import Run
from verifier.spec import tensor_lowering
from verifier.spec.model import BY_ELEMENT, FULL_ALIGNMENT
from verifier.targets import DEVICE_FACTS
from verifier.trace.trace import Trace


def assumptions(run: Run) -> Iterator[str]:
    domain, trace = run.domain, run.trace
    spec = domain.spec
    if spec.launch:
        yield "the guard and the launch come from the spec, and were not read from host code"
    if spec.positive:
        yield f"{', '.join(spec.positive)} >= 1"
    yield from (f"{name} is {value}" for name, value in spec.fixed.items())
    yield from (each.text for each in spec.assume if each.key != tensor_lowering.IMPLIED)
    yield from tensor_lowering.assumptions(spec)
    for name, buffer in spec.buffers.items():
        extent = (
            f"{buffer.bytes.text} bytes"
            if buffer.bytes
            else f"{buffer.size.text if buffer.size else 0} elements"
        )
        if buffer.shape:
            shape, strides = (
                ", ".join(each.text for each in part) for part in (buffer.shape, buffer.strides)
            )
            extent = f"the span of shape ({shape}) at strides ({strides})"
        details = [
            f"{name} holds {extent}",
            *([f"each with {buffer.values.text}"] if buffer.values else []),
            *(f"each the address of {x.text} bytes" for x in [buffer.pointee_bytes] if x),
            *(f"{_ends_in(buffer.starts)} at most {x.text}" for x in [buffer.limit] if x),
            *(f"to be written only if {x.text}" for x in [buffer.written_if] if x),
            *(f"none negative, with a sum of {x.text}" for x in [buffer.sum] if x),
            *(["sorted"] if buffer.sorted else []),
            *(f"with no segment longer than {x.text}" for x in [buffer.longest] if x),
            *(["with no duplicates"] if buffer.unique else []),
            *(
                f"the {end} is {each.text}"
                for end, each in (("first", buffer.first), ("last", buffer.last))
                if each
            ),
            *(
                [f"aligned to {buffer.align} bytes"]
                if buffer.align not in (FULL_ALIGNMENT, BY_ELEMENT)
                else []
            ),
            *(["aligned only to an element"] if buffer.align == BY_ELEMENT else []),
            *(["or is null"] if buffer.nullable else []),
        ]
        if len(details) > 1 or name not in spec.tensors:
            yield ", ".join(details)
    if spec.buffers:
        limit = f"2^{spec.max_bytes.bit_length() - 1}" if spec.max_bytes.bit_count() == 1 else spec.max_bytes
        yield (
            f"buffers do not overlap, hold at most {limit} bytes each, and "
            "are aligned to 256 bytes unless stated"
        )
    if spec.buffers and spec.memory:
        yield f"the buffers together fit in {spec.memory / 2**30:g} GiB"
    for name in sorted(trace.device_facts):
        yield "device.{} is from {} to {}".format(name, *DEVICE_FACTS[name])
    yield from (f"{each.kind} in {each.function} is intended: {each.reason}" for each in spec.allow)
    if trace.mutable_globals:
        start = f"as {spec.setup} leaves them" if spec.setup else "at their initial values"
        yield (
            f"globals and static locals start {start}, and only this entry changes them: "
            f"{', '.join(sorted({*filter(None, trace.mutable_globals.values())})[:8])}"
        )
    yield from met_on_the_way(trace)
    if trace.dispatches:
        yield f"the target is {spec.target}, and runtime calls succeed within its limits"


def _ends_in(starts: str | int | None) -> str:
    return f"column {starts} plus the next" if isinstance(starts, int) else f"each plus its start in {starts}"


def met_on_the_way(trace: Trace) -> Iterator[str]:
    """The assumptions that the executed code brought, as against the spec."""
    yield from (f"the environment variable {name} is not set" for name in trace.unset_variables)
    yield from trace.assumptions


def limits(run: Run) -> Iterator[str]:
    trace = run.trace
    if run.domain.spec.host_only:
        yield (
            "only the host side was checked: no kernel was run, so nothing is "
            "known of what kernels compute, read or write"
        )
        yield "launches were judged without kernels' __launch_bounds__, registers and static shared memory"
    if trace.unsized:
        yield f"bounds were not checked for what has no known size: {', '.join(trace.unsized)}"
    yield from trace.limits
