"""A value that one iteration of a loop hands to the next, and its form in an arbitrary iteration."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import UNTRACKED, typed
from verifier.execute.memory.pointers import targets
from verifier.execute.merge import is_same
from verifier.execute.numbers.choices import choose_int
from verifier.execute.numbers.wraps import overflows
from verifier.execute.substitution import Renaming
from verifier.ir.types import Type
from verifier.results import Kind
from verifier.terms.atoms import (
    Extreme,
    FunctionSymbol,
    Nature,
    Variable,
    extreme,
    modulo,
    without_remainders,
)
from verifier.terms.formulas import FALSE, TRUE, Choice, at_most, equal
from verifier.terms.polynomial import ZERO, Atom, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.origins import Origin
from verifier.trace.regions import Region
from verifier.trace.values import (
    SIGNED,
    UNDEFINED,
    UNSIGNED,
    Either,
    Int,
    Loss,
    Pointer,
    Untracked,
    Value,
    Window,
    WrapSite,
    as_int,
    contents_in,
    fitting,
    is_data,
    is_from_sizes,
    limits,
    union,
)

Cell = tuple[Region, int, int]  # offset and size
_WIDE = (-(1 << 200), 1 << 200)


def _offset_of(value: Value) -> Int | None:
    if isinstance(value, Either):
        a, b = _offset_of(value.then), _offset_of(value.otherwise)
        return choose_int(value.condition, a, b, 64) if a and b else None
    return as_int(value.offset, 64) if isinstance(value, Pointer) else None


def _inside_clamp(change: Poly) -> Poly:
    """`min(x + chunk, end) - x` as `min(chunk, end - x)`."""
    for atom in change.atoms():
        if isinstance(atom, Extreme) and (rest := change - atom.poly).top and atom not in rest.atoms():
            return extreme(atom.sign, atom.a + rest, atom.b + rest)
    return change


def _is_swapped(before: Either, after: Value) -> bool:
    if not isinstance(after, Either) or after.condition is not before.condition:
        return False
    return all(
        isinstance(a, Pointer) and isinstance(b, Pointer) and a.region is b.region
        for a, b in ((before.then, after.otherwise), (before.otherwise, after.then))
    )


@dataclass(eq=False)
class Carried:
    """A register or a cell that a loop changes. Its form is a guess, which `confirm` checks."""

    name: str
    initial: Value
    type: Type | None  # of a phi; a cell has none
    bits: int
    placeholder: Variable | None = None
    step: Poly | None = None  # set when it grows by the same amount in each iteration
    change: Poly | None = None  # what one iteration added to the placeholder
    progress: Poly | None = None  # how many steps it has taken, where that is not the count of iterations
    function: FunctionSymbol | None = None  # else its value in each iteration, known only by invariants
    fits: int = 0
    wrap_sites: tuple[WrapSite, ...] = ()
    loss: Loss | None = None  # one that some iteration may leave on it
    regions: list[Region] = field(default_factory=list)  # where it may point
    window: Window | None = None  # one that it keeps in every iteration
    origin: Origin | None = None  # of its first value
    is_tainted: bool = False  # it has an origin in some iteration
    is_tracked: bool = True
    is_from_sizes: bool = True  # in every iteration that was seen
    holds_contents: bool = True  # else contents at most choose among sizes, as in an argmax
    is_raw: bool = False  # a bitwise operation makes it
    is_hashed: bool = False
    is_ordered_unsigned: bool = False
    has_cases: bool = False  # its closed form is harder to prove with than a few unrolled iterations
    may_alternate: bool = True  # between its two regions, as a ping-pong buffer does
    term: Poly = ZERO
    _following: Poly = ZERO

    def __post_init__(self) -> None:
        if isinstance(self.initial, Pointer | Either):
            self.regions = list(dict.fromkeys(each.region for each in targets(self.initial)))
        self.window = self.initial.window if isinstance(self.initial, Pointer) else None
        is_number = isinstance(self.initial, Int | int) and 1 < self.bits <= 128
        self.is_tracked = self.is_tracked and (is_number or bool(self.regions))

    @property
    def start(self) -> Int | None:
        """The first value, or the first offset. None when that is not one number."""
        if self.regions:
            return _offset_of(self.initial)
        if not isinstance(self.initial, Int | int):
            return None
        number = as_int(self.initial, self.bits)
        if isinstance(self.initial, int) and self._is_huge(self.initial):
            term = number.term + (1 << self.bits)
            return replace(number, term=term, ideal=term, fits=UNSIGNED)
        return number

    def _is_huge(self, constant: int) -> bool:
        """Whether a constant with its top bit set is meant as unsigned, as `UINT_MAX` is."""
        is_meant = self.fits == UNSIGNED or self.is_ordered_unsigned or constant < -(1 << 16)
        return constant < 0 and not self.fits & SIGNED and is_meant

    def number_in(self, value: Value) -> Int | None:
        """The integer, or the offset, that a later value of it holds."""
        if self.regions:
            return _offset_of(value)
        if isinstance(value, int) and value < 0 and self.fits == UNSIGNED:
            return replace(as_int(value + (1 << self.bits), self.bits), fits=UNSIGNED)
        return as_int(value, self.bits) if isinstance(value, Int | int) else None

    def stand_in(self, m: Machine, level: int) -> Value:
        if not self.is_tracked:
            return self.untracked(m)
        self.placeholder = self.placeholder or Variable(self.name, _WIDE, level)
        # The real iteration checks it.
        fits = as_int(self.initial, self.bits).fits if isinstance(self.initial, Int | int) else 0
        return self._around(m, Int(self.bits, self.placeholder.poly, self.placeholder.poly, fits))

    def untracked(self, m: Machine) -> Value:
        unknown = Untracked(f"{self.name}, which a loop changes", not self.is_from_sizes)
        return typed(m, unknown, self.type) if self.type else unknown

    def _around(self, m: Machine, number: Int) -> Value:
        if not self.regions:
            return number
        value: Value = Pointer(self.regions[0], number, window=self.window)
        for region in self.regions[1:]:
            value = Either(
                equal(m.unknown((0, 1), f"where {self.name} points"), 1), Pointer(region, number), value
            )
        return value

    def learn(self, m: Machine, after: Value, level: int) -> None:
        """Choose a form, from what one iteration made of the placeholder."""
        self.admit(after)
        if not self.is_tracked or self.placeholder is None:
            return
        self.is_ordered_unsigned = self.placeholder.poly in m.memos.ordered_unsigned
        number, start = self.number_in(after), self.start
        self.fits = SIGNED if self.regions else number.fits if number else 0
        if number is None or start is None:
            return
        if not number.fits and not number.wrap_sites and number.loose is not TRUE:
            self.fits = start.fits  # it only passed through
        start = self.start
        assert start
        self.fits &= start.fits | self._proved_fits(m, start.term)
        self.wrap_sites = number.wrap_sites
        step = without_remainders(number.term, 1 << self.bits) - self.placeholder.poly
        self.change = _inside_clamp(step)
        if len(self.regions) < 2 and all(atom.level < level for atom in step.atoms()):
            self.step = step

    def propose(self, counter: Variable, step: Poly, progress: Poly) -> None:
        """Take a guessed form if it gives the first value in the first iteration. `confirm` does the rest."""
        if Substitution({counter: ZERO}).poly(progress) is ZERO:
            self.step, self.progress = step, progress

    def _proved_fits(self, m: Machine, term: Poly) -> int:
        flags = ((SIGNED, True), (UNSIGNED, False))
        return sum(
            flag
            for flag, signed in flags
            if self.fits & flag and m.path.proves(fitting(term, self.bits, signed))
        )

    def admit(self, after: Value) -> bool:
        """Widen the form to the kind of value that an iteration left. Whether it was wide enough already."""
        self.is_from_sizes &= is_from_sizes(after) and is_from_sizes(self.initial)
        self.is_hashed |= any(isinstance(each, Int) and each.is_hashed for each in (after, self.initial))
        if not self.is_tracked or after is UNDEFINED:
            return True
        if not self.regions:
            self.is_tracked = isinstance(after, Int | int)
            return self.is_tracked
        found = (
            [each.region for each in targets(after)] if isinstance(after, Pointer | Either) else [UNTRACKED]
        )
        fresh = [region for region in dict.fromkeys(found) if region not in self.regions]
        self.regions += fresh
        self.step = None if fresh else self.step
        self.is_tracked = len(self.regions) < 8
        leaves_window = self.window is not None and getattr(after, "window", None) != self.window
        self.window = None if leaves_window else self.window
        return not fresh and not leaves_window

    def shape(self, m: Machine, counter: Variable, is_data_like: bool) -> None:
        """Fix the term that stands for it in iteration number `counter`."""
        start = self.start
        if self.step is not None and start:
            self.term = start.term + self.step * (self.progress or counter.poly)
            self._following = Substitution({counter: counter.poly + 1}).poly(self.term)
        else:
            bounds = limits(self.bits, bool(self.fits & SIGNED)) if self.fits and not self.regions else _WIDE
            self.function = FunctionSymbol(
                f"{self.name}, which a loop changes",
                bounds,
                Nature.APPROXIMATE,
                is_data=is_data_like,
                is_bounded=not self.holds_contents,
            )
            self.term = self.function(*m.variables)

    def value(self, m: Machine, counter: Variable, earlier: Renaming) -> Value:
        if not self.is_tracked:
            return self.untracked(m)
        start = self.start
        if start and self.step is ZERO and len(self.regions) < 2 and self.loss is None:
            return self.initial
        losses, ideal = start.losses if start else (), self.term
        if start and self.step is not None:
            ideal = start.ideal + self.term - start.term
        else:
            losses = tuple(replace(loss, is_hard=True) for loss in losses)
        if self.loss:
            fine = equal(counter.poly, 0) | equal(
                m.unknown((0, 1), f"whether {self.name} has wrapped", is_data(self.term)), 0
            )
            losses = (
                *losses,
                replace(self.loss, fine=fine, is_hard=True, causes=(), number=self.term, wrap_sites=()),
            )
        wrap_sites = (
            []
            if self.fits and not is_data(self.term)
            else [earlier.wrap_site(each) for each in self.wrap_sites]
        )
        wrap_sites = [replace(each, when=each.when & at_most(1, counter.poly)) for each in wrap_sites]
        site = wrap_sites[-1].site if wrap_sites and wrap_sites[-1].kind is not Kind.OVERFLOW else None
        loose = TRUE if self.is_raw else FALSE
        all_wrap_sites = union(start.wrap_sites if start else (), tuple(wrap_sites))
        number = Int(
            self.bits, self.term, ideal, self.fits, loose, all_wrap_sites, losses, site, self.is_hashed
        )
        if len(self.regions) < 2 or not isinstance(self.initial, Pointer):
            return self._around(m, number)
        first, second = (Pointer(region, number) for region in self.regions[:2])
        self.may_alternate &= len(self.regions) == 2
        if self.may_alternate:
            return Either(equal(modulo(counter.poly, 2), 0), first, second)
        return Either(at_most(counter.poly, 0), first, self._around(m, number))

    def confirm(self, m: Machine, before: Value, after: Value) -> bool:
        """Whether the iteration, which ends on the machine's path, keeps the form. If not, it is widened."""
        if not self.admit(after):
            return False
        if self.may_alternate and isinstance(before, Either) and not _is_swapped(before, after):
            self.may_alternate = False
            return False
        if not self.is_tracked or after is UNDEFINED or (self.step is ZERO and is_same(before, after)):
            return True
        number = self.number_in(after)
        if number is None:
            was_affine, self.step = self.step is not None, None
            return not was_affine and self._keeps_losses([as_int(p.offset, 64) for p in targets(after)])
        term = m.path.settled(number.term)
        if self.step is not None:
            expected = self._following
            if term is not expected and not m.shows(equal(term, expected)):
                if without_remainders(term, 1 << self.bits) is not expected or self.regions:
                    self.step = None
                    return False
                number = replace(number, fits=0)
                term = expected
        if (number.loose is TRUE) and not self.is_raw and self.step is None and not self.regions:
            self.is_raw = True
            return False
        for flag, signed in ((SIGNED, True), (UNSIGNED, False)):
            if self.fits & flag & ~number.fits and not m.shows(fitting(term, self.bits, signed)):
                self.fits &= ~flag
                self.wrap_sites = self.wrap_sites or number.wrap_sites
                return False
        return self._keeps_losses([number], m if self.step is not None else None)

    def _keeps_losses(self, numbers: list[Int], m: Machine | None = None) -> bool:
        """Whether the form has these numbers' losses already. Reading a closed form raises its own again."""
        start = self.start
        known = [loss.fine for loss in start.losses] if start else []
        fresh = [loss for number in numbers for loss in number.losses if loss.fine not in known]
        if m is not None:
            fresh = [loss for loss in fresh if loss.number is not self.term and not m.path.proves(loss.fine)]
        if self.loss or not fresh:
            return True
        self.loss = (overflows(tuple(fresh)) or fresh)[0]
        return False


