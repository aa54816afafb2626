"""Matches the parameters of an entry or a guard with what a spec's `[tensors]` and `[objects]` declare."""

from dataclasses import dataclass
from enum import Enum, auto

from verifier.errors import InputError, nearest
from verifier.frontend import Parameter, Signature
from verifier.frontend.torch.parameters import Role, Taken, taken_as
from verifier.spec import Instance, Spec
from verifier.spec.tensors import ABSENT, Items, TensorList, WordChoice, canonical_dtype

_WANTED = {
    Role.TEXT: 'its text, such as "auto"',
    Role.DTYPE: 'a dtype, such as "float16"',
    Role.SCALAR: '"float" or "int"',
    Role.ITEMS: 'its integers, such as { items = ["h", "w"] }',
    Role.TENSORS: 'the names of its tensors, such as { tensors = ["a", "b"] }',
    Role.TENSOR_LISTS: 'the names of its tensors, such as { tensors = [["a", "b"], ["c", "d"]] }',
}
_STORAGE_ALIGNMENT = 256


class Passing(Enum):
    BUILT = auto()  # as its role says
    ABSENT = auto()  # nullopt, or an undefined tensor
    PLAIN = auto()  # as for an entry with no tensors


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    taken: Taken
    passing: Passing
    word: str = ""  # a text, a dtype, or "float" or "int" for an at::Scalar


def arguments_of(spec: Spec, instance: Instance, called: Signature, is_entry: bool) -> list[Argument]:
    """Raises InputError where the spec does not fit the parameters."""
    if is_entry:
        _check_declared(spec, called)
    return [_argument(spec, instance, called, each) for each in called.parameters]


def is_slice(spec: Spec, tensor: str) -> bool:
    return spec.buffers[tensor].align < _STORAGE_ALIGNMENT


def _check_declared(spec: Spec, entry: Signature) -> None:
    names = [parameter.name for parameter in entry.parameters]
    listed = [name for each in spec.objects.values() if isinstance(each, TensorList) for name in each.names]
    for name in filter(names.__contains__, listed):
        raise _error(spec, "tensors", name, f"is a parameter of {entry.name}, so no list may name it")
    for table, declared in (("tensors", spec.tensors), ("objects", spec.objects)):
        for name in declared:
            is_allocated = name in spec.tensors and spec.tensors[name].allocation is not None
            if is_allocated and name in names:
                raise _error(spec, table, name, f"is a parameter of {entry.name}, so it has no 'allocation'")
            if not is_allocated and name not in (*names, *listed):
                raise _error(spec, table, name, f"is no parameter of {entry.name}{nearest(name, names)}")


def _argument(spec: Spec, instance: Instance, called: Signature, parameter: Parameter) -> Argument:
    name, taken = parameter.name, taken_as(parameter.type)
    is_what = f"is {taken.type.spelling} in {called.name}"
    if name in spec.tensors:
        if taken.role is not Role.TENSOR:
            raise _error(spec, "tensors", name, f"{is_what}, not a tensor")
        if taken.is_optional and spec.tensors[name].optional is None:
            advice = "add optional = true to check it both given and not, or optional = false"
            raise _error(spec, "tensors", name, f"is optional in {called.name}; {advice}")
        return Argument(parameter, taken, Passing.BUILT)
    if name in spec.objects:
        if found := _object(spec, instance, parameter, taken):
            return found
        wanted = _WANTED.get(taken.role) or (f'"{ABSENT}"' if taken.is_optional else "")
        advice = f"give {wanted}" if wanted else "it does not belong in [objects]"
        raise _error(spec, "objects", name, f"{is_what}; {advice}")
    if taken.role is Role.NUMBER:
        return Argument(parameter, taken, Passing.BUILT if taken.is_optional else Passing.PLAIN)
    if taken.role is Role.OTHER and not taken.is_optional:
        return Argument(parameter, taken, Passing.PLAIN)
    if taken.role is Role.TENSOR:
        advice = "give its shape and dtype in [tensors]"
    elif taken.role in _WANTED:
        advice = f"in [objects], give {_WANTED[taken.role]}"
    else:
        advice = f'in [objects], write {name} = "{ABSENT}"'
    raise InputError(
        f"{spec.path}: the parameter '{name}' of {called.name} is {taken.type.spelling}; {advice}"
    )


def _object(spec: Spec, instance: Instance, parameter: Parameter, taken: Taken) -> Argument | None:
    declared, word = spec.objects[parameter.name], ""
    if isinstance(declared, Items):
        fits = taken.role is Role.ITEMS
    elif isinstance(declared, TensorList):
        is_nested = any(isinstance(each, TensorList) for each in declared.members)
        fits = taken.role is (Role.TENSOR_LISTS if is_nested else Role.TENSORS)
        fits |= not declared.members and taken.role is Role.TENSOR_LISTS
    else:
        assert isinstance(declared, WordChoice)
        word = declared.made_in(instance)
        if word == ABSENT and (taken.is_optional or taken.role is Role.TENSOR):
            return Argument(parameter, taken, Passing.ABSENT)
        if taken.role is Role.DTYPE:
            word = canonical_dtype(word) or ""
        fits = {Role.TEXT: True, Role.DTYPE: bool(word), Role.SCALAR: word in ("float", "int")}.get(
            taken.role, False
        )
    return Argument(parameter, taken, Passing.BUILT, word) if fits else None


def _error(spec: Spec, table: str, name: str, problem: str) -> InputError:
    return InputError(f"{spec.origins.get(f'{table}.{name}', spec.path)}: '{name}' {problem}")
