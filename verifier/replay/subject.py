"""One instance of a spec, joined with the signatures in its source."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from verifier.entry.builds import build_of
from verifier.entry.fixed import fixed_values
from verifier.errors import InputError, nearest
from verifier.flags.command_line import Flags
from verifier.frontend import Parameter, Signature, compile_program, is_bundled
from verifier.frontend.c_types import CType
from verifier.frontend.compiler import source_flags
from verifier.frontend.leaves import flattened, with_buffers
from verifier.frontend.torch.adapter import adapted
from verifier.paths import absolute_name
from verifier.replay.calls import drivers_for
from verifier.replay.native.unit import NativeUnit
from verifier.spec import Instance, Spec, bind, check_names, evaluate, on_target
from verifier.spec.model import INSTANCE
from verifier.spec.names import opened_parameters

_SIZE_KINDS = ("int", "bool", "enum")


@dataclass(frozen=True)
class SizedEntry:
    spec: Spec
    instance: Instance
    entry: Signature

    @property
    def fixed(self) -> dict[str, int | float]:
        return fixed_values(self.spec, self.entry)

    @property
    def size_ranges(self) -> dict[str, range]:
        """What each integer parameter and each free size can hold."""
        types = {parameter.name: value_type(parameter) for parameter in self.entry.parameters}
        types = {name: type_ for name, type_ in types.items() if name not in self.spec.derived}
        ranges = {name: integer_range(type_) for name, type_ in types.items() if type_.kind in _SIZE_KINDS}
        return ranges | dict.fromkeys(self.spec.free, range(-(2**63), 2**63))

    def check_size(self, size: Mapping[str, int]) -> None:
        """Raise InputError unless `size` gives every size a value that the spec allows."""
        ranges = self.size_ranges
        ranges |= {name: range(int(one), int(one) + 1) for name, one in self.fixed.items() if name in ranges}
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


@dataclass(frozen=True)
class Subject(SizedEntry):
    unit: NativeUnit
    dependencies: tuple[Path, ...]


def value_type(parameter: Parameter) -> CType:
    type_ = parameter.type
    return type_.element if type_.kind == "reference" and type_.element else type_


def integer_range(type_: CType) -> range:
    bits = 1 if type_.kind == "bool" else 8 * type_.size
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if type_.signed else range(2**bits)


def load_subject(spec: Spec, instance: Instance) -> Subject:
    spec = on_target(spec, instance)
    build = adapted(build_of(spec, instance), spec, instance)
    program = compile_program(build)
    declared = program.signature(spec.entry, "entry")
    entry = with_buffers(flattened(declared, opened_parameters(spec)), spec.elements)
    _check_parameters(spec, entry)

    names = [parameter.name for parameter in entry.parameters if value_type(parameter).kind in _SIZE_KINDS]
    check_names(spec, names, instance)
    if spec.instances:  # the position in the list travels as one more argument
        entry = replace(
            entry, parameters=(*entry.parameters, Parameter(INSTANCE, CType("int", "int", 8, True)))
        )

    files = dict.fromkeys(Path(absolute_name(each)) for each in (build.source, *build.more_sources))
    drivers = drivers_for(spec, entry, program, len(files))
    flags = [source_flags(build, file) for file in files]
    drivers[0] = build.appended + drivers[0]
    first, *others = map(partial(_unit, spec), files, flags, drivers)
    unit = replace(first, linked=tuple(others))
    # What only gave the flags is no source: a copy of an SDK's header would hide the GPU machine's own.
    sources = tuple(path for path in program.dependencies if all(path not in x.files for x in flags))
    return Subject(spec, instance, entry, unit, sources)


def _unit(spec: Spec, file: Path, flags: Flags, calls: str) -> NativeUnit:
    return NativeUnit(
        tuple(each for each in (*flags.first_headers, file) if not is_bundled(str(each))),
        spec.target,
        flags.std or spec.std,
        (*flags.include, *flags.system_include),
        flags.macros,
        tuple(flags.dialect),
        calls,
        tuple((allowance.kind, allowance.function) for allowance in spec.allow),
        float_mode=flags.float_mode,
    )


def _check_parameters(spec: Spec, entry: Signature) -> None:
    pointers = [parameter.name for parameter in entry.parameters if value_type(parameter).kind == "pointer"]
    for name in spec.buffers:
        if name not in pointers:
            raise InputError(f"the buffer '{name}' is not a pointer of {entry.name}{nearest(name, pointers)}")
    for parameter in entry.parameters:
        type_ = value_type(parameter)
        if type_.kind not in (*_SIZE_KINDS, "float", "pointer"):
            raise InputError(f"a replay cannot pass '{parameter.name}', whose type is {type_.spelling}")
        if (
            type_.kind == "pointer"
            and not type_.is_handle
            and parameter.name not in (*spec.buffers, *spec.fixed)
        ):
            raise InputError(f"the pointer '{parameter.name}' has no buffer in the spec")
