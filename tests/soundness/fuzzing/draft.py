"""A random program while it is being written, and the idioms that all kinds of program share."""

import itertools
import json
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from random import Random

INT_MAX = 2**31 - 1
Window = tuple[int, int]  # inclusive
ROOT, SHORT, TOP = (46340, 46341), (65535, 65536), (INT_MAX - 1, INT_MAX)
INDEX_TYPES = ("int", "int", "unsigned", "int64_t", "size_t")
SIGNED_OF = {"int": "int", "unsigned": "int", "int64_t": "int64_t", "size_t": "int64_t"}
BUFFER_TYPES = {"x": "const float*", "y": "float*", "ids": "const int*"}
SIZE_NAMES = ("n", "m", "k", "p")
MAY_WRAP = "// may wrap"  # on a line where a change of value is meant
EXACT_FUNCTION = "mixed"  # every spec allows it to wrap and narrow
ALLOWANCES = "".join(
    f'[[allow]]\nkind = "{kind}"\nfunction = "{EXACT_FUNCTION}"\nreason = "the bits are meant"\n'
    for kind in ("wrap", "narrowing")
)
_MOST_SIZES = 120


@dataclass(frozen=True)
class Program:
    name: str
    family: str
    file: str
    source: str
    spec: str
    windows: dict[str, list[Window]]
    buffers: tuple[str, ...]
    has_guard: bool
    is_correct: bool  # by construction; any other may be correct too
    largest_id: str


def points(windows: dict[str, list[Window]]) -> Iterator[dict[str, int]]:
    values = [sorted({v for low, high in each for v in range(low, high + 1)}) for each in windows.values()]
    return (dict(zip(windows, point, strict=True)) for point in itertools.product(*values))


