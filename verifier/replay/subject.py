"""One instance of a spec, joined with the signatures in its source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.frontend import Build, Parameter, Signature, compile_program
from verifier.frontend.c_types import CType
from verifier.frontend.compiler import source_flags, split_overload
from verifier.replay.native.unit import Unit
from verifier.spec import Instance, Spec, bind, check_names, evaluate

_SIZE_KINDS = ("int", "bool", "enum")
_FUNCTION_NAME = re.compile(r"[\w:<>,*&+\- ]+")


@dataclass(frozen=True)
class Subject:
    spec: Spec
    instance: Instance
    entry: Signature
    unit: Unit
    dependencies: tuple[Path, ...]

    @property
    def size_ranges(self) -> dict[str, range]:
        """What each integer parameter and each free size can hold."""
        types = {parameter.name: value_type(parameter) for parameter in self.entry.parameters}
        ranges = {name: integer_range(type_) for name, type_ in types.items() if type_.kind in _SIZE_KINDS}
        return ranges | dict.fromkeys(self.spec.free, range(-(2**63), 2**63))

    def check_size(self, size: Mapping[str, int]) -> None:
        """Raise InputError unless `size` gives every size a value that the spec allows."""
        ranges = self.size_ranges
        for name, value in size.items():
            if name not in ranges:
                raise InputError(f"'{name}' is not a size of {self.entry.name}{nearest(name, ranges)}")
            if value not in ranges[name]:
                raise InputError(
                    f"{name} = {value} is outside {ranges[name].start} to {ranges[name].stop - 1}"
                )
            if name in self.spec.positive and value < 1:
                raise InputError(f"{name} = {value}, but the spec says that it is positive")
        if missing := [name for name in ranges if name not in size]:
            raise InputError(f"the size lacks a value for {', '.join(missing)}")
        names = bind(self.spec, self.instance, size)
        for assumption in self.spec.assume:
            try:
                holds = "device." in assumption.text or evaluate(assumption, names)
            except ZeroDivisionError:
                holds = False
            if not holds:
                raise InputError(f"this size breaks the spec's assumption '{assumption.text}'")


def value_type(parameter: Parameter) -> CType:
    type_ = parameter.type
    return type_.element if type_.kind == "reference" and type_.element else type_


def integer_range(type_: CType) -> range:
    bits = 1 if type_.kind == "bool" else 8 * type_.size
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if type_.signed else range(2**bits)


def load_subject(spec: Spec, instance: Instance) -> Subject:
    called = tuple(filter(None, (spec.entry, *spec.guards, spec.setup)))
    build = Build(spec.source, spec.target, spec.std, spec.include, {**spec.defines, **instance}, called)
    program = compile_program(build)
    entry = program.signature(spec.entry, "entry")
    _check_parameters(spec, entry)

    positions = {parameter.name: number for number, parameter in enumerate(entry.parameters)}
    guards = [_call(name, program.signature(name, "guard"), positions) for name in spec.guards]
    setup = _call(spec.setup, program.signature(spec.setup, "setup"), {}) if spec.setup else "{}"
    values = "const guardproof::Value* guardproof_values"
    result = "guardproof::Returned* guardproof_result"
    calls = f"""\
extern "C" void guardproof_setup({result}) {{ *guardproof_result = {setup}; }}
extern "C" bool guardproof_guard({values}) {{
  return {" && ".join(f"!{guard}.failed" for guard in guards) or "true"};
}}
extern "C" void guardproof_entry({values}, {result}) {{
  *guardproof_result = {_call(spec.entry, entry, positions)};
}}
"""
    flags = source_flags(build, build.source)
    unit = Unit(
        (*flags.first_headers, build.source, *build.more_sources),
        spec.target,
        flags.std or spec.std,
        (*flags.include, *flags.system_include),
        flags.macros,
        tuple(flags.dialect),
        calls,
        tuple((allowance.kind, allowance.function) for allowance in spec.allow),
    )
    subject = Subject(spec, instance, entry, unit, program.dependencies)
    check_names(spec, [name for name in subject.size_ranges if name in positions], instance)
    return subject


def _check_parameters(spec: Spec, entry: Signature) -> None:
    pointers = [parameter.name for parameter in entry.parameters if value_type(parameter).kind == "pointer"]
    for name in spec.buffers:
        if name not in pointers:
            raise InputError(f"the buffer '{name}' is not a pointer of {entry.name}{nearest(name, pointers)}")
    for parameter in entry.parameters:
        type_ = value_type(parameter)
        if type_.kind not in (*_SIZE_KINDS, "float", "pointer"):
            raise InputError(f"a replay cannot pass '{parameter.name}', whose type is {type_.spelling}")
        if type_.kind == "pointer" and not type_.is_handle and parameter.name not in spec.buffers:
            raise InputError(f"the pointer '{parameter.name}' has no buffer in the spec")


def _call(spelled: str, signature: Signature, positions: Mapping[str, int]) -> str:
    """C++ that calls a function. Its names come from the compiler, and none from the spec's text."""
    types = ", ".join(parameter.type.spelling for parameter in signature.parameters)
    if not _FUNCTION_NAME.fullmatch(signature.name):
        raise InputError(f"a replay cannot call '{signature.name}'")
    function = f"&::{signature.name}"
    if split_overload(spelled)[1] is not None:
        function = f"guardproof::Overload<{types}>::of({function})"
    for parameter in signature.parameters:
        if parameter.name not in positions:
            hint = nearest(parameter.name, positions)
            raise InputError(f"{signature.name} takes '{parameter.name}', which the entry does not{hint}")
    arguments = "".join(f", guardproof_values[{positions[each.name]}]" for each in signature.parameters)
    return f"guardproof::call({function}{arguments})"
