"""Obliges an access to lie in its object, and to be aligned."""

from __future__ import annotations

from math import gcd

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import UNTRACKED
from verifier.execute.memory.spaces import check_space
from verifier.execute.memory.subscripts import check_subscripts, check_window
from verifier.execute.memory.views import check_in_view
from verifier.execute.numbers.wraps import Use, judge
from verifier.results import FaultyAccess, Kind
from verifier.targets import WIDEST_ACCESS
from verifier.terms.atoms import modulo
from verifier.terms.formulas import FALSE, TRUE, Formula, equal, within
from verifier.terms.polynomial import Poly, as_poly
from verifier.terms.traversal import Model
from verifier.trace.records import Fault
from verifier.trace.regions import NULL, Region, Space, Storage
from verifier.trace.values import Pointer, Reading, as_int

_OF_TENSORS = ("at::Tensor::", "__guardproof::torch::")


def locate(m: Machine, address: Pointer, size: Poly | int, align: int, is_write: bool) -> Poly | int:
    """Oblige an access to lie in its object and to be aligned, and return its offset."""
    region, offset = address.region, address.offset
    if address.subscripts:
        check_subscripts(m, address, is_write)
    if address.window:
        check_window(m, address, as_poly(size), is_write)
    if region.space is (Space.HOST if m.dispatch else Space.DEVICE):
        check_space(m, region, as_poly(size), is_write)
    freed = m.state.contents(region).freed
    if (
        type(offset) is int
        and type(size) is int
        and freed is FALSE
        and _holds(m, region, offset, size, align)
    ):
        return offset
    if region is UNTRACKED:
        if m.frame.function.name.startswith(_OF_TENSORS):  # every size would be a guess from here on
            m.give_up("a tensor that is not tracked, as one whose shape a loop changes")
        m.unsupported("an access through a pointer that is not tracked")
    index = as_int(offset, 64)
    actual = m.path.settled(index.term)
    losses = tuple(loss for loss in index.losses if not m.path.proves(loss.fine))
    reading = Reading(actual, m.path.settled(index.ideal) if losses else actual, losses)
    _check_bounds(m, region, reading, as_poly(size), is_write, freed)
    settled = judge(m, reading, Use.ADDRESS)
    if is_write and region.elements and region.elements.view:
        check_in_view(m, region, settled, as_poly(size))
    if align > 1 and m.dispatch and region.storage is not Storage.FOREIGN:
        _check_alignment(m, region, settled, as_poly(size), align, is_write)
    return settled if settled.value is None else settled.value


def is_plain_cell(m: Machine, address: Pointer, size: int, align: int) -> bool:
    """Whether `locate` has nothing to oblige."""
    region, offset = address.region, address.offset
    return (
        type(offset) is int
        and not (address.subscripts or address.window)
        and region.space is not (Space.HOST if m.dispatch else Space.DEVICE)
        and _holds(m, region, offset, size, align)
        and m.state.contents(region).freed is FALSE
    )


def _holds(m: Machine, region: Region, offset: int, size: int, align: int) -> bool:
    return (
        region.storage is Storage.CELLS
        and type(region.size) is int
        and 0 <= offset <= region.size - size
        and (not m.dispatch or gcd(offset, region.align) % align == 0)
    )


def _access(model: Model, region: Region, offset: Poly, size: Poly, is_write: bool) -> FaultyAccess:
    name = region.key if region.storage in (Storage.BUFFER, Storage.POINTEE) else region.name
    extent = model.value(as_poly(region.size or 0))
    return FaultyAccess(name, "write" if is_write else "read", model.value(offset), model.value(size), extent)


def _check_bounds(
    m: Machine, region: Region, offset: Reading, size: Poly, is_write: bool, freed: Formula
) -> None:
    if region.size is None:
        if region is not UNTRACKED:
            m.caveats.unsized[region.name] = None
        return
    extent = m.path.settled(as_poly(region.size))
    inside = [within(0, each, extent - size) & ~freed for each in (offset.ideal, offset.actual)]
    if size.value is None:
        inside = [each | equal(size, 0) for each in inside]

    def explain(model: Model) -> Fault:
        access = _access(model, region, offset.actual, size, is_write)
        verb = f"a {access.mode} of {access.width} byte{'s' * (access.width != 1)}"
        if region is NULL or model.holds(freed):
            return Fault(
                f"{verb} through a null pointer"
                if region is NULL
                else f"{verb} after {region.name} is freed",
                access=access,
            )
        step = region.elements.size if region.elements else access.width
        if step > 1 and not access.offset % step and not access.buffer_bytes % step:
            where = (
                f"element {access.offset // step} of {region.name}, which has {access.buffer_bytes // step}"
            )
        else:
            where = f"byte {access.offset} of {region.name}, which has {access.buffer_bytes}"
        return Fault(f"{verb} at {where}", access=access)

    if offset.losses:  # an address that is wrong only because it wrapped is the wrap's fault
        m.oblige(Kind.OUT_OF_BOUNDS, inside[0] | inside[1], explain, easier=inside[0])
    else:
        m.oblige(Kind.OUT_OF_BOUNDS, inside[0], explain)


def _check_alignment(
    m: Machine, region: Region, offset: Poly, size: Poly, align: int, is_write: bool
) -> None:
    if region.storage is Storage.SHARED:  # no instruction needs more, whatever a type or a manual asks for
        align = min(align, WIDEST_ACCESS)
    is_base_fit = region.align % align == 0 or (region.is_aligned_on_demand and align <= WIDEST_ACCESS)
    if is_base_fit and m.look_ahead_level is None:
        _note_reliance(m, region, align)
    address = offset if is_base_fit else offset + region.address()
    goal = equal(modulo(address, align), 0)
    if goal is TRUE and region.storage is Storage.CELLS:
        return

    def explain(model: Model) -> Fault:
        access = _access(model, region, offset, size, is_write)
        is_askew = model.value(address - offset) % align
        base = f", whose base is aligned only to {region.align}" if is_askew else ""
        needs = f"a {access.mode} that needs {align}-byte alignment"
        return Fault(f"{needs} at byte {access.offset} of {region.name}{base}", access=access)

    m.oblige(Kind.MISALIGNED, goal | equal(size, 0), explain)


def _note_reliance(m: Machine, region: Region, align: int) -> None:
    """Keep the access that asks most of the base of a caller's buffer."""
    elements, table = region.elements, region.table
    if elements and align > (elements.strictest_use[0] if elements.strictest_use else elements.size):
        elements.strictest_use = align, m.site()
    if table and align > (table.pointee_use[0] if table.pointee_use else 1):
        table.pointee_use = align, m.site()
