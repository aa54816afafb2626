"""Runs an entry's host code to see what it asks of its tensors. It gives guesses, and proves nothing."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, NamedTuple, NoReturn

from verifier.decide.path import PathCondition, branches
from verifier.entry import tuning
from verifier.entry.caller import Caller
from verifier.entry.domain import Domain
from verifier.entry.glance import glance
from verifier.entry.guesser import Guesser
from verifier.entry.returned import Allocated, Returned, returned_in
from verifier.entry.run import RunOptions, environment_of
from verifier.entry.size_tests import SizeTests
from verifier.entry.tensor_calls import (
    ObjectBuilder,
    TensorSignature,
    signature_of,
)
from verifier.entry.text_tests import TextTests
from verifier.execute.calling_convention import scratch
from verifier.execute.interpreter import Interpreter
from verifier.execute.loops.body import LoopBody, Pending
from verifier.execute.machine import Environment, OutOfBudget, Restart
from verifier.execute.memory import accesses, pointers, spans, taint
from verifier.execute.merge import Edge
from verifier.frontend import CType, Module, Program, Signature, is_bundled
from verifier.frontend.signatures import read_signature
from verifier.ir.model import Block, Function, IntConstant, Loop
from verifier.ir.types import IntType
from verifier.results import Kind, Place
from verifier.spec import Instance, Spec
from verifier.spec.tensors import DEFAULT_MAX_DIM
from verifier.terms.atoms import Variable, choose
from verifier.terms.formulas import FALSE, TRUE, Formula, equal, less
from verifier.terms.polynomial import Poly, as_poly
from verifier.trace.records import FAILED_ASSERT
from verifier.trace.regions import Region, Storage
from verifier.trace.sites import Site
from verifier.trace.trace import Trace
from verifier.trace.values import SIGNED, Bool, Either, Int, Pointer, Value, boolean, number

_METHOD = re.compile(r"at::Tensor::([a-z]\w*|operator\[\])(?:<.*?(?:, (\d+)U?L?\b.*)?>)?")
_ITEM = re.compile(r"c10::ArrayRef<long>::(operator\[\]|at|front|back|size)")
MAKE_CONTIGUOUS = ("contiguous", "expect_contiguous")
_ALLOCATE, _COPY = "__guardproof::torch::allocate", "at::Tensor::to"
_ELEMENT_SIZE = "c10::elementSize"
IS_CHANNELS_LAST = "is_contiguous(ChannelsLast)"
_CHANNELS_LAST_RANKS = {2: 4, 3: 5}  # by the number of the at::MemoryFormat
_BY_AXIS = ("size", "stride", "sym_size", "sym_stride")
_HANDLE = IntType(64, 8, 8)


class Query(NamedTuple):
    """A call of one of a tensor's methods."""

    tensor: str
    method: str
    number: int | None  # the axis of `size` or `stride`, or the rank of an accessor or a memory format
    is_own: bool  # false for a view or a copy of it
    path: PathCondition
    site: Site
    element: str = ""  # the type that `data_ptr` is asked for
    is_packed: bool = False  # it is asked of what `contiguous()` returned


class Launch(NamedTuple):
    kernel: str
    path: PathCondition
    place: Place
    elements: dict[str, CType]  # what the kernel takes each buffer to hold
    numbers: tuple[Poly, ...]  # its integer arguments, the offsets of its pointers, and its grid
    settings: tuple[Poly | float, ...]  # also its block, its shared bytes, its flags and its structs' members
    unsigned: tuple[Poly, ...] = ()  # the arguments that it takes as such


class Supposition(NamedTuple):
    """What holds in every inferred spec, though the code asks about it."""

    subject: Literal["distinct", "unshifted", "no bool"]
    buffers: tuple[str, ...] = ()


