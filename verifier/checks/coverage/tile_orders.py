"""Restates an access by the row and column of its block's tile, in whatever order tiles are dealt out.

No inverse of the order is needed. If each of `rows * columns` blocks has a tile among as many, and no two
have the same, then every tile is some block's.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from verifier.checks.threads.digits import Digits
from verifier.checks.threads.launch import Launch
from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.entry.run import Run
from verifier.targets import TARGETS
from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.formulas import TRUE, all_of, conjuncts, equal, less, truth, within
from verifier.terms.polynomial import ATOMS, ZERO, Atom, Poly, level_of
from verifier.terms.traversal import Substitution, Term, contained, is_input
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.records import Access, Dispatch


class _Axis(NamedTuple):
    tile: Poly  # of the block's index
    extent: Poly


_proved: dict[tuple[Dispatch, tuple[_Axis, _Axis]], bool] = arena.table({})


def by_tile(run: Run, access: Access) -> Access:
    """The access itself, unless any block may make it and the tile is all that it has of the block."""
    launch = access.dispatch
    if not launch or not launch.block_index or not launch.tiles or access.path.iterations():
        return access
    block, _, depth = launch.block_index
    if block not in access.variables or depth is not ZERO:
        return access
    used = [
        _Axis(tile, count)
        for tile, count in launch.tiles.items()
        if ATOMS[tile.top] in contained(access.offset)
    ]
    for axes in combinations(used, 2):
        if (restated := _restated(access, launch, axes)) and _deals_out_all(run, launch, axes):
            return restated
    return access


def _restated(access: Access, launch: Dispatch, axes: tuple[_Axis, _Axis]) -> Access | None:
    """It means the same where the new variables are the block's tile. None if the block is still in it."""
    assert launch.block_index
    (block, y, _), path, values = launch.block_index, launch.path, dict[Atom, Poly]()
    tiles = []
    for tile, count in axes:
        most = max(launch.path.range(count)[1] - 1, 0)
        tiles.append(Variable("tile", (0, most), level_of(block.top)).poly)
        values[ATOMS[tile.top]] = ATOMS[tile.top].poly + tiles[-1] - tile
        path = path.branch(less(tiles[-1], count))
    named, is_launched = Substitution(values), less(block, launch.grid[0])
    offset = named.poly(access.offset)
    needed: list[Term] = [access.width, offset]
    for step in access.path.steps(launch.path):
        facts = [named.formula(each) for each in conjuncts(step.fact) if each is not is_launched]
        needed += facts if step.is_branch else ()
        path = path.step(all_of(x for x in facts if block.atom not in contained(x)), step.is_branch)
    if any(block.atom in contained(each) for each in needed):
        return None
    grid = axes[0].extent, launch.grid[1], axes[1].extent
    return replace(
        access,
        offset=offset,
        path=path,
        dispatch=replace(launch, grid=grid, block_index=(tiles[0], y, tiles[1]), tiles={}),
        variables=(*tiles, *(each for each in access.variables if each is not block)),
    )


def _deals_out_all(run: Run, launch: Dispatch, axes: tuple[_Axis, _Axis]) -> bool:
    if (launch, axes) not in _proved:
        _proved[launch, axes] = _is_one_to_one(
            Launch(run.trace, launch, TARGETS[run.domain.spec.target]), axes
        )
    return _proved[launch, axes]


def _is_one_to_one(threads: Launch, axes: tuple[_Axis, _Axis]) -> bool:
    launch, (rows, columns) = threads.dispatch, axes
    assert launch.block_index
    block = launch.block_index[0]
    path = launch.path.branch(less(block, launch.grid[0]))
    inputs = {atom for each in axes for atom in contained(each.tile) if atom.level and is_input(atom)}
    if inputs != {block.atom}:
        return False
    goal = equal(launch.grid[0], rows.extent * columns.extent) & all_of(
        within(0, x.tile, x.extent - 1) for x in axes
    )
    if decide(path, goal, Effort.ROUGH) is not PROVED:
        return False
    digits = Digits(threads, (path, path), (), lambda *_: ())
    digits.conclude((each.tile, each.tile) for each in axes)
    return by_axiom(Axiom.PIGEONHOLE, truth(digits.rules_out([block]))) is TRUE
