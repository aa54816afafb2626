"""Checks that every name in a spec means exactly one thing."""

import string
from collections.abc import Container, Iterable, Iterator, Mapping

from verifier.errors import InputError, nearest
from verifier.spec.evaluation import Growth, integer_macros
from verifier.spec.expressions import DEVICE_NAMES, error_in, root_of
from verifier.spec.fold import names_in
from verifier.spec.model import Expression, Instance, Spec

COLUMN = "column"
_LOCAL_NAMES = {
    "value": "a buffer's 'values'",
    COLUMN: "a tensor's 'values'",
    "result": "'ensure' and 'rejects'",
}


def check_names(spec: Spec, parameters: Iterable[str], instance: Instance) -> None:
    """Raise InputError for an unknown or ambiguous name. `parameters` are the entry's integers and bools."""
    macros, parameters = {**spec.defines, **instance}, list(parameters)
    meanings = dict.fromkeys(parameters, f"a parameter of {spec.entry}")
    tables = (("free", spec.free), ("let", spec.let), ("defines", spec.defines), ("matrix", instance))
    for key, names in tables:
        for name in names:
            if name in meanings:
                raise _error(spec, f"{key}.{name}", f"'{name}' in '{key}' is already {meanings[name]}")
            meanings[name] = f"in '{key}'"
    integers = [name for name in meanings if not isinstance(macros.get(name), str)]

    for name in spec.positive:
        if name not in integers:
            problem = f"unknown name '{name}' in 'positive'{nearest(name, integers)}"
            raise _error(spec, f"positive.{name}", problem)
    for name in spec.names:
        if name not in (sizes := [*parameters, *spec.free]):
            raise _error(spec, f"names.{name}", f"unknown name '{name}' in 'names'{nearest(name, sizes)}")
    for name in template_names(spec):
        if name not in meanings:
            raise _error(spec, "reproduce", f"unknown name '{name}' in 'reproduce'{nearest(name, meanings)}")
    known = {*integers, *DEVICE_NAMES}
    for expression, local in _expressions(spec):
        for name in names_in(expression.tree):
            if name == local and name in known:
                raise error_in(expression, f"'{name}' is ambiguous here, since it is also {meanings[name]}")
            if name != local and name not in known and (name, local) != (COLUMN, "value"):
                raise error_in(expression, _why_unknown(name, sorted(known | {local}), spec, macros))
    check_growth(spec, instance)


def check_growth(spec: Spec, instance: Instance) -> None:
    growth = Growth(integer_macros(spec, instance))
    for name, expression in spec.let.items():
        growth.define(name, expression)
    for expression, _ in _expressions(spec):
        growth.check(expression)
    for expression in (each for contract in spec.contract for each in contract.expressions):
        growth.check(expression)


def columns_of(spec: Spec, buffer: str, sizes: Container[str]) -> Expression | None:
    """The last dimension of a tensor whose `values` speak of `column`, unless that is the name of a size."""
    values = spec.buffers[buffer].values if buffer in spec.buffers else None
    if values is None or COLUMN not in names_in(values.tree) or COLUMN in sizes or COLUMN in spec.let:
        return None
    tensor = spec.tensors.get(buffer)
    if tensor is None or not tensor.shape or tensor.strides:
        raise error_in(values, f"'{COLUMN}' needs a tensor with a 'shape' and no 'strides'")
    return tensor.shape[-1]


def pointee_name(table: str) -> str:
    """What reports call any one of the buffers that a table of pointers leads to."""
    return f"*{table}"


def opened_parameters(spec: Spec) -> set[str]:
    """The parameters whose fields the spec names. A pointer among them points to one struct."""
    names = [*spec.positive, *spec.buffers, *spec.fixed]
    names += [name for expression, _ in _expressions(spec) for name in names_in(expression.tree)]
    return {root_of(name) for name in names if name != root_of(name)}


def mentioned(spec: Spec) -> set[str]:
    """The names that the spec takes for integers."""
    return {*spec.positive, *(name for each, _ in _expressions(spec) for name in names_in(each.tree))}


def template_names(spec: Spec) -> list[str]:
    """Return the names in `reproduce`. Only plain `{name}` fields pass, so `str.format` is safe on it."""
    advice = "'reproduce' takes plain {name} fields: name a formula in [let], and write {{ and }} for braces"
    try:
        fields = [field[1:] for field in string.Formatter().parse(spec.reproduce or "")]
    except ValueError:
        raise _error(spec, "reproduce", advice) from None
    if any(name is not None and (not name.isidentifier() or form or cast) for name, form, cast in fields):
        raise _error(spec, "reproduce", advice)
    return [name for name, _, _ in fields if name]


def _why_unknown(name: str, known: Iterable[str], spec: Spec, macros: Mapping[str, int | str]) -> str:
    if name in _LOCAL_NAMES:
        return f"'{name}' is known only in {_LOCAL_NAMES[name]}"
    if name in macros:
        return f"the macro '{name}' is not an integer"
    if name in spec.buffers:
        return f"'{name}' is a buffer, not an integer"
    advice = nearest(name, known) or "; a size that is not a parameter goes in free = [...]"
    return f"unknown name '{name}'{advice}"


def _expressions(spec: Spec) -> Iterator[tuple[Expression, str]]:
    """Yield every expression with the name that only it may use, if any."""
    groups: list[tuple[Iterable[Expression | None], str]] = [
        (spec.derived.values(), ""),
        (spec.launch.expressions if spec.launch else (), ""),
        ((*spec.let.values(), *spec.assume, spec.must_accept), ""),
        ((*spec.ensure, spec.rejects), "result"),
    ]
    for buffer in spec.buffers.values():
        plain = (
            buffer.size,
            buffer.bytes,
            buffer.pointee_bytes,
            buffer.first,
            buffer.last,
            buffer.limit,
            buffer.longest,
            buffer.sum,
            buffer.written_if,
        )
        groups += [(plain, ""), ((buffer.values,), "value")]
    return ((expression, local) for group, local in groups for expression in group if expression)


def _error(spec: Spec, key: str, problem: str) -> InputError:
    return InputError(f"{spec.origins.get(key, spec.path)}: {problem}")