@dataclass
class Probe:
    domain: Domain
    trace: Trace = field(init=False)
    dtypes: dict[str, Variable] = field(default_factory=dict)  # of tensors and parameters, if left open
    contiguous: dict[str, Variable] = field(default_factory=dict)  # what `is_contiguous` answered
    supposed: dict[Supposition, tuple[Variable, Site]] = field(default_factory=dict)  # 0 where it holds
    queries: list[Query] = field(default_factory=list)
    refusals: list[list[Query]] = field(default_factory=list)  # for each, what may have made it certain
    launches: list[Launch] = field(default_factory=list)
    blocks: set[Block] = field(default_factory=set)  # those of the user's code that ran
    picks: set[tuple[Block, int, bool]] = field(default_factory=set)  # the arms that their selects took
    compared: set[tuple[int, int]] = field(default_factory=set)  # known numbers, with their tests' constants
    size_tests: SizeTests = field(default_factory=SizeTests)
    text_tests: TextTests = field(default_factory=TextTests)
    asks_of_scalars: bool = False  # whether they are integers
    returned: list[Returned] = field(default_factory=list)
    is_cut_short: bool = False
    functions: set[str] = field(default_factory=set)  # their symbols

    @cached_property
    def failed_launches(self) -> list[tuple[PathCondition, Place]]:
        """Those that fail at any size. `launches` lacks them."""
        failed = (x for x in self.trace.obligations if x.kind is Kind.LAUNCH and x.goal is FALSE)
        return [(each.path, each.site.user_frames()[0]) for each in failed]

    @property
    def steps(self) -> int:
        return self.domain.path.reasoner.steps

    @property
    def refusal(self) -> Place | None:
        """Where the call that got furthest is rejected, if none is accepted."""

        def progress(path: PathCondition) -> tuple[int, int]:
            return sum(x.path.leads_to(path) for x in self.queries), len(path.steps())

        rejections = () if self.trace.accepted or self.launches else self.trace.rejections
        last = max(rejections, key=lambda each: progress(each.path), default=None)
        return last.site.user_frames()[0] if last else None

    @property
    def failed_asserts(self) -> list[Place]:
        return [each.site.user_frames()[0] for each in self.trace.rejections if each.how == FAILED_ASSERT]

    @property
    def attempts(self) -> list[tuple[PathCondition, Place]]:
        return [*((each.path, each.place) for each in self.launches), *self.failed_launches]

    def may_launch(self, fact: Formula) -> bool:
        """Whether the code's own tests let it get to a launch where this holds."""
        if self.is_cut_short:  # a launch may lie further on
            return True
        paths = (*(path for path, _ in self.attempts), *(each.path for each in self.trace.unsupported))
        tests = dict.fromkeys(branches(path.steps()) for path in paths)
        return not all(self.domain.path.given(fact).branch(each).is_impossible for each in tests)


