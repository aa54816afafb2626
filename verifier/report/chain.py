"""The calls from the user's line down to a fault that lies in another file."""

from dataclasses import replace

from verifier.report import sentences
from verifier.report.sentences import DetailRow
from verifier.results import Finding, Place
from verifier.run.outcome import JudgedFinding

_MOST_FRAMES = 12
_LONGEST_ARGUMENTS = 32


def head(finding: Finding) -> Place:
    """The innermost line outside the system includes."""
    if 0 < finding.system_frames < len(finding.stack):
        return finding.stack[finding.system_frames]
    return Place(finding.file, finding.line, finding.column, finding.function)


def calls(finding: Finding) -> list[DetailRow]:
    """Outermost first. Empty if all is in one file, where the plain call stack says enough."""
    frames = (*finding.inside, *finding.stack)[::-1]
    if len({frame.file for frame in frames}) < 2:
        return []
    texts = [
        " in ".join(filter(None, (sentences.location(each), abridged(each.function)))) for each in frames
    ]
    if len(texts) > _MOST_FRAMES:
        half = _MOST_FRAMES // 2
        kept = len(frames) - 1 - len(finding.inside) - finding.system_frames
        middle = [texts[kept]] if half <= kept < len(texts) - half else []
        left_out = len(texts) - 2 * half - len(middle)
        texts[half:-half] = [*middle, f"({left_out} more frames; the JSON report has all)"]
    return [("calls", texts[0]), *(("", f"> {text}") for text in texts[1:])]


def other_details(finding: JudgedFinding) -> list[DetailRow]:
    """What `calls` does not already show."""
    if calls(finding):
        finding = replace(finding, stack=(), function="")
    launch, used_at = finding.launch, finding.used_at
    return sentences.finding_details(
        replace(
            finding,
            launch=launch and replace(launch, kernel=abridged(launch.kernel)),
            used_at=used_at and replace(used_at, function=abridged(used_at.function)),
        )
    )


def abridged(function: str) -> str:
    """Write `<...>` for long template arguments: those of one CK operation fill a screen."""
    pieces, depth, start = [], 0, 0
    for position, character in enumerate(function):
        if character == "<" and not function[:position].rstrip("<").endswith("operator"):
            if depth == 0:
                pieces.append(function[start:position])
                start = position
            depth += 1
        elif character == ">" and depth:
            depth -= 1
            if depth == 0 and position - start > _LONGEST_ARGUMENTS:
                pieces.append("<...>")
                start = position + 1
    return "".join(pieces) + function[start:]
