"""What the lowering needs to know of a kernel's values before it computes any."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from verifier.frontend.triton.kernels.graph import (
    LAYOUTS,
    Access,
    Check,
    Computed,
    If,
    KernelGraph,
    Loop,
    Value,
    cone,
    integer_type,
    plain,
    sources,
    walk,
)
from verifier.results import Place

Step = tuple[int, Value]  # a sign, and what is added with it
_LONG = integer_type(64)
_LEAST_MULTIPLIER = 1 << 20  # of a hash; below it lie sizes
ACROSS_LANES = ("reduce", "scan", "dot", "dot_scaled", "histogram", "gather", "carried", "final")


def uniform(value: Value) -> Value | None:
    """The scalar that all lanes hold, if the value is plainly one."""
    while value.op in LAYOUTS and value.type.shape:
        value = value.operands[0]
    return None if value.type.shape else value


def constant_of(value: Value) -> int | None:
    scalar = uniform(value)
    while scalar and scalar.op in ("copy", "int_cast"):
        scalar = scalar.operands[0]
    return (
        scalar.detail if scalar and scalar.op == "constant" and type(scalar.detail) in (int, bool) else None
    )


def _value_sources(value: Value) -> Iterable[Value]:
    """Without those that only choose."""
    if value.op in ("reduce", "scan"):
        return [value.operands[value.detail[1]]]
    return sources(value)[value.op == "select" :]


def _integer_sources(value: Value) -> Iterable[Value]:
    return (each for each in _value_sources(value) if each.type.is_integer and each.type.name != "i1")


def scrambles(value: Value) -> bool:
    """Whether it is a step of a hash, as in `h * 2654435761` or `h ^ h >> 16`."""
    if value.op == "xor":
        return any(plain(each).op in ("shl", "ashr", "lshr") for each in value.operands)
    factors = map(constant_of, value.operands) if value.op == "mul" else ()
    return value.op == "umulhi" or any(x and x % 2 and abs(x) >= _LEAST_MULTIPLIER for x in factors)


class Facts:
    def __init__(self, graph: KernelGraph, tensors: Sequence[int | None]) -> None:
        """`tensors` has, for each parameter, a number that those with the same storage share."""
        self._tensors = dict(zip(graph.parameters, tensors, strict=True))
        self._statements = list(walk(graph.body))
        self._accesses = [each for each in self._statements if isinstance(each, Access)]
        self.is_hash, self.steps = cache(self._is_hash), cache(self._steps)
        self.varies, self._defined_in = cache(self._varies), cache(self._values_of)
        self.written = {x for each in self._accesses if each.mode != "load" for x in self.bases(each.pointer)}

    def bases(self, pointer: Value) -> set[int | None]:
        """The tensors that a pointer may point into. None stands for any."""
        found = cone([pointer], lambda value: (each for each in sources(value) if each.type.name == "ptr"))
        starts = (x for x in found if not any(each.type.name == "ptr" for each in sources(x)))
        return {self._tensors.get(each) for each in starts}

    def is_repeatable(self, access: Access) -> bool:
        """Whether a second load gives the same, since the kernel never writes to that tensor."""
        return access.mode == "load" and not self.written & {None, *self.bases(access.pointer)}

    def _is_hash(self, value: Value) -> bool:
        """Whether it is meant to wrap."""
        return value.type.name != "i1" and any(map(scrambles, cone([value], _integer_sources)))

    def is_plain_integer(self, value: Value) -> bool:
        """Whether it comes of sizes and integer contents alone, and is no hash."""
        parts = cone([value], _value_sources)
        return not any(each.type.is_float for each in parts) and not self.is_hash(value)

    def _values_of(self, loop: Loop) -> set[Value]:
        found = set[Value]()
        for each in walk([loop]):
            if isinstance(each, Loop):
                found |= {*each.carried, *filter(None, [each.index])}
            elif isinstance(each, Access) and each.result:
                found.add(each.result)
        return found

    def _varies(self, value: Value, loop: Loop) -> bool:
        """Whether it may differ between iterations."""
        inner = {each for each in walk([loop]) if isinstance(each, Loop)}
        return any(
            each in self._defined_in(loop) or (each.op == "final" and each.detail[0] in inner)
            for each in cone([value], lambda each: each.operands)
        )

    def _steps(self, loop: Loop, position: int) -> tuple[Step, ...] | None:
        """What an iteration adds to a carried value. None if it does more than add."""
        return self._added(loop.nexts[position], loop.carried[position])

    def _added(self, value: Value, base: Value) -> tuple[Step, ...] | None:
        value = plain(value)
        if value is base:
            return ()
        if value.op == "final" and self.steps(*value.detail) is not None:
            loop, position = value.detail
            before = self._added(loop.firsts[position], base)
            return None if before is None else (*before, (1, _travelled(value)))
        if value.op == "select" and (condition := uniform(value.operands[0])):
            arms = [self._added(each, base) for each in value.operands[1:]]
            if arms[0] is None or arms[1] is None:
                return None
            return tuple(
                (sign, _only_if(condition, bool(side), step))
                for side, steps in zip((1, 0), arms, strict=True)
                for sign, step in steps or ()
            )
        orders = {"add": (0, 1), "addptr": (0,), "sub": (0,)}.get(value.op, ())
        for own in orders:
            if (before := self._added(value.operands[own], base)) is not None:
                return (*before, (-1 if value.op == "sub" else 1, value.operands[1 - own]))
        return None

    @cached_property
    def _results(self) -> list[Value]:
        """What is stored, and what decides a branch."""
        stored = [x for each in self._accesses if each.mode != "load" for x in each.operands]
        return stored + [each.condition for each in self._statements if isinstance(each, If | Check)]

    @cached_property
    def used(self) -> set[Value]:
        return cone(self._results)

    @cache  # noqa: B019
    def surely_used(self, load: Access) -> bool:
        """Whether every lane that is loaded goes into a result, as far as the form shows."""

        def unless_chosen(value: Value) -> Iterable[Value]:
            return () if value.op in ("select", "gather", "split") else sources(value)

        for store in (each for each in self._accesses if each.mode != "load"):
            parts = cone(store.operands, unless_chosen)
            if load.result in parts:
                mixed = cone([x for x in parts if x.op in ("reduce", "scan")], unless_chosen)
                if store.mask is None or load.result in mixed or _is_same(store.mask, load.mask):
                    return True
        return False

    def data_sources(self, store: Access) -> frozenset[Place] | None:
        """Where the floats are loaded that go into a store. None if other loads stand there too."""
        parts, loads = cone(store.operands), [each for each in self._accesses if each.mode == "load"]
        feeding = [each for each in loads if each.result in parts and each.result.type.is_float]
        places = frozenset(each.place for each in feeding)
        return None if any(each.place in places and each not in feeding for each in loads) else places

    @cached_property
    def judged(self) -> set[Computed]:
        """The divisions and the conversions of scalars that may feed only data."""
        return {
            each
            for each in self._statements
            if isinstance(each, Computed)
            and each.value.op not in ACROSS_LANES
            and each.value in self.used
            and (scalar := uniform(each.value.operands[-1]))
            and constant_of(scalar) is None
            and self.is_plain_integer(scalar)
        }


def _travelled(final: Value) -> Value:
    """How far a whole loop moves a value."""
    loop, position = final.detail
    steps = cone([loop.nexts[position]], lambda each: each.operands if each.op in ("addptr", "copy") else ())
    is_uniform = all(uniform(each.operands[1]) for each in steps if each.op == "addptr")
    shape = () if is_uniform and final.type.name == "ptr" else final.type.shape
    return Value("travelled", (final,), _LONG.shaped(shape), final.place)


def _only_if(condition: Value, side: bool, step: Value) -> Value:
    step = uniform(step) or step
    arms = (step, Value("constant", (), step.type, step.place, 0))
    return Value("select", (condition, *(arms if side else arms[::-1])), step.type, step.place)


def _is_same(a: Value | None, b: Value | None) -> bool:
    """Whether two values are computed alike."""
    if a is None or b is None or (a := plain(a)) is (b := plain(b)):
        return a is b
    is_alike = a.op == b.op and a.op not in ("parameter", "loaded", "carried", "final", "index")
    is_alike &= repr(a.detail) == repr(b.detail) if a.op in ("constant", "range", "grid") else True
    return is_alike and len(a.operands) == len(b.operands) and all(map(_is_same, a.operands, b.operands))
