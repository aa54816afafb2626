"""Writes one size as the text that harness/main.cpp reads."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from verifier.frontend import Parameter
from verifier.frontend.c_types import VOID
from verifier.replay.contents import initial_contents
from verifier.replay.native.unit import Unrunnable
from verifier.replay.postfix import postfix
from verifier.replay.subject import SizedEntry, Subject, value_type
from verifier.replay.views import gapped_view
from verifier.results import THREAD_KINDS, Finding, Kind
from verifier.spec import Buffer, Expression, bind, evaluate
from verifier.spec.model import FULL_ALIGNMENT
from verifier.spec.names import columns_of, pointee_name
from verifier.targets import DEVICE_FACTS

_FAILURE = re.compile("err|fail|invalid|unsupported|not_?supported", re.IGNORECASE)
_MOST_BYTES = 2**62
_MOST_POINTEES = 16
_THREADS_FOR_COVERAGE = 2**32
_HANG_SECONDS, _QUICK_BYTES = 3, 2**20  # a run on so little memory ends at once, or never


@dataclass(frozen=True)
class Limits:
    seconds: int = 120
    # The CPU runs only the corner blocks of a larger grid, and the witness's. With 0 it runs the host alone.
    threads: int = 2**22
    stop_at_fault: bool = False  # wrap and narrowing never stop a run


@dataclass(frozen=True)
class ReplayCase:
    size: Mapping[str, int]
    device: Mapping[str, int] = field(default_factory=dict)
    contents: Mapping[str, Mapping[int, int]] = field(default_factory=dict)  # buffer, byte offset, value
    null_buffers: Collection[str] = ()
    floats: Mapping[str, float] = field(default_factory=dict)
    fully_aligned: bool = False  # otherwise each buffer has just the alignment that the spec promises
    limits: Limits = Limits()
    filled: Mapping[str, int] = field(default_factory=dict)  # buffer, the value wherever `contents` has none
    earlier_call: Mapping[str, int] | None = None  # the size of a call that runs first
    watches_threads: bool = False  # as for a finding of a race, a divergence or a hang
    is_lone: bool = False  # of all kernels' threads, only the finding's runs
    finding: Finding | None = None  # its thread goes first, and its fault ends the run

    def skew_of(self, buffer: str, alignment: int) -> int:
        if self.fully_aligned:
            return 0
        skews = self.finding.skews if self.finding else {}
        return skews.get(buffer, 0) if skews else alignment % FULL_ALIGNMENT


def cases_for(subject: SizedEntry, finding: Finding, limits: Limits) -> list[ReplayCase]:
    """The runs that may show a finding. It does not say where a weakly aligned buffer lay."""
    if finding.kind is Kind.UNCOVERED:
        limits = replace(limits, threads=max(limits.threads, _THREADS_FOR_COVERAGE))
    if (
        _never_ends(finding)
        and finding.memory_bytes <= _QUICK_BYTES
        and max(map(abs, finding.witness.values()), default=0) <= 2**24
    ):
        limits = replace(limits, seconds=min(limits.seconds, _HANG_SECONDS))
    floats = {name: float(text) for name, text in finding.floats.items()}
    inputs = ReplayCase(finding.witness, finding.device, finding.contents, finding.null_buffers, floats)
    case = replace(
        inputs, limits=limits, filled=finding.filled, earlier_call=finding.earlier_call, finding=finding
    )
    is_weak = any(buffer.align < FULL_ALIGNMENT for buffer in subject.spec.buffers.values())
    cases = [case, replace(case, fully_aligned=True)] if is_weak else [case]
    if case.filled.keys() & case.contents.keys():  # A sum may need those elements filled too.
        others = {name: each for name, each in case.contents.items() if name not in case.filled}
        cases.append(replace(case, contents=others))
    return cases


def lone_cases(cases: Sequence[ReplayCase]) -> list[ReplayCase]:
    """What to try when a finding's runs take too long. Some faults need the other threads."""
    needs_others = (*THREAD_KINDS, Kind.UNCOVERED, Kind.UNINITIALISED)
    return [replace(x, is_lone=True) for x in cases if x.finding and x.finding.kind not in needs_others]


def _never_ends(finding: Finding) -> bool:
    """A block that has exited leaves its grid waiting."""
    return finding.kind is Kind.HANG or (finding.other is not None and finding.other.place is None)


def names_at(subject: SizedEntry, case: ReplayCase) -> tuple[dict[str, int], dict[str, int]]:
    """The device's facts, which are 0 where they are open, and all that the spec's expressions can name."""
    spec = subject.spec
    facts = {fact: case.device.get(fact) or case.device.get(f"device.{fact}", 0) for fact in DEVICE_FACTS}
    # A condition that names a device fact needs it before the device can be asked.
    stated = [*spec.assume, *spec.let.values(), *spec.ensure, spec.must_accept, spec.rejects]
    stated += [
        size for buffer in spec.buffers.values() for size in (buffer.size, buffer.bytes, buffer.written_if)
    ]
    if any(expression and "device." in expression.text for expression in stated):
        facts = _allowed_facts(subject, case.size, facts)
    return facts, _names(subject, case.size, facts)