def probe(
    spec: Spec,
    instance: Instance,
    program: Program,
    open_dtypes: Collection[str] = (),
    most_steps: int = tuning.PROBE_STEPS,
) -> Probe:
    """An open dtype is a variable, so that one run shows all that the code accepts for that parameter."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), tuning.STACK_FRAMES))
    found = Probe(Domain(spec, instance, signature_of(spec, instance, program, spec.entry, "entry")))
    for name in found.domain.buffers.keys() & open_dtypes:
        found.domain.buffers[name].region.size = None  # its bytes depend on its dtype
    environment = environment_of(found.domain, program, set(), RunOptions(most_steps=most_steps))
    m = _Observer(environment, found)
    caller = _ProbeCaller(found.domain, m, open_dtypes)
    try:
        caller.call()
    except (Restart, OutOfBudget):
        found.is_cut_short = True
    found.trace = m.trace(caller.accepted, caller.rejections)
    return found


class _Observer(Guesser):
    def __init__(self, environment: Environment, found: Probe) -> None:
        super().__init__(environment, found.domain.path)
        self.found = found
        self.bodies: dict[Region, str] = {}
        self._packed: set[Region] = set()  # the bodies that `contiguous()` returned
        self.allocated: list[Allocated] = []
        self.result: Value = None  # where the entry puts what it returns, if not in a register
        self._in_method = False
        self._cheap_loops: set[Loop] = set()
        self._widths: dict[Poly, Value] = {}  # by an open dtype

    def call(
        self, module: Module, function: Function, arguments: Sequence[Value], caller: Site | None
    ) -> Value:
        if self.dispatch and caller:
            self._note_launch(module, function, arguments, caller)
            return None
        if not is_bundled(function.place.file):
            self.found.functions.add(function.symbol)
        elif function.name.startswith("c10::Scalar::is"):
            self.found.asks_of_scalars |= self._is_in_users_code
            if function.name.endswith("isBoolean") and self._is_in_users_code and caller:
                return boolean(less(0, self._suppose(Supposition("no bool"), caller)))
        if function.name == _ELEMENT_SIZE and isinstance(dtype := arguments[0], Int):
            if dtype.term not in self._widths:  # its switch costs seconds on a long path
                self._widths[dtype.term] = self.apart().call(module, function, arguments, caller)
            return self._widths[dtype.term]
        if function.name == _ALLOCATE:
            path, body = self.path, super().call(module, function, arguments, caller)
            layout = read_signature(module, function.symbol).result.element
            is_copy = any(each.function.name == _COPY for each in self.frame.callers())
            self.allocated += [
                Allocated(x.region, path, layout, is_copy) for x in _targets(body)[:1] if layout
            ]
            return body
        if caller is None and function.arguments and function.arguments[0].is_result:
            self.result = arguments[0]
        asked = None if self._in_method or not caller else self._query(function, arguments, caller)
        if asked is None:
            return super().call(module, function, arguments, caller)
        self.found.queries.append(asked)
        if asked.method == "is_same_size" and (other := self._query(function, arguments[::-1], asked.site)):
            self.found.queries.append(other)
        if (
            asked.is_own
            and self._is_in_users_code
            and (supposed := self._supposed(asked, function, arguments))
        ):
            return supposed
        if asked.method == "is_contiguous" and asked.is_own and not asked.is_packed:
            answer = self.found.contiguous.setdefault(asked.tensor, Variable("is contiguous", (0, 1)))
            return boolean(equal(answer.poly, 1))
        if asked.method in MAKE_CONTIGUOUS and asked.is_own:
            own = function.arguments[0].is_result
            arguments = [*arguments[:own], self._twin(arguments[own]), *arguments[own + 1 :]]
        self._in_method = True
        try:
            return super().call(module, function, arguments, caller)
        finally:
            self._in_method = False

    @property
    def _is_in_users_code(self) -> bool:
        return self.frame.function.symbol in self.found.functions

    def are_one(self, a: Region, b: Region) -> Formula:
        if not self._is_in_users_code:
            return FALSE
        return less(0, self._suppose(Supposition("distinct", tuple(sorted((a.key, b.key)))), self.site()))

    def _supposed(self, asked: Query, function: Function, arguments: Sequence[Value]) -> Value:
        """An open answer, to see whether the code goes on with another than a spec gives."""
        if asked.method == "storage_offset":
            return number(64, self._suppose(Supposition("unshifted", (asked.tensor,)), asked.site), SIGNED)
        other = asked.method == "is_same" and self._query(function, arguments[::-1], asked.site)
        if not other or not other.is_own or other.tensor == asked.tensor:
            return None
        pair = Supposition("distinct", tuple(sorted((asked.tensor, other.tensor))))
        return boolean(less(0, self._suppose(pair, asked.site)))

    def _suppose(self, supposition: Supposition, site: Site) -> Poly:
        first = Variable(supposition.subject, (0, DEFAULT_MAX_DIM)), site
        return self.found.supposed.setdefault(supposition, first)[0].poly

    def _twin(self, tensor: Value) -> Value:
        """The same tensor with a body of its own, so that its uses can be told from the original's."""
        body, *others = self.first_words(tensor)
        if others or body.region.size is None or (size := as_poly(body.region.size).value) is None:
            return tensor
        twin, handle = scratch(self, "a tensor", size), scratch(self, "a tensor", _HANDLE.size)
        spans.copy(self, twin, body, as_poly(size))
        accesses.store(self, handle, twin, _HANDLE, _HANDLE.align)
        self.bodies[twin.region] = self.bodies[body.region]
        self._packed.add(twin.region)
        return handle

    def apart(self) -> Interpreter:
        return Interpreter(self.environment, PathCondition())

    def reject(self, how: str) -> NoReturn:
        def leaves_no_choice(query: Query) -> bool:
            return branches(self.path.steps(self.path.common_ancestor(query.path))) is TRUE

        recent = self.found.queries[: -tuning.BLAMED_QUERIES - 1 : -1]
        self.found.refusals.append(list(filter(leaves_no_choice, recent)))
        super().reject(how)

    def _in_place_of_a_summary(self, loop: Loop, entry: Edge) -> Pending | None:
        if not self._is_in_users_code or loop in self._cheap_loops:
            return None
        least = self.blocks_run + tuning.BLOCKS_OF_A_COSTLY_LOOP
        body = LoopBody(self, loop, entry, partial(self._run_iteration, loop))
        if (exits := glance(self, body, lambda: self.blocks_run >= least)) is None:
            self._cheap_loops.add(loop)
        return exits

    def _run_block(self, block: Block, phis: list[Value], pending: Pending) -> None:
        frame = self.frame
        if frame.function.symbol not in self.found.functions:
            return super()._run_block(block, phis, pending)
        self.found.blocks.add(block)
        try:
            return super()._run_block(block, phis, pending)
        finally:
            self._note_tests(block, frame.registers)
            self.found.size_tests.note(block, frame.registers)
            self.found.text_tests.note(frame.module, frame.function, block, frame.registers)

    def _note_tests(self, block: Block, registers: Sequence[Value]) -> None:
        for each in (x for x in block.instructions if x.op in ("select", "icmp", "switch")):
            values = [registers[x] for x in each.args if isinstance(x, int)]
            known = values[0] if values and isinstance(values[0], int) else None
            if each.op == "select":
                arms = (False, True) if known is None else (bool(known),)
                self.found.picks.update((block, each.result, arm) for arm in arms)
            elif known is not None:
                constants = (x.value for x in each.args if isinstance(x, IntConstant))
                self.found.compared.update(
                    (known, x) for x in (each.numbers if each.op == "switch" else constants)
                )

    def _note_launch(self, module: Module, kernel: Function, arguments: Sequence[Value], site: Site) -> None:
        assert self.dispatch
        elements, unsigned = {}, list[Poly]()
        for parameter, value in zip(
            read_signature(module, kernel.symbol).parameters, arguments, strict=False
        ):
            if parameter.type.kind == "int" and not parameter.type.signed and isinstance(value, Int):
                unsigned.append(value.ideal)
            for target in _targets(value) if parameter.type.element else ():
                if target.region.storage is Storage.BUFFER and parameter.type.element:
                    elements[target.region.key] = parameter.type.element
        integers = (*arguments, *(target.offset for each in arguments for target in _targets(each)))
        numbers = (*(each.term for each in integers if isinstance(each, Int)), *self.dispatch.grid)
        cells = (
            cell[1]
            for each in arguments
            for target in _targets(each)
            if target.region.storage is Storage.CELLS
            for cell in self.state.contents(target.region).cells.values()
        )
        given = (x for each in (*integers, *cells) for x in _as_number(each))
        settings = (*given, *self.dispatch.grid, *self.dispatch.block, self.dispatch.shared_bytes)
        path, place = self.dispatch.path, site.user_frames()[0]
        self.found.launches.append(
            Launch(kernel.name, path, place, elements, numbers, settings, tuple(unsigned))
        )

    def _query(self, function: Function, arguments: Sequence[Value], site: Site) -> Query | None:
        method, item = _METHOD.fullmatch(function.name), _ITEM.fullmatch(function.name)
        own = list(arguments[function.arguments[0].is_result :]) if function.arguments else []
        if not own or not (method or item):
            return None
        axis = own[1] if len(own) > 1 and isinstance(own[1], int) else None
        is_packed = any(each.region in self._packed for each in self.first_words(own[0]))
        for inner in self.first_words(own[0]):
            if item and item[1] == "size":
                if inner.region in self.bodies and not is_bundled(site.place.file):
                    return Query(self.bodies[inner.region], "dim", None, True, self.path, site)
            elif item and inner.region in self.bodies:
                earlier = (
                    each for each in reversed(self.found.queries) if each.method in ("sizes", "strides")
                )
                name = next((each.method[:-1] for each in earlier), "size")
                axis = {"front": 0, "back": -1}.get(item[1], axis)
                return Query(self.bodies[inner.region], name, axis, True, self.path, site)
            data = (each.region for each in self.first_words(Pointer(inner.region)))
            tensor = self.bodies.get(inner.region) or next((each.key for each in data), "")
            if method and tensor in self.found.domain.buffers:
                number = axis if method[1] in _BY_AXIS else int(method[2]) if method[2] else None
                name = method[1].removeprefix("sym_")
                if name == "is_contiguous" and axis in _CHANNELS_LAST_RANKS:
                    name, number = IS_CHANNELS_LAST, _CHANNELS_LAST_RANKS[axis]
                element = function.name.partition("<")[2].removesuffix(">") if "data" in name else ""
                is_own = inner.region in self.bodies
                return Query(tensor, name, number, is_own, self.path, site, element, is_packed)
        return None

    def first_words(self, address: Value) -> list[Pointer]:
        """Where the pointer at an address may lead."""
        cells = (
            self.state.contents(each.region).cells.get(each.offset)
            for each in _targets(address)
            if isinstance(each.offset, int) and each.region.storage is Storage.CELLS
        )
        return [each for cell in cells if cell for each in _targets(cell[1])]


