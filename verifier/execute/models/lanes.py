"""A thread's place in its warp, and the values that it takes from other lanes."""

from __future__ import annotations

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.execute import tuning
from verifier.execute.clusters import cluster_register
from verifier.execute.idioms.uniform_bounds import within_its_bounds
from verifier.execute.idioms.votes import ballot, thread_in_lane, thread_rank
from verifier.execute.machine import Machine
from verifier.execute.memory.cells import opaque_float, truth
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.choices import choose_int
from verifier.execute.numbers.integers import comparison
from verifier.execute.numbers.wraps import read_bits
from verifier.execute.substitution import Renaming
from verifier.ir.types import IntType
from verifier.terms.atoms import Application, Nature, modulo
from verifier.terms.formulas import TRUE, Choice, Formula, all_of, conjuncts, within
from verifier.terms.polynomial import ZERO, Poly, constant
from verifier.terms.traversal import contained
from verifier.trace.axioms import Axiom
from verifier.trace.values import Int, Pointer, Value, is_data, limits, number

_OTHER_LANE = "a value from another lane"


def lane_of(m: Machine) -> Poly:
    return modulo(thread_rank(m), m.environment.target.warp)


def special_register(m: Machine, name: str) -> Poly | None:
    """By its name in PTX or in an AMD intrinsic, such as `tid.x`. None for one that is not tracked."""
    dispatch, (group, _, axis) = m.dispatch, name.partition(".")
    assert dispatch
    if name in ("laneid", "warpsize", "wavefrontsize"):
        return lane_of(m) if name == "laneid" else constant(m.environment.target.warp)
    if (
        place := cluster_register(dispatch, name.replace("cluster.", "cluster_").partition(".")[0])
    ) is not None:
        return place[0] if len(place) == 1 else dict(zip("xyz", place, strict=True)).get(name[-1])
    groups = {"tid": dispatch.thread_index, "ctaid": dispatch.block_index}
    groups |= {"workitem": groups["tid"], "workgroup": groups["ctaid"]}
    found = (groups | {"ntid": dispatch.block, "nctaid": dispatch.grid}).get(group)
    axis = axis.removeprefix("id.")
    return found["xyz".index(axis)] if found and axis in ("x", "y", "z") else None


@models(r"llvm\.nvvm\.read\.ptx\.sreg\..*|llvm\.amdgcn\.(work(item|group)\.id\..|wavefrontsize)")
def _register(call: Call) -> Value:
    name = call.symbol.removeprefix("llvm.nvvm.read.ptx.sreg.").removeprefix("llvm.amdgcn.")
    value = special_register(call.m, name)
    return call.anything(f"the register {name}") if value is None else number(call.bits, value, 0)


@models("__guardproof_ballot")
def _ballot(call: Call) -> Value:
    return ballot(call.m, comparison(call.m, "ne", call.integer(0, 32), 0))


@models(r"llvm\.amdgcn\.ballot\..*")
def _wave_ballot(call: Call) -> Value:
    if call.bits != call.m.environment.target.warp:
        return call.anything("a vote of the warp")
    return ballot(call.m, truth(call.m, call.arguments[0]), call.bits)


@models("__guardproof_shuffle_float")
def _shuffle_float(call: Call) -> Value:
    return opaque_float(call.m, "double")


@models("__guardproof_shuffle")
def _shuffle(call: Call) -> Value:
    return from_lane(call.m, call.integer(0, 64), read_bits(call.m, call.integer(1, 32), 32, True).actual)


@models(r"llvm\.amdgcn\.read(first)?lane(\..*)?")
def _read_lane(call: Call) -> Value:
    """The first lane that is active is lane 0, whenever that one gets here."""
    m, value = call.m, call.arguments[0]
    lane = ZERO if "first" in call.symbol else read_bits(m, call.integer(1, 32), 32, False).actual
    if isinstance(value, Pointer):
        return Pointer(value.region, from_lane(m, value.offset, lane))
    if not isinstance(call.type, IntType):
        return call.anything(_OTHER_LANE)
    return from_lane(m, call.integer(0, call.bits), lane)


def from_lane(m: Machine, value: Int | int, lane: Poly) -> Int | int:
    """The same expression in the source lane, where that lane gets here; else anything."""
    assert m.dispatch and m.dispatch.thread_index
    threads = [index.atom for index in m.dispatch.thread_index if index.atom]
    if not isinstance(value, Int) or not any(thread in contained(value.term) for thread in threads):
        return value
    anything = number(value.bits, m.unknown(limits(value.bits, True), _OTHER_LANE, data=True), 0, raw=True)
    source = thread_in_lane(m, lane)
    indices = dict(zip(m.dispatch.thread_index, source, strict=True))
    renaming = Renaming(m, {index.atom: new for index, new in indices.items() if index.atom})
    steps = m.path.steps(m.dispatch.path)
    exists = all_of(within(0, new, size - 1) for new, size in zip(source, m.dispatch.block, strict=True))
    gets_here = exists & all_of(renaming.formula(step.fact) for step in steps if step.is_branch)
    is_guess = m.look_ahead_level is not None  # the real iteration will check it
    if is_guess or m.shows(gets_here) or decide(m.path, gets_here, Effort.EASY) is PROVED:
        gets_here = TRUE
    is_pick = any(isinstance(atom, Choice) and _is_opaque(atom.condition) for atom in value.term.atoms())
    if is_pick or len(contained(value.term)) > tuning.MAX_SHUFFLED_ATOMS:  # it would double in each round
        theirs = within_its_bounds(m, value, _OTHER_LANE) or anything
    else:
        facts = (part for step in steps if not step.is_branch for part in conjuncts(step.fact))
        kept = (renaming.formula(each) for each in facts if _bears_on(each, value))
        m.assume(Axiom.SHUFFLE_SOURCE, ~gets_here | all_of(kept))
        theirs = renaming.integer(value)
    return theirs if gets_here is TRUE else choose_int(gets_here, theirs, anything, value.bits)


def _bears_on(fact: Formula, value: Int) -> bool:
    """Whether it speaks of the value's own loads or indices. To copy every fact would double the path."""
    own, atoms = contained(value.term) | contained(value.ideal), {x for x in contained(fact) if x.level}
    return atoms <= own or any(isinstance(each, Application) for each in atoms & own)


def _is_opaque(condition: Formula) -> bool:
    """Whether it tests floats, or other data of which little is known."""
    atoms = contained(condition)
    return is_data(condition) and any(
        isinstance(atom, Application) and atom.function.nature is not Nature.INPUT for atom in atoms
    )
