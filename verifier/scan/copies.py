"""Infers how large an operand must be from what the entry allocates after it, such as a copy on the host."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.results import Kind
from verifier.scan import tuning
from verifier.scan.accesses import Accesses
from verifier.scan.reach import Reach, inequalities
from verifier.scan.sizes import Sizes
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ONE, Atom, Poly, constant
from verifier.terms.traversal import contained
from verifier.trace.regions import Storage
from verifier.trace.sites import Site


class _Demand(NamedTuple):
    size: Atom
    least: Poly
    path: PathCondition
    site: Site


class Copies:
    def __init__(self, sizes: Sizes, accesses: Accesses) -> None:
        self._sizes, self._accesses = sizes, accesses
        self._owners = {
            size.atom: (operand, axis)
            for operand in sizes.draft.operands.values()
            for axis, size in enumerate(sizes.shape(operand))
            if sizes.is_free(size)
        }
        self._unread = {size for size, (x, axis) in self._owners.items() if axis in x.unread or x.is_flat}

    def fit(self, reach: Reach) -> None:
        sizes = self._sizes
        self._pair_rows(reach)
        demands = [*self._of_buffers(reach), *self._of_objects(), *self._of_resizes()] if self._owners else []
        for size, least, path, site in sorted(demands, key=lambda x: -sizes.samples.typical.value(x.least)):
            if not sizes.holds(path, at_most(least, size.poly)) and sizes.order(size.poly, least):
                operand, axis = self._owners[size]
                need = f"{operand.method('numel()' if operand.is_flat else f'size({axis})')} >= {{}}"
                sizes.need(need, need, [least], site.user_frames()[0], operand)

    def _pair_rows(self, reach: Reach) -> None:
        """A kernel that takes `x.index_select(0, order)` for `x` relies on as many indices as rows."""
        sizes = self._sizes
        own = (x for x in sizes.run.trace.accesses if x.dispatch and x.region.storage is Storage.WORKSPACE)
        for access in list({(x.site.place, x.region): x for x in own}.values())[: tuning.MOST_OFFSETS]:
            room = self._accesses.room(access.region)
            rows = [x for x in room.atoms() if x in self._unread and self._owners[x][0].is_flat]
            if len(rows) != 1 or len(room.terms) != 1 or not self._unread.issuperset(room.atoms()):
                continue
            count = self._accesses.reach_of(access, reach) if len(room.atoms()) > 1 else None
            first = count.atoms()[0] if count and len(count.atoms()) == 1 else None
            if first and self._is_batch(first) and (length := sizes.is_free(rows[0].poly)):
                operand = self._owners[length][0]
                need = f"{operand.method('numel()')} == {{}}"
                sizes.define(length, first.poly)
                sizes.need(need, need, [first.poly], access.site.user_frames()[0], operand)

    def _of_buffers(self, reach: Reach) -> Iterator[_Demand]:
        """A kernel's accesses count only against a dimension that the code never asks for, or the batch."""
        sizes, seen = self._sizes, set[object]()
        for access in sizes.run.trace.accesses:
            region, key = access.region, (access.site.place, access.region, access.offset.offset)
            room = self._accesses.plain(region.size) if isinstance(region.size, Poly) else ONE
            owned = [x for x in room.atoms() if x in self._unread or (access.dispatch and self._is_batch(x))]
            if (
                not owned
                or region.key in sizes.draft.operands
                or key in seen
                or len(seen) > tuning.MOST_OFFSETS
            ):
                continue
            seen.add(key)
            count = self._accesses.reach_of(access, reach)
            for size in owned:
                (operand, axis), others = self._owners[size], room.exact_quotient(size.poly)
                least = count and others and (count - min(count.offset, 0)).exact_quotient(others)
                if least and sizes.is_spellable(least) and size not in contained(least):
                    is_other_batch = self._is_batch(size) and self._is_batch(least.atom)
                    is_unread = axis in operand.unread and not sizes.has_grown(operand)
                    if not access.dispatch or is_unread or is_other_batch:
                        yield _Demand(size, least, access.path, access.site)

    def _is_batch(self, size: Atom | None) -> bool:
        """Whether it is the first of a tensor's several dimensions."""
        operand, axis = self._owners.get(size, (None, 0))
        return bool(operand and axis == 0 and len(self._sizes.shape(operand)) > 1)

    def _of_objects(self) -> Iterator[_Demand]:
        """The host reads a fixed item, as of a `std::vector` that it has filled from a tensor."""
        for each in self._sizes.run.trace.obligations:
            if each.kind is Kind.OUT_OF_BOUNDS and each.dispatch is None and not each.is_proved:
                for spare in map(self._accesses.plain, inequalities([each.goal])):
                    size = (spare - spare.offset).atom
                    if size and size in self._unread and 1 < -spare.offset <= tuning.SMALL_CONSTANT:
                        yield _Demand(size, constant(-spare.offset), each.path, each.site)

    def _of_resizes(self) -> Iterator[_Demand]:
        """`resize_` is modelled only within a tensor's own elements, so it must have enough of them."""
        for each in self._sizes.run.trace.unsupported:
            facts = inequalities(step.fact for step in each.path.steps()) if "resize_" in each.reason else []
            for lack in map(self._accesses.plain, facts):
                for size in (x for x in lack.atoms() if x in self._owners and self._owners[x][0].is_flat):
                    least = lack + size.poly + 1
                    if size not in contained(least) and least.value is None:
                        yield _Demand(size, least, self._sizes.run.domain.path, each.site)
