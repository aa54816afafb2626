"""What a run tells: one JSON object on each line of standard output."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, NoReturn

_HARNESS = os.path.dirname(os.path.abspath(__file__))
_STANDARD = sysconfig.get_path("stdlib")

sought: dict[str, Any] | None = None  # the finding that the case is the witness of
before_end: list[Callable[[], None]] = []
_channel = 1
_told: set[str] = set()
_doubts: dict[tuple[object, ...], dict[str, Any]] = {}


def open_channel() -> None:
    """What the code prints goes to standard error."""
    global _channel
    _channel = os.dup(1)
    os.dup2(2, 1)


def emit(event: str, **fields: Any) -> None:
    os.write(_channel, json.dumps({"event": event, **fields}).encode() + b"\n")


def note(event: str, text: str) -> None:
    if text not in _told:
        _told.add(text)
        emit(event, text=text)


def is_sought(kind: str, line: int = 0) -> bool:
    return sought is not None and sought["kind"] == kind and line in (0, sought["line"])


def fault(kind: str, message: str, *, certain: bool = True, **fields: Any) -> None:
    """One that is not certain is told at the end, unless it has become certain by then."""
    key = kind, fields.get("file"), fields.get("line"), fields.get("buffer")
    if repr(key) in _told:
        return
    if certain:
        _told.add(repr(key))
        _doubts.pop(key, None)
        emit("fault", kind=kind, message=message, **fields)
    else:
        _doubts.setdefault(key, {"kind": kind, "message": message, "certain": False, **fields})
    if certain and kind != "uncovered" and is_sought(kind, fields.get("line", 0)):
        end("stopped")


def end(status: str, reason: str = "") -> NoReturn:
    for each in _doubts.values():
        emit("fault", **each)
    emit("end", status=status, reason=reason)
    for tidy in before_end:
        tidy()
    sys.stdout.flush()
    os._exit(0)


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {(str(error).strip().splitlines() or [''])[-1]}".removesuffix(": ")


def is_users(file: str) -> bool:
    libraries = (os.path.dirname(sys.modules[name].__file__ or "") for name in ("torch", "triton", "numpy"))
    is_standard = file.startswith(_STANDARD) and "-packages" not in file
    return not (is_standard or file.startswith(("<", *(each + os.sep for each in (_HARNESS, *libraries)))))


def place_among(frames: Iterable[tuple[FrameType, int]]) -> dict[str, Any]:
    """The first that is in the user's code."""
    for frame, line in frames:
        if is_users(frame.f_code.co_filename):
            return {"file": frame.f_code.co_filename, "line": line, "function": frame.f_code.co_name}
    return {}
