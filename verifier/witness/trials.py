"""Tries a candidate witness by running the whole program at its sizes, with a few fillings of the buffers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

from verifier.decide import audit
from verifier.decide.path import PathCondition
from verifier.entry.caller import Caller
from verifier.entry.domain import Domain
from verifier.entry.run import Run, RunOptions, environment_of
from verifier.execute.machine import Environment
from verifier.spec import Instance
from verifier.terms import arena
from verifier.terms.atoms import FunctionSymbol
from verifier.terms.formulas import all_of, equal
from verifier.terms.traversal import Model
from verifier.trace.float_bits import bits_of_float
from verifier.trace.records import Obligation
from verifier.trace.regions import Region
from verifier.trace.running_sums import sum_before
from verifier.witness import tuning
from verifier.witness.concrete_memory import RealMemory
from verifier.witness.simulator import Abandoned, Simulator, Stopped


class Filling(NamedTuple):
    first: float
    rise: float  # from each float that is read to the next
    leaning: int  # which way an integer leans


_RISING = 2
_DIFFERENT = 3
PLAIN, DISTINCT = Filling(1, 0, 0), Filling(2, 1, _DIFFERENT)
_FILLINGS = (
    PLAIN,
    Filling(-100, 1, 1),
    Filling(-math.inf, 0, -1),
    Filling(0, 0, 1),
    Filling(-1, 0.5, 0),
    Filling(0, 1, _RISING),
)
_spent: dict[Domain, int] = arena.table({})  # instructions run for a check, since its allowance was renewed
_FLOAT_NAMES = {2: "half", 4: "float", 8: "double"}


@dataclass
class Trial:
    run: Run
    model: Model
    wanted: Obligation | None  # the fault that was looked for, where it happened
    filling: Filling


def trials(
    original: Run, instance: Instance, model: Model, is_wanted: Callable[[Obligation], bool]
) -> Iterator[Trial]:
    """The runs that could be carried through."""
    for filling in _FILLINGS:
        if _spent.get(original.domain, 0) > tuning.MAX_TRIAL_INSTRUCTIONS:
            return
        trial = _try(original, instance, model, is_wanted, filling)
        if trial is None:
            return
        yield trial
        if not trial.model.points:
            return


def shrunk(trial: Trial, instance: Instance, is_wanted: Callable[[Obligation], bool]) -> Trial:
    """Bisect each size in turn, for as long as the runs stay cheap."""
    spent = 0
    for name in trial.run.domain.sizes:
        low = max(trial.run.domain.sizes[name].range[0], 0) - 1  # taken to be safe
        while spent < tuning.MAX_TRIAL_INSTRUCTIONS // 2:
            size = trial.run.domain.sizes[name]
            middle = (low + trial.model.value(size.poly)) // 2
            if middle <= low:
                break
            model = Model(trial.model.variables | {size: middle}, trial.model.points)
            smaller = _try(trial.run, instance, model, is_wanted, trial.filling)
            spent += _spent.pop(trial.run.domain)
            trial, low = (smaller, low) if smaller and smaller.wanted else (trial, middle)
    return trial


def renew_allowance(run: Run) -> None:
    _spent[run.domain] = 0


def _try(
    original: Run,
    instance: Instance,
    given: Model,
    is_wanted: Callable[[Obligation], bool],
    filling: Filling,
) -> Trial | None:
    return run_at(original, instance, given, partial(Simulator, is_wanted=is_wanted), filling)


def run_at(
    original: Run,
    instance: Instance,
    given: Model,
    machine: Callable[[Environment, PathCondition, RealMemory], Simulator],
    filling: Filling,
) -> Trial | None:
    """Run the program at the model's sizes and contents. None if that could not be carried through."""
    old = original.domain
    domain = Domain(
        old.spec, instance, old.declared, old.earlier and Domain(old.spec, instance, old.declared)
    )
    values = {
        new: given.value(variable.poly) for new, variable in zip(domain.chosen, old.chosen, strict=True)
    }
    for name, (variable, type_name) in domain.floats.items():
        usual = bits_of_float(math.copysign(1, filling.first), type_name)
        values[variable] = given.variables.get(old.floats[name][0], usual)
    model = Model(values)
    kept = Model({}) if filling.leaning == _RISING else given
    for name, buffer in old.buffers.items():
        _copy_contents(buffer.region, domain.buffers[name].region, kept, model)

    floats = count(float(filling.first), filling.rise)

    def filler(region: Region) -> Iterator[int]:
        buffer = domain.buffers.get(region.key)
        element = buffer.element if buffer else None
        if element and element.kind == "float" and element.size in _FLOAT_NAMES:
            return iter([bits_of_float(next(floats), _FLOAT_NAMES[element.size]), 0])
        if filling.leaning == _RISING:
            return iter([int(next(floats)), 0])
        sizes = sorted(
            {value + step for value in values.values() for step in (0, -1) if 0 <= value < 1 << 31}
        )
        near = [
            value for (function, _), value in reversed(model.points.items()) if function.name == region.key
        ]
        if filling.leaning == _DIFFERENT:
            return iter([max(near, default=0) + 1, *reversed(sizes), 1, 0, *near])
        return iter(
            {0: [0, *near, *sizes], 1: [*reversed(sizes), *near, 1, 0], -1: [-1, *near, 0, *sizes]}[
                filling.leaning
            ]
        )

    domain.path = domain.path.given(all_of(equal(each.poly, values[each]) for each in domain.chosen))
    program, options = original.program, RunOptions(original.options.unassumed)
    environment = environment_of(domain, program, set(original.changing), options)
    m = machine(environment, domain.path, RealMemory(model, filler))
    allowance, caller, wanted = m.budget[0], Caller(domain, m), None
    try:
        if not all(map(model.holds, domain.path.facts())):
            raise Abandoned
        with audit.purpose(audit.Purpose.GUESS):
            caller.call()
        if caller.accepted:
            m.check_reached(caller.accepted)
    except Stopped:
        wanted = m.log.obligations[-1]
    except Abandoned:
        return None
    finally:
        _spent[old] = _spent.get(old, 0) + allowance - m.budget[0] + tuning.RUN_SETUP_INSTRUCTIONS
    trace = m.trace(None if wanted else caller.accepted, caller.rejections)
    return Trial(Run(program, domain, options, trace, original.changing), model, wanted, filling)


def _copy_contents(old: Region, new: Region, given: Model, model: Model) -> None:
    assert old.elements and new.elements
    if old.elements.sums and new.elements.sums:
        theirs, own = sum_before(old.elements.sums), sum_before(new.elements.sums)
        model.points |= {(own, at): value for (each, at), value in given.points.items() if each is theirs}
    for width, function in old.elements.readers.items():
        twin = new.elements.readers[width] = FunctionSymbol(**vars(function))
        model.points |= {(twin, at): value for (each, at), value in given.points.items() if each is function}
