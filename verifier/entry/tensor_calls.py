"""Calls a function that takes PyTorch's objects, which it builds in the machine from a domain's values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.execute.calling_convention import scratch, stored_type
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses
from verifier.frontend import CType, Parameter, Program, Signature
from verifier.frontend.c_types import VOID
from verifier.frontend.signatures import read_signature
from verifier.frontend.torch.arguments import Argument, Passing, arguments_of, is_slice
from verifier.frontend.torch.parameters import Role
from verifier.ir.model import Function
from verifier.ir.types import IntType
from verifier.spec import Instance, Spec
from verifier.spec.tensors import DTYPES, Items, TensorList, derived_name
from verifier.terms.atoms import choose
from verifier.terms.formulas import Formula
from verifier.trace.values import SIGNED, Pointer, Value, number

_TYPES = "guardproof_types"  # these functions are those of guardproof/torch/arguments.cpp
_INT64, _BOOL = CType("int", "int64_t", 8, True), CType("bool", "bool", 1)
_SCALARS = {"float": CType("float", "double", 8, True), "int": _INT64}
_WORD, _BYTE = IntType(64, 8, 8), IntType(8, 1, 1)
_LARGEST_OBJECT = 64  # bytes; an optional of a library's own type is read no further than its flag
_LARGEST_OPTIONAL = 4096
_VECTOR_BYTES = 24


@dataclass(frozen=True)
class TensorSignature(Signature):
    """A function as a spec sees it: a pointer for each tensor's buffer, and its sizes as integers."""

    called: Signature
    arguments: tuple[Argument, ...]
    reserved: tuple[str, ...]  # the tensors that stand for what it allocates


def signature_of(spec: Spec, instance: Instance, program: Program, name: str, role: str) -> Signature:
    called = program.signature(name, role)
    if role == "setup" or not program.host.has_function(_TYPES) or not (spec.tensors or spec.objects):
        return called
    arguments = arguments_of(spec, instance, called, role == "entry")
    allocated = (each for each, tensor in spec.tensors.items() if tensor.allocation is not None)
    reserved = tuple(allocated) if role == "entry" else ()
    elements = element_types(program)

    def of_tensor(name: str) -> Iterator[Parameter]:
        tensor = spec.tensors[name]
        yield Parameter(name, elements[tensor.dtype.made_in(instance)])
        yield from (Parameter(each, _INT64) for each in _numbers_of(name, len(tensor.shape)))

    def of_argument(argument: Argument) -> Iterator[Parameter]:
        name, declared = argument.parameter.name, spec.objects.get(argument.parameter.name)
        if argument.passing is Passing.PLAIN:
            yield argument.parameter
        elif name in spec.tensors or isinstance(declared, TensorList):
            for each in declared.names if isinstance(declared, TensorList) else [name]:
                yield from of_tensor(each)
        elif isinstance(declared, Items):
            yield from (Parameter(derived_name(name, "item", k), _INT64) for k in range(len(declared.values)))
        elif argument.passing is Passing.BUILT and argument.taken.role is Role.SCALAR:
            yield Parameter(name, _SCALARS[argument.word])
        elif argument.passing is Passing.BUILT and argument.taken.role is Role.NUMBER:
            yield Parameter(name, replace(argument.taken.type, const=False))
            yield Parameter(f"has_{name}", _BOOL)

    parameters = [each for argument in arguments for each in of_argument(argument)]
    parameters += [each for name in reserved for each in of_tensor(name)]
    result = called.result if called.result.kind in ("int", "bool", "enum") else VOID
    return TensorSignature(
        called.symbol,
        called.name,
        called.place,
        tuple(parameters),
        result,
        called,
        tuple(arguments),
        reserved,
    )


def element_types(program: Program) -> dict[str, CType]:
    """The type of a pointer to the elements of each dtype."""
    table = read_signature(program.host, _TYPES).parameters[0].type.element
    assert table
    types = {each.name: each.type for each in table.fields}
    return {dtype: types[name] for dtype, name in DTYPES.items()}


def dtype_numbers(program: Program) -> dict[str, int]:
    numbers = dict(read_signature(program.host, _TYPES).parameters[1].type.enumerators)
    return {dtype: numbers[name] for dtype, name in DTYPES.items()}


def _numbers_of(tensor: str, rank: int) -> list[str]:
    axes = (derived_name(tensor, part, axis) for part in ("size", "stride") for axis in range(rank))
    return [derived_name(tensor, "count"), *axes]


