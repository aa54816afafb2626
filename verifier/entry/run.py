"""Executes a program on the inputs that a spec allows. Nothing above this module sees a machine."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.entry import contracts, statics, tuning
from verifier.entry.caller import Caller
from verifier.entry.domain import Domain
from verifier.entry.guesser import Guesser
from verifier.entry.instance_lists import chosen
from verifier.entry.statics import History, Statics
from verifier.entry.tensor_calls import signature_of
from verifier.errors import InputError
from verifier.execute.interpreter import Interpreter
from verifier.execute.machine import Environment, Machine, OutOfBudget, Restart, names_function
from verifier.frontend import Program
from verifier.results import FaultyPlace, Kind
from verifier.spec import Instance, Spec, on_target
from verifier.spec.model import INSTANCE
from verifier.targets import TARGETS
from verifier.trace.records import Access, Check, Unsupported
from verifier.trace.regions import Region
from verifier.trace.sites import Site
from verifier.trace.trace import Trace

_TOO_LONG = "the code from here on, which takes too long to follow"


class RunOptions(NamedTuple):
    """With a `history`, another call of the entry runs first."""

    unassumed: frozenset[Check] | None = None  # as in a Trace
    on_progress: Callable[[str], None] = lambda function: None
    history: History | None = None
    most_steps: int | None = None  # of the prover
    keeps_its_start: bool = False  # beyond them, the rest of the code counts as not modelled
    judges_threads: bool = True  # else the verdict leaves out races, divergence and hangs
    unsized: bool = False  # take no buffer to end anywhere, so that the trace shows how far the code reaches
    groups_faults: bool = False  # a place that fails where a finding does is listed beneath that
    hurries: bool = False  # make no long search once there is a finding
    fails_elsewhere: frozenset[FaultyPlace] = frozenset()  # where another instance has a finding


PLAIN = RunOptions()


@dataclass(frozen=True)
class Run:
    """A trace, with what it is a trace of."""

    program: Program
    domain: Domain
    options: RunOptions
    trace: Trace
    changing: frozenset[str] = frozenset()  # the keys of the objects whose cells could not be tracked
    statics: Statics | None = None  # set if the call may change what the host keeps between calls
    steps: int = 0  # that the prover took during execution
    blocks: int = 0  # of code, that were executed

    @property
    def accepted(self) -> PathCondition | None:
        return self.trace.accepted

    def allows(self, kind: Kind, site: Site) -> bool:
        """Whether the spec says that such a fault is intended there."""
        names = [each.function for each in self.domain.spec.allow if each.kind is kind]
        return any(names_function(name, place.function) for name in names for place in site.frames())


def run_program(spec: Spec, instance: Instance, program: Program, options: RunOptions = PLAIN) -> Run:
    """A run that took a buffer for unchanging and then saw it written is done again, knowing better."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), tuning.STACK_FRAMES))
    spec = on_target(spec, instance)
    if spec.instances and INSTANCE not in spec.fixed:
        raise InputError(
            f"{spec.path}: this works on one of the instances; choose it with [fixed] {INSTANCE} = 0"
        )
    if spec.instances:
        program = program.of_instance(chosen(spec, len(program.instances(spec.entry)))[0])
    entry, changing = signature_of(spec, instance, program, spec.entry, "entry"), set[str]()
    while True:
        earlier = None if options.history is None else Domain(spec, instance, entry)
        domain, before = Domain(spec, instance, entry, earlier), set(changing)
        if options.unsized:
            domain.forget_extents()
        machine = Guesser if options.unsized else Interpreter
        m = machine(environment_of(domain, program, changing, options), domain.path)
        with suppress(Restart):
            caller, history = Caller(domain, m), options.history or History()
            caller.call(history)
            if m.stopped_at:
                m.log.unsupported.append(Unsupported(m.stopped_at, domain.path, _TOO_LONG))
            changing |= _overwritten(m)
            if changing == before:
                kept = caller.states and statics.summary(m, domain, caller.states, history.forgotten)
                trace = m.trace(caller.accepted, caller.rejections)
                steps = domain.path.reasoner.steps
                return Run(program, domain, options, trace, frozenset(changing), kept, steps, m.blocks_run)


def after_a_call(run: Run, instance: Instance, history: History) -> Run | None:
    """The same call after an arbitrary earlier one. None if that costs far more, as with a map of sizes."""
    most = tuning.LEAST_STEPS_AFTER_A_CALL + tuning.COST_AFTER_A_CALL * run.steps
    options = run.options._replace(history=history, most_steps=most, keeps_its_start=False)
    with suppress(OutOfBudget):
        return run_program(run.domain.spec, instance, run.program, options)
    return None


def rerun_within(run: Run, spec: Spec) -> Run | None:
    """The same program under another spec. None if that costs far more, or if the run was long already."""
    most = tuning.LEAST_STEPS_AFTER_A_CALL + 2 * run.steps
    with suppress(OutOfBudget):
        if run.steps < tuning.MOST_STEPS_TO_RERUN and run.blocks < tuning.MOST_BLOCKS_TO_RERUN:
            return run_program(spec, run.domain.instance, run.program, RunOptions(most_steps=most))
    return None


def environment_of(
    domain: Domain, program: Program, changing: set[str], options: RunOptions = PLAIN
) -> Environment:
    allowances = [(each.kind, each.function) for each in domain.spec.allow]
    stated = [(each.function, partial(contracts.apply, each, domain.macros)) for each in domain.spec.contract]
    return Environment(
        program,
        TARGETS[domain.spec.target],
        domain.device,
        allowances,
        changing,
        contracts=stated,
        matrix=domain.spec.matrix,
        stated_facts=domain.spec.stated_facts,
        declared_bytes=domain.total_bytes,
        unassumed=options.unassumed,
        most_steps=options.most_steps,
        keeps_its_start=options.keeps_its_start,
        on_progress=options.on_progress,
    )


def _overwritten(m: Machine) -> set[str]:
    """The keys of the buffers that were read as the caller left them, though a store may come first."""
    writes: dict[Region, list[Access]] = {}
    for access in m.log.accesses:
        if access.is_write:
            writes.setdefault(access.region, []).append(access)
    return {
        read.region.key
        for read in m.log.first_reads
        if any(write.may_precede(read) for write in writes.get(read.region, ()))
    }
