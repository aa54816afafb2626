"""Recognises the faults that a change to the code cures better than a guard does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.decide.solver import Answer
from verifier.engine.sizes import pin, reaches
from verifier.execute.records import Dispatch
from verifier.questions.hazards import Survey
from verifier.results import Finding, Kind, Launch, Place
from verifier.targets import MAX_AMD_GLOBAL_SIZE, MAX_GRID, TARGETS
from verifier.terms.atoms import Quotient
from verifier.terms.formulas import equal
from verifier.terms.traversal import Model

_WIDTH_FAULTS = (Kind.OVERFLOW, Kind.WRAP, Kind.NARROWING)
_LIMITS_OF_32_BITS = ("INT_MAX", "INT_MIN")


@dataclass(frozen=True)
class Advice:
    cure: str  # "bounds-check", "round-up", "widen", "grid-stride" or "clamp"
    place: Place
    text: str


def advice_on(survey: Survey) -> list[Advice]:
    found: dict[tuple[str, str, int], Advice] = {}
    for finding in survey.outcome.findings:
        for advice in _advice(survey, finding):
            found.setdefault((advice.cure, advice.place.file, advice.place.line), advice)
    return list(found.values())


def _advice(survey: Survey, finding: Finding) -> Iterator[Advice]:
    place = Place(finding.file, finding.line, finding.column, finding.function)
    pinned, arithmetic = pin(survey.run, finding.witness), finding.arithmetic
    if finding.kind in _WIDTH_FAULTS and arithmetic and arithmetic.limit.endswith(_LIMITS_OF_32_BITS):
        yield Advice(
            "widen", place, "this should be 64-bit: the value is valid, and only its type is too narrow"
        )
    elif finding.kind in _WIDTH_FAULTS and arithmetic and arithmetic.limit == "> 2^24":
        yield Advice("widen", place, "a float holds sizes only up to 2^24; compute this in integers")
    elif finding.kind is Kind.DIV_ZERO and finding.device:
        yield Advice("clamp", place, "this divisor depends on the device; clamp it to at least 1")
    elif finding.kind is Kind.OUT_OF_BOUNDS and finding.thread and finding.launch:
        thread, grid = finding.thread, finding.launch.grid
        for axis, letter in enumerate("xyz"):
            is_in_tail = thread.thread[axis] > 0 and thread.block[axis] == grid[axis] - 1
            if is_in_tail and _first_threads_are_clean(survey, finding, axis):
                text = f"the spare threads of the last block along {letter} get here"
                yield Advice("bounds-check", place, f"{text}; an `if (i < n)` is missing before this")
                break
    elif finding.kind is Kind.LAUNCH and finding.launch and _has_too_many_blocks(finding.launch, survey):
        yield Advice(
            "grid-stride", place, "cap the grid, and let each block loop over several parts of the work"
        )
    elif finding.kind in (Kind.UNCOVERED, Kind.LAUNCH):
        for hazard in survey.hazards:
            model = reaches(hazard.path, pinned, ~hazard.goal)
            if hazard.dispatch and isinstance(model, Model):
                yield from _rounded_down(hazard.dispatch, model)


def _has_too_many_blocks(launch: Launch, survey: Survey) -> bool:
    counts_threads = TARGETS[survey.outcome.target].is_amd
    return any(
        blocks > most or (counts_threads and blocks * threads > MAX_AMD_GLOBAL_SIZE)
        for blocks, threads, most in zip(launch.grid, launch.block, MAX_GRID, strict=True)
    )


def _first_threads_are_clean(survey: Survey, finding: Finding, axis: int) -> bool:
    pinned = pin(survey.run, finding.witness)
    return all(
        reaches(each.path, pinned, ~each.goal & equal(each.dispatch.thread_index[axis], 0)) is Answer.NONE
        for each in survey.hazards
        if each.dispatch and each.dispatch.thread_index and not each.coverage
    )


def _rounded_down(dispatch: Dispatch, model: Model) -> Iterator[Advice]:
    place = dispatch.site.user_frames()[0]
    for letter, blocks in zip("xyz", dispatch.grid, strict=True):
        atom = blocks.atom
        if isinstance(atom, Quotient) and not atom.dividend.offset:
            work, step = model.value(atom.dividend), model.value(atom.divisor)
            if step > 0 and work % step:
                text = f"the grid's {letter} is rounded down ({work} / {step} = {work // step})"
                yield Advice("round-up", place, f"{text}; round it up, and let the spare threads return")
                return
