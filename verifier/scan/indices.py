"""Finds the dimension that each table of indices must lie within."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.scan.draft import Operand
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable
from verifier.terms.formulas import Comparison, comparisons_in
from verifier.terms.polynomial import ONE, Poly, polynomial
from verifier.terms.traversal import Rewriter, contained
from verifier.trace.records import Access

_ANY = (0, 1 << 62)


@dataclass
class _Table:
    greatest: Variable
    use: Access | None = None  # an access whose place it decides
    is_bounded_above: bool = False
    may_be_negative: bool = True  # so far, the code tests the sign before each use
    is_sorted: bool = False


class Indices:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes, run = sizes, sizes.run
        self._sources: dict[FunctionSymbol, str] = {}
        for name, buffer in run.domain.buffers.items():
            elements = buffer.region.elements
            if elements and elements.is_integer and elements.size in elements.readers:
                self._sources[elements.readers[elements.size]] = name
        for function, load in run.trace.loads.items():
            elements = load.region.elements
            if load.region.key in run.domain.buffers and elements and elements.is_integer and not load.atomic:
                self._sources[function] = load.region.key
        self._tables = {
            name: _Table(Variable(f"the greatest in {name}", _ANY)) for name in self._sources.values()
        }
        self._others: dict[FunctionSymbol, Variable] = {}
        self.unknowns = {each.greatest for each in self._tables.values()}

    def greatest(self, load: Application) -> Poly:
        if name := self._sources.get(load.function):
            self._tables[name].is_bounded_above = True
            return self._sizes.now(self._tables[name].greatest.poly)
        if load.function not in self._others:
            self._others[load.function] = self._unknown()
        return self._sizes.now(self._others[load.function].poly)

    def is_of_contents(self, offset: Poly) -> bool:
        """Whether an index rests on what a caller's buffer holds, in a way that no need can bound."""
        loads = (each.function for each in contained(offset) if isinstance(each, Application))
        return any(each.nature is Nature.INPUT and each not in self._sources for each in loads)

    def note_use(self, access: Access, unwrapped: Rewriter) -> None:
        facts = [part for step in access.path.steps() if step.is_branch for part in comparisons_in(unwrapped.formula(step.fact))]
        loads = [each for each in contained(unwrapped.poly(access.offset)) if isinstance(each, Application)]
        tested = {each for fact in facts for each in fact.poly.atoms() if isinstance(each, Application)}
        for load in sorted((each for each in {*loads, *tested} if each.function in self._sources), key=hash):
            table = self._tables[self._sources[load.function]]
            table.is_sorted |= any(_subtracts_neighbours(each, load) for each in facts)
            if load in loads:
                table.use = table.use or access
                table.may_be_negative &= any(_tests_sign(each, load) for each in facts)
            elif table.is_bounded_above and table.use is None:
                table.use, table.may_be_negative = access, False

    def make_multiple(self, count: Poly, part: Poly) -> bool:
        """Where `index / part` selects a row, the indices end with a whole row."""
        unknown = (count - count.offset).atom
        if not isinstance(unknown, Variable) or unknown not in self.unknowns:
            return False
        self._sizes.define(unknown, (self._unknown().poly + 1) * part - count.offset)
        return True

    def place_digit(self, extent: Poly, may_lead: Operand | None) -> Variable | bool:
        """Bound the innermost loaded digit of an extent by the room that the others leave it.

        A leading digit has no such room. It gets a new size, which is returned, if its operand is given.
        """
        sizes = self._sizes
        digits = [each for each in extent.atoms() if isinstance(each, Variable) and each in self.unknowns]
        exclusive = extent.replace(lambda each: each.poly - 1 if each in digits else each.poly)
        for digit in sorted(digits, key=lambda each: sizes.samples.typical.value(extent.split(each.id)[0]))[
            :1
        ]:
            step, degree, rest = exclusive.split(digit.id)
            if degree != 1 or len(step.terms) != 1 or not self.unknowns.isdisjoint(contained(step)):
                return False
            gaps = [
                polynomial({monomial: -c}).exact_quotient(step) for monomial, c in rest.terms.items() if c < 0
            ]
            rooms = [each for each in gaps if each is not None and each is not ONE and self._is_known(each)]
            if rooms:
                sizes.define(digit, min(rooms, key=sizes.samples.typical.value) - (ONE not in gaps))
                return True
            if may_lead and not (rest + step * (ONE in gaps)).terms:
                rows = sizes.fresh(f"{may_lead.name}_rows")
                sizes.define(digit, rows.poly - (ONE not in gaps))
                return rows
        return False

    def finish(self) -> None:
        sizes = self._sizes
        for name, table in self._tables.items():
            greatest, operand = sizes.now(table.greatest.poly), sizes.draft.operands[name]
            is_placed = sizes.is_spellable(greatest)
            if table.use is None or (table.may_be_negative and not is_placed):
                continue
            low, place = -table.may_be_negative, table.use.site.user_frames()[0]
            is_exclusive = greatest.offset < 0
            bound, relation = (greatest + 1, "<") if is_exclusive else (greatest, "<=")
            upper = f" {relation} {{}}" if is_placed else ""
            operand.values = f"{low} <= value{upper.format(sizes.text(bound) if is_placed else '')}"
            least, most = (self._extreme(operand, each) for each in ("min", "max"))
            check = f"{least} >= {low}" + f" {sizes.draft.word('and')} {most}{upper}" * is_placed
            text = f"each value in {name} has {low} <= value{upper}"
            sizes.need(text, "" if operand.is_pointer else check, [bound] * is_placed, place, operand)
            if table.is_sorted:
                operand.is_sorted = True
                later, earlier = (operand.method(f"flatten().slice(0, {each})") for each in ("1", "0, -1"))
                check = f"({later} >= {earlier}).all().item<bool>()"
                check = f"({name}.diff() >= 0).all()" if sizes.draft.is_python else check
                sizes.need(f"{name} is sorted", "" if operand.is_pointer else check, (), place, operand)

    def _extreme(self, operand: Operand, method: str) -> str:
        return operand.method(f"{method}()" if self._sizes.draft.is_python else f"{method}().item<int64_t>()")

    def _is_known(self, poly: Poly) -> bool:
        return self.unknowns.isdisjoint(contained(poly))

    def _unknown(self) -> Variable:
        self.unknowns.add(variable := Variable("the greatest of what is loaded", _ANY))
        return variable


def _tests_sign(fact: Comparison, load: Application) -> bool:
    is_lower = fact.relation == ">=" and (fact.poly.split(load.id)[0].value or 0) > 0 and not _subtracts_neighbours(fact, load)
    return is_lower or (fact.relation == "!=" and fact.poly in (load.poly + 1, -load.poly - 1))


def _subtracts_neighbours(fact: Comparison, load: Application) -> bool:
    peers: Sequence[Application] = [
        each for each in fact.poly.atoms() if isinstance(each, Application) and each.function is load.function
    ]
    slopes = [fact.poly.split(each.id)[0] for each in peers]
    is_pair = len(peers) == 2 and not (slopes[0] + slopes[1]).terms
    return is_pair and (peers[0].arguments[0] - peers[1].arguments[0]).value is not None
