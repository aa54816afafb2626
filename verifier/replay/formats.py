"""Replays as text for a terminal, and as JSON."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from verifier.replay.outcomes import Evidence, Replay, ReplayOutcome
from verifier.report.chain import abridged
from verifier.report.sentences import assignments, printable, title
from verifier.results import Kind

_GOOD, _BAD, _NEITHER = "1;32", "1;31", "1;33"
_COLOURS = {ReplayOutcome.NOT_REPRODUCED: _BAD, ReplayOutcome.FAULT: _BAD, ReplayOutcome.NOT_RUN: _NEITHER}
_MOST_SHOWN = 4


def as_text(replays: Sequence[Replay], colour: bool = False) -> str:
    paragraphs = []
    for replay in replays:
        request, outcome = replay.request, str(replay.outcome)
        if colour:
            outcome = f"\x1b[{_COLOURS.get(replay.outcome, _GOOD)}m{outcome}\x1b[0m"
        lines = [f"{outcome}: {printable(title(_short(request.spec), request.instance))}"]
        lines += [f"  {label:<11}{printable(text)}" for label, text in _details(replay)]
        paragraphs.append("\n".join(lines) + "\n")
    return "\n".join(paragraphs)


def _details(replay: Replay) -> Iterator[tuple[str, str]]:
    if claim := replay.request.claim:
        yield "finding", f"{_place(claim.file, claim.line)}{claim.kind}: {claim.message}"
    yield "size", assignments(replay.request.size) or "any"
    if replay.request.earlier_call is not None:
        yield "after", f"a call with {assignments(replay.request.earlier_call) or 'no sizes'}"
    groups = {
        "device": [replay.device] * bool(replay.device),
        "reason": [replay.reason] * bool(replay.reason),
        "evidence": [_sentence(each) for each in replay.evidence],
        "also seen": [_sentence(each) for each in replay.also_seen],
        "emulated": list(replay.emulated),
        "left out": list(replay.left_out),
    }
    for label, texts in groups.items():
        if len(texts) > _MOST_SHOWN + 1:
            texts = [*texts[:_MOST_SHOWN], f"and {len(texts) - _MOST_SHOWN} more"]
        yield from (("" if number else label, text) for number, text in enumerate(texts))


def _sentence(evidence: Evidence) -> str:
    fault = evidence.fault
    message = abridged(fault.message) if fault.kind is Kind.LAUNCH else fault.message  # it names the kernel
    text = f"{_place(fault.file, fault.line)}{fault.kind}: {message}"
    if fault.thread and fault.file.endswith(".py"):
        text += f", in program {fault.thread.block}"
    elif fault.thread:
        text += f", in block {fault.thread.block}, thread {fault.thread.thread}"
    return text if evidence.detector == "checks" else f"{text} (the vendor's build)"


def _place(file: str, line: int) -> str:
    return f"{_short(file)}:{line}: " if line else ""


def _short(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def as_json(replays: Sequence[Replay], error: str | None = None) -> str:
    document: dict[str, Any] = {"format": 1, "replays": [_record(replay) for replay in replays]}
    return json.dumps(document | ({"error": error} if error else {}), indent=2) + "\n"


def _record(replay: Replay) -> dict[str, Any]:
    def reports(evidence: Sequence[Evidence]) -> list[dict[str, Any]]:
        return [
            {"detector": each.detector, **asdict(each.fault), "file": _short(each.fault.file)}
            for each in evidence
        ]

    request = replay.request
    return {
        "spec": _short(request.spec),
        "instance": dict(request.instance),
        "size": dict(request.size),
        "earlier_call": None if request.earlier_call is None else dict(request.earlier_call),
        "finding": request.claim and asdict(request.claim) | {"file": _short(request.claim.file)},
        "outcome": replay.outcome,
        "reason": replay.reason,
        "device": replay.device,
        "evidence": reports(replay.evidence),
        "also_seen": reports(replay.also_seen),
        "emulated": replay.emulated,
        "left_out": replay.left_out,
    }
