"""SARIF 2.1.0, for code scanning."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verifier import __version__
from verifier.report.diagnostics import Diagnostic, diagnostics
from verifier.report.wording import printable
from verifier.results import Kind
from verifier.run.outcome import Report, Status

# Each rule's description and CWE ids.
_RULES: dict[str, tuple[str, tuple[int, ...]]] = {
    Kind.DIV_ZERO: ("Integer division or remainder by zero", (369,)),
    Kind.OVERFLOW: (
        "Signed overflow, a shift out of range, or a float that does not fit its integer",
        (190,),
    ),
    Kind.WRAP: ("Unsigned arithmetic wraps", (190, 191)),
    Kind.NARROWING: ("A conversion changes an integer's value", (197, 681)),
    Kind.OUT_OF_BOUNDS: ("An access outside its buffer", (125, 787)),
    Kind.MISALIGNED: ("An access at an address that its type does not allow", (758,)),
    Kind.LAUNCH: ("A launch that the target refuses or cuts short", (1284,)),
    Kind.UNCOVERED: ("An element that must be written or read is not", (682,)),
    Kind.ASSERTION: ("An assertion, 'ensure' or 'must_accept' fails", (617,)),
    Kind.UNINITIALISED: ("A value is used before anything wrote it", (457, 908)),
    Kind.INVALID_CALL: ("A runtime call that is refused", (628,)),
    "undecided": ("Neither proved nor refuted", ()),
    "vacuous": ("No size is accepted, so a proof would say nothing", ()),
    "error": ("The spec, the command line or the source is wrong", ()),
    "note": ("A limit of the check, or a remark on 'expect', a waiver or the baseline", ()),
}


def render(report: Report) -> str:
    found = list(diagnostics(report))
    errors = [{"level": "error", "message": _message(d)} for d in found if d.rule == "error"]
    run = {
        "tool": {"driver": {"name": "guardproof", "version": __version__, "rules": list(map(_rule, _RULES))}},
        "invocations": [
            {
                "executionSuccessful": report.exit_status is not Status.ERROR and not report.interrupted,
                "exitCode": report.exit_status.value,
                "toolExecutionNotifications": errors,
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(diagnostic) for diagnostic in found if diagnostic.file],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> dict[str, Any]:
    description, weaknesses = _RULES[name]
    return {
        "id": name,
        "shortDescription": {"text": description},
        "properties": {"tags": ["correctness", *(f"external/cwe/cwe-{number}" for number in weaknesses)]},
    }


def _result(diagnostic: Diagnostic) -> dict[str, Any]:
    location = _location(diagnostic.file, diagnostic.line)
    if marked := diagnostic.marked:
        location["physicalLocation"]["region"] |= {
            "startColumn": marked.start + 1,
            "endColumn": marked.end + 1,
        }
    result: dict[str, Any] = {
        "ruleId": diagnostic.rule,
        "ruleIndex": list(_RULES).index(diagnostic.rule),
        "level": "error" if diagnostic.fails else "note",
        "message": _message(diagnostic),
        "locations": [location],
        "partialFingerprints": {"guardproof/v1": diagnostic.fingerprint},
    }
    if diagnostic.excuse:
        result["suppressions"] = [{"kind": "external", "justification": printable(diagnostic.excuse)}]
    if diagnostic.stack:
        frames = [
            {"location": _location(place.file, place.line) | {"logicalLocations": [{"name": place.function}]}}
            for place in diagnostic.stack
        ]
        result["stacks"] = [{"frames": frames}]
    return result


def _location(file: str, line: int) -> dict[str, Any]:
    uri = Path(file).as_uri() if os.path.isabs(file) else quote(os.fsencode(file))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": max(line, 1)}}}


def _message(diagnostic: Diagnostic) -> dict[str, str]:
    """In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(printable, diagnostic.lines)))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}
