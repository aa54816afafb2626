"""Keeps the bounds of a row or of a struct's array with the pointer, until an access makes it matter."""

from dataclasses import replace

from verifier.execute.machine import Machine
from verifier.execute.numbers.wraps import read
from verifier.results import FaultyAccess, Kind
from verifier.terms.formulas import TRUE, Formula, equal, within
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model
from verifier.trace.records import Fault
from verifier.trace.values import Int, Pointer, Subscript, Window, as_int


def with_subscript(m: Machine, element: Pointer, index: Int | int, stride: int, count: int) -> Pointer:
    if m.look_ahead_level is not None or element.region.size == stride * count:
        return element
    actual, ideal, _ = read(m, index, index.bits if isinstance(index, Int) else 64, True)
    # An index that is wrong only because it wrapped is the wrap's fault.
    inside = within(0, ideal, count - 1) | within(0, actual, count - 1)
    if m.path.proves(inside):
        return element
    return replace(
        element, subscripts=(*element.subscripts, Subscript(inside, actual, stride, count, m.site()))
    )


def with_window(array: Pointer, size: int) -> Pointer:
    return replace(array, window=Window(as_int(array.offset, 64).ideal, size))


def check_window(m: Machine, address: Pointer, width: Poly, is_write: bool) -> None:
    window, name = address.window, f"an array inside {address.region.name}"
    assert window
    offset, mode = as_int(address.offset, 64).ideal - window.start, "write" if is_write else "read"
    inside = within(0, offset, window.size - width) | equal(width, 0)

    def explain(model: Model) -> Fault:
        access = FaultyAccess(name, mode, model.value(offset), model.value(width), window.size)
        message = (
            f"a {mode} of {access.width} bytes at byte {access.offset} of {name}, which has {window.size}"
        )
        return Fault(message, access=access)

    if inside is not TRUE and not address.subscripts:
        m.oblige(Kind.OUT_OF_BOUNDS, inside, explain)


def only_if(condition: Formula, address: Pointer) -> tuple[Subscript, ...]:
    return tuple(replace(each, inside=~condition | each.inside) for each in address.subscripts)


def check_subscripts(m: Machine, address: Pointer, is_write: bool) -> None:
    mode, name = "write" if is_write else "read", f"an array inside {address.region.name}"
    for each in address.subscripts:

        def explain(model: Model, each: Subscript = each) -> Fault:
            index = model.value(each.index)
            access = FaultyAccess(name, mode, index * each.stride, each.stride, each.count * each.stride)
            return Fault(f"a {mode} at element {index} of {name}, which has {each.count}", access=access)

        m.oblige(Kind.OUT_OF_BOUNDS, each.inside, explain, site=each.site)
