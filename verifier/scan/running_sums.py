"""Finds the tables of counts that a kernel adds up, to find a segment or where it starts."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from verifier.decide.path import branches
from verifier.entry.run import Run
from verifier.scan.accesses import Accesses
from verifier.scan.draft import Draft
from verifier.scan.indices import Indices
from verifier.scan.reach import Reach, inequalities
from verifier.scan.sizes import Sizes
from verifier.scan.table_needs import TableNeeds
from verifier.scan.tables import indexing_loads
from verifier.terms.atoms import Application
from verifier.terms.polynomial import ONE, ZERO, Poly
from verifier.terms.traversal import Substitution, atoms_in
from verifier.trace.records import Access
from verifier.trace.running_sums import sum_before
from verifier.trace.values import is_content


def with_counts(draft: Draft, run: Run, rerun: Callable[[], Run]) -> Run:
    """The sum of each such table becomes a size. Return an `unsized` run of what the draft has become."""
    names = dict.fromkeys(_summed(run))
    for operand in (draft.operands[name] for name in names):
        operand.total = draft.fresh(f"{operand.name}_sum")
        draft.sums.append(operand.total)
        if not operand.is_pointer:
            draft.names[operand.total] = operand.method("sum().item<int64_t>()")
    return rerun() if names else run


def _summed(run: Run) -> Iterator[str]:
    """Those that are only read, and whose running sum places an access or ends a loop."""
    trace, written = run.trace, {each.region for each in run.trace.accesses if each.is_write}
    tables = {
        elements.readers[elements.size]: (name, elements.size)
        for name, each in run.domain.buffers.items()
        if (elements := each.region.elements) and elements.is_integer and elements.size in elements.readers
        if each.region not in written and not each.view and not elements.allowed
    }
    tested = atoms_in(each.iteration.tests for each in trace.loops)
    used = indexing_loads(run) | {each.function for each in tested if isinstance(each, Application)}
    for loop in trace.loops:
        for term, value in loop.values.items():
            own, addends = term.atom, (value.following - term).atoms()
            if isinstance(own, Application) and own.function in used and len(addends) == 1:
                (load,) = addends
                if isinstance(load, Application) and load.function in tables:
                    name, width = tables[load.function]
                    step = load.arguments[0].split(loop.iteration.counter.id)[0]
                    yield from [name] * (step.value == width)


def add_count_needs(sizes: Sizes, accesses: Accesses, indices: Indices) -> None:
    """Where a loop adds counts until they pass an index, they add up to the number of indices."""
    reach = Reach(sizes.samples, indices.greatest, indices.unknowns)
    for operand in (each for each in sizes.draft.operands.values() if each.total):
        loads, total = accesses.by_buffer[operand.name], sizes.term(operand.total)
        for load in loads[:1]:
            TableNeeds(sizes, operand, load.site.user_frames()[0]).add_counts()
        for load in loads:
            sought = _sought_by(load, accesses)
            count = sought and reach.extent(sought, ONE, accesses.facts(load))
            end = count and accesses.reach_of(load, reach)
            length = end and end.exact_quotient(load.width)
            is_spellable = count and length and sizes.is_spellable(count * length)
            if count and length and is_spellable and sizes.equate(sizes.numel(operand), length):
                sizes.equate(sizes.now(total), count)
                TableNeeds(sizes, operand, load.site.user_frames()[0]).add_sum(count, length)
                indices.bound_rounds(load.path.iterations()[-1], length - 1)
                break


def _sought_by(load: Access, accesses: Accesses) -> Poly | None:
    """The `row` of `while (row >= end) end += counts[i++]`."""
    assert load.region.elements and load.region.elements.sums
    own = sum_before(load.region.elements.sums)
    at_the_start = Substitution(dict.fromkeys(own(ZERO).atoms(), ZERO))
    tests = (accesses.unwrapped.formula(branches(each.steps)) for each in load.path.iterations()[-1:])
    for test in map(at_the_start.poly, inequalities(tests)):
        for end in (x for x in test.atoms() if isinstance(x, Application) and x.function is own):
            if not is_content(sought := accesses.plain(test + end.poly)):
                return sought
    return None
