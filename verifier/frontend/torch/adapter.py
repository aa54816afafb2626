"""Writes the C++ functions with which a replay builds a spec's tensors and calls the entry and its guards.

An adapter takes what a replay can pass: a pointer for each tensor's buffer, its sizes and strides as
integers, and every other parameter under its own name.
"""

import os
import re
from dataclasses import replace

from verifier.frontend import Build, Signature, compile_program, lambdas
from verifier.frontend.toolchain import HEADERS
from verifier.frontend.torch.arguments import Argument, Passing, arguments_of, is_slice
from verifier.frontend.torch.parameters import Role
from verifier.spec import Instance, Spec
from verifier.spec.tensors import DTYPES, Items, Tensor, TensorList, derived_name

_SCALARS = {"float": "double", "int": "int64_t"}
# Frames in a bundled file are left out of every report.
_HIDDEN = HEADERS / "guardproof" / "torch" / "adapter.h"


def adapted(build: Build, spec: Spec, instance: Instance) -> Build:
    """The same build, with an adapter standing in for the entry and for each guard."""
    if spec.entry.endswith(lambdas.SUFFIX):
        known = compile_program(replace(build, host_only=True, with_tensors=False)).lambdas.values()
        named = "".join(lambdas.declaration(each) for each in known if each.name == spec.entry)
        build = replace(build, appended=build.appended + named)
    if not build.with_tensors:
        return build
    build = replace(build, with_tensors=False)
    program = compile_program(replace(build, host_only=True))
    signatures = {name: program.signature(name, "guard") for name in spec.guards}
    signatures[spec.entry] = program.signature(spec.entry, "entry")
    adapters = {
        name: _Adapter(
            spec,
            instance,
            name,
            signature,
            f"guardproof_tensors_{number}",
            program.is_overloaded(name, signature),
        )
        for number, (name, signature) in enumerate(signatures.items())
    }
    return replace(
        build,
        appended=build.appended + "".join(adapter.text() for adapter in adapters.values()),
        stand_ins={**build.stand_ins, **{name: adapter.name for name, adapter in adapters.items()}},
    )


class _Adapter:
    def __init__(
        self, spec: Spec, instance: Instance, spelled: str, called: Signature, scope: str, is_overloaded: bool
    ) -> None:
        self._spec, self._instance, self._called, self._scope = spec, instance, called, scope
        self._is_entry = spelled == spec.entry
        self._is_overloaded = is_overloaded
        self._own_name = re.sub(r"\W", "_", called.name.partition("<")[0].rpartition("::")[2])
        self.name = f"{scope}::{self._own_name}"
        self._types: list[str] = []
        self._parameters: list[str] = []

    def text(self) -> str:
        called = self._called
        arguments = arguments_of(self._spec, self._instance, called, self._is_entry)
        body = [self._argument(number, argument) for number, argument in enumerate(arguments)]
        always_made = 0
        for name, tensor in self._spec.tensors.items() if self._is_entry else ():
            if tensor.allocation is not None:
                always_made = max(
                    always_made, 0 if self._spec.buffers[name].written_if else tensor.allocation
                )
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
            f"::__guardproof::torch::check_reserved({always_made});",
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

    def _argument(self, number: int, argument: Argument) -> str:
        """Declare what the adapter needs for one parameter, and return the statement that builds it."""
        name, own_type = argument.parameter.name, f"guardproof_type_{number}"
        self._types += [
            f"using {own_type} = ::__guardproof::torch::parameter<guardproof_function, {number}>;",
            f"using guardproof_value_{number} = ::__guardproof::torch::value_of<{own_type}>;",
        ]
        if argument.taken.role is Role.NUMBER and argument.passing is not Passing.ABSENT:
            self._parameters.append(f"guardproof_value_{number} {name}")
            value = name
            if argument.taken.is_optional:
                self._parameters.append(f"bool has_{name}")
                value = f"has_{name}, {name}"
        elif argument.passing is Passing.PLAIN:
            self._parameters.append(f"{own_type} {name}")
            return f"auto& guardproof_{number} = {name};"
        else:
            value = "" if argument.passing is Passing.ABSENT else self._object(name, argument)
        return f"auto guardproof_{number} = ::__guardproof::torch::pass<{own_type}>({value});"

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
        return f"::__guardproof::torch::sliced({built})" if is_slice(self._spec, name) else built

    def _integers(self, owner: str, part: str, count: int) -> str:
        names = [derived_name(owner, part, index) for index in range(count)]
        self._parameters += [f"int64_t {name}" for name in names]
        return ", ".join(names)

    def _object(self, name: str, argument: Argument) -> str:
        if tensor := self._spec.tensors.get(name):
            built = self._tensor(name, tensor)
            return f"{name} != nullptr, {built}" if tensor.optional else built
        declared = self._spec.objects[name]
        if isinstance(declared, Items):
            return f"::__guardproof::torch::items({{{self._integers(name, 'item', len(declared.values))}}})"
        if isinstance(declared, TensorList):
            return f"::__guardproof::torch::kept({self._list(declared)})"
        if argument.taken.role is Role.TEXT:
            return _literal(argument.word)
        if argument.taken.role is Role.DTYPE:
            return f"::c10::ScalarType::{DTYPES[argument.word]}"
        self._parameters.append(f"{_SCALARS[argument.word]} {name}")
        return name

    def _list(self, listed: TensorList) -> str:
        members = [
            self._tensor(each, self._spec.tensors[each]) if isinstance(each, str) else self._list(each)
            for each in listed.members
        ]
        is_nested = any(isinstance(each, TensorList) for each in listed.members)
        item = "::std::vector<::at::Tensor>" if is_nested else "::at::Tensor"
        return f"::std::vector<{item}>{{{', '.join(members)}}}"


def _line(number: int, file: str | os.PathLike[str]) -> str:
    return f"#line {max(number, 1)} {_literal(os.fspath(file))}"


def _literal(text: str) -> str:
    """Any text as a C++ string literal."""
    escaped = re.sub(r'[\x00-\x1f"\\?\x7f]', lambda found: f"\\{ord(found[0]):03o}", text)
    return f'"{escaped}"'