def find_contents(following: Mapping[Carried, Int | None]) -> None:
    """Set `holds_contents` of each value, given what an iteration makes of them."""
    sources = {each: _ingredients(number.term) if number else set() for each, number in following.items()}
    for each, number in following.items():
        each.holds_contents = any(x is None or _holds_contents(x.term) for x in (number, each.start))
        each.holds_contents |= number is not None and _is_scaled(each.placeholder, number.term)
    for _ in following:
        contents = {each.placeholder for each in following if each.holds_contents}
        for each in following:
            each.holds_contents |= not contents.isdisjoint(sources[each])


def _holds_contents(poly: Poly) -> bool:
    return any(
        each.function.nature is Nature.INPUT or not each.function.is_bounded for each in contents_in(poly)
    )


def _is_scaled(own: Variable | None, after: Poly) -> bool:
    """Whether an iteration multiplies it, as when contents are its digits."""
    return own is not None and after.split(own.id)[0].value not in (0, 1)


def _ingredients(poly: Poly) -> set[Atom]:
    """The atoms that a value is computed from, without the conditions of its choices."""
    found, pending = set[Atom](), list(poly.atoms())
    while pending:
        if (atom := pending.pop()) not in found:
            found.add(atom)
            operands = atom.operands()[: 2 if isinstance(atom, Choice) else None]
            pending += (inner for operand in operands for inner in operand.atoms())
    return found