def _as_number(value: Value) -> list[Poly | float]:
    if isinstance(value, Bool):
        return [choose(value.formula, 1, 0)]
    if isinstance(value, Either):
        return [choose(value.condition, 1, 0)]
    return [value.term] if isinstance(value, Int) else [value] if isinstance(value, int | float) else []


def _targets(value: Value) -> list[Pointer]:
    value = taint.plain(value)
    return list(pointers.targets(value)) if isinstance(value, Pointer | Either) else []


class _ProbeCaller(Caller):
    def __init__(self, domain: Domain, m: _Observer, open_dtypes: Collection[str]) -> None:
        super().__init__(domain, m)
        self._observer, self._open_dtypes = m, open_dtypes

    def _call(self, signature: Signature) -> Value:
        result = super()._call(signature)
        if isinstance(signature, TensorSignature):
            m = self._observer
            m.found.returned = returned_in(m, result or m.result, m.allocated)
        return result

    def builder(self, signature: Signature) -> ObjectBuilder:
        m, open_dtypes = self._observer, self._open_dtypes

        class Builder(ObjectBuilder):
            def dtype(self, owner: str, dtype: str) -> Value:
                if owner not in open_dtypes:
                    return super().dtype(owner, dtype)
                variable = Variable(f"{owner}.dtype", (0, max(self._dtypes.values())))
                return number(8, m.found.dtypes.setdefault(owner, variable).poly, SIGNED)

            def _tensor(self, place: Pointer, name: str) -> int:
                size = super()._tensor(place, name)
                m.bodies.update((each.region, name) for each in m.first_words(place))
                return size

        return Builder(m, self._spec, self._domain.instance, self._values_for(signature))
