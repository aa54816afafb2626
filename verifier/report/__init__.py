"""Shows a run's report in each format. Every format escapes all text that came from a user."""

from collections.abc import Callable
from enum import StrEnum
from importlib import import_module

from verifier.report.size_map import Maps
from verifier.run.outcome import Report


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    JUNIT = "junit"
    GITHUB = "github"
    MARKDOWN = "markdown"
    HTML = "html"


def render(
    report: Report, style: Format, maps: Maps | None = None, *, colour: bool = False, whole: bool = False
) -> str:
    """Each format is the module of its name, imported only when it is asked for.

    `colour` and `whole` are for text: `whole` keeps a scan's long lists uncut.
    """
    by_cause = report.is_scan and style in (Format.TEXT, Format.MARKDOWN, Format.HTML)
    renderer: Callable[..., str] = import_module(f"{__name__}.{'scan.' * by_cause}{style.value}").render
    if style is Format.TEXT:
        return renderer(report, colour=colour, whole=whole) if by_cause else renderer(report, colour=colour)
    return renderer(report, maps) if style is Format.HTML and not by_cause else renderer(report)
