"""Writes the C++ functions that build a spec's tensors and call the user's entry and guards.

An adapter takes what the verifier and a replay can pass: a pointer for each tensor's buffer, its sizes
and strides as integers, and every other parameter under its own name.
"""

import os
import re
from dataclasses import replace

from verifier.errors import InputError, nearest
from verifier.frontend import Build, Parameter, Signature, compile_program
from verifier.frontend.compiler import split_overload
from verifier.frontend.toolchain import HEADERS, LIBRARY_PRELUDE
from verifier.frontend.torch.parameters import Role, Taken, taken_as
from verifier.spec import Instance, Spec
from verifier.spec.tensors import (
    ABSENT,
    DTYPES,
    Items,
    Tensor,
    TensorList,
    WordChoice,
    canonical_dtype,
    derived_name,
)
from verifier.targets import TARGETS

_SCALARS = {"float": "double", "int": "int64_t"}
_WANTED = {
    Role.TEXT: 'its text, such as "auto"',
    Role.DTYPE: 'a dtype, such as "float16"',
    Role.SCALAR: '"float" or "int"',
    Role.ITEMS: 'its integers, such as { items = ["h", "w"] }',
    Role.TENSORS: 'the names of its tensors, such as { tensors = ["a", "b"] }',
    Role.TENSOR_LISTS: 'the names of its tensors, such as { tensors = [["a", "b"], ["c", "d"]] }',
}
_STORAGE_ALIGNMENT = 256
# Frames in a bundled file are left out of every report.
_HIDDEN = HEADERS / "guardproof" / "torch" / "adapter.h"


def adapted(build: Build, spec: Spec, instance: Instance) -> Build:
    """The same build, with an adapter standing in for the entry and for each guard."""
    if not spec.tensors and not spec.objects:
        return build
    # An instance's dtypes and other choices reach the adapter, and are no macros.
    choices = {*(each.dtype.key for each in spec.tensors.values()), *spec.objects}
    defines = {name: value for name, value in build.defines.items() if name not in choices}
    if TARGETS[spec.target].is_amd:  # as PyTorch's own build of an extension does
        defines.setdefault("USE_ROCM", 1)
    # Extensions lean on the standard headers that PyTorch's bring in.
    build = replace(build, defines=defines, flags=("-include", str(HEADERS / LIBRARY_PRELUDE), *build.flags))
    program = compile_program(replace(build, host_only=True))
    signatures = {name: program.signature(name, "guard") for name in spec.guards}
    signatures[spec.entry] = entry = program.signature(spec.entry, "entry")
    _check_declared(spec, entry)
    adapters = {
        name: _Adapter(spec, instance, name, signature, f"guardproof_tensors_{number}")
        for number, (name, signature) in enumerate(signatures.items())
    }
    return replace(
        build,
        appended=build.appended + "".join(adapter.text() for adapter in adapters.values()),
        stand_ins={**build.stand_ins, **{name: adapter.name for name, adapter in adapters.items()}},
    )


def _check_declared(spec: Spec, entry: Signature) -> None:
    names = [parameter.name for parameter in entry.parameters]
    listed = [name for each in spec.objects.values() if isinstance(each, TensorList) for name in each.names]
    for name in filter(names.__contains__, listed):
        where = spec.origins.get(f"tensors.{name}", spec.path)
        raise InputError(f"{where}: '{name}' is a parameter of {entry.name}, so no list may name it")
    for table, declared in (("tensors", spec.tensors), ("objects", spec.objects)):
        for name in declared:
            is_allocated = name in spec.tensors and spec.tensors[name].allocation is not None
            where = spec.origins.get(f"{table}.{name}", spec.path)
            if is_allocated and name in names:
                raise InputError(
                    f"{where}: '{name}' is a parameter of {entry.name}, so it has no 'allocation'"
                )
            if not is_allocated and name not in (*names, *listed):
                raise InputError(f"{where}: '{name}' is no parameter of {entry.name}{nearest(name, names)}")


