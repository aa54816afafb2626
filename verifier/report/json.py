"""The JSON report. Later releases may add keys to a format; they never rename or remove one."""

import json
from pathlib import Path

from verifier.report.sentences import NEVER_CHECKED
from verifier.run.codec import encode
from verifier.run.outcome import Report
from verifier.run.stored import read_stored

FORMAT = 1


def render(report: Report) -> str:
    head = {"format": FORMAT, "exit_status": report.exit_status.value, "never_checked": NEVER_CHECKED}
    return json.dumps(head | encode(report), indent=2) + "\n"


def read(path: Path) -> Report:
    return read_stored(path, Report, "report", FORMAT)
