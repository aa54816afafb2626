"""Bounds the tile of a block, where blocks are dealt out in groups of rows and the last group is shorter."""

from __future__ import annotations

from verifier.decide import tuning
from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED, UNKNOWN
from verifier.execute.machine import Machine
from verifier.terms.atoms import Division, arms
from verifier.terms.formulas import less
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import atoms_in, is_input

_MAX_UNPROVED = 2  # guesses; each has cost a search, and the next are as hard


def bound_tile(m: Machine, number: Poly) -> None:
    """If it is such a row or column, guess which count of tiles it is below, and keep what is proved."""
    if not m.dispatch or m.look_ahead_level is not None or m.concrete_memory or number in m.memos.tiles:
        return
    m.memos.tiles.add(number)
    if not any(isinstance(each, Division) and _is_group_size(each.divisor) for each in number.atoms()):
        return
    if m.memos.unproved_tiles >= _MAX_UNPROVED:
        return
    if number.offset or number.content() > 1 or max(map(len, number.terms)) > 1:
        return
    atoms = atoms_in([number])
    if any(
        each.level and is_input(each) and each.poly not in (m.dispatch.block_index or ()) for each in atoms
    ):
        return
    models = problem_at(m.path).samples(tuning.GUESS_SAMPLES)
    counts = (each.poly for each in atoms if not each.level)
    likely = [each for each in counts if models and all(model.value(each - number) > 0 for model in models)]
    likely.sort(key=lambda x: (not isinstance(x.atom, Division), sum(model.value(x) for model in models)))
    for count in likely[: tuning.MAX_GUESSES]:
        if (outcome := decide(m.path, less(number, count), Effort.ROUGH)) is PROVED:
            m.state.path, m.dispatch.tiles[number] = m.path.given(less(number, count)), count
            return
        m.memos.unproved_tiles += outcome is UNKNOWN


def _is_group_size(divisor: Poly) -> bool:
    return any(each.level and arms(each) for each in divisor.atoms())
