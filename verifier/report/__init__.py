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


def render(report: Report, style: Format, maps: Maps | None = None) -> str:
    """Each format is the module of its name, imported only when it is asked for."""
    renderer: Callable[..., str] = import_module(f"{__name__}.{style.value}").render
    return renderer(report, maps) if style is Format.HTML else renderer(report)
