"""Finds what picks among sizes, strides or tables: `batch_first`, a `dim`, or an optional tensor.

No one need says how far an access reaches in each case, so each gets a spec of its own.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier.decide.path import PathCondition, branches
from verifier.entry.run import Run
from verifier.scan import tuning
from verifier.scan.draft import Draft
from verifier.scan.reach import is_size, variables_in
from verifier.spec.tensors import ABSENT
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Choice, conjuncts, equal
from verifier.terms.polynomial import Atom
from verifier.terms.traversal import atoms_in, contained
from verifier.trace.values import is_content


class Switch(NamedTuple):
    name: str
    values: range = range(2)  # with which an access is reached


def allow_nulls(run: Run, draft: Draft) -> bool:
    """Make optional each pointer that the code tests for null, and say whether there is a new one."""
    tested = [x for x in draft.operands.values() if x.name in run.trace.null_tests and not x.table]
    for each in (fresh := [x for x in tested if x.is_pointer and x.optional is None]):
        each.optional = True
    return bool(fresh)


def switch_in(run: Run, draft: Draft) -> Switch | None:
    domain, dtypes = run.domain, [each.dtype for each in draft.operands.values()]
    optional = {x.is_null: name for name, x in domain.buffers.items() if x.is_null and name not in dtypes}
    accesses = [each for each in run.trace.accesses if each.region.key in domain.buffers]
    paths = list(dict.fromkeys(each.path for each in accesses))
    for atom in atoms_in([*(each.offset for each in accesses), *(branches(each.steps()) for each in paths)]):
        tested = contained(atom.condition) if isinstance(atom, Choice) else frozenset()
        variable = next(iter(tested)) if len(tested) == 1 else None
        if not isinstance(variable, Variable) or variable.name in draft.switched:
            continue
        if variable in optional and is_content(atom.poly):
            return Switch(optional[variable])
        is_parameter = variable.name in domain.sizes and variable.name not in draft.free
        if is_parameter and is_size(atom) and (variables_in(atom.poly) - {variable} or _picks_a_width(atom)):
            values = _values_of(variable, paths)
            if 1 < values.stop - values.start <= tuning.MOST_WAYS:
                return Switch(variable.name, values)
    return next((Switch(x) for flag, x in optional.items() if _is_allocated_if_absent(run, flag)), None)


def _is_allocated_if_absent(run: Run, is_null: Variable) -> bool:
    """As in `out ? *out : empty_like(x)`."""
    writes = {x.region: x for x in run.trace.accesses if x.dispatch and x.is_write and x.region.is_returned}
    steps = (each.path.steps(each.dispatch.path if each.dispatch else None) for each in writes.values())
    return any(equal(is_null.poly, 1) in conjuncts(branches(each)) for each in steps)


def _picks_a_width(atom: Atom) -> bool:
    """As in `is_packed ? 528 : 576`."""
    return isinstance(atom, Choice) and all(
        tuning.SMALL_CONSTANT < (each.value or 0) < tuning.LARGEST_CONSTANT
        for each in (atom.then, atom.otherwise)
    )


def _values_of(variable: Variable, paths: Sequence[PathCondition]) -> range:
    ranges = [each.range(variable.poly) for each in paths]
    return range(min(low for low, _ in ranges), max(high for _, high in ranges) + 1)


def each_way(blank: Draft, switch: Switch) -> Iterator[Draft]:
    """Together they leave out no arguments."""
    name, values = switch
    for value in values:
        draft = copy.deepcopy(blank)
        if name in draft.operands and value:
            draft.operands[name].optional, draft.switched[name] = False, "given"
        elif name in draft.operands and draft.operands[name].is_pointer:
            draft.leave_out(name)
            draft.fixed[name] = draft.switched[name] = "null"
        elif name in draft.operands:
            draft.leave_out(name)
            draft.objects[name] = draft.switched[name] = ABSENT
        else:
            relation = "<=" if value == values[0] else ">=" if value == values[-1] else "=="
            draft.assume.append(f"{name} {relation} {value}")
            draft.switched[name] = value
        yield draft