class ObjectBuilder:
    """`value` gives each parameter of a TensorSignature."""

    def __init__(self, m: Machine, spec: Spec, instance: Instance, value: Callable[[str], Value]) -> None:
        self._m, self._spec, self._instance, self._value = m, spec, instance, value
        program = m.environment.program
        self._dtypes = dtype_numbers(program)
        self._devices = dict(read_signature(program.host, _TYPES).parameters[2].type.enumerators)

    def passed(self, function: Function, argument: Argument) -> list[Value]:
        """The IR arguments for one parameter."""
        parameter, is_absent = argument.parameter, argument.passing is Passing.ABSENT
        size = _LARGEST_OPTIONAL if is_absent else _LARGEST_OBJECT
        place = scratch(self._m, f"'{parameter.name}'", size)
        self._m.state.writable(place.region).put(0, size, 0)
        if not is_absent:
            self._build(place, argument)
        if parameter.by_address or parameter.type.kind == "reference":
            return [place]
        return [
            accesses.load(self._m, Pointer(place.region, offset), function.arguments[position].type, 1)
            for position, offset in zip(parameter.positions, parameter.offsets, strict=True)
        ]

    def reserve(self, name: str) -> None:
        place = scratch(self._m, f"'{name}'", _LARGEST_OBJECT)
        self._tensor(place, name)
        self._call("reserve", self._spec.tensors[name].allocation, place)

    def check_reserved(self, name: str, is_owed: Formula) -> None:
        last = choose(is_owed, self._spec.tensors[name].allocation or 0, 0)
        self._call("check_reserved", number(32, last, SIGNED))

    def _build(self, place: Pointer, argument: Argument) -> None:
        name, taken = argument.parameter.name, argument.taken
        flag = Pointer(place.region, self._value_at(place, argument))
        if name in self._spec.tensors and self._spec.tensors[name].optional:
            self._call("drop_if_null", place, flag, self._value(name))
        elif taken.is_optional:
            is_given = self._value(f"has_{name}") if taken.role is Role.NUMBER else 1
            accesses.store(self._m, flag, is_given, _BYTE, 1)

    def _value_at(self, place: Pointer, argument: Argument) -> int:
        """Build it without its std::optional, and return its size."""
        name, taken, word = argument.parameter.name, argument.taken, argument.word
        declared, is_view = self._spec.objects.get(name), int(taken.is_view)
        if taken.role is Role.TENSOR:
            return self._tensor(place, name)
        if isinstance(declared, TensorList):
            return self._tensors(place, declared, is_view)
        if isinstance(declared, Items):
            items = [self._value(derived_name(name, "item", k)) for k in range(len(declared.values))]
            kind = "ints" if taken.item_bytes == 4 else "longs"
            return self._sized(kind, place, self._array(name, items, _WORD), len(items), is_view)
        if taken.role is Role.TEXT:
            text = word.encode()
            return self._sized("text", place, self._array(name, [*text, 0], _BYTE), len(text), is_view)
        if taken.role is Role.SCALAR:
            return self._sized(f"{word}_scalar", place, self._value(name))
        type = _BYTE if taken.role is Role.DTYPE else stored_type(taken.type)
        value = self.dtype(name, word) if taken.role is Role.DTYPE else self._value(name)
        accesses.store(self._m, place, value, type, 1)
        return type.size

    def dtype(self, owner: str, dtype: str) -> Value:
        """The at::ScalarType of a tensor or a parameter."""
        return self._dtypes[dtype]

    def _tensor(self, place: Pointer, name: str) -> int:
        tensor = self._spec.tensors[name]
        numbers = [self._value(each) for each in _numbers_of(name, len(tensor.shape))]
        return self._sized(
            "tensor",
            place,
            self._value(name),
            self.dtype(name, tensor.dtype.made_in(self._instance)),
            self._devices[tensor.device.upper()],
            self._array(name, numbers, _WORD),
            len(tensor.shape),
            int(not tensor.strides),
            int(is_slice(self._spec, name)),
        )

    def _tensors(self, place: Pointer, listed: TensorList, is_view: int) -> int:
        members, end = scratch(self._m, "a list", _VECTOR_BYTES * len(listed.members)), 0
        for each in listed.members:
            slot = Pointer(members.region, end)
            end += self._tensor(slot, each) if isinstance(each, str) else self._tensors(slot, each, 0)
        kind = "tensor_lists" if any(isinstance(each, TensorList) for each in listed.members) else "tensors"
        return self._sized(kind, place, members, len(listed.members), is_view)

    def _array(self, name: str, items: Sequence[Value], type: IntType) -> Pointer:
        array = scratch(self._m, f"'{name}'", type.size * len(items))
        for index, item in enumerate(items):
            item = item - 256 if type is _BYTE and isinstance(item, int) and item > 127 else item
            accesses.store(self._m, Pointer(array.region, index * type.size), item, type, 1)
        return array

    def _sized(self, kind: str, *arguments: Value) -> int:
        size = self._call(kind, *arguments)
        assert isinstance(size, int)
        return size

    def _call(self, kind: str, *arguments: Value) -> Value:
        m, host = self._m, self._m.environment.program.host
        return m.call(host, host.function(f"guardproof_{kind}"), arguments, m.site())
