"""Keeps judgements in a file as they are made, so that a long run can stop and go on."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from soundness.judging import Agreement, Judgement


class Journal:
    """With no path it keeps nothing. Several processes may share a path."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._known: dict[str, Judgement | None] = {}
        for line in path.read_text().splitlines() if path and path.exists() else ():
            with suppress(ValueError):  # a run that was killed may leave half a line
                key, fields = json.loads(line)
                self._known[key] = fields and Judgement(*fields[:2], Agreement(fields[2]), fields[3])

    def recall(self, key: str, judge: Callable[[], Judgement | None]) -> Judgement | None:
        if key not in self._known:
            self._known[key] = judgement = judge()
            if self._path:
                with self._path.open("a") as file:
                    file.write(f"\n{json.dumps([key, judgement and astuple(judgement)])}")
        return self._known[key]
