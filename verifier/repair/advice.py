"""Recognises the faults that a change to the code cures better than a guard does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import branches
from verifier.engine.sizes import pin, reaches
from verifier.questions.hazards import Survey
from verifier.results import FaultyThread, Finding, Kind, LaunchShape, Place
from verifier.targets import MAX_AMD_GLOBAL_SIZE, MAX_GRID, TARGETS
from verifier.terms.atoms import Quotient, Variable, arms
from verifier.terms.formulas import Comparison, all_of, conjuncts, equal, less
from verifier.terms.polynomial import ATOMS, Poly
from verifier.terms.traversal import Model, contained
from verifier.trace.records import Dispatch

_WIDTH_FAULTS = (Kind.OVERFLOW, Kind.WRAP, Kind.NARROWING)
_LIMITS_OF_32_BITS = ("INT_MAX", "INT_MIN")


@dataclass(frozen=True)
class Advice:
    cure: str  # "bounds-check", "round-up", "widen", "grid-stride", "clamp" or "early-return"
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
    is_triton = survey.program.has_lanes
    passes_32_bits = arithmetic is not None and arithmetic.limit.endswith(_LIMITS_OF_32_BITS)
    if is_triton and finding.kind is Kind.OVERFLOW and passes_32_bits:
        yield Advice("widen", place, "this passes 32 bits; put `.to(tl.int64)` on an operand")
    elif is_triton and finding.kind is Kind.OUT_OF_BOUNDS and finding.thread:
        yield Advice("bounds-check", place, "its `mask` or `boundary_check` lets a lane leave the tensor")
    elif finding.kind in _WIDTH_FAULTS and passes_32_bits:
        yield Advice("widen", place, "this passes 32 bits; it should be 64-bit if such sizes are to run")
    elif finding.kind in _WIDTH_FAULTS and arithmetic and arithmetic.limit == "> 2^24":
        yield Advice("widen", place, "a float holds sizes only up to 2^24; compute this in integers")
    elif finding.kind is Kind.DIV_ZERO and finding.device:
        yield Advice("clamp", place, "this divisor depends on the device; clamp it to at least 1")
    elif finding.kind is Kind.OUT_OF_BOUNDS and finding.thread and finding.launch:
        yield from _spare_threads(survey, finding, finding.thread, finding.launch, place)
    elif finding.kind is Kind.LAUNCH and finding.launch and _has_too_many_blocks(finding.launch, survey):
        text = "cap the grid, and let each block loop over several parts of the work"
        yield Advice("grid-stride", place, text.replace("block", "program") if is_triton else text)
    elif finding.kind is Kind.LAUNCH and finding.launch and _has_no_work(finding, finding.launch):
        yield Advice("early-return", place, "the input is empty here; return before the launch")
    elif finding.kind in (Kind.UNCOVERED, Kind.LAUNCH):
        for hazard in survey.hazards:
            model = reaches(hazard.path, pinned, ~hazard.goal)
            if hazard.dispatch and isinstance(model, Model):
                yield from _rounded_down(hazard.dispatch, model)


def _has_no_work(finding: Finding, launch: LaunchShape) -> bool:
    return 0 in launch.grid and 0 in finding.witness.values() and 0 in finding.buffer_bytes.values()


def _has_too_many_blocks(launch: LaunchShape, survey: Survey) -> bool:
    counts_threads = TARGETS[survey.outcome.target].is_amd
    return any(
        blocks > most or (counts_threads and blocks * threads > MAX_AMD_GLOBAL_SIZE)
        for blocks, threads, most in zip(launch.grid, launch.block, MAX_GRID, strict=True)
    )


def _spare_threads(
    survey: Survey, finding: Finding, thread: FaultyThread, launch: LaunchShape, place: Place
) -> Iterator[Advice]:
    """Where, at every size, only threads of a last block fail, and never the very first."""
    axes = [n for n in range(3) if thread.thread[n] > 0 and thread.block[n] == launch.grid[n] - 1]
    pinned, is_tested = pin(survey.run, finding.witness), False
    for hazard in survey.hazards if axes else ():
        dispatch = None if hazard.coverage else hazard.dispatch
        if not dispatch or not dispatch.thread_index or not dispatch.block_index:
            continue
        if reaches(hazard.path, pinned, ~hazard.goal) is PROVED:
            continue
        axis, indices = axes[0], dispatch.thread_index
        is_first = all_of(equal(index, 0) for index in (*indices, *dispatch.block_index))
        axes_of_launch = zip(dispatch.block_index, dispatch.grid, dispatch.block, strict=True)
        is_early = all_of(
            less(index + 1, blocks) | equal(width, 1) for index, blocks, width in axes_of_launch
        )
        needed = decide(hazard.path.branch(is_first | is_early), hazard.goal, Effort.ROUGH)
        if isinstance(needed, Model) or _fits_its_work(dispatch, axis):
            return
        tests = (test for test in conjuncts(branches(hazard.path.steps())) if isinstance(test, Comparison))
        is_tested |= any(_limits_position(test, indices[axis]) for test in tests)
    if axes:
        text = f"spare threads of the last block along {'xyz'[axes[0]]} get here"
        cause = "the test of their index lets too many through" if is_tested else "an `if (i < n)` is missing"
        yield Advice("bounds-check", place, f"{text}: {cause}")


def _fits_its_work(dispatch: Dispatch, axis: int) -> bool:
    """A block of `n` threads has none to spare, unless the grid divides the work by `n`."""
    size = dispatch.block[axis].atom
    return isinstance(size, Variable) and size not in contained(dispatch.grid[axis])


def _limits_position(test: Comparison, thread_index: Poly) -> bool:
    """Whether the test bounds the block's and the thread's index together."""
    falls = [ATOMS[monomial[0]] for monomial, factor in test.poly.terms.items() if monomial and factor < 0]
    has_block = any(isinstance(atom, Variable) and atom.name.startswith("blockIdx") for atom in falls)
    return has_block and thread_index.atom in falls


def _rounded_down(dispatch: Dispatch, model: Model) -> Iterator[Advice]:
    place = dispatch.site.user_frames()[0]
    for letter, blocks in zip("xyz", dispatch.grid, strict=True):
        atom = _unclamped(blocks).atom
        if isinstance(atom, Quotient) and not atom.dividend.offset:
            work, step = model.value(atom.dividend), model.value(atom.divisor)
            if step > 0 and work % step:
                text = f"the grid's {letter} is rounded down ({work} / {step} = {work // step})"
                yield Advice("round-up", place, f"{text}; round it up, and let the spare threads return")
                return


def _unclamped(blocks: Poly) -> Poly:
    """The `n / 256` of `max(1, n / 256)`."""
    cases = arms(blocks.atom) if blocks.atom else None
    varying = [arm for arm in cases[1:] if arm.top] if cases else []
    return _unclamped(varying[0]) if len(varying) == 1 else blocks
