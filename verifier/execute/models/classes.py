"""Run-time type information: the bases of a class, and `dynamic_cast`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.models.registry import Call, models
from verifier.ir.model import AggregateConstant, IntConstant, Symbol
from verifier.ir.types import IntType, PointerType
from verifier.trace.regions import NULL
from verifier.trace.values import Pointer, Value

STANDARD_EXCEPTION = r"St\d+(\w+_error|invalid_argument|out_of_range|exception|bad_[a-z_]+)"
_STANDARD_BASES = {
    **dict.fromkeys(("invalid_argument", "domain_error", "length_error", "out_of_range"), "logic_error"),
    **dict.fromkeys(("range_error", "overflow_error", "underflow_error", "system_error"), "runtime_error"),
    "bad_array_new_length": "bad_alloc",
}
_PUBLIC, _FLAG_BITS = 2, 8  # a base's offset stands above its flags; any other flag is for a virtual one


def standard_type(name: str) -> str:
    return f"_ZTISt{len(name)}{name}"


def with_bases(m: Machine, type: str, offset: int = 0) -> Iterator[tuple[str, int]]:
    """The symbols of a type and of its bases, each with its offset in the whole."""
    yield type, offset
    if standard := re.fullmatch(rf"_ZTI{STANDARD_EXCEPTION}", type):
        if standard[1] != "exception":
            yield from with_bases(m, standard_type(_STANDARD_BASES.get(standard[1], "exception")), offset)
    elif not re.fullmatch(r"_ZTI(PK?)?[a-z]", type):
        for base, start in _bases(m, type):
            yield from with_bases(m, base, offset + start)


def _bases(m: Machine, type: str) -> Iterator[tuple[str, int]]:
    variable = m.frame.module.variable(type)
    record = variable.initializer() if variable and variable.initializer else None
    match record.items if isinstance(record, AggregateConstant) else ():
        case (Symbol(), _):
            return
        case (Symbol(), _, Symbol(only)):
            yield only, 0
        case (Symbol(kind), _, _, _, *listed) if "vmi_class" in kind:
            for base, flags in zip(listed[::2], listed[1::2], strict=True):
                assert isinstance(base, Symbol) and isinstance(flags, IntConstant)
                if flags.value % (1 << _FLAG_BITS) != _PUBLIC:
                    m.give_up("a cast or a catch through a base that is virtual or private")
                yield base.name, flags.value >> _FLAG_BITS
        case _:
            m.give_up("a cast or a catch of a type whose bases are not known")


@models("__dynamic_cast")
def _dynamic_cast(call: Call) -> Value:
    m, wanted = call.m, call.region(2).key

    def cast(source: Pointer) -> Value:
        def by_table(table: Pointer) -> Value:
            if table.region.initial is None or not isinstance(table.offset, int) or table.offset < 16:
                m.give_up("a dynamic_cast of an object whose class is not known")
            to_top = accesses.load(m, Pointer(table.region, table.offset - 16), IntType(64, 8, 8), 8)
            type = accesses.load(m, Pointer(table.region, table.offset - 8), PointerType(), 8)
            if not isinstance(to_top, int) or not isinstance(type, Pointer):
                m.give_up("a dynamic_cast of an object whose class is not known")
            offsets = [offset for each, offset in with_bases(m, type.region.key) if each == wanted]
            if len(offsets) > 1:
                m.give_up("a dynamic_cast to a base that the class has twice")
            return pointers.offset_by(m, source, to_top + offsets[0], []) if offsets else Pointer(NULL)

        return pointers.through(m, accesses.load(m, source, PointerType(), 8), by_table, call.type)

    return pointers.through(m, call.arguments[0], cast, call.type)
