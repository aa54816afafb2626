"""Conditions on polynomials, in negation normal form. They are interned, so `is` compares them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator

from verifier.terms import arena, tuning
from verifier.terms.polynomial import ATOMS, Atom, Poly, as_poly, level_of

_serials = arena.Counter(3)  # TRUE and FALSE have the first two, in every arena


class Formula:
    __slots__ = ("_negation", "serial", "top")

    def __init__(self, top: int) -> None:
        self.top = top
        self.serial = _serials.next()
        self._negation: Formula | None = None

    def __hash__(self) -> int:
        return self.serial

    def __invert__(self) -> Formula:
        if self._negation is None:
            self._negation = self._negate()
        return self._negation

    def __and__(self, other: Formula) -> Formula:
        return all_of((self, other))

    def __or__(self, other: Formula) -> Formula:
        return any_of((self, other))

    def _negate(self) -> Formula:
        raise NotImplementedError


class Comparison(Formula):
    """`poly >= 0`, `poly == 0` or `poly != 0`."""

    __slots__ = ("poly", "relation", "varying")

    def __init__(self, relation: str, poly: Poly) -> None:
        super().__init__(poly.top)
        self.relation, self.poly, self.varying = relation, poly, poly - poly.offset

    def _negate(self) -> Formula:
        if self.relation == ">=":
            return comparison(">=", -self.poly - 1)
        return comparison("!=" if self.relation == "==" else "==", self.poly)

    def holds_for(self, value: int) -> bool:
        return value >= 0 if self.relation == ">=" else (value == 0) == (self.relation == "==")

    def __repr__(self) -> str:
        return f"{self.poly} {self.relation} 0"


class Connective(Formula):
    __slots__ = ("is_and", "parts")

    def __init__(self, is_and: bool, parts: tuple[Formula, ...]) -> None:
        super().__init__(max((part.top for part in parts), default=0))
        self.is_and, self.parts = is_and, parts

    def _negate(self) -> Formula:
        return _connective(not self.is_and, tuple(~part for part in self.parts))

    def __repr__(self) -> str:
        joined = (" and " if self.is_and else " or ").join(map(repr, self.parts))
        return f"({joined})" if self.parts else str(self.is_and)


class Choice(Atom):
    """`then if condition else otherwise`."""

    __slots__ = ("condition", "is_table", "otherwise", "then")

    def __init__(self, condition: Formula, then: Poly, otherwise: Poly) -> None:
        bounds = min(then.range[0], otherwise.range[0]), max(then.range[1], otherwise.range[1])
        super().__init__(level_of(max(condition.top, then.top, otherwise.top)), bounds)
        self.condition, self.then, self.otherwise = condition, then, otherwise
        self.is_table: bool = is_table(then) and is_table(otherwise)

    def operands(self) -> tuple[Poly, ...]:
        return (self.then, self.otherwise, *(part.poly for part in comparisons_in(self.condition)))

    def __repr__(self) -> str:
        return f"({self.then} if {self.condition} else {self.otherwise})"


def is_table(poly: Poly) -> bool:
    """Whether the polynomial picks among constants."""
    if poly.value is not None:
        return True
    atom = ATOMS[poly.top]
    return isinstance(atom, Choice) and atom.is_table and len(poly.atom_ids()) == 1


def table_arms(table: Poly) -> tuple[Formula, Poly, Poly]:
    """The first condition of a table that is not a constant, and the tables on either side."""
    atom = ATOMS[table.top]
    assert isinstance(atom, Choice)
    return atom.condition, table.replace(lambda _: atom.then), table.replace(lambda _: atom.otherwise)


@arena.memoised
def table_rows(table: Choice) -> list[tuple[Formula, Poly]]:
    """Each constant that a table can pick, with when it does. A long table ends in rows that are tables."""
    rows, waiting = list[tuple[Formula, Poly]](), [(TRUE, table.poly)]
    while waiting:
        condition, value = waiting.pop()
        if value.top and len(rows) + len(waiting) < tuning.MAX_TABLE_ROWS:
            test, then, otherwise = table_arms(value)
            waiting += [(condition & ~test, otherwise), (condition & test, then)]
        elif condition is not FALSE:
            rows.append((condition, value))
    return rows


_comparisons: dict[tuple[str, Poly], Comparison] = arena.table({})
_connectives: dict[tuple[bool, frozenset[Formula]], Connective] = {}


def comparison(relation: str, poly: Poly) -> Comparison:
    """Intern a comparison as it is, with no simplification."""
    found = _comparisons.get((relation, poly))
    if found is None:
        found = _comparisons[relation, poly] = Comparison(relation, poly)
    return found


def _connective(is_and: bool, parts: tuple[Formula, ...]) -> Formula:
    if len(parts) == 1:
        return parts[0]
    key = (is_and, frozenset(parts))
    found = _connectives.get(key)
    if found is None:
        found = _connectives[key] = Connective(is_and, parts)
    return found


TRUE = _connective(True, ())
FALSE = _connective(False, ())
TRUE.serial, FALSE.serial = 1, 2
arena.table(_connectives)


def truth(value: bool) -> Formula:
    return TRUE if value else FALSE


def _parts(is_and: bool, formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Connective) and formula.is_and == is_and else (formula,)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(True, formula)


def disjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(False, formula)


def _combine(is_and: bool, formulas: Iterable[Formula]) -> Formula:
    absorbing = truth(not is_and)
    parts = dict.fromkeys(part for formula in formulas for part in _parts(is_and, formula))
    if absorbing in parts:
        return absorbing
    if len(parts) < 2:
        return _connective(is_and, tuple(parts))
    thresholds: dict[Poly, Comparison] = {}  # of two on one polynomial, one implies the other
    for part in list(parts):
        if isinstance(part, Comparison) and part.relation == ">=":
            other = thresholds.setdefault(part.varying, part)
            if other is not part:
                keeps_new = (part.poly.offset < other.poly.offset) == is_and
                del parts[other if keeps_new else part]
                thresholds[part.varying] = part if keeps_new else other
    # A part's siblings decide whatever it shares with them: a or (not a and b) is a or b.
    reduced = []
    for part in parts:
        inner = _parts(not is_and, part)
        if any(item is not part and item in parts for item in inner):
            continue
        kept = tuple(item for item in inner if not all(x in parts for x in _parts(is_and, ~item)))
        if len(kept) < len(inner):
            others = [other for other in parts if other is not part]
            return _combine(is_and, [*others, _connective(not is_and, kept)])
        reduced.append(part)
    return _connective(is_and, tuple(reduced))


def all_of(formulas: Iterable[Formula]) -> Formula:
    return _combine(True, formulas)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return _combine(False, formulas)


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return ~premise | conclusion


def either(a: Formula, b: Formula) -> Formula:
    """`a or b`, working harder than `|` to see that two paths together are no restriction."""
    common = [part for part in conjuncts(a) if part in conjuncts(b)]
    if common:
        a, b = (all_of(part for part in conjuncts(side) if part not in common) for side in (a, b))
    union = a | b
    if isinstance(union, Connective) and _is_tautology(union):
        union = TRUE
    return all_of([*common, union])


def _is_tautology(formula: Formula) -> bool:
    literals = list(itertools.islice(comparisons_in(formula), tuning.TAUTOLOGY_LITERALS + 1))
    if formula is TRUE or len(literals) > tuning.TAUTOLOGY_LITERALS:
        return formula is TRUE
    pivot = next((literal for literal in literals if ~literal in literals), None)
    return pivot is not None and all(_is_tautology(given(formula, side)) for side in (pivot, ~pivot))


def given(formula: Formula, literal: Formula) -> Formula:
    return map_comparisons(formula, lambda c: TRUE if c is literal else FALSE if c is ~literal else c)


def map_comparisons(
    formula: Formula, change: Callable[[Comparison], Formula], done: dict[Formula, Formula] | None = None
) -> Formula:
    done = {} if done is None else done
    if formula not in done:
        if isinstance(formula, Connective):
            parts = tuple(map_comparisons(part, change, done) for part in formula.parts)
            done[formula] = formula if parts == formula.parts else _combine(formula.is_and, parts)
        else:
            assert isinstance(formula, Comparison)
            done[formula] = change(formula)
    return done[formula]


def comparisons_in(formula: Formula) -> Iterator[Comparison]:
    seen, stack = {formula}, [formula]
    while stack:
        item = stack.pop()
        if isinstance(item, Comparison):
            yield item
        elif isinstance(item, Connective):
            fresh = [part for part in reversed(item.parts) if part not in seen]
            seen.update(fresh)
            stack += fresh


def select(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if then is otherwise:
        return then
    if then is TRUE or otherwise is FALSE:
        return condition | otherwise if then is TRUE else condition & then
    if then is FALSE or otherwise is TRUE:
        return ~condition & otherwise if then is FALSE else ~condition | then
    return (condition & then) | (~condition & otherwise)


def compare(relation: str, poly: Poly) -> Formula:
    """`poly` against zero, in lowest terms."""
    if relation == "!=":
        return ~compare("==", poly)
    low, high = poly.range
    if high < 0:
        return FALSE
    if low >= 0 and (relation == ">=" or low > 0 or high == 0):
        return truth(relation == ">=" or high == 0)
    if is_table(poly):
        return _compare_rows(relation, poly)
    content = poly.content()
    if relation == "==":
        if poly.offset % content:
            return FALSE
        if poly.terms[max(poly.terms)] < 0:
            content = -content
    return comparison(relation, poly if content == 1 else poly.floor_scaled(content))


@arena.memoised
def _compare_rows(relation: str, table: Poly) -> Formula:
    """Nested `if`s that overwrite one variable share their arms, so each is compared only once."""
    condition, then, otherwise = table_arms(table)
    return select(condition, compare(relation, then), compare(relation, otherwise))


def at_most(a: Poly | int, b: Poly | int) -> Formula:
    return compare(">=", as_poly(b) - a)


def less(a: Poly | int, b: Poly | int) -> Formula:
    return compare(">=", as_poly(b) - a - 1)


def equal(a: Poly | int, b: Poly | int) -> Formula:
    return compare("==", as_poly(a) - b)


def within(low: Poly | int, value: Poly, high: Poly | int) -> Formula:
    return at_most(low, value) & at_most(value, high)
