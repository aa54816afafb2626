"""The inputs that a spec allows: sizes, device facts and buffers, as variables and as arguments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from verifier.decide.path import PathCondition
from verifier.entry import segments
from verifier.entry.expressions import Translator
from verifier.entry.fixed import fixed_values
from verifier.entry.initial_values import InitialValues
from verifier.errors import InputError, nearest
from verifier.execute.calling_convention import float_name
from verifier.execute.memory.buffers import likely_bits
from verifier.frontend import CType, Parameter, Signature
from verifier.frontend.c_types import float_type_of
from verifier.frontend.leaves import flattened, with_buffers
from verifier.frontend.torch.parameters import Role, taken_as
from verifier.spec import Buffer, Expression, Instance, Spec, check_names
from verifier.spec.evaluation import integer_macros
from verifier.spec.fold import names_in
from verifier.spec.model import FULL_ALIGNMENT
from verifier.spec.names import columns_of, opened_parameters, pointee_name
from verifier.targets import DEVICE_FACTS
from verifier.terms.atoms import Variable, choose, divide, maximum
from verifier.terms.formulas import TRUE, Formula, at_most, equal, within
from verifier.terms.polynomial import ZERO, Poly, as_poly, constant, total
from verifier.trace.float_bits import bits_of_float, float_of_bits, is_ieee
from verifier.trace.regions import NULL, Elements, Region, Space, Storage
from verifier.trace.running_sums import forget_end, largest_count, running_sums
from verifier.trace.values import SIGNED, UNSIGNED, Either, Float, Pointer, Value, boolean, limits, number

INTEGER_KINDS = ("int", "bool", "enum")
_LARGEST_ELEMENT = 1 << 16  # whose padding is listed
_ALIGNED = 1 << 16  # an address
_FREE_RANGE = limits(64, True)


@dataclass(frozen=True)
class DeclaredBuffer:
    name: str
    declaration: Buffer
    region: Region
    size: Poly  # in bytes
    element: CType | None
    is_null: Variable | None
    view: tuple[tuple[Poly, Poly], ...] = ()  # of a strided buffer: each extent, with its stride in elements
    pointed_to: Poly = ZERO  # of a table of pointers: the bytes of all its buffers
    is_owed: Formula = TRUE  # the condition that `written` gives


class Domain:
    def __init__(
        self, spec: Spec, instance: Instance, entry: Signature, earlier: Domain | None = None
    ) -> None:
        """`earlier` has the inputs of a call that runs first, on the same device."""
        self.earlier, self.instance = earlier, instance
        self.spec, self.opened = spec, opened_parameters(spec)
        self.declared = entry
        self.entry = entry = with_buffers(flattened(entry, self.opened), spec.elements)
        self.fixed = fixed_values(spec, entry)
        integers = {each.name: each.type for each in entry.parameters if each.type.kind in INTEGER_KINDS}
        integers = {name: type for name, type in integers.items() if name not in spec.derived}
        check_names(spec, integers, instance)
        self._check_buffers()
        self.device: dict[str, Variable] = {
            name: Variable(f"device.{name}", bounds) for name, bounds in DEVICE_FACTS.items()
        }
        self.device = earlier.device if earlier else self.device
        self.sizes = self._size_variables({**integers, **dict.fromkeys(spec.free)})
        self.macros = {name: constant(value) for name, value in integer_macros(spec, instance).items()}
        self.names: dict[str, Poly] = dict(self.macros)
        self.names |= {each.name: each.poly for each in (*self.sizes.values(), *self.device.values())}
        self.names |= {name: constant(int(value)) for name, value in self.fixed.items() if name in self.sizes}
        self.floats: dict[str, tuple[Variable, str]] = {}
        self.handles: list[Variable] = []
        self.buffers: dict[str, DeclaredBuffer] = {}
        self.path: PathCondition = earlier.path if earlier else PathCondition()
        for name in (name for name in spec.positive if name not in self.sizes):
            value, is_defined = (
                self.translator().number(spec.let[name]) if name in spec.let else (self.names[name], None)
            )
            self.path = self.path.given(
                at_most(1, value) if is_defined is None else is_defined & at_most(1, value)
            )
        for assumption in spec.assume:
            self.path = self.path.given(self.translator().condition(assumption))
        self.arguments = {each.name: self._argument(each) for each in entry.parameters}
        for name, buffer in self.buffers.items():
            if buffer.declaration.starts is not None or buffer.declaration.limit:
                self._tie(name, buffer)
        if spec.memory:
            self.path = self.path.given(at_most(self.total_bytes, spec.memory))

    def translator(self, path: PathCondition | None = None, **local: Poly) -> Translator:
        return Translator(path or self.path, self.names | local, self.spec.let)

    def forget_extents(self) -> None:
        for buffer in self.buffers.values():
            assert buffer.region.elements
            elements = buffer.region.elements
            buffer.region.size, elements.view = None, ()
            if elements.sums:
                forget_end(elements.sums)
            elements.pointee = elements.pointee and (elements.pointee[0], None)

    @property
    def chosen(self) -> list[Variable]:
        """What a caller and a device choose, in the order in which a witness keeps them small."""
        nulls = [buffer.is_null for buffer in self.buffers.values() if buffer.is_null]
        own = [*self.sizes.values(), *self.device.values(), *nulls, *self.handles]
        return list(dict.fromkeys([*own, *(self.earlier.chosen if self.earlier else ())]))

    @property
    def total_bytes(self) -> Poly:
        return total(buffer.size + buffer.pointed_to for buffer in self.buffers.values())

    def _size_variables(self, types: Mapping[str, CType | None]) -> dict[str, Variable]:
        """A size that ties many others together ranks lowest, so that each of them gets its own bound."""
        ties = Counter(name for each in self.spec.assume for name in self._related(each))
        variables = {}
        for name in sorted(types, key=lambda name: -ties[name]):
            low, high = _range_of(types[name])
            low = max(low, 1) if name in self.spec.positive else low
            variables[name] = Variable(
                name, (int(self.fixed.get(name, low)), int(self.fixed.get(name, high)))
            )
        return {name: variables[name] for name in types}

    def _related(self, assumption: Expression) -> set[str]:
        names = set(names_in(assumption.tree))
        return names if len(names) > 1 else set()

    def _check_buffers(self) -> None:
        spec = self.spec
        pointers = [each.name for each in self.entry.parameters if _is_buffer(each.type)]
        for name in spec.buffers:
            if name not in pointers:
                where = spec.origins.get(f"buffers.{name}", spec.path)
                raise InputError(
                    f"{where}: the buffer '{name}' is no pointer parameter of "
                    f"{spec.entry}{nearest(name, pointers)}"
                )
        for name in pointers:
            if name not in spec.buffers and name not in self.fixed:
                raise InputError(
                    f"{spec.path}: the pointer '{name}' of {spec.entry} has no "
                    "buffer; give its size in [buffers]"
                )

    def _argument(self, parameter: Parameter) -> Value:
        name, type = parameter.name, parameter.type
        if name in self.spec.derived:
            return self._derived(self.spec.derived[name])
        if name in self.fixed and type.kind not in INTEGER_KINDS:
            if type.kind == "pointer":
                return Pointer(NULL)
            return float_of_bits(bits_of_float(self.fixed[name], float_name(type)), float_name(type))
        if type.kind == "bool":
            return boolean(equal(self.names[name], 1))
        if type.kind in INTEGER_KINDS:
            return number(8 * type.size, self.names[name], SIGNED if type.signed else UNSIGNED)
        if type.kind == "float" and is_ieee(real := float_name(type)):
            bits = Variable(name, limits(8 * type.size, False), likely=likely_bits(real))
            self.floats[name] = bits, real
            return Float(real, "input", (), (), pattern=lambda: bits.poly)
        if type.is_handle:
            self.handles.append(Variable(f"{name} is set", (0, 1)))
            handle = Region(f"the handle '{name}'", None, 8, Storage.FOREIGN, name)
            return Either(equal(self.handles[-1].poly, 1), Pointer(handle), Pointer(NULL))
        if _is_buffer(type):
            return self._buffer(name, type.element)
        advice = "write a short adapter function that takes integers and pointers"
        if taken_as(type).role is Role.TENSOR:
            advice = "give its shape and dtype in a spec's [tensors], which `guardproof init` drafts"
        raise InputError(
            f"{self.spec.path}: the parameter '{name}' of {self.spec.entry} is a {type.spelling}; {advice}"
        )

    def bases_at(self, skews: Mapping[str, int]) -> list[Formula]:
        """That each buffer which may be unaligned starts so many bytes past an aligned address."""
        sliced = (each for each in self.buffers.values() if each.declaration.align < FULL_ALIGNMENT)
        return [equal(each.region.address(), _ALIGNED + skews.get(each.name, 0)) for each in sliced]

    def _derived(self, expression: Expression) -> Value:
        """A size or a stride of a tensor, which cannot exist unless that fits 64 bits."""
        value, is_defined = self.translator().number(expression)
        fits = is_defined & at_most(_FREE_RANGE[0], value) & at_most(value, _FREE_RANGE[1])
        if not self.path.proves(fits, 2000):
            self.path = self.path.given(fits)
        return number(64, value, SIGNED)

    def _buffer(self, name: str, element: CType | None) -> Value:
        declaration = self.spec.buffers[name]
        if self.spec.host_only:  # what the kernels owe cannot be judged
            declaration = replace(declaration, written=False, read=False)
        elements = self._elements(name, declaration, element)
        align = declaration.alignment(elements.size)
        region = Region(f"'{name}'", None, align, Storage.BUFFER, name, elements=elements)
        expression = declaration.bytes or declaration.size
        assert expression
        size = self._extent(expression, 1 if declaration.bytes else elements.size)
        pointed_to = ZERO
        if declaration.pointee_bytes:
            elements.pointee = pointee_name(name), (each := self._extent(declaration.pointee_bytes, 1))
            pointed_to = divide(size, elements.size) * each
        if elements.first is not None and elements.last is not None:  # one element is both
            self.path = self.path.given(~equal(size, elements.size) | equal(elements.first, elements.last))
        region.size = size if size.value is None else size.value
        if declaration.sum:
            self._add_up(name, declaration, region)
        is_null = Variable(f"{name} is null", (0, 1)) if declaration.nullable else None
        extents, strides = (
            [self.translator().number(each).value for each in part]
            for part in (declaration.shape, declaration.strides)
        )
        view = elements.view = tuple(zip(extents, strides, strict=True))
        if tensor := self.spec.tensors.get(name):
            region.space = Space.HOST if tensor.device == "cpu" else Space.DEVICE
        written_if = self.spec.buffers[name].written_if
        is_owed = self.translator().condition(written_if) if written_if else TRUE
        self.buffers[name] = DeclaredBuffer(
            name, declaration, region, size, element, is_null, view, pointed_to, is_owed
        )
        return Either(equal(is_null.poly, 1), Pointer(NULL), Pointer(region)) if is_null else Pointer(region)

    def _add_up(self, name: str, declaration: Buffer, region: Region) -> None:
        """A size at which no counts have that sum is outside the domain."""
        elements, stated = region.elements, (declaration.sorted, declaration.unique, declaration.shape)
        assert elements and declaration.sum and region.size is not None
        ends = (declaration.first, declaration.last, declaration.limit, declaration.pointee_bytes)
        if not elements.is_integer or elements.allowed or elements.initially or any((*stated, *ends)):
            where = self.spec.origins.get(f"buffers.{name}", self.spec.path)
            raise InputError(
                f"{where}: 'sum' needs '{name}' to be a contiguous table of integers, "
                "with no other key on its contents"
            )
        total, is_defined = self.translator().number(declaration.sum)
        room = divide(as_poly(region.size), elements.size) * largest_count(elements)
        self.path = self.path.given(is_defined & within(0, total, room))
        elements.sums = running_sums(region, total, self.path.range(total)[1])

    def _tie(self, name: str, lengths: DeclaredBuffer) -> None:
        named, limit = lengths.declaration.starts, lengths.declaration.limit
        starts = (
            named if isinstance(named, int) else self.buffers[named].region if named in self.buffers else None
        )
        if starts is None or limit is None or not segments.can_tie(starts, lengths.region):
            where = self.spec.origins.get(f"buffers.{name}", self.spec.path)
            raise InputError(
                f"{where}: '{name}' needs both 'limit' and 'starts', which names another table of integers; "
                "neither table may have columns or a second partner. Or 'starts' is the number of a column "
                "before the last, in a table of integers whose 'values' speak of columns"
            )
        most, is_defined = self.translator().number(limit)
        segments.tie(starts, lengths.region, choose(is_defined, most, 0))

    def _extent(self, expression: Expression, unit: int) -> Poly:
        """In bytes. No counterexample has a larger buffer than the spec's limits allow."""
        count, is_defined = self.translator().number(expression)
        count = choose(is_defined, count, 0)
        count = count if self.path.proves(at_most(0, count), 2000) else maximum(count, 0)
        most = min(self.spec.max_bytes, self.spec.memory or self.spec.max_bytes)
        self.path = self.path.given(at_most(count * unit, most))
        return count * unit

    def _elements(self, name: str, declaration: Buffer, element: CType | None) -> Elements:
        where = self.spec.origins.get(f"buffers.{name}", self.spec.path)
        if declaration.size and (element is None or not element.size):
            raise InputError(
                f"{where}: '{name}' points to no type with a size; give its size as {{ bytes = \"...\" }}"
            )
        is_integer = element is not None and element.kind in INTEGER_KINDS
        elements = Elements(
            element.size or 1 if element else 1, is_integer, element is not None and element.signed
        )
        if element is not None and 1 < element.size <= _LARGEST_ELEMENT:
            members = list(scalars_of(element))
            used = {at + byte for at, member in members for byte in range(member.size)}
            elements.padding = frozenset(range(element.size)) - used
            elements.is_whole = all(member.kind != "other" for _, member in members)
        ends = (declaration.first, declaration.last)
        real, columns = float_type_of(element) if element else None, columns_of(self.spec, name, self.names)
        needs_integers = (
            (declaration.values and not real) or declaration.sorted or declaration.unique or any(ends)
        )
        if needs_integers and not is_integer:
            keys = f"{'' if real else 'values, '}sorted, unique, first or last"
            raise InputError(f"{where}: '{name}' holds no integers, so it takes no {keys}")
        if declaration.pointee_bytes and (needs_integers or not holds_addresses(element)):
            raise InputError(
                f"{where}: pointee_bytes needs '{name}' to hold pointers or 64-bit integers, "
                "with no values, sorted, unique, first or last"
            )
        if declaration.values and (real or columns):
            count = self.translator().number(columns).value if columns else None
            translator = partial(self.translator, self.path)
            elements.initially = InitialValues(declaration.values, translator, elements.size, real, count)
        elif values := declaration.values:
            path = self.path
            elements.allowed = lambda value: self.translator(path, value=value).condition(values)
        elif element is not None and element.kind == "bool":
            elements.allowed = lambda value: at_most(value, 1)
        elements.is_sorted, elements.is_unique = declaration.sorted, declaration.unique
        if declaration.longest and not declaration.sorted:
            raise InputError(f"{where}: 'longest' is for a table of offsets, so '{name}' needs sorted = true")
        elements.first, elements.last, elements.longest = (
            self.translator().number(each).value if each else None for each in (*ends, declaration.longest)
        )
        return elements


def scalars_of(type: CType, start: int = 0) -> Iterator[tuple[int, CType]]:
    """The members that hold data, each with its offset."""
    if type.kind == "struct" and type.fields:
        for member in type.fields:
            yield from scalars_of(member.type, start + member.offset)
    elif type.kind == "array" and type.element and type.element.kind == "struct":
        for index in range(type.count):
            yield from scalars_of(type.element, start + index * type.element.size)
    else:
        yield start, type


def holds_addresses(element: CType | None) -> bool:
    return element is not None and element.size == 8 and element.kind in ("int", "pointer")


def _is_buffer(type: CType) -> bool:
    return type.kind == "pointer" and not type.is_handle


def _range_of(type: CType | None) -> tuple[int, int]:
    return (
        _FREE_RANGE if type is None else (0, 1) if type.kind == "bool" else limits(8 * type.size, type.signed)
    )
