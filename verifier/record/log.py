"""Reads a log of calls."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from verifier.errors import InputError
from verifier.record.recorder import FORMAT


@dataclass(frozen=True)
class TensorSeen:
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str
    device: str
    range: tuple[int, int] | None = None
    is_sorted: bool = False


class DtypeSeen(NamedTuple):
    name: str


class ObjectSeen(NamedTuple):
    type: str


class Function(NamedTuple):
    module: str
    file: str  # on the machine that recorded it
    name: str


@dataclass(frozen=True)
class Call:
    callee: Function | str  # a Python function, or an operator as `namespace::name`
    arguments: Mapping[str, Any]  # by name, or by position. Each is one of the above, a list or a plain value
    callers: tuple[Function, ...] = ()  # outermost first


def read_calls(logs: Sequence[Path]) -> list[Call]:
    """A line that a crash cut short is passed over."""
    calls: dict[str, Call] = {}
    for log in logs:
        try:
            lines = log.read_bytes().decode("utf-8-sig", errors="replace").splitlines()
        except OSError as error:
            raise InputError(f"--calls: cannot read {log}: {error.strerror}") from None
        found = dict(_calls_in(log, lines))
        if not found:
            raise InputError(f"--calls: {log} has no calls; 'guardproof record -- COMMAND' logs them")
        calls |= found
    return list(calls.values())


def _calls_in(log: Path, lines: Sequence[str]) -> Iterator[tuple[str, Call]]:
    for number, line in enumerate(map(str.strip, lines), start=1):
        try:
            entry = json.loads(line)
            if entry["format"] > FORMAT:
                raise InputError(f"{log}:{number}: format {entry['format']} needs a later guardproof")
            callee = Function(**entry["function"]) if "function" in entry else str(entry["operator"])
            arguments = {name: _value(each) for name, each in entry["arguments"].items()}
            yield line, Call(callee, arguments, tuple(Function(**each) for each in entry.get("callers", ())))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            is_cut = isinstance(error, json.JSONDecodeError) and '{"format"'.startswith(line[:9])
            if not is_cut:
                raise InputError(f"{log}:{number}: this is no line that 'guardproof record' wrote") from None


def _value(described: Any) -> Any:
    if isinstance(described, list):
        return [_value(each) for each in described]
    if not isinstance(described, dict):
        return described
    if "shape" not in described:
        return DtypeSeen(described["dtype"]) if "dtype" in described else ObjectSeen(described["object"])
    shape, strides = (tuple(map(int, described[key])) for key in ("shape", "strides"))
    if len(shape) != len(strides):
        raise ValueError
    low, high = described.get("range", (None, None))
    bounds = None if low is None else (int(low), int(high))
    return TensorSeen(
        shape, strides, str(described["dtype"]), described["device"], bounds, bool(described.get("sorted"))
    )
