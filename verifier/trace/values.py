"""What a register or a memory cell holds.

A concrete integer is a Python int, sign-extended as in LLVM (an i1 is 0 or 1). A concrete float is a
Python float. A struct, an array or a vector is a tuple.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

from verifier.ir.types import Type
from verifier.results import Kind
from verifier.terms import arena
from verifier.terms.atoms import Application, modulo
from verifier.terms.formulas import FALSE, TRUE, Choice, Formula, comparisons_in, within
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.trace.origins import Origin
from verifier.trace.sites import Site

if TYPE_CHECKING:
    from verifier.trace.records import Access
    from verifier.trace.regions import Region

SIGNED, UNSIGNED = 1, 2


def limits(bits: int, signed: bool) -> tuple[int, int]:
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)


def fitting(poly: Poly, bits: int, signed: bool) -> Formula:
    low, high = limits(bits, signed)
    return within(low, poly, high)


def wrapped(poly: Poly, bits: int, signed: bool) -> Poly:
    low = limits(bits, signed)[0]
    return modulo(poly - low, 1 << bits) + low


def canonical(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return value & 1 if bits == 1 else (value + half & 2 * half - 1) - half


@dataclass(frozen=True, slots=True, eq=False)
class WrapSite:
    """An operation whose unbounded result may not fit its type."""

    kind: Kind
    site: Site
    operator: str
    operands: tuple[Poly, ...]
    result: Poly
    bits: int
    when: Formula = TRUE


@dataclass(frozen=True, slots=True, eq=False)
class Loss:
    """A value was read as a number where it may not have been the unbounded one.

    A soft loss is a fault only if it changes what is used. A hard one is a fault whenever the value
    is used; it may stand for the soft ones, `causes`, that fed a comparison.
    """

    fine: Formula
    site: Site
    number: Poly  # the unbounded value that was read
    bits: int
    signed: bool
    wrap_sites: tuple[WrapSite, ...] = ()
    is_hard: bool = False
    causes: tuple[Loss, ...] = ()
    is_float: bool = False  # the conversion is to a float with `bits` significant bits


@dataclass(slots=True, eq=False)  # never changed, as a Pointer
class Int:
    """The machine holds `term` modulo 2**bits. With unbounded arithmetic it would hold `ideal`.

    IR does not say whether a value is signed, so that is settled by each operation that reads it.
    """

    bits: int
    term: Poly
    ideal: Poly
    fits: int = 0  # the readings, SIGNED and UNSIGNED, for which `term` is known to be in range
    loose: Formula = FALSE  # where it is just bits, which any reading takes as they are
    wrap_sites: tuple[WrapSite, ...] = ()
    losses: tuple[Loss, ...] = ()
    site: Site | None = None  # the unsigned operation that made it
    is_hashed: bool = False  # a step of a hash or of a random generator made it, so its wraps are meant
    shift_of: Poly | None = None  # the term that was shifted to make it

    @property
    def may_overflow(self) -> bool:
        return any(wrap_site.kind is Kind.OVERFLOW for wrap_site in self.wrap_sites)


def static_fits(poly: Poly, bits: int) -> int:
    low, high = poly.range
    half = 1 << bits - 1
    return (SIGNED if -half <= low and high < half else 0) | (UNSIGNED if low >= 0 and high < 2 * half else 0)


def number(
    bits: int,
    term: Poly,
    fits: int,
    ideal: Poly | None = None,
    losses: tuple[Loss, ...] = (),
    raw: bool = False,
) -> Int | int:
    """A value that is known to be in range for the given readings, or that is just bits."""
    if ideal is None or ideal is term:
        ideal, losses = term, tuple(loss for loss in losses if loss.is_hard)
        if term.value is not None and not losses:
            return canonical(term.value, bits)
    return Int(bits, term, ideal, fits | static_fits(term, bits), TRUE if raw else FALSE, (), losses)


def as_int(value: Int | int, bits: int) -> Int:
    if isinstance(value, Int):
        return value
    poly = constant(value)
    return Int(bits, poly, poly, static_fits(poly, bits), TRUE if value < 0 else FALSE)


@dataclass(frozen=True, slots=True, eq=False)
class Bool:
    formula: Formula
    ideal: Formula  # the same, wherever the losses are fine
    losses: tuple[Loss, ...] = ()


def boolean(formula: Formula, ideal: Formula | None = None, losses: tuple[Loss, ...] = ()) -> Bool | int:
    if not losses and (formula is TRUE or formula is FALSE):
        return int(formula is TRUE)
    return Bool(formula, ideal if losses and ideal else formula, losses)


def as_bool(value: Bool | int) -> Bool:
    return value if isinstance(value, Bool) else Bool(TRUE, TRUE) if value else Bool(FALSE, FALSE)


class Reading(NamedTuple):
    """An integer as a number: what the machine has, and what unbounded arithmetic would give."""

    actual: Poly
    ideal: Poly
    losses: tuple[Loss, ...] = ()


class Converted(NamedTuple):
    """An integer that has become a float."""

    reading: Reading
    stored: Poly  # after rounding


@dataclass(slots=True, eq=False)
class Float:
    """A small expression tree, in case an integer or a branch comes to depend on it."""

    type: str
    op: str  # an operation, or "int", "input", "choice" or "opaque"
    operands: tuple[Real, ...]
    variables: tuple[Poly, ...]  # the thread and the loop counters when it was made
    size: int = 1
    known: dict[str, Poly] = field(default_factory=dict)
    is_fusable: bool = False  # a product that a kernel made
    condition: Formula | None = None  # of a "choice": where it is the first operand
    converted: Converted | None = None  # of an "int"
    pattern: Callable[[], Poly] | None = None  # of an "input": its bits, which are read only if needed
    loaded: tuple[Access, int] | None = None  # the load that gave it, and the byte of that where it starts
    forgotten: Float | None = None  # of an "opaque": the expression that grew too long
    cuts: int = 0  # how many such lie one within another


Real: TypeAlias = Float | float


@dataclass(frozen=True, slots=True, eq=False)
class Subscript:
    """An index into a row, or into an array inside a struct, which may be past that array."""

    inside: Formula
    index: Poly
    stride: int
    count: int
    site: Site


@dataclass(frozen=True, slots=True)
class Window:
    """The array in a struct that a pointer started at, as bytes of its region."""

    start: Poly
    size: int


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes thrice as long to make
class Pointer:
    region: Region
    offset: Int | int = 0
    subscripts: tuple[Subscript, ...] = ()  # those that led here; arithmetic on the pointer drops them
    window: Window | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Either:
    """One of two values that have no common form, such as pointers into different objects."""

    condition: Formula
    then: Value
    otherwise: Value


@dataclass(frozen=True, slots=True, eq=False)
class Packed:
    """Values side by side, as when a small struct travels in one integer. Gaps are undefined."""

    pieces: tuple[tuple[int, int, Value], ...]  # offset, size, value
    bits: int = 64  # of the integer, where that is less than 64


@dataclass(frozen=True, slots=True, eq=False)
class Slice:
    """Bytes copied out of a buffer, which take their meaning when they are loaded."""

    fetch: Callable[[int, Type], Value]  # given an offset and a type
    start: int
    variables: tuple[Poly, ...]


@dataclass(frozen=True, slots=True)
class Untracked:
    """Bytes that are not tracked."""

    reason: str
    is_data: bool = True  # else they come from sizes alone, so arithmetic on them is checked


@dataclass(frozen=True, slots=True, eq=False)
class Tainted:
    """A value that may hold bytes which nothing wrote. It is never a tuple, Packed or Tainted itself."""

    value: Value
    origin: Origin
    is_copy: bool = True  # nothing has computed with it


# None is the result of what returns nothing.
Value: TypeAlias = (
    int
    | float
    | Int
    | Bool
    | Float
    | Pointer
    | Either
    | Packed
    | Slice
    | Untracked
    | Tainted
    | tuple["Value", ...]
    | None
)

UNDEFINED = Untracked("memory that was never written")


def is_from_sizes(value: Value) -> bool:
    if isinstance(value, Tainted):
        return is_from_sizes(value.value)
    if isinstance(value, Packed):
        return all(is_from_sizes(piece) for _, _, piece in value.pieces)
    if isinstance(value, Untracked):
        return value is UNDEFINED or not value.is_data
    return isinstance(value, int) or (isinstance(value, Int) and not is_content(value.term))


def is_content(poly: Poly) -> bool:
    """Whether a value is made of what a buffer holds. One size or another, picked by contents, is not."""
    return any(map(_is_content, poly.atoms()))


@arena.memoised
def _is_content(atom: Atom) -> bool:
    if isinstance(atom, Application) and not atom.function.compute:
        return atom.function.is_data
    is_pick = isinstance(atom, Choice) and not atom.is_table
    return any(map(is_content, atom.operands()[: 2 if is_pick else None]))


def is_unbounded(poly: Poly) -> bool:
    """Whether a value is made of contents that nothing but their type bounds."""
    return any(not each.function.is_bounded for each in contents_in(poly))


@arena.memoised
def contents_in(poly: Poly) -> frozenset[Application]:
    """The loaded values that a value is computed from, without those that only pick among others."""
    found = set[Application]()
    for atom in poly.atoms():
        if isinstance(atom, Application) and not atom.function.compute:
            found.update([atom] if atom.function.is_data else [])
        else:
            found.update(*map(contents_in, atom.operands()[: 2 if isinstance(atom, Choice) else None]))
    return frozenset(found)


_Member = TypeVar("_Member")


def union(*groups: tuple[_Member, ...]) -> tuple[_Member, ...]:
    filled = [group for group in groups if group]
    if len(filled) < 2:
        return filled[0] if filled else ()
    return tuple(dict.fromkeys(item for group in filled for item in group))


_data: dict[Atom, bool] = arena.table({})


def is_data(term: Poly | Formula) -> bool:
    """Whether the term depends on what a buffer holds."""
    polys = (term,) if isinstance(term, Poly) else (part.poly for part in comparisons_in(term))
    return any(_is_data_atom(atom) for poly in polys for atom in poly.atoms())


def _is_data_atom(atom: Atom) -> bool:
    if atom not in _data:
        if isinstance(atom, Application) and not atom.function.compute:
            _data[atom] = atom.function.is_data
        else:
            _data[atom] = any(map(is_data, atom.operands()))
    return _data[atom]
