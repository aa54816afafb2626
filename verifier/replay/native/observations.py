"""What the harness saw when it ran one case."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from verifier.replay.native.sites import VALUE_CHANGES
from verifier.results import FaultyThread, Kind

SHORTAGES = ("too little memory", "it took over")  # how such a reason starts


class Ending(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    STOPPED = "stopped"  # at a fault
    CRASHED = "crashed"  # for a reason that no detector names
    NOT_RUN = "not run"


@dataclass(frozen=True)
class ObservedFault:
    kind: Kind
    message: str
    file: str = ""
    line: int = 0  # 0 where the detector gives none
    column: int = 0
    function: str = ""
    buffer: str = ""
    clause: str = ""
    thread: FaultyThread | None = None
    certain: bool = True  # False where that depends on a sign that the IR does not show, or on a later access


@dataclass
class Observation:
    case: str = ""
    detector: str = "checks"  # or the vendor's build: "hardware" as it is, or a sanitizer's tool
    device: str = ""
    ending: Ending = Ending.NOT_RUN
    reason: str = "the run did not finish"
    reports: list[ObservedFault] = field(default_factory=list)  # in the order seen
    emulated: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # blocks that were not run; coverage is then not judged
    kernel_request: str = ""  # it stopped for want of this kernel, which the host compiles at run time

    @property
    def fell_short(self) -> bool:
        return self.ending is Ending.NOT_RUN and self.reason.startswith(SHORTAGES)

    @property
    def faults(self) -> list[ObservedFault]:
        """The reports that are faults wherever they occur: all but wrap and narrowing."""
        return [fault for fault in self.reports if fault.kind not in VALUE_CHANGES and fault.certain]

    @property
    def value_changes(self) -> list[ObservedFault]:
        """Wraps and narrowings, where they happen. Only some uses make such a value a fault."""
        return [fault for fault in self.reports if fault.kind in VALUE_CHANGES and fault.certain]


def read_observations(lines: Iterable[str]) -> Iterator[Observation]:
    """Yield each case as soon as it ends. Events and keys of a later release are passed over."""
    seen: Observation | None = None
    for line in lines:
        event = json.loads(line) if line.strip() else {}
        if event.get("event") == "start":
            if seen is not None:
                yield seen
            seen = Observation(event.get("case", ""), event["detector"])
        elif seen is not None and _record(seen, event):
            yield seen
            seen = None
    if seen is not None:
        yield seen


def _record(seen: Observation, event: dict[str, Any]) -> bool:
    """Return whether the case has ended."""
    match event.get("event"):
        case "device":
            seen.device = event["text"]
        case "emulated" if event["text"] not in seen.emulated:
            seen.emulated.append(event["text"])
        case "compile":
            seen.kernel_request = event["text"]
        case "partial" | "unwatched":
            seen.left_out.append(event["text"])
        case "fault":
            fault = _fault(event)
            if not any(_repeats(fault, earlier) for earlier in seen.reports):
                seen.reports.append(fault)
        case "end":
            seen.ending, seen.reason = Ending(event["status"]), event.get("reason", "")
            return True
    return False


def _fault(event: dict[str, Any]) -> ObservedFault:
    return ObservedFault(
        Kind(event["kind"]),
        **{key: str(event.get(key, "")) for key in ("message", "file", "function", "buffer", "clause")},
        line=int(event.get("line", 0)),
        column=int(event.get("column", 0)),
        thread=FaultyThread(tuple(event["block"]), tuple(event["thread"])) if "block" in event else None,
        certain=bool(event.get("certain", True)),
    )


def _repeats(fault: ObservedFault, earlier: ObservedFault) -> bool:
    """Two detectors may see one conversion."""
    place = (fault.kind, fault.file, fault.line, fault.column, fault.buffer)
    same_place = place == (earlier.kind, earlier.file, earlier.line, earlier.column, earlier.buffer)
    return fault == earlier or (same_place and fault.line > 0 and (earlier.certain or not fault.certain))
