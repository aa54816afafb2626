"""Calls setup, guard and entry on a domain, and adds the obligations that the spec itself makes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from verifier.decide import audit
from verifier.decide.path import PathCondition
from verifier.entry import statics
from verifier.entry.domain import INTEGER_KINDS, Domain
from verifier.entry.latches import Latch
from verifier.entry.statics import History
from verifier.entry.statuses import out_of_memory, reports_a_path
from verifier.entry.tensor_calls import ObjectBuilder, TensorSignature, signature_of
from verifier.entry.traces import Traces
from verifier.errors import InputError, nearest
from verifier.execute.calling_convention import passed
from verifier.execute.jit.splits import call_in_cases
from verifier.execute.machine import DeadEnd, Frame, Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import as_integer, scalar, truth
from verifier.execute.merge import merge_edges
from verifier.execute.numbers.integers import extend, truncate
from verifier.execute.numbers.wraps import Use, branch_condition, used
from verifier.execute.state import State
from verifier.frontend import CType, Signature
from verifier.frontend.leaves import Leaf, flattened, is_wide_integer
from verifier.frontend.torch.arguments import Passing
from verifier.results import Kind
from verifier.spec import Expression
from verifier.spec.expressions import error_in
from verifier.spec.fold import names_in
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, TRUE, Formula, equal
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model
from verifier.trace.axioms import Axiom
from verifier.trace.records import Explain, Fault, Rejection
from verifier.trace.regions import Region
from verifier.trace.sites import Site, fixed_site
from verifier.trace.trace import rejected_at
from verifier.trace.values import SIGNED, Bool, Int, Pointer, Value, boolean, number

_EXACT = History()


class Caller:
    """Drives one machine. What it learns of the call is in `accepted`, `rejections` and `states`."""

    def __init__(self, domain: Domain, m: Machine) -> None:
        self._m, self._domain = m, domain
        m.rely_on(Axiom.DOMAIN)
        self._spec, self._program = domain.spec, m.environment.program
        m.caveats.assumptions |= dict.fromkeys(self._program.assumptions)
        m.caveats.limits |= dict.fromkeys(self._program.limits)
        self.accepted: PathCondition | None = None
        self.rejections: list[Rejection] = []
        self.states: statics.States | None = None  # set if the host keeps anything between calls

    def call(self, history: History = _EXACT) -> None:
        with suppress(DeadEnd), audit.purpose(audit.Purpose.SIMPLIFICATION, self._m.place):
            self._call_all(history)
        for rejection in self.rejections if self._spec.must_accept else ():
            self._check_rejection(rejection)

    def _check_rejection(self, rejection: Rejection) -> None:
        clause, comparisons = self._spec.must_accept, self._m.log.tests
        assert clause

        def explain(model: Model) -> Fault:
            message = f"must_accept holds, yet this size is rejected by {rejection.how}"
            return Fault(message, clause="must_accept", site=rejected_at(comparisons, rejection, model))

        wanted = self._domain.translator().condition(clause)
        _oblige_at(self._m, rejection.path, ~wanted | out_of_memory(self._m), explain, rejection.site)

    def _call_all(self, history: History) -> None:
        m = self._m
        guards = [
            self._checked(
                signature_of(self._spec, self._domain.instance, self._program, name, "guard"), "guard"
            )
            for name in self._spec.guards
        ]
        setup = self._spec.setup and self._checked(
            self._program.signature(self._spec.setup, "setup"), "setup"
        )
        self._check_result_names()
        for symbol in self._program.host.initializers:
            self._initialise(symbol)
        first = Caller(self._domain.earlier, m) if self._domain.earlier else self
        try:
            if setup:
                first._call(setup)
        finally:
            self._take_rejections()
        first_state = m.state.fork()
        latches: tuple[Latch, ...] = ()
        if first is not self:
            with statics.unjudged(m):
                m.state = first._call_once(guards) or first_state.fork()
            latches = statics.between_calls(m, first_state, history)
        before = m.state.fork()
        if after := self._call_once(guards):
            self.states = statics.States(first_state, before, after, latches)

    def _take_rejections(self) -> None:
        self.rejections += self._m.log.rejections
        self._m.log.rejections.clear()

    def _call_once(self, guards: list[Signature]) -> State | None:
        """Return the state that a later call would find."""
        m = self._m
        m.log.endings.clear()
        m.has_left_traces = Traces(m).may_be_left
        with suppress(DeadEnd):
            self._call_guarded(guards)
        endings = [(state, list[Value]()) for state in m.log.endings]
        return merge_edges(m, endings, [])[0] if endings and statics.regions(m) else None

    def _call_guarded(self, guards: list[Signature]) -> None:
        m = self._m
        try:
            for guard in guards:
                self._reject_unless(self._truth(self._call(guard), guard), guard, f"the guard {guard.name}")
        finally:
            self._take_rejections()
        try:
            self._call_entry()
        finally:
            refusals = list(m.log.rejections)
            self.rejections += () if guards else refusals
            for refusal in refusals if guards else ():
                self._blame_guard(refusal)

    def _initialise(self, symbol: str) -> None:
        host = self._program.host
        if host.has_function(symbol):
            self._m.call(host, host.function(symbol), [], None)

    def _checked(self, signature: Signature, role: str) -> Signature:
        known = [*self._domain.arguments, *self._spec.free]
        for parameter in flattened(signature, self._domain.opened).parameters:
            if parameter.name not in known:
                raise InputError(
                    f"{self._spec.path}: the {role} {signature.name} takes '{parameter.name}', "
                    f"which is no parameter of {self._spec.entry}{nearest(parameter.name, known)}"
                )
        if role == "guard" and signature.result.kind not in INTEGER_KINDS:
            raise InputError(
                f"{self._spec.path}: the guard {signature.name} returns {signature.result.spelling}, not bool"
            )
        return signature

    def _check_result_names(self) -> None:
        result = self._domain.entry.result
        for expression in (*self._spec.ensure, self._spec.rejects):
            if expression and "result" in names_in(expression.tree) and result.kind not in INTEGER_KINDS:
                raise error_in(
                    expression,
                    f"{self._spec.entry} returns {result.spelling}, so there is no integer 'result'",
                )

    def _call(self, signature: Signature) -> Value:
        m, host = self._m, self._program.host
        function = host.function(signature.symbol)
        m.frame = Frame(host, function, None, None)
        m.frame.location = function.entry.instructions[-1].location
        arguments: list[Value] = [None] * len(function.arguments)
        called, built, reserved = signature, {}, tuple[str, ...]()
        if isinstance(signature, TensorSignature):
            called, reserved, builder = signature.called, signature.reserved, self.builder(signature)
            objects = (each for each in signature.arguments if each.passing is not Passing.PLAIN)
            built = {each.parameter.name: builder.passed(function, each) for each in objects}
        if function.arguments and function.arguments[0].is_result:
            arguments[0] = Pointer(Region("the result", called.result.size, 256))
        for parameter in called.parameters:
            values = built.get(parameter.name) or passed(
                m, function, parameter, self._domain.opened, partial(self._passed, signature)
            )
            for position, value in zip(parameter.positions, values, strict=True):
                arguments[position] = value
        for name in reserved:
            builder.reserve(name)
        result = call_in_cases(m, lambda: m.call(host, function, arguments, None), function.result)
        for name in reserved:
            builder.check_reserved(name, self._domain.buffers[name].is_owed)
        is_number = signature.result.kind in (*INTEGER_KINDS, "float")
        return taint.used(m, result, Use.RESULT) if is_number else result

    def builder(self, signature: Signature) -> ObjectBuilder:
        return ObjectBuilder(self._m, self._spec, self._domain.instance, self._values_for(signature))

    def _values_for(self, signature: Signature) -> Callable[[str], Value]:
        types = {each.name: each.type for each in signature.parameters}
        return lambda name: self._passed(signature, Leaf(name, types[name]))

    def _passed(self, signature: Signature, leaf: Leaf) -> Value:
        """An argument, converted as a call from the entry's caller would convert it."""
        name, type = leaf.name, leaf.type
        declared = next((each.type for each in self._domain.entry.parameters if each.name == name), None)
        value = self._domain.arguments[name] if declared else number(64, self._domain.names[name], SIGNED)
        declared = declared or CType("int", "a free size", 8, True)
        if (declared.kind, declared.size) == (type.kind, type.size):
            return value
        if name in self._domain.buffers and is_wide_integer(type):
            return as_integer(self._m, value, 64)
        if declared.kind not in INTEGER_KINDS or type.kind not in INTEGER_KINDS:
            raise InputError(
                f"{self._spec.path}: '{name}' is {declared.spelling} in {self._spec.entry} "
                f"but {type.spelling} in {signature.name}"
            )
        if type.kind == "bool":
            return boolean(~equal(self._domain.names[name], 0))
        bits, wanted = 1 if declared.kind == "bool" else 8 * declared.size, 8 * type.size
        if wanted >= bits:
            return extend(self._m, scalar(self._m, value, bits), bits, wanted, declared.signed)
        narrow, head = (
            truncate(self._m, as_integer(self._m, value, bits), bits, wanted),
            fixed_site(signature.place),
        )
        if not isinstance(narrow, Int):
            return narrow
        return replace(narrow, site=head, wrap_sites=tuple(replace(x, site=head) for x in narrow.wrap_sites))

    def _number(self, value: Value, signature: Signature) -> Poly:
        type = signature.result
        if type.kind == "bool":
            return choose(branch_condition(self._m, truth(self._m, value), Use.RESULT), 1, 0)
        return used(
            self._m, as_integer(self._m, value, 8 * type.size), 8 * type.size, type.signed, Use.RESULT
        )

    def _truth(self, value: Value, signature: Signature) -> Formula:
        """A status, such as CUTLASS's `can_implement` returns, is success when it is zero."""
        if isinstance(value, Bool):
            return branch_condition(self._m, value, Use.RESULT)
        is_zero = equal(self._number(value, signature), 0)
        return is_zero if signature.result.kind == "enum" else ~is_zero

    def _reject_unless(self, accepts: Formula, signature: Signature, how: str) -> None:
        m = self._m
        if not m.path.proves(accepts):
            site = fixed_site(signature.place)
            m.log.rejections.append(Rejection(site, m.path.branch(~accepts), how, len(m.log.tests)))
            m.log.endings.append(m.state.fork(m.path.branch(~accepts)))
            m.state.path = m.path.branch(accepts)
        if accepts is FALSE:
            raise DeadEnd

    def _call_entry(self) -> None:
        spec, m, entry = self._spec, self._m, self._domain.entry
        value = self._call(self._domain.declared)
        if spec.rejects:
            accepts = ~self._holds(spec.rejects, value)[0]
        else:
            accepts = TRUE
            if entry.result.kind in ("bool", "enum"):
                accepts = self._truth(value, entry)
                if not m.path.proves(accepts):
                    accepts |= reports_a_path(self._domain, m, self._number(value, entry))
        self._reject_unless(accepts, entry, f"what {entry.name} returns")
        self.accepted = m.path
        m.log.endings.append(m.state.fork())
        for clause in spec.ensure:
            self._ensure(clause, value)
            self.accepted = m.path

    def _holds(self, expression: Expression, value: Value) -> tuple[Formula, Poly | None]:
        local = (
            {"result": self._number(value, self._domain.entry)}
            if "result" in names_in(expression.tree)
            else {}
        )
        return self._domain.translator(self._m.path, **local).condition(expression), local.get("result")

    def _ensure(self, clause: Expression, value: Value) -> None:
        goal, result = self._holds(clause, value)

        def explain(model: Model) -> Fault:
            returned = "" if result is None else f": the result is {model.value(result)}"
            return Fault(f"ensure '{clause.text}' fails{returned}", clause="ensure")

        self._m.oblige(Kind.ASSERTION, goal, explain, site=fixed_site(self._domain.entry.place))

    def _blame_guard(self, refusal: Rejection) -> None:
        def explain(model: Model) -> Fault:
            message = f"the guard accepts this size, yet the entry refuses it by {refusal.how}"
            return Fault(message, clause="guard", site=rejected_at(self._m.log.tests, refusal, model))

        _oblige_at(self._m, refusal.path, out_of_memory(self._m), explain, refusal.site)


def _oblige_at(m: Machine, path: PathCondition, goal: Formula, explain: Explain, site: Site) -> None:
    m.state.path = path
    with suppress(DeadEnd):
        m.oblige(Kind.ASSERTION, goal, explain, site=site)
