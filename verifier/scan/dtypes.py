"""Chooses dtypes, so that each launch which some dtypes lead to is reached by one choice."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from verifier.entry.probe import Launch, Probe
from verifier.frontend import CType
from verifier.results import Place
from verifier.scan import tuning
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Comparison, Connective, Formula
from verifier.terms.traversal import Model, contained

Dtypes = dict[str, str]  # of each tensor, and of each parameter that is a dtype

_USUAL = (
    "float32",
    "float16",
    "bfloat16",
    "int32",
    "int64",
    "uint8",
    "float8_e4m3fn",
    "int8",
    "float64",
    "bool",
)
_BY_NAME = (
    (r"bfloat16(?!2)|BFloat16", "bfloat16"),
    (r"\bHalf\b|\b_*half\b", "float16"),
    (r"e4m3\w*fnuz", "float8_e4m3fnuz"),
    (r"(?:fp8|Float8)_e4m3", "float8_e4m3fn"),
    (r"(?:fp8|Float8)_e5m2", "float8_e5m2"),
)


class DtypeSearch:
    def __init__(self, probe: Probe, numbers: Mapping[str, int]) -> None:
        self._probe, self._numbers = probe, numbers
        self._names = list(dict.fromkeys((*_USUAL, *numbers)))
        self._nulls = [each.is_null for each in probe.domain.buffers.values() if each.is_null]
        self._variables = {*probe.dtypes.values(), *self._nulls}
        self._steps = 0
        self.is_cut_short = False

    def choices(self) -> list[tuple[Dtypes, frozenset[str]]]:
        """Each with the kernels that it may launch."""
        found: list[tuple[Dtypes, frozenset[str]]] = []
        for launch in list[Launch | None](self._probe.launches) or [None]:
            is_known = any(self._allows(launch, each) for each, _ in found)
            if not is_known and (dtypes := self._solved(launch)) is not None:
                reached = (each.kernel for each in self._probe.launches if self._allows(each, dtypes))
                found += [(dtypes, frozenset(reached))] * all(dtypes != other for other, _ in found)
        usual = dict.fromkeys(self._probe.dtypes, _USUAL[0])
        return sorted(found, key=lambda each: [*map(self._names.index, each[0].values())]) or [
            (usual, frozenset())
        ]

    def furthest(self) -> Dtypes:
        """Those that pass the tests which a run that was cut short has come to."""
        paths = (each.path for each in self._probe.queries)
        path = max(paths, key=lambda each: len(each.steps()), default=self._probe.domain.path)
        last = self._probe.launches[0] if self._probe.launches else Launch("", path, Place("", 0), {}, (), ())
        return self._solved(last) or {}

    def is_unchecked(self, name: str, dtypes: Dtypes, chosen: Sequence[Dtypes]) -> bool:
        """Whether the entry also takes a dtype for `name` that no choice has, beside these others."""
        others = ({**dtypes, name: each} for each in self._names)
        launches = [each for each in self._probe.launches if self._allows(each, dtypes)]
        last = launches[-1] if launches else None
        return any(other not in chosen and self._allows(last, other) for other in others)

    def _facts(self, launch: Launch | None) -> list[Formula]:
        paths = filter(None, (launch and launch.path, self._probe.trace.accepted))
        facts = (step.fact for path in paths for step in path.steps() if step.is_branch)
        return [each for each in dict.fromkeys(facts) if not self._variables.isdisjoint(contained(each))]

    def _allows(self, launch: Launch | None, dtypes: Dtypes) -> bool:
        values = {self._probe.dtypes[name]: self._numbers[each] for name, each in dtypes.items()}
        return all(_truth(each, values) is not False for each in self._facts(launch))

    def _solved(self, launch: Launch | None) -> Dtypes | None:
        facts, self._steps = self._facts(launch), 0
        order = {
            variable: min((n for n, f in enumerate(facts) if variable in contained(f)), default=len(facts))
            for variable in self._variables
        }
        names = sorted(self._probe.dtypes, key=lambda name: order[self._probe.dtypes[name]])
        hints = launch.elements if launch else {}
        for nulls in (dict.fromkeys(self._nulls, 0), {}):
            if (found := next(self._assignments(names, {}, nulls, facts, hints), None)) is not None:
                found = {name: found[name] for name in self._probe.dtypes}
                for other in (each for each in self._probe.launches if self._allows(each, found)):
                    for name, type in other.elements.items():
                        hinted = {**found, name: dtype_of(type) or found[name]} if name in found else found
                        is_open = name not in hints and all(
                            self._probe.dtypes.get(name) not in contained(f) for f in facts
                        )
                        found = hinted if is_open else found
                return found
        return None

    def _assignments(
        self,
        names: Sequence[str],
        chosen: Dtypes,
        values: dict[Variable, int],
        facts: Sequence[Formula],
        hints: Mapping[str, CType],
    ) -> Iterator[Dtypes]:
        self._steps += 1
        self.is_cut_short |= self._steps > tuning.MOST_DTYPE_STEPS
        if self._steps > tuning.MOST_DTYPE_STEPS or any(_truth(each, values) is False for each in facts):
            return
        if not names:
            yield chosen
            return
        name, type = names[0], hints.get(names[0])
        twins = [
            each for other, each in chosen.items() if type and other in hints and _is_same(hints[other], type)
        ]
        floats = [each for each in chosen.values() if "float" in each]
        for dtype in filter(
            None, dict.fromkeys((*twins[:1], dtype_of(type) if type else None, *floats[:1], *self._names))
        ):
            more = {**values, self._probe.dtypes[name]: self._numbers[dtype]}
            yield from self._assignments(names[1:], {**chosen, name: dtype}, more, facts, hints)


def dtype_named(type: str) -> str | None:
    """For a C++ type as clang prints it."""
    plain = {"float": "float32", "double": "float64", "int": "int32", "long": "int64", "bool": "bool"}
    named = (dtype for pattern, dtype in _BY_NAME if re.search(pattern, type))
    return plain.get(type.removeprefix("const ")) or next(named, None)


def dtype_of(type: CType) -> str | None:
    """None for a vector or a struct, which may stand for any."""
    if named := dtype_named(type.spelling):
        return named
    if type.kind == "float" and type.size in (2, 4, 8):
        return f"float{8 * type.size}"
    if type.kind == "int" and type.size <= 8:
        return "uint8" if type.size == 1 and not type.signed else f"int{8 * type.size}"
    if type.kind == "struct" and len(type.fields) == 1 and type.size == type.fields[0].type.size <= 2:
        return "uint8" if type.size == 1 else None
    return "bool" if type.kind == "bool" else None


def _is_same(a: CType, b: CType) -> bool:
    return a.size == b.size and a.spelling.removeprefix("const ") == b.spelling.removeprefix("const ")


def _truth(formula: Formula, values: Mapping[Variable, int]) -> bool | None:
    """None where it depends on more than these values."""
    if isinstance(formula, Comparison):
        is_known = all(each in values for each in contained(formula) if not each.operands())
        return Model(values).holds(formula) if is_known else None
    assert isinstance(formula, Connective)
    is_open = False
    for part in formula.parts:
        truth = _truth(part, values)
        if truth is not None and truth != formula.is_and:
            return truth
        is_open |= truth is None
    return None if is_open else formula.is_and
