"""The largest or smallest of a tensor's integers, as in `max().item()`: one element that bounds the rest."""

from __future__ import annotations

from verifier.execute.memory import pointers
from verifier.execute.memory.buffers import holds_first_contents
from verifier.execute.models.registry import Call, models
from verifier.execute.objects import Extreme
from verifier.terms.atoms import FunctionSymbol, Nature
from verifier.terms.formulas import less
from verifier.trace.axioms import Axiom
from verifier.trace.contents import reader
from verifier.trace.values import SIGNED, Pointer, Value, as_int, number


@models("__guardproof_find_extreme", overrides=True)
def _find_extreme(call: Call) -> Value:
    m = call.m
    if m.concrete_memory:
        return m.call(m.frame.module, m.frame.module.function(call.symbol), call.arguments, m.site())
    count, width, sign = call.size(1, signed=True), call.constant(2), 1 if call.constant(3) else -1

    def find(start: Pointer) -> Value:
        region, first = start.region, as_int(start.offset, 64).term
        elements = region.elements
        is_integer = elements is not None and elements.is_integer and elements.size == width
        # In a loop, a later load might take the bound of another iteration.
        is_bound = is_integer and holds_first_contents(m, region) and not m.variables
        nature = Nature.INPUT if is_bound else Nature.APPROXIMATE
        position = FunctionSymbol("where an extreme is", (0, 1 << 62), nature, is_data=True)(*m.variables)
        m.assume(Axiom.EXTREME_ELEMENT, less(position, count))
        if is_bound:
            value = reader(region, width)(first + position * width)
            m.objects.extremes.setdefault(region, []).append(Extreme(first, count * width, value, sign))
        return number(64, position, SIGNED)

    return pointers.through(m, call.arguments[0], find, call.type)
