"""Bounds the longest segment of a table of offsets, where each segment must fit a padded row."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import permutations
from typing import NamedTuple

from verifier.scan.sizes import Sizes
from verifier.scan.table_needs import Allowed, TableNeeds
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Substitution, atoms_in, contained
from verifier.trace.records import Access


class _Length(NamedTuple):
    function: FunctionSymbol  # of a segment's place in the table
    longest: Variable
    use: Access


class Lengths:
    def __init__(
        self, sizes: Sizes, readers: Mapping[FunctionSymbol, str], unknown: Callable[[], Variable]
    ) -> None:
        """`readers` name the tables that may hold offsets. `unknown` makes a name for a greatest value."""
        self._sizes, self._readers, self._unknown = sizes, readers, unknown
        self._lengths: dict[str, _Length] = {}

    def named_in(self, fact: Poly, access: Access) -> Poly:
        """With one load for `offsets[i + 1] - offsets[i]`, where neither places the access."""
        loads = [x for x in atoms_in([fact]) if isinstance(x, Application) and x.function in self._readers]
        for start, end in permutations(loads, 2):
            name = self._readers[start.function]
            elements = self._sizes.run.domain.buffers[name].region.elements
            assert elements
            step = (end.arguments[0] - start.arguments[0]).value if end.function is start.function else None
            if step == elements.size and contained(access.offset).isdisjoint((start, end)):
                function = FunctionSymbol("a length", (0, end.range[1]), Nature.INPUT, is_data=True)
                length = self._lengths.get(name) or _Length(function, self._unknown(), access)
                named = Substitution({end: start.poly + length.function(*start.arguments)}).poly(fact)
                if start not in contained(named):
                    self._lengths[name] = length
                    return named
        return fact

    def longest(self, load: Application) -> Variable | None:
        return next((each.longest for each in self._lengths.values() if each.function is load.function), None)

    def finish(self) -> None:
        sizes = self._sizes
        for name, (_, longest, use) in self._lengths.items():
            if sizes.is_spellable(most := sizes.now(longest.poly)):
                operand = sizes.draft.operands[name]
                needs = TableNeeds(sizes, operand, use.site.user_frames()[0])
                operand.values = operand.values or needs.add_range(Allowed(0, "", None), -1, 1)
                needs.add_sorted()
                needs.add_longest(most)
