"""One side of a program: the units of its source files, linked by symbol."""

from collections.abc import Iterable
from functools import cached_property

from verifier.ir.float_mode import FloatMode
from verifier.ir.metadata import NOWHERE
from verifier.ir.model import Function, Global
from verifier.ir.names import readable
from verifier.ir.unit import LOCATIONS_A_UNIT, Unit
from verifier.results import Place

# These hand the device's binary to the runtime, which is no part of the program's own work.
_REGISTRATION = ("__cuda_module_ctor", "__hip_module_ctor")


class Module:
    def __init__(self, *texts: str) -> None:
        self.float_mode = FloatMode()
        self.units = tuple(Unit(text, number) for number, text in enumerate(texts))
        self._functions: dict[str, Function] = {}
        self._heads: dict[str, Function] = {}
        self._variables: dict[str, Global] = {}
        self._places: dict[int, Place] = {}
        self._references: dict[str, list[str]] = {}
        self._homes: dict[str, Unit] = {}
        for unit in self.units:
            for symbol in (*unit.functions, *unit.variables):
                home = self._homes.get(symbol)
                if home is None or unit.strength(symbol) > home.strength(symbol):
                    self._homes[symbol] = unit

    def home(self, symbol: str) -> Unit:
        """The unit whose definition of a function or variable is the one in force."""
        return self._homes[symbol]

    def function_symbols(self) -> list[str]:
        """Every function that has a body."""
        return [symbol for symbol, unit in self._homes.items() if symbol in unit.functions]

    def has_function(self, symbol: str) -> bool:
        return symbol in self._homes and symbol in self._homes[symbol].functions

    def function(self, symbol: str) -> Function:
        if symbol not in self._functions:
            self._functions[symbol] = self._homes[symbol].function(symbol)
        return self._functions[symbol]

    def head(self, symbol: str) -> Function:
        """A function with its parameters, and perhaps without its body, which takes far longer to read."""
        if symbol not in self._functions and symbol not in self._heads:
            self._heads[symbol] = self._homes[symbol].function(symbol, with_body=False)
        return self._functions.get(symbol) or self._heads[symbol]

    def variable(self, symbol: str) -> Global | None:
        if symbol not in self._variables:
            if symbol not in self._homes or self.has_function(symbol):
                return None
            self._variables[symbol] = self._homes[symbol].variable(symbol)
        return self._variables[symbol]

    def place(self, location: int) -> Place:
        """Where an instruction is. One that clang gave no location is in the file "", at line 0."""
        if location < 0:
            return NOWHERE
        if location not in self._places:
            unit, number = divmod(location, LOCATIONS_A_UNIT)
            self._places[location] = self.units[unit].metadata.place(number)
        return self._places[location]

    def source_name(self, symbol: str) -> str:
        unit = self._homes.get(symbol) or next(
            (unit for unit in self.units if symbol in unit.declarations), None
        )
        return unit.source_name(symbol) if unit else readable(symbol)

    @cached_property
    def initializers(self) -> tuple[str, ...]:
        """The global constructors, in the order that they run."""
        entries = [entry for unit in self.units for entry in unit.initializers()]
        entries.sort(key=lambda entry: entry[0])
        return tuple(dict.fromkeys(symbol for _, symbol in entries if not symbol.startswith(_REGISTRATION)))

    def references(self, symbol: str) -> list[str]:
        """The symbols that a function's body or a variable's initializer names."""
        if symbol not in self._references:
            self._references[symbol] = self._homes[symbol].references(symbol) if symbol in self._homes else []
        return self._references[symbol]

    def reachable(self, roots: Iterable[str]) -> list[str]:
        """The roots and all that they name, directly or not."""
        found = list(dict.fromkeys(roots))
        seen = set(found)
        for symbol in found:
            fresh = [other for other in self.references(symbol) if other not in seen]
            seen.update(fresh)
            found += fresh
        return found
