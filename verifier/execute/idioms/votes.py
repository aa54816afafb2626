"""A vote of a warp, and the lanes that a cast of it drops."""

from __future__ import annotations

from verifier.execute.machine import Machine
from verifier.execute.numbers.wraps import branch_condition
from verifier.execute.recorder import Vote
from verifier.frontend import is_bundled
from verifier.results import Kind
from verifier.terms.atoms import FunctionSymbol, Nature, divide, modulo
from verifier.terms.formulas import all_of, less, within
from verifier.terms.polynomial import ONE, Poly
from verifier.terms.traversal import Model, Substitution
from verifier.trace.records import Fault
from verifier.trace.values import UNSIGNED, Bool, Int, Value, contents_in, number


def thread_rank(m: Machine) -> Poly:
    """A thread's number in its block."""
    assert m.dispatch and m.dispatch.thread_index
    (x, y, z), (width, height, _) = m.dispatch.thread_index, m.dispatch.block
    return (z * height + y) * width + x


def thread_in_lane(m: Machine, lane: Poly) -> tuple[Poly, Poly, Poly]:
    """The index of the thread in that lane of this warp."""
    assert m.dispatch and m.dispatch.thread_index
    (x, y, z), (width, height, depth) = m.dispatch.thread_index, m.dispatch.block
    warp = m.environment.target.warp
    rank = divide(thread_rank(m), warp) * warp + lane
    if height is ONE and depth is ONE:
        return rank, y, z
    if modulo(width, warp).value == 0:
        return divide(x, warp) * warp + lane, y, z
    return modulo(rank, width), modulo(divide(rank, width), height), divide(rank, width * height)


def ballot(m: Machine, predicate: Bool | int, bits: int = 64) -> Value:
    lanes = m.environment.target.warp
    function = FunctionSymbol("a vote of the warp", (0, (1 << lanes) - 1), Nature.APPROXIMATE, is_data=True)
    m.meanings.votes[function] = Vote(m.path, branch_condition(m, predicate))
    return number(bits, function(*m.variables), UNSIGNED, raw=True)


def check_vote_kept(m: Machine, value: Int, bits: int) -> None:
    """Oblige the lanes from `bits` up to be silent, where a cast drops their votes."""
    lanes, votes = m.environment.target.warp, m.meanings.votes
    if not votes or not 32 <= bits < lanes or value.shift_of or is_bundled(m.site().place.file):
        return
    for vote in (votes[each.function] for each in contents_in(value.term) if each.function in votes):
        if m.path.proves(less(value.term, 1 << bits)):
            return
        assert m.dispatch and m.dispatch.thread_index
        lane = FunctionSymbol("a lane", (bits, lanes - 1), Nature.INPUT)(*m.variables)
        voter = thread_in_lane(m, lane)
        theirs = Substitution(
            {own.atom: new for own, new in zip(m.dispatch.thread_index, voter, strict=True) if own.atom}
        )
        exists = all_of(within(0, new, size - 1) for new, size in zip(voter, m.dispatch.block, strict=True))
        facts = (step.fact for step in vote.path.steps(m.dispatch.path) if step.is_branch)
        says_yes = exists & theirs.formula(all_of(facts) & vote.predicate)

        def explain(model: Model, lane: Poly = lane) -> Fault:
            return Fault(
                f"a vote of {lanes} lanes is cut to {bits} bits, and lane {model.value(lane)} has voted"
            )

        m.oblige(Kind.NARROWING, ~says_yes, explain, is_assumed=False)
