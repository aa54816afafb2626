"""Writes each claim of a check as an SMT-LIB file, which is unsatisfiable if the claim holds."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from verifier.decide import audit
from verifier.decide.path import PathCondition
from verifier.decide.smtlib import standalone
from verifier.errors import InputError
from verifier.results import Kind, Place
from verifier.terms.formulas import TRUE, Formula
from verifier.trace.sites import Site


class SmtExport(ExitStack):
    """Obligations go to the folder itself, and the steps that they rest on to a folder for each purpose."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self._folder, self._count = folder, 0
        self.is_on = folder is not None

    def __enter__(self) -> Self:
        if self.is_on:
            self.callback(self._write_steps, self.enter_context(audit.recording()).values())
        return self

    def claim(self, kind: Kind, site: Site, path: PathCondition, goal: Formula) -> None:
        """An obligation, whether or not it holds."""
        if self.is_on and goal is not TRUE:
            self._write("", kind, site.user_frames()[0], path.facts(), goal)

    def _write_steps(self, settled: Iterable[audit.Settled]) -> None:
        for each in settled:
            if each.purpose is not audit.Purpose.OBLIGATION:
                self._write(each.purpose, each.purpose, each.place or Place("", 0), each.facts, each.goal)

    def _write(
        self, subfolder: str, what: str, place: Place, facts: Iterable[Formula], goal: Formula
    ) -> None:
        assert self._folder
        self._count += 1
        folder, stem = self._folder / subfolder, re.sub(r"[^\w.-]", "_", Path(place.file).name)
        title = f"{what} at {place.file}:{place.line}:{place.column}\nunsat means that it holds"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            target = folder / f"{self._count:04}-{what}-{stem}-{place.line}.smt2"
            target.write_text(standalone(facts, goal, title), encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