class Draft:
    """`slips` numbers the calls of `slip` that go wrong. Nothing else differs with them."""

    def __init__(self, seed: int, slips: Collection[int] = ()) -> None:
        self.random, self._slip_random = Random(seed), Random(f"slips {seed}")
        self._slips, self.chances = slips, 0
        self.is_correct = not slips
        self.windows: dict[str, list[Window]] = {}
        self.buffers: dict[str, dict[str, object]] = {}
        self.clauses: list[str] = []
        self.helpers: list[str] = []
        self.kernel: list[str] = []
        self.host: list[str] = []
        self.extra: dict[str, str] = {}  # the kernel's further parameters, and their types
        self.largest_id = ""
        self.count = ""  # how many items a schedule shares out, as a 64-bit expression

    def pick(self, *options):
        return self.random.choice(options)

    def maybe(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance

    def slip(self, right, *wrong):
        self.chances += 1
        return self._slip_random.choice(wrong) if self.chances - 1 in self._slips else right

    def size(self, name: str, *windows: Window, least: int = 1) -> None:
        self.windows[name] = list(windows)
        clause = self.pick(f"{name} >= {least}", f"{name} > {least - 1}", f"!({name} < {least})")
        self.require(self.slip(clause, f"{name} >= {least - 1}", f"{name} != {least - 1}"))

    def large(self, *windows: Window) -> list[Window]:
        return sorted(self.random.sample(windows, self.pick(1, min(2, len(windows)))))

    def require(self, clause: str) -> None:
        if clause and clause not in self.clauses:
            self.clauses.append(clause)

    def buffer(self, name: str, size: str, **settings: object) -> None:
        kept = {key: value for key, value in settings.items() if value is not True or self.maybe(0.8)}
        self.buffers[name] = {"size": size, **kept}

    def bound(self, value: str, type_: str, margin: int = 0) -> None:
        """Guard a 64-bit value, so that it fits a type even with the margin added."""
        limit = {"int": "INT_MAX", "unsigned": "UINT_MAX"}.get(type_)
        if limit:
            right = f"{value} <= {limit} - {margin}" if margin else f"{value} <= {limit}"
            self.require(self.slip(right, "", f"{value} <= {limit if margin else '2 * (int64_t)' + limit}"))

    def times(self, a: str, b: str, extent: str) -> str:
        """A product in an offset that stays below `extent`."""
        wide = self.pick("int64_t", "size_t", "long long", None)
        if wide is None:
            self.bound(extent, "int")
            return f"{a} * {b}"
        right = self.pick(f"({wide}){a} * {b}", f"{a} * static_cast<{wide}>({b})")
        return self.slip(
            right, f"{a} * {b}", f"({wide})({a} * {b})", f"(int)({right})", f"(unsigned){a} * {b}"
        )

    def below(self, a: str, b: str) -> str:
        right = self.pick(f"{a} < {b}", f"{a} < {b}", f"{b} > {a}", f"!({a} >= {b})")
        return self.slip(right, f"{a} <= {b}", f"{a} + 1 < {b}")

    def rounded_up(self, a: str, b: int | str) -> str:
        """For a positive `a` that has room for `b` more."""
        forms = [f"({a} + {b} - 1) / {b}", f"({a} - 1) / {b} + 1", f"{a} / {b} + ({a} % {b} != 0)"]
        forms += [f"({a} + ({b} - 1)) / {b}", f"{a} / {b} + ({a} % {b} ? 1 : 0)"]
        if isinstance(b, int) and b & (b - 1) == 0:
            forms += [f"({a} + {b - 1}) >> {b.bit_length() - 1}", f"(({a} + {b - 1}) | {b - 1}) / {b}"]
        right = self.pick(*forms)
        return f"({self.slip(right, f'{a} / {b}', f'{a} / {b} + 1', f'({a} + {b} - 2) / {b}')})"

    def least(self, type_: str, a: str, b: str) -> str:
        forms = f"std::min<{type_}>({a}, {b})", f"(({type_})({a}) < ({type_})({b}) ? {a} : {b})"
        return self.slip(self.pick(*forms), f"({a})", f"std::max<{type_}>({a}, {b})")

    def split(self, type_: str, index: str, by: str, quotient: str, remainder: str) -> list[str]:
        rest = self.pick(
            f"{index} % {by}", f"{index} - {quotient} * {by}", f"{index} - {index} / {by} * {by}"
        )
        return [f"const {type_} {quotient} = {index} / {by};", f"const {type_} {remainder} = {rest};"]

    def launch(self, grid: str, block: object, shared: str = "") -> str:
        arguments = ", ".join((*self.buffers, *self.windows, *self.extra))
        return f"kernel<<<{', '.join(filter(None, (grid, str(block), shared)))}>>>({arguments});"

    def trim(self) -> None:
        """Shorten the longest windows, until running every size is quick."""

        def count(windows: list[Window]) -> int:
            return sum(high - low + 1 for low, high in windows)

        while math.prod(map(count, self.windows.values())) > _MOST_SIZES:
            spans = ((b - a, n, i) for n, each in self.windows.items() for i, (a, b) in enumerate(each))
            span, name, index = max(spans)
            if span <= 3:
                break
            low, high = self.windows[name][index]
            self.windows[name][index] = low, high - 1

    def finish(self, name: str, family: str, is_amd: bool, is_open: bool) -> Program:
        self.trim()
        has_guard, file = self.maybe(), f"{name}.{'hip' if is_amd else 'cu'}"
        spec = [f'source = "{file}"', f'entry = "{name}::run"', *[f'guard = "{name}::admits"'] * has_guard]
        if not is_open:
            stated = [" or ".join(f"{a} <= {n} <= {b}" for a, b in each) for n, each in self.windows.items()]
            spec.append(f"assume = {json.dumps(stated)}")
        spec.append("[buffers]")
        for buffer, settings in self.buffers.items():
            spec.append(
                f"{buffer} = {{ {', '.join(f'{k} = {json.dumps(v)}' for k, v in settings.items())} }}"
            )
        source = self._source(name, has_guard, is_amd)
        text = "\n".join(spec) + "\n" + (ALLOWANCES if EXACT_FUNCTION in source else "")
        facts = tuple(self.buffers), has_guard, self.is_correct and not is_open, self.largest_id
        return Program(name, family, file, source, text, self.windows, *facts)

    def _source(self, name: str, has_guard: bool, is_amd: bool) -> str:
        sizes = [f"int {size}" for size in self.windows]
        parameters = [*(f"{BUFFER_TYPES[buffer]} {buffer}" for buffer in self.buffers), *sizes]
        extra = [f"{type_} {parameter}" for parameter, type_ in self.extra.items()]
        headers = (
            "hip/hip_runtime.h" if is_amd else "cuda_runtime.h",
            "algorithm",
            "cassert",
            "cmath",
            "climits",
            "cstdint",
        )
        lines = [*(f"#include <{header}>" for header in headers), f"namespace {name} {{", *self.helpers]
        lines += [f"__global__ void kernel({', '.join(parameters + extra)}) {{", *indented(self.kernel), "}"]
        if has_guard:
            lines += [
                f"bool admits({', '.join(sizes)}) {{",
                f"  return {' && '.join(self.clauses) or 'true'};",
                "}",
            ]
        checks = [] if has_guard else [f"if (!({clause})) return false;" for clause in self.clauses]
        lines += [
            f"bool run({', '.join(parameters)}) {{",
            *indented([*checks, *self.host, "return true;"]),
            "}",
        ]
        return "\n".join([*lines, "}", ""])


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines if line]


def block(head: str, *lines: str) -> list[str]:
    return [f"{head} {{", *indented(list(lines)), "}"]
