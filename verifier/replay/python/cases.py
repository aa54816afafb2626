"""Writes one size of a Python entry as the data that the harness reads."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from verifier.entry.builds import python_program
from verifier.frontend.c_types import VOID
from verifier.frontend.triton import cards
from verifier.frontend.triton.program import Lowered
from verifier.replay.cases import ReplayCase, must_be_written, names_at, value_or_zero
from verifier.replay.contents import initial_contents
from verifier.replay.native.unit import Unrunnable
from verifier.replay.subject import SizedEntry
from verifier.results import THREAD_KINDS, Finding, Kind
from verifier.spec import Instance, Spec, on_target
from verifier.spec.expressions import parse
from verifier.spec.names import columns_of
from verifier.spec.python_sources import module_of
from verifier.targets import MAX_AMD_GLOBAL_SIZE, MAX_GRID, TARGETS

Case = dict[str, Any]

_MULTIPROCESSORS = 4  # where the size does not say


@dataclass(frozen=True)
class PythonSubject(SizedEntry):
    lowered: Lowered

    @property
    def import_path(self) -> list[Path]:
        return [module_of(self.spec.source)[0], *self.spec.include]

    def completed(self, size: Mapping[str, int]) -> dict[str, int]:
        """The autotuner's choices and `requires_grad` are 0 unless they are given."""
        named = {*self.lowered.arguments, *self.spec.free}
        fixed = {name: int(value) for name, value in self.fixed.items() if name in self.size_ranges}
        return {name: 0 for name in self.size_ranges if name not in named} | fixed | dict(size)


def load_python_subject(spec: Spec, instance: Instance) -> PythonSubject:
    lowered = python_program(spec, instance).lowered
    return PythonSubject(on_target(spec, instance), instance, lowered.signature, lowered)


def case_data(subject: PythonSubject, case: ReplayCase) -> Case:
    """It lacks a name, and the folders to import from."""
    spec, finding, target = subject.spec, case.finding, TARGETS[subject.spec.target]
    facts, names = names_at(subject, case)
    count = facts["multiprocessors"] or _MULTIPROCESSORS
    recipes = {name: _resolved(each, case, names) for name, each in subject.lowered.arguments.items()}
    return {
        "module": module_of(spec.source)[1],
        "entry": spec.entry,
        "size": dict(case.size),
        "arguments": {name: each for name, each in recipes.items() if each[0] not in ("default", "output")},
        "tensors": {name: _tensor(subject, name, case, names) for name in spec.tensors},
        "results": dict(subject.lowered.results),
        "written": [name for name, buffer in spec.buffers.items() if must_be_written(buffer, names)],
        "must_accept": spec.must_accept is not None and value_or_zero(spec.must_accept, names) != 0,
        "device": {
            "target": cards.target_words(target),
            "torch": cards.torch_properties(target, count),
            "triton": cards.triton_properties(target, count),
            "grid": MAX_GRID,
            "threads": MAX_AMD_GLOBAL_SIZE if target.is_amd else None,
        },
        "multiprocessors": facts["multiprocessors"] or None,
        "seconds": case.limits.seconds,
        "covers": finding is not None and finding.kind is Kind.UNCOVERED,
        "watches_races": case.watches_threads or (finding is not None and finding.kind in THREAD_KINDS),
        "programs": _programs(finding) if finding else [],
        "seek": finding
        and {"kind": finding.kind, "line": finding.line or -1, "is_before": _is_before(finding)},
    }


def _programs(finding: Finding) -> list[tuple[int, ...]]:
    threads = [finding.other and finding.other.thread, finding.thread]
    return [(finding.launch.number, *each.block) for each in threads if each and finding.launch]


def _is_before(finding: Finding) -> bool:
    return finding.access is not None and finding.access.offset < 0


def _resolved(recipe: Any, case: ReplayCase, names: Mapping[str, int]) -> tuple[str, Any]:
    kind, detail = recipe
    match kind:
        case "tensor" if detail in case.null_buffers:
            return "value", None
        case "items":
            return kind, [value_or_zero(parse(each, "objects"), names) for each in detail]
        case "list":
            return kind, [_resolved(each, case, names) for each in detail]
        case "int" | "bool":
            return "value", bool(names[detail]) if kind == "bool" else names[detail]
        case "float":
            return "value", case.floats.get(detail, 1.0)
    return kind, detail


def _tensor(subject: PythonSubject, name: str, case: ReplayCase, names: Mapping[str, int]) -> dict[str, Any]:
    tensor, buffer = subject.spec.tensors[name], subject.spec.buffers[name]
    element = next(each.type.element for each in subject.entry.parameters if each.name == name) or VOID
    if buffer.pointee_bytes:
        raise Unrunnable(f"a Python wrapper cannot be given the table of pointers '{name}'")
    extent = buffer.size or buffer.bytes
    assert extent is not None
    size = max(value_or_zero(extent, names), 0) * (element.size if buffer.size else 1)
    last = columns_of(subject.spec, name, names)
    given, columns = case.contents.get(name, {}), value_or_zero(last, names) if last else None
    is_output = must_be_written(buffer, names) and not (buffer.read or buffer.values or given)
    runs = initial_contents(buffer, element, size, names, given, case.filled.get(name), columns)
    is_first_float = name == next(
        (x.name for x in subject.entry.parameters if x.type.element and x.type.element.kind == "float"), None
    )
    return {
        "shape": [value_or_zero(each, names) for each in tensor.shape],
        "strides": [value_or_zero(each, names) for each in tensor.strides or ()],
        "dtype": tensor.dtype.made_in(subject.instance),
        "device": tensor.device,
        "bytes": size,
        "skew": case.skew_of(name, buffer.alignment(element.size)),
        "fills": [astuple(each) for each in runs],
        "is_output": is_output,
        "requires_grad": bool(case.size.get(f"{name}_requires_grad"))
        or (is_first_float and subject.spec.entry.endswith(".backward")),
    }