class _Adapter:
    def __init__(self, spec: Spec, instance: Instance, spelled: str, called: Signature, scope: str) -> None:
        self._spec, self._instance, self._called, self._scope = spec, instance, called, scope
        self._is_entry = spelled == spec.entry
        self._is_overloaded = split_overload(spelled)[1] is not None
        self._own_name = re.sub(r"\W", "_", called.name.partition("<")[0].rpartition("::")[2])
        self.name = f"{scope}::{self._own_name}"
        self._types: list[str] = []
        self._parameters: list[str] = []

    def text(self) -> str:
        called = self._called
        body = [self._argument(number, parameter) for number, parameter in enumerate(called.parameters)]
        for name, tensor in self._spec.tensors.items() if self._is_entry else ():
            if tensor.allocation is not None:
                body.append(
                    f"::__guardproof::torch::reserve({tensor.allocation}, {self._tensor(name, tensor)});"
                )
        passed = (
            f"static_cast<guardproof_type_{k}&&>(guardproof_{k})" for k in range(len(called.parameters))
        )
        is_number = called.result.kind in ("int", "bool", "enum")
        result = "::__guardproof::torch::result<guardproof_function>" if is_number else "void"
        lines = [
            _line(1, _HIDDEN),
            "#include <guardproof/torch/adapter.h>",
            f"namespace {self._scope} {{",
            f"using guardproof_function = decltype({self._address()});",
            *self._types,
            # What is said of the entry as a whole is then said at the user's function.
            _line(called.place.line, called.place.file),
            f"{result} {self._own_name}({', '.join(self._parameters)})",
            _line(1, _HIDDEN),
            "{",
            *body,
            f"{'auto guardproof_result =' if is_number else ''} ({self._address()})({', '.join(passed)});",
            "::__guardproof::torch::check_reserved();",
            f"return {'guardproof_result' if is_number else ''};",
            "}}",
        ]
        return "\n".join(lines) + "\n"

    def _address(self) -> str:
        address = f"&::{self._called.name}"
        if not self._is_overloaded:
            return address
        types = ", ".join(parameter.type.spelling for parameter in self._called.parameters)
        return f"::__guardproof::overload<void({types})>::of({address})"

    def _argument(self, number: int, parameter: Parameter) -> str:
        """Declare what the adapter needs for one parameter, and return the statement that builds it."""
        name, taken, own_type = parameter.name, taken_as(parameter.type), f"guardproof_type_{number}"
        self._types += [
            f"using {own_type} = ::__guardproof::torch::parameter<guardproof_function, {number}>;",
            f"using guardproof_value_{number} = ::__guardproof::torch::value_of<{own_type}>;",
        ]
        if name in self._spec.tensors:
            value = self._tensor_parameter(name, taken)
        elif name in self._spec.objects:
            value = self._object(name, taken)
        elif taken.role is Role.NUMBER:
            self._parameters.append(f"guardproof_value_{number} {name}")
            value = name
            if taken.is_optional:
                self._parameters.append(f"bool has_{name}")
                value = f"has_{name}, {name}"
        elif taken.role is Role.OTHER and not taken.is_optional:
            self._parameters.append(f"{own_type} {name}")
            return f"auto& guardproof_{number} = {name};"
        else:
            raise self._undeclared(name, taken)
        return f"auto guardproof_{number} = ::__guardproof::torch::pass<{own_type}>({value});"

    def _tensor_parameter(self, name: str, taken: Taken) -> str:
        tensor = self._spec.tensors[name]
        if taken.role is not Role.TENSOR:
            raise self._error(
                "tensors", name, f"is {taken.type.spelling} in {self._called.name}, not a tensor"
            )
        if taken.is_optional and tensor.optional is None:
            advice = "add optional = true to check it both given and not, or optional = false"
            raise self._error("tensors", name, f"is optional in {self._called.name}; {advice}")
        built = self._tensor(name, tensor)
        return f"{name} != nullptr, {built}" if tensor.optional else built

    def _tensor(self, name: str, tensor: Tensor) -> str:
        dtype = f"::c10::ScalarType::{DTYPES[tensor.dtype.made_in(self._instance)]}"
        self._parameters.append(f"::c10::impl::ScalarTypeToCPPTypeT<{dtype}>* {name}")
        sizes, strides = (self._integers(name, part, len(tensor.shape)) for part in ("size", "stride"))
        count = self._integers(name, "count", 1)
        is_contiguous = "false" if tensor.strides else "true"
        device = f"::c10::k{tensor.device.upper()}"
        built = (
            f"::__guardproof::torch::declared({name}, {dtype}, {device}, "
            f"{{{sizes}}}, {{{strides}}}, {count}, {is_contiguous})"
        )
        is_slice = self._spec.buffers[name].align < _STORAGE_ALIGNMENT
        return f"::__guardproof::torch::sliced({built})" if is_slice else built

    def _integers(self, owner: str, part: str, count: int) -> str:
        names = [derived_name(owner, part, index) for index in range(count)]
        self._parameters += [f"int64_t {name}" for name in names]
        return ", ".join(names)

    def _object(self, name: str, taken: Taken) -> str:
        declared = self._spec.objects[name]
        if isinstance(declared, Items) and taken.role is Role.ITEMS:
            return f"::__guardproof::torch::items({{{self._integers(name, 'item', len(declared.values))}}})"
        if isinstance(declared, TensorList):
            is_nested = any(isinstance(each, TensorList) for each in declared.members)
            if taken.role is (Role.TENSOR_LISTS if is_nested else Role.TENSORS):
                return f"::__guardproof::torch::kept({self._list(declared)})"
        word = declared.made_in(self._instance) if isinstance(declared, WordChoice) else None
        if word == ABSENT and (taken.is_optional or taken.role is Role.TENSOR):
            return ""
        if word is not None and taken.role is Role.TEXT:
            return _literal(word)
        if word is not None and taken.role is Role.DTYPE and (dtype := canonical_dtype(word)):
            return f"::c10::ScalarType::{DTYPES[dtype]}"
        if word in _SCALARS and taken.role is Role.SCALAR:
            self._parameters.append(f"{_SCALARS[word]} {name}")
            return name
        wanted = _WANTED.get(taken.role) or (f'"{ABSENT}"' if taken.is_optional else "")
        advice = f"give {wanted}" if wanted else "it does not belong in [objects]"
        raise self._error("objects", name, f"is {taken.type.spelling} in {self._called.name}; {advice}")

    def _list(self, listed: TensorList) -> str:
        members = [
            self._tensor(each, self._spec.tensors[each]) if isinstance(each, str) else self._list(each)
            for each in listed.members
        ]
        is_nested = any(isinstance(each, TensorList) for each in listed.members)
        item = "::std::vector<::at::Tensor>" if is_nested else "::at::Tensor"
        return f"::std::vector<{item}>{{{', '.join(members)}}}"

    def _undeclared(self, name: str, taken: Taken) -> InputError:
        if taken.role is Role.TENSOR:
            advice = "give its shape and dtype in [tensors]"
        elif taken.role in _WANTED:
            advice = f"in [objects], give {_WANTED[taken.role]}"
        else:
            advice = f'in [objects], write {name} = "{ABSENT}"'
        subject = f"the parameter '{name}' of {self._called.name} is {taken.type.spelling}"
        return InputError(f"{self._spec.path}: {subject}; {advice}")

    def _error(self, table: str, name: str, problem: str) -> InputError:
        return InputError(f"{self._spec.origins.get(f'{table}.{name}', self._spec.path)}: '{name}' {problem}")


def _line(number: int, file: str | os.PathLike[str]) -> str:
    return f"#line {max(number, 1)} {_literal(os.fspath(file))}"


def _literal(text: str) -> str:
    """Any text as a C++ string literal."""
    escaped = re.sub(r'[\x00-\x1f"\\?\x7f]', lambda found: f"\\{ord(found[0]):03o}", text)
    return f'"{escaped}"'
