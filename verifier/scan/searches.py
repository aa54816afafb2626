"""Infers what ends a walk along a table of offsets, as in `while (row >= ends[i]) ++i`."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.decide.path import branches
from verifier.scan.accesses import Accesses
from verifier.scan.indices import Indices
from verifier.scan.reach import Reach, inequalities
from verifier.scan.sizes import Sizes
from verifier.scan.table_needs import TableNeeds
from verifier.terms.formulas import conjuncts
from verifier.terms.polynomial import ONE, Poly
from verifier.terms.traversal import contained
from verifier.trace.records import Access
from verifier.trace.values import is_content


def end_searches(sizes: Sizes, accesses: Accesses, indices: Indices) -> Iterator[Access]:
    """The table's last value must lie above all that is looked for. Yield the accesses that this bounds."""
    reach = Reach(sizes.samples, indices.greatest, indices.unknowns)
    for name, operand in sizes.draft.operands.items():
        for access in accesses.by_buffer[name]:
            sought = _sought_by(access, accesses)
            count = sought and reach.extent(sought, ONE, accesses.facts(access))
            if count and count.top and not count.offset and sizes.is_spellable(count):
                place = access.site.user_frames()[0]
                TableNeeds(sizes, operand, place).add_last(count)
                if operand.is_flat and not operand.is_pointer:  # so that an int can count its elements
                    rank, operand.is_flat = f"{operand.method('dim()')} == 1", False
                    sizes.need(operand.rank_need(1), rank, (), place, operand)
                indices.bound_rounds(access.path.iterations()[-1], sizes.numel(operand) - 1)
                yield access


def _sought_by(access: Access, accesses: Accesses) -> Poly | None:
    """Where the access reads one element after another, for as long as they are at most that."""
    elements, loops = access.region.elements, access.path.iterations()
    reader = elements.readers.get(elements.size) if elements and elements.is_integer else None
    if not (elements and reader and loops) or access.offset is not loops[-1].counter.poly * elements.size:
        return None
    tests = branches(loops[-1].steps)
    if len(conjuncts(tests)) != 1 or not (facts := inequalities([accesses.unwrapped.formula(tests)])):
        return None
    sought = accesses.plain(facts[0] + reader(access.offset))
    return None if is_content(sought) or loops[-1].counter in contained(sought) else sought
