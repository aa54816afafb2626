"""Finds the dimension that each table of indices must lie within. A table may be one column of a tensor."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, partial

from verifier.decide.path import Iteration, branches
from verifier.results import Kind
from verifier.scan.columns import row_width
from verifier.scan.copied_tables import copied_tables, holders_of_contents
from verifier.scan.draft import Operand
from verifier.scan.lengths import Lengths
from verifier.scan.loaded_digits import (
    digits_of,
    ends_a_descent,
    is_floor,
    loaded_arm,
    lone_digits,
    subtracts_neighbours,
    tests_for_its_index,
    tests_sign,
    values_skipped,
)
from verifier.scan.reach import Reach, inequalities, is_size, variables_in
from verifier.scan.segments import Segments
from verifier.scan.sentinels import Sentinels
from verifier.scan.sizes import Sizes
from verifier.scan.stored_positions import greatest_stored
from verifier.scan.table_needs import Allowed, TableNeeds
from verifier.scan.table_uses import Column, Table
from verifier.scan.tuning import SMALL_CONSTANT
from verifier.scan.unwrapped import Unwrapped
from verifier.terms.atoms import Application, Division, FunctionSymbol, Nature, Variable
from verifier.terms.formulas import Choice, Comparison, at_most, comparisons_in, conjuncts, less
from verifier.terms.polynomial import ONE, ZERO, Atom, Monomial, Poly, constant, divide_monomial, polynomial
from verifier.terms.traversal import Rewriter, contained
from verifier.trace.float_bits import bits_of_float
from verifier.trace.records import Access
from verifier.trace.running_sums import sum_before
from verifier.trace.values import is_content

_ANY = (0, 1 << 62)
_FLOATS = {2: ("half", "bfloat"), 4: ("float",), 8: ("double",)}


class Indices:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes, run = sizes, sizes.run
        self._elements = {name: each.region.elements for name, each in run.domain.buffers.items()}
        self._readers = {
            each.readers[each.size]: name
            for name, each in self._elements.items()
            if each and each.size in each.readers
        }
        self._widths = {name: row_width(sizes, name) for name in self._elements}
        self._copies, self._holders = copied_tables(run), holders_of_contents(run)
        self._sentinels = Sentinels(run.trace)
        self._tables: dict[Column, Table] = {}
        self.segments = Segments(sizes, self._tables, self._widths, self._unknown)
        offsets = (x for x in self._readers.items() if self._widths[x[1]] == 1 and self._is_integer(x[1]))
        self.lengths = Lengths(sizes, dict(offsets), self._unknown)
        self._greatest_stored = cache(partial(greatest_stored, sizes))
        self._others: dict[FunctionSymbol, Variable] = {}
        self.unknowns: set[Variable] = set()
        self.is_incomplete = False  # contents decide the place of an access that no need keeps in bounds
        self._lacks_a_need: set[str] = set()  # offsets whose segments the code may take not to be empty
        self._of_contents: set[Variable] = set()
        self._totals = {
            sum_before(each.sums): sizes.term(sizes.draft.operands[name].total)
            for name, each in self._elements.items()
            if each and each.sums
        }
        self._stated = {
            name: sizes.term(x.greatest) for name, x in sizes.draft.operands.items() if x.greatest
        }

    def _is_integer(self, name: str) -> bool:
        elements = self._elements[name]
        return bool(elements and elements.is_integer)

    def greatest(self, load: Application) -> Poly:
        if load.function in self._totals:
            return self._sizes.now(self._totals[load.function])
        if longest := self.lengths.longest(load):
            return self._sizes.now(longest.poly)
        if (found := self._source_of(load)) and found[0] in self._stated:
            return self._sizes.now(self._stated[found[0]])
        if table := self._table_of(load):
            table.is_bounded_above = True
            return self._sizes.now(table.greatest.poly)
        reading = self._sizes.run.trace.loads.get(load.function)
        if reading and reading.region.starts_unwritten and (most := self._greatest_stored(reading.region)):
            return self._sizes.now(most)
        if load.function not in self._others:
            self._others[load.function] = self._unknown()
        if (reading and reading.region in self._holders) or any(
            isinstance(each, Application) and each.function.nature is Nature.INPUT for each in contained(load)
        ):
            self._of_contents.add(self._others[load.function])
        return self._sizes.now(self._others[load.function].poly)

    def bound_rounds(self, loop: Iteration, most: Poly) -> None:
        for function, (left, _) in self._sizes.run.trace.exits.items():
            if left is loop:
                self._sizes.define(self._others.setdefault(function, self._unknown()), most)

    def is_of_contents(self, count: Poly) -> bool:
        """Whether an extent rests on what a caller's buffer holds, in a way that no need can bound."""
        return not self._of_contents.isdisjoint(contained(count))

    def note_use(self, access: Access, unwrapped: Rewriter) -> None:
        offset = unwrapped.poly(access.offset)
        tests = [*conjuncts(unwrapped.formula(branches(access.path.steps())))]
        tests += [test for atom in offset.atoms() for test in tests_for_its_index(atom)]
        facts = [part for each in tests for part in comparisons_in(each)]
        limits = [each.poly.replace(loaded_arm) for each in facts]
        digits = {each for atom in offset.atoms() for each in digits_of(atom)}
        self.is_incomplete |= any(self._counts_back(offset, each) for each in offset.atoms())
        for load in sorted(
            {*digits, *(x for fact in facts for each in fact.poly.atoms() for x in digits_of(each))},
            key=hash,
        ):
            if isinstance(load, Application) and (table := self._table_of(load)):
                table.is_sorted |= any(subtracts_neighbours(each, load) for each in limits)
                if load in digits:
                    table.use = table.use or access.site
                    sure = [x for x in facts if x in tests or len(x.poly.atoms()) == 1]
                    marks = self._sentinels.of(load)
                    table.may_be_negative &= -1 in marks or any(tests_sign(x, load) for x in sure)
                    table.may_be_negative &= not self._sentinels.is_refused(load, -1)
                    table.has_floor &= any(is_floor(x, load) for x in sure)
                    is_tested = any(load in each.poly.atoms() for each in facts)
                    table.is_positive |= not is_tested and self._counts_from_one(access, offset, load)
                    skipped = {x for each in tests for x in values_skipped(each, load)}
                    skipped.update(map(constant, marks))
                    table.skipped = skipped if table.skipped is None else table.skipped & skipped
                    ends = (each + load.poly for each in inequalities(tests))
                    most = {each for each in ends if each.top and self._sizes.is_spellable(each)}
                    table.tested = most if table.tested is None else table.tested & most
                elif table.is_bounded_above:
                    table.limited = table.limited or access.site
                elif any(ends_a_descent(each, load, offset) for each in limits):
                    table.limited = table.limited or access.site
                    table.below = next(filter(None, map(self._table_of, _loads_among(digits))), None)

    def _counts_back(self, offset: Poly, atom: Atom) -> bool:
        """Whether an offset falls with a value that the code has stored, which no need can bound."""
        is_stored = isinstance(atom, Application) and atom.function.is_data and not self._source_of(atom)
        return is_stored and self._sizes.samples.typical.value(offset.split(atom.id)[0]) < 0

    def _counts_from_one(self, access: Access, offset: Poly, load: Application) -> bool:
        """As in `row[n - 1]` or `pages[(n - 1) / page]`, and not `row[n * 64 + lane - 64]` from lane 64."""
        if any(isinstance(x, Division) and x.dividend is load.poly - 1 for x in offset.atoms()):
            return True
        step, _, rest = offset.split(load.id)
        first = rest.replace(lambda each: each.poly if is_size(each) else ZERO)
        is_back = step.terms and all(
            first.terms.get(monomial) == -c < 0 for monomial, c in step.terms.items()
        )
        return bool(is_back) and not self._sizes.holds(access.path, at_most(0, rest))

    def make_multiple(self, count: Poly, part: Poly) -> bool:
        """Where `index / part` selects a row, the indices end with a whole row."""
        unknown = (count - count.offset).atom
        if not isinstance(unknown, Variable) or unknown not in self.unknowns:
            return False
        self._sizes.define(unknown, (self._unknown().poly + 1) * part - count.offset)
        return True

    def pair_segments(self, extent: Poly, offset: Poly) -> bool:
        return self.segments.pair(extent, list(map(self._table_of, _loads_among(offset.atoms()))))

    def take_total(self, limit: Poly) -> None:
        """Offsets go no further than what the code takes for the one after the last."""
        for atom in (x for x in limit.atoms() if isinstance(x, Choice) and limit.split(x.id)[0] is ONE):
            following = loaded_arm(atom).atom
            if isinstance(following, Application) and subtracts_neighbours(
                limit.replace(loaded_arm), following
            ):
                total, table = atom.then + atom.otherwise - following.poly, self._table_of(following)
                if table and table.is_open(self._sizes) and self._sizes.is_spellable(total):
                    self._sizes.define(table.greatest, total)

    def limit_tile(self, access: Access, facts: Sequence[Poly], reach: Reach) -> None:
        """Where only `i < lengths[b]` keeps a thread from the rest of its tile, the lengths must fit."""
        plain = [each for each in facts if not is_content(each)]
        for fact, load in ((x, each) for x in facts for each in x.atoms() if isinstance(each, Application)):
            index = load.poly - fact - 1
            moves = index.top and variables_in(index) <= variables_in(access.offset) and not is_content(index)
            if moves and (table := self._table_of(load)) and table.is_open(self._sizes):
                count = reach.extent(index, ONE, plain)
                is_axis = count and self._sizes.is_free(count)
                if count and is_axis and not self._sizes.holds(access.path, less(index, count)):
                    table.is_bounded_above, table.limited = True, access.site
                    self._sizes.define(table.greatest, count)

    def place_by_strides(self, offsets: Iterable[Poly]) -> None:
        """In `x[(b * rows + load) * columns + j]`, the next stride says how far the load may go."""
        limits: dict[Variable, list[Poly]] = {}
        for load, limit in (each for offset in offsets for each in lone_digits(offset)):
            if (table := self._table_of(load)) and table.is_bounded_above and self._sizes.is_spellable(limit):
                limits.setdefault(table.greatest, []).append(self._sizes.without_pitches(limit))
        for greatest, found in limits.items():
            if self._sizes.now(greatest.poly) is greatest.poly:
                self._sizes.define(greatest, min(found, key=self._sizes.samples.typical.value))

    def place_digit(self, extent: Poly, may_lead: Operand | None) -> Variable | bool:
        """Bound the innermost loaded digit of an extent by the room that the others leave it.

        A leading digit has no such room. It gets a new size, which is returned, if its operand is given.
        """
        sizes, typical = self._sizes, self._sizes.samples.typical
        digits = [each for each in extent.atoms() if isinstance(each, Variable) and each in self.unknowns]
        digit = min(digits, key=lambda each: typical.value(extent.split(each.id)[0]), default=None)
        if digit is None:
            return False
        step, degree, rest = extent.replace(lambda each: each.poly - (each in digits)).split(digit.id)
        if degree != 1 or len(step.terms) != 1 or not self.is_known(step) or typical.value(step) < 0:
            return False
        gaps = [_gap(rest, monomial).exact_quotient(step) for monomial, c in rest.terms.items() if c < 0]
        may_equal = ONE in gaps  # as a length or an end may
        outer = [polynomial({monomial: c}) for monomial, c in rest.terms.items() if c > 0]
        rooms = [each for each in gaps if each is not None and each is not ONE and self.is_known(each)]
        if rooms := [each for each in rooms if any(x.exact_quotient(each * step) for x in outer)]:
            sizes.define(digit, min(rooms, key=typical.value) - (not may_equal))
            return True
        ends_early = not may_equal and rest.value is not None and -(step.value or 0) < rest.value < 0
        if may_lead and (ends_early or not (rest + step * may_equal).terms):
            rows = sizes.fresh(f"{may_lead.name}_rows")
            sizes.define(digit, rows.poly - (not may_equal))
            return rows
        is_pitch = any(
            each.name in sizes.draft.scalars for each in variables_in(step) - variables_in(rest + step)
        )
        span = (rest + step).exact_quotient(step)  # of the rows that are read from each index on
        if may_lead and span and list(span.terms.values()) == [1] and span.top and sizes.is_spellable(span):
            rows = sizes.fresh(f"{may_lead.name}_rows")
            sizes.define(digit, rows.poly - span)
            sizes.order(rows.poly, span)
            return rows
        if may_lead and is_pitch and sizes.is_spellable(rest):
            rows = sizes.fresh(f"{may_lead.name}_rows")
            sizes.define(digit, rows.poly - 1)
            return rows
        return False

    def is_direct(self, offset: Poly) -> bool:
        """Whether one value of a table, and nothing else of the thread's, gives an offset."""
        others = [each for each in offset.atoms() if not is_size(each)]
        return len(others) == 1 and isinstance(others[0], Application) and bool(self._source_of(others[0]))

    def keep_within(self, extent: Poly, ends: Sequence[Poly]) -> None:
        """Bound the loaded digit of an extent by the nearest of some ends that leaves it room."""
        typical = self._sizes.samples.typical
        for digit in (
            each for each in extent.atoms() if isinstance(each, Variable) and each in self.unknowns
        ):
            step, _, rest = extent.split(digit.id)
            limits = [(end - rest).exact_quotient(step) for end in ends if typical.value(step) > 0]
            if fitting := [x for x in limits if x and self._sizes.is_spellable(x) and typical.value(x) > 0]:
                self._sizes.define(digit, min(fitting, key=typical.value))

    def bounds(self, size: Variable) -> bool:
        """Whether a need will keep some table's values below this size."""
        return any(size in contained(self._sizes.now(each.greatest.poly)) for each in self._tables.values())

    def finish(self) -> None:
        sizes = self._sizes
        self._note_divisors()
        self._note_counts()
        self._note_assertions()
        self.segments.finish()
        for table in (each for each in self._tables.values() if each.limited and not each.use):
            table.use, table.may_be_negative = table.limited, False
            if table.below and table.is_open(self._sizes) and not table.below.is_open(self._sizes):
                sizes.define(table.greatest, table.below.greatest.poly)
        for name, greatest in self._stated.items():
            sizes.draft.operands[name].hold_offsets(sizes.text(greatest))
        for name, operand in sizes.draft.operands.items():
            tables = {
                key.number: x for key, x in sorted(self._tables.items()) if key.buffer == name and x.use
            }
            ranges = {number: found for number, each in tables.items() if (found := self._range(name, each))}
            if not ranges:
                continue
            is_uniform = len(set(ranges.values())) == 1 and len(ranges) == self._widths[name]
            is_uniform &= not operand.segments or self._widths[name] == 1
            first = next(each.use for each in tables.values() if each.use).user_frames()[0]
            if is_uniform or not sizes.take_in_rows(operand, self._widths[name], first):
                ranges = {-1: max(ranges.values(), key=lambda each: each.bound is not None)}
            stated = []
            for number, each in ranges.items():
                table = tables.get(number) or next(iter(tables.values()))
                assert table.use
                needs = TableNeeds(sizes, operand, table.use.user_frames()[0])
                stated.append(needs.add_range(each, number, self._widths[name]))
                if table.is_sorted and number < 0:
                    needs.add_sorted()
            operand.values = " and ".join(stated)
        self.lengths.finish()
        self._note_loose_tables()

    def _note_divisors(self) -> None:
        for each in self._sizes.run.trace.obligations:
            divisor = each.goal.poly.atom if isinstance(each.goal, Comparison) else None
            is_open = each.kind is Kind.DIV_ZERO and not each.is_proved
            if is_open and isinstance(divisor, Application) and (table := self._table_of(divisor)):
                table.use, table.is_positive, table.may_be_negative = table.use or each.site, True, False

    def _note_counts(self) -> None:
        """What the code takes for unsigned is not meant to be negative."""
        for each in self._sizes.run.trace.obligations:
            is_open = each.kind is Kind.NARROWING and not each.is_proved
            for load in (x.atom for x in inequalities([each.easier or each.goal]) if is_open):
                if isinstance(load, Application) and (table := self._table_of(load)):
                    table.is_unsigned = not table.use or not table.may_be_negative
                    table.use = table.use or each.site
                    table.may_be_negative &= not table.is_unsigned

    def _note_assertions(self) -> None:
        """One that bounds a table's values, as `index_select` has, says what the table must hold."""
        sizes, unwrapped = self._sizes, Unwrapped(())
        for each in self._sizes.run.trace.obligations:
            is_open = each.kind is Kind.ASSERTION and not each.is_proved
            for spare in inequalities([unwrapped.formula(each.goal)]) if is_open else ():
                for load in (x for x in spare.atoms() if isinstance(x, Application)):
                    greatest = sizes.now(spare + load.poly)
                    table = self._table_of(load) if sizes.is_spellable(greatest) else None
                    if table and not table.use and table.is_open(self._sizes):
                        sizes.define(table.greatest, greatest)
                        table.use, table.may_be_negative = each.site, False

    def _note_loose_tables(self) -> None:
        draft, used = self._sizes.draft, {key: each for key, each in self._tables.items() if each.use}
        bounded = {key for key, each in used.items() if self.is_known(self._sizes.now(each.greatest.poly))}
        bounded |= {key for key, each in used.items() if each.tested}
        if self.is_incomplete or any(
            each.is_bounded_above for key, each in used.items() if key not in bounded
        ):
            integers = set(filter(self._is_integer, self._elements))
            stated = {*self._stated, *(name for name, each in draft.operands.items() if each.total)}
            draft.loose_tables = integers - {each.buffer for each in bounded} - stated
        draft.loose_tables |= self._lacks_a_need

    def _range(self, name: str, table: Table) -> Allowed | None:
        greatest, low = (
            self._sizes.now(table.greatest.poly),
            1 if table.is_positive else -table.may_be_negative,
        )
        if table.is_sorted and (table.is_positive or greatest.offset < 0):  # no offsets would meet that need
            self._lacks_a_need.add(name)
            greatest, low = greatest - min(greatest.offset, 0), min(low, 0)
        is_off_by_one = greatest + 1 in map(self._sizes.now, table.tested or ())
        if is_off_by_one or not self._sizes.is_spellable(greatest):
            is_loose = table.is_bounded_above and not table.tested and not table.is_unsigned
            return None if (table.may_be_negative and table.has_floor) or is_loose else Allowed(low, "", None)
        outside = [
            x
            for x in table.skipped or ()
            if self._sizes.is_spellable(x) and (x.top or not low <= x.offset <= SMALL_CONSTANT)
        ]
        skipped = min(outside, key=lambda each: each.serial, default=None)
        if greatest.offset < 0:
            return Allowed(low, "<", greatest + 1, skipped)
        return Allowed(low, "<=", greatest, skipped)

    def _table_of(self, load: Application) -> Table | None:
        found = self._source_of(load)
        if found is None or found[0] in self._stated:
            return None
        name, offset = found[0], self._sizes.now(found[1]) if self._widths[found[0]] > 1 else found[1]
        elements = self._elements[name]
        column = Column(name, offset.offset // (elements.size if elements else 1) % self._widths[name])
        if column not in self._tables:
            self._tables[column] = Table(self._unknown())
        self._tables[column].places.add(offset.floor_scaled(elements.size if elements else 1))
        return self._tables[column]

    def _source_of(self, load: Application) -> tuple[str, Poly] | None:
        """The buffer and the offset of an integer, or of the float that it is the whole part of."""
        inner = load.arguments[0].atom if load.function.compute and len(load.arguments) == 1 else load
        changed = self._sizes.run.trace.loads.get(load.function)
        if changed and (name := self._copies.get(changed.region)) and (own := self._elements[name]):
            return name, changed.offset.floor_scaled(changed.width.value or 1) * own.size
        if changed and not changed.atomic and changed.region.key in self._elements:
            name, offset = changed.region.key, changed.offset
        elif isinstance(inner, Application) and inner.function in self._readers:
            name, offset = self._readers[inner.function], inner.arguments[0]
        else:
            return None
        elements = self._elements[name]
        if elements is None or elements.is_integer or changed:
            return (name, offset) if elements and elements.is_integer and inner is load else None
        compute, types = load.function.compute, _FLOATS.get(elements.size, ())
        rounds_down = compute and any(
            all(compute(bits_of_float(x + 0.5, t)) == x for x in (3, 40)) for t in types
        )
        return (name, offset) if rounds_down else None

    def is_known(self, poly: Poly) -> bool:
        return self.unknowns.isdisjoint(contained(poly))

    def _unknown(self) -> Variable:
        self.unknowns.add(variable := Variable("the greatest of what is loaded", _ANY))
        return variable


def _gap(extent: Poly, monomial: Monomial) -> Poly:
    """The row that a negative term stands for. With `offsets - 1` rows, it is there twice."""
    lacks, row = -extent.terms[monomial], polynomial({monomial: 1})
    outer = [c for x, c in extent.terms.items() if c > 0 and divide_monomial(x, monomial) is not None]
    return row * (outer[0] if monomial and len(outer) == 1 and lacks == 2 * outer[0] else lacks)


def _loads_among(atoms: Iterable[Atom]) -> list[Application]:
    return sorted((each for each in atoms if isinstance(each, Application)), key=hash)
