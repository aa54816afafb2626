"""`python -m guardproof_harness cpu|gpu FILE`: runs each case of a file in a process of its own."""

import importlib
import json
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import events

_SHARE_OF_MEMORY = 0.5


def _resident_bytes(process: int) -> int:
    with suppress(OSError):
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _supervise(child: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    most = _SHARE_OF_MEMORY * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        is_late = time.monotonic() > deadline
        if is_late or _resident_bytes(child) > most:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            reason = f"it took over {seconds} seconds" if is_late else "too little memory"
            return events.emit("end", status="not run", reason=reason)
        time.sleep(0.01)
    if status := os.waitstatus_to_exitcode(ended[1]):
        events.emit("end", status="crashed", reason=f"the process ended with status {status}")


def _run(case: dict[str, Any], folder: Path, on_gpu: bool, detector: str) -> None:
    events.emit("start", case=case["name"], detector=detector)
    try:
        device = importlib.import_module(".gpu" if on_gpu else ".cpu", __package__)
        from .calls import replay
    except ImportError as error:
        return events.emit("end", status="not run", reason=f"it needs PyTorch, Triton and NumPy: {error}")
    if child := os.fork():
        return _supervise(child, case["seconds"])
    sys.path[:1] = [str((folder / each).resolve()) for each in case["path"]]
    events.sought = case["seek"]
    try:
        replay(case, on_gpu, device.Device(case, detector == "checks"))
    except Exception as error:
        events.end("not run", events.described(error))


def main() -> None:
    on_gpu, file = sys.argv[1] == "gpu", Path(sys.argv[2]).absolute()
    sys.dont_write_bytecode = True
    os.environ["TRITON_INTERPRET"] = str(int(not on_gpu))
    events.open_channel()
    for case in json.loads(file.read_bytes())["cases"]:
        # A GPU has a check only for the overflow that is sought.
        if not on_gpu or (case["seek"] and case["seek"]["kind"] == "overflow"):
            _run(case, file.parent, on_gpu, "checks")
        if on_gpu:
            _run(case, file.parent, on_gpu, "hardware")


main()