def case_text(subject: Subject, case: ReplayCase, name: str = "0") -> str:
    spec, limits, (facts, names) = subject.spec, case.limits, names_at(subject, case)
    lines = [f"facts {' '.join(map(str, facts.values()))}"]
    lines += ["states-occupancy"] * ("resident_blocks" in spec.stated_facts)
    lines.append(f"limits {limits.threads} {limits.seconds} {int(limits.stop_at_fault)}")
    must_accept = spec.must_accept is not None and value_or_zero(spec.must_accept, names) != 0
    lines.append(f"contract {int(bool(spec.guards))} {int(must_accept)}")
    if case.earlier_call is not None:
        earlier = ReplayCase(
            {**case.size, **case.earlier_call}, floats=case.floats, fully_aligned=case.fully_aligned
        )
        lines += [*_call_lines(subject, earlier, _names(subject, earlier.size, facts)), "earlier"]
    lines += _call_lines(subject, case, names)
    if spec.rejects is not None:
        lines.append(f"rejects {postfix(spec.rejects, names)}\t")
    if failures := [value for word, value in subject.entry.result.enumerators if _FAILURE.search(word)]:
        lines.append(f"failures {' '.join(str(value % 2**64) for value in failures)}")
    lines += [f"ensure {postfix(condition, names)}\t{condition.text}" for condition in spec.ensure]
    lines += ["watch"] * case.watches_threads + ["lone"] * case.is_lone
    if finding := case.finding:
        if finding.kind in THREAD_KINDS:
            partner = finding.other.thread.block if finding.other else (0, 0, 0)
            lines.append(f"watch {int(_never_ends(finding))} {' '.join(map(str, partner))}")
        lines.append(f"seek {finding.kind} {finding.line or -1}")
        if finding.launch and finding.thread:
            place = (finding.launch.number, *finding.thread.block, *finding.thread.thread)
            lines.append(f"witness {' '.join(map(str, place))}")
    return "\n".join([*lines, f"run {name}", ""])


def _call_lines(subject: Subject, case: ReplayCase, names: Mapping[str, int]) -> list[str]:
    spec, lines = subject.spec, []
    for number, parameter in enumerate(subject.entry.parameters):
        bits, real = case.size.get(parameter.name, 0) % 2**64, case.floats.get(parameter.name, 1.0)
        real = float(subject.fixed.get(parameter.name, real))
        if parameter.name in spec.derived:
            bits = value_or_zero(spec.derived[parameter.name], names) % 2**64
        lines.append(f"argument {bits} {real!r}")
        if parameter.name in spec.buffers and parameter.name not in case.null_buffers:
            lines += _buffer_lines(subject, case, names, number, parameter)
    return lines


def _names(subject: SizedEntry, size: Mapping[str, int], facts: Mapping[str, int]) -> dict[str, int]:
    return bind(subject.spec, subject.instance, {**size, **{f"device.{k}": v for k, v in facts.items()}})


def _allowed_facts(subject: SizedEntry, size: Mapping[str, int], given: Mapping[str, int]) -> dict[str, int]:
    (first, first_range), (second, second_range) = (
        (fact, [given[fact]] if given[fact] else range(low, high + 1))
        for fact, (low, high) in DEVICE_FACTS.items()
    )
    for facts in ({first: a, second: b} for a in first_range for b in second_range):
        names = _names(subject, size, facts)
        if all(value_or_zero(assumption, names) for assumption in subject.spec.assume):
            return facts
    raise Unrunnable("the spec's assumptions allow no device at this size")


def value_or_zero(expression: Expression, names: Mapping[str, int]) -> int:
    try:
        return evaluate(expression, names)
    except ZeroDivisionError:
        return 0


def must_be_written(buffer: Buffer, names: Mapping[str, int]) -> bool:
    return bool(value_or_zero(buffer.written_if, names) if buffer.written_if else buffer.written)


def _buffer_lines(
    subject: Subject, case: ReplayCase, names: Mapping[str, int], number: int, parameter: Parameter
) -> Iterator[str]:
    name, buffer = parameter.name, subject.spec.buffers[parameter.name]
    element = value_type(parameter).element or VOID
    extent = buffer.size or buffer.bytes
    assert extent is not None
    size = max(value_or_zero(extent, names), 0) * (element.size if buffer.size else 1)
    if size > _MOST_BYTES:
        raise Unrunnable(f"too little memory: '{name}' has {size} bytes")
    skew = case.skew_of(name, buffer.alignment(element.size))
    owed = f"{int(must_be_written(buffer, names))} {int(buffer.read)}"
    yield f"buffer {name} {number} {size} {element.size or 1} {skew} {owed} {_fenced_side(case, name)}"
    if name in subject.spec.tensors:
        yield f"memory {'host' if subject.spec.tensors[name].device == 'cpu' else 'device'}"
    shape, strides = (
        [value_or_zero(each, names) for each in part] for part in (buffer.shape, buffer.strides)
    )
    if view := gapped_view(shape, strides, element.size or 1):
        yield f"view {' '.join(map(str, view))}"
    last = columns_of(subject.spec, name, names)
    columns = value_or_zero(last, names) if last else None
    for run in initial_contents(
        buffer, element, size, names, case.contents.get(name, {}), case.filled.get(name), columns
    ):
        yield f"fill {run.offset} {run.count} {run.width} {run.value % 2**64}"
    if buffer.pointee_bytes:
        each = max(value_or_zero(buffer.pointee_bytes, names), 0)
        yield from _pointee_lines(case, pointee_name(name), number, size // element.size, each)


def _pointee_lines(case: ReplayCase, name: str, number: int, count: int, size: int) -> Iterator[str]:
    """The first elements of a table get a buffer each, and the rest share the last."""
    for index in range(min(count, _MOST_POINTEES)):
        yield f"buffer {name} {number} {size} 1 0 0 0 {_fenced_side(case, name)}"
        yield f"in-table {8 * index} {1 if index + 1 < _MOST_POINTEES else count - index} 8"


def _fenced_side(case: ReplayCase, name: str) -> int:
    finding = case.finding
    if finding and finding.kind is Kind.OUT_OF_BOUNDS and finding.access and finding.access.buffer == name:
        return -1 if finding.access.offset < 0 else 1
    return 0
