"""Substitutes into values, as when a loop's counter becomes its trip count."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import opaque_float
from verifier.terms.formulas import FALSE, TRUE
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.origins import Flow
from verifier.trace.values import (
    Bool,
    Either,
    Float,
    Int,
    Loss,
    Packed,
    Pointer,
    Slice,
    Tainted,
    Untracked,
    Value,
    WrapSite,
    boolean,
    canonical,
)


class Renaming(Substitution):
    def __init__(self, m: Machine, values: Mapping[Atom, Poly]) -> None:
        super().__init__(values)
        self._m, self._values = m, values
        self._replaced: Collection[Poly] = {atom.poly for atom in values}
        self.has_changed = False

    def value(self, value: Value) -> Value:
        new = self._value(value)
        self.has_changed |= new is not value and not isinstance(taint.plain(new), Float | Untracked)
        return new

    def integer(self, value: Int | int) -> Int | int:
        if not isinstance(value, Int):
            return value
        parts = (self.poly(value.term), self.poly(value.ideal), value.fits, self.formula(value.loose))
        wrap_sites, losses = tuple(map(self.wrap_site, value.wrap_sites)), self.losses(value.losses)
        is_same = parts == (value.term, value.ideal, value.fits, value.loose)
        if is_same and (wrap_sites, losses) == (value.wrap_sites, value.losses):
            return value
        if parts[0].value is not None and value.fits and not losses:
            return canonical(parts[0].value, value.bits)
        return Int(value.bits, *parts, wrap_sites, losses, value.site, value.is_hashed)

    def _value(self, value: Value) -> Value:
        match value:
            case Int():
                return self.integer(value)
            case Tainted(inner, origin, is_copy):
                self.has_changed |= is_copy
                return taint.tainted(
                    self._value(inner), Flow(((TRUE, origin),), renamed=self._values), is_copy
                )
            case Bool(formula, exact, losses):
                new = self.formula(formula), self.formula(exact), self.losses(losses)
                return value if new == (formula, exact, losses) else boolean(*new)
            case Pointer(region, offset):
                moved = self.integer(offset)
                window = value.window and replace(value.window, start=self.poly(value.window.start))
                is_same = moved is offset and window == value.window and not value.subscripts
                return value if is_same else Pointer(region, moved, window=window)
            case Either(condition, a, b):
                arms = self.formula(condition), self._value(a), self._value(b)
                if arms[0] is TRUE or arms[0] is FALSE:
                    return arms[1] if arms[0] is TRUE else arms[2]
                return value if arms[0] is condition and arms[1] is a and arms[2] is b else Either(*arms)
            case Packed(pieces):
                items = tuple(self._value(piece) for _, _, piece in pieces)
                if all(item is piece[2] for item, piece in zip(items, pieces, strict=True)):
                    return value
                return Packed(tuple((*piece[:2], item) for piece, item in zip(pieces, items, strict=True)))
            case tuple():
                items = tuple(map(self._value, value))
                return value if all(a is b for a, b in zip(items, value, strict=True)) else items
            case Float() | Slice() if any(variable in self._replaced for variable in value.variables):
                if isinstance(value, Float):
                    return opaque_float(self._m, value.type)
                return Untracked("a value that was loaded in a loop")
        return value

    def wrap_site(self, old: WrapSite) -> WrapSite:
        operands, result, when = (
            tuple(map(self.poly, old.operands)),
            self.poly(old.result),
            self.formula(old.when),
        )
        if (operands, result, when) == (old.operands, old.result, old.when):
            return old
        return replace(old, operands=operands, result=result, when=when)

    def losses(self, losses: tuple[Loss, ...]) -> tuple[Loss, ...]:
        found = []
        for old in losses:
            fine, number = self.formula(old.fine), self.poly(old.number)
            if fine is old.fine and number is old.number:
                found.append(old)
            elif fine is not TRUE:
                wrap_sites = tuple(map(self.wrap_site, old.wrap_sites))
                found.append(
                    replace(
                        old, fine=fine, number=number, wrap_sites=wrap_sites, causes=self.losses(old.causes)
                    )
                )
        return tuple(found)
