"""Workflow commands, which GitHub Actions shows as annotations."""

from verifier.report.diagnostics import Diagnostic, diagnostics
from verifier.report.scan.summary import summary as scan_summary
from verifier.report.sentences import printable, summary
from verifier.run.outcome import Report

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    # GitHub shows only the first few annotations of a step.
    ordered = sorted(diagnostics(report), key=lambda diagnostic: not diagnostic.fails)
    ending = scan_summary(report) if report.is_scan else summary(report)
    return "".join(f"{line}\n" for line in (*map(_command, ordered), f"guardproof {ending}"))


def _command(diagnostic: Diagnostic) -> str:
    properties: dict[str, object] = {"file": diagnostic.file, "line": diagnostic.line}
    if marked := diagnostic.marked:
        properties |= {"col": marked.start + 1, "endColumn": marked.end}
    properties["title"] = f"guardproof {diagnostic.rule}"
    written = (f"{k}={printable(str(v)).translate(_IN_PROPERTY)}" for k, v in properties.items() if v)
    message = "\n".join(map(printable, diagnostic.lines)).translate(_IN_MESSAGE)
    return f"::{'error' if diagnostic.fails else 'notice'} {','.join(written)}::{message}"
