"""SARIF 2.1.0, for code scanning."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verifier import __version__
from verifier.report.diagnostics import Diagnostic, diagnostics
from verifier.report.rules import RULES
from verifier.report.sentences import printable
from verifier.run.outcome import Report, Status


def render(report: Report) -> str:
    found = list(diagnostics(report))
    # GitHub ignores `suppressions` and opens an alert for every result, so what is excused is no result.
    results = [each for each in found if each.file and not each.excuse]
    notices = [each for each in found if not each.file or each.excuse or each.rule == "error"]
    run = {
        "tool": {"driver": {"name": "guardproof", "version": __version__, "rules": list(map(_rule, RULES))}},
        "invocations": [
            {
                "executionSuccessful": report.exit_status is not Status.ERROR and not report.interrupted,
                "exitCode": report.exit_status.value,
                "toolExecutionNotifications": list(map(_notification, notices)),
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, results)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> dict[str, Any]:
    rule = RULES[name]
    return {
        "id": name,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.meaning},
        "help": {"text": f"{rule.meaning} {rule.advice}"},
        "properties": {
            "tags": ["correctness", *(f"external/cwe/cwe-{number}" for number in rule.weaknesses)]
        },
    }


def _notification(diagnostic: Diagnostic) -> dict[str, Any]:
    place = {"locations": [_location(diagnostic.file, diagnostic.line)]} if diagnostic.file else {}
    return {"level": "error" if diagnostic.fails else "note", "message": _message(diagnostic), **place}


def _result(diagnostic: Diagnostic) -> dict[str, Any]:
    location = _location(diagnostic.file, diagnostic.line)
    if marked := diagnostic.marked:
        location["physicalLocation"]["region"] |= {
            "startColumn": marked.start + 1,
            "endColumn": marked.end + 1,
        }
    result: dict[str, Any] = {
        "ruleId": diagnostic.rule,
        "ruleIndex": list(RULES).index(diagnostic.rule),
        "level": "error" if diagnostic.fails else "note",
        "message": _message(diagnostic),
        "locations": [location],
        "partialFingerprints": {"guardproof/v1": diagnostic.fingerprint},
    }
    if diagnostic.stack:
        frames = [
            {"location": _location(place.file, place.line) | {"logicalLocations": [{"name": place.function}]}}
            for place in diagnostic.stack
        ]
        result["stacks"] = [{"frames": frames}]
    if diagnostic.related:
        result["relatedLocations"] = [
            _location(place.file, place.line) | {"id": number}
            for number, place in enumerate(diagnostic.related)
        ]
    return result


def _location(file: str, line: int) -> dict[str, Any]:
    uri = Path(file).as_uri() if os.path.isabs(file) else quote(os.fsencode(file))
    region = {"startLine": max(line, 1), "endLine": max(line, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(diagnostic: Diagnostic) -> dict[str, str]:
    """In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(printable, diagnostic.lines)))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}
