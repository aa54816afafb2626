"""Checks that a pointer which starts at a struct's array is used only inside that array.

The array's bounds travel beside the pointer, through variables and calls but not through other memory.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from verifier.replay.native.ir_text import LOCAL, InstructionText, operand
from verifier.replay.native.memory_checks import TRANSFER, access_of, address_of
from verifier.replay.native.side_values import (
    NOTHING,
    SideValues,
    can_carry,
    passing,
    private_variables,
    slots_definition,
)
from verifier.replay.native.sites import Checker
from verifier.replay.native.subscript_checks import member_array
from verifier.results import Kind

_NAME = "bounds"
_SIZE_SHIFT = 48  # The bounds are an address, with a size above it.
_LARGEST = 2 ** (64 - _SIZE_SHIFT) - 1

DEFINITIONS = slots_definition(_NAME)


def check_members(checkers: Sequence[Checker], follows_calls: bool) -> None:
    """Calls pass bounds in globals, which the threads of a GPU would share."""
    flows = {checker.function.name: _BoundsFlow(checker) for checker in checkers if can_carry(checker)}
    callers = defaultdict(list)
    for flow in flows.values():
        for callee in flow.calls if follows_calls else ():
            callers[callee].append(flow)
    followed = flows if follows_calls else {}
    pending = dict.fromkeys(flow for flow in flows.values() if flow.members)
    while pending:
        flow = pending.popitem()[0]
        gave_bounds = flow.returns_bounds
        pending |= dict.fromkeys(flow.find_carriers(followed))
        if flow.returns_bounds and not gave_bounds:
            pending |= dict.fromkeys(callers[flow.checker.function.name])
    for flow in flows.values():
        if flow.carriers:
            flow.add_checks(followed)


class _BoundsFlow:
    def __init__(self, checker: Checker) -> None:
        self.checker, self._body = checker, checker.function.body
        self.calls: dict[str, list[InstructionText]] = defaultdict(list)
        self.members: dict[str, int] = {}  # the address of each array, and its size
        for step in self._body:
            if array := member_array(checker.module, step.text):
                if (size := checker.module.size(array)) <= _LARGEST:
                    self.members[step.result] = size
            elif callee := step.call()[0]:
                self.calls[callee].append(step)
        self.carriers: set[str] = set()  # the values and variables that may have bounds
        self.returns_bounds = False
        self._parameters = [each.rpartition(" ")[2] for each in checker.function.parameters]
        self._private: dict[str, str] = {}

    def find_carriers(self, flows: dict[str, "_BoundsFlow"]) -> list["_BoundsFlow"]:
        """Return the callees that now get bounds in one more parameter."""
        self._private = self._private or private_variables(self.checker)
        carriers, reached = self.carriers, []
        carriers.update(self.members)
        for name in self.calls.keys() & flows.keys():
            carriers.update(
                step.result for step in self.calls[name] if flows[name].returns_bounds and step.result
            )
        count = 0
        while count < len(carriers):
            count = len(carriers)
            carriers.update(target for step in self._body if (target := self._receiver(step)))
        for name in self.calls.keys() & flows.keys():
            for step in self.calls[name]:
                for value, parameter in zip(_pointers(step), flows[name]._parameters, strict=False):
                    if value in carriers and parameter[0] == "%" and parameter not in flows[name].carriers:
                        flows[name].carriers.add(parameter)
                        reached.append(flows[name])
        returned = (step.text.removeprefix("ret ptr ") for step in self._body if step.opcode == "ret")
        self.returns_bounds = bool(flows) and not carriers.isdisjoint(returned)
        return reached

    def _receiver(self, step: InstructionText) -> str:
        """The value or the variable to which an instruction hands bounds, if any."""
        if access := access_of(step):
            variable = self._private.get(access.pointer, "")
            if access.operation == "load":
                return step.result if variable in self.carriers else ""
            return variable if access.value in self.carriers else ""
        if step.text.startswith(("phi ptr ", "bitcast ptr ")) or re.match(r"select i1 \S+ ptr ", step.text):
            sources = re.findall(LOCAL, step.text)
        else:
            sources = [address_of(step.text)[1]]
        is_carried = any(each in self.carriers and each not in self._private for each in sources)
        return step.result if is_carried else ""

    def add_checks(self, flows: dict[str, "_BoundsFlow"]) -> None:
        bounds, cells = SideValues(self.checker, _NAME), dict[str, str]()
        for number, parameter in enumerate(self._parameters):
            if parameter in self.carriers:
                bounds.set(parameter, bounds.receive(number))
        for step in self._body:
            callee = step.call()[0]
            if access := access_of(step):
                cell = cells.get(self._private.get(access.pointer, ""))
                if cell and access.operation == "load":
                    bounds.define(step, f"load i64, {cell}")
                elif cell:
                    step.before.append(f"store i64 {bounds.of(access.value)}, {cell}")
                elif not self._is_subscripted(access.pointer):
                    width = str(self.checker.module.stored_size(access.type))
                    self._check(step, bounds, access.pointer, width, access.operation != "load")
            elif transfer := TRANSFER.match(callee):
                self._check_transfer(step, bounds, transfer[1] == "set")
            elif callee in flows:
                for number, value in enumerate(_pointers(step)[: len(flows[callee]._parameters)]):
                    if flows[callee]._parameters[number] in flows[callee].carriers:
                        step.before += passing(_NAME, number, bounds.of(value))
                if step.result in self.carriers:
                    bounds.take_result(step)
            elif step.opcode == "ret" and self.returns_bounds:
                bounds.give_result(step, bounds.of(step.text.removeprefix("ret ptr ")))
            elif step.opcode == "alloca" and step.result in self.carriers:
                cells[step.result] = bounds.new_cell(step, NOTHING)
            elif step.result in self.carriers:
                self._derive(step, bounds)
        bounds.finish_phis()

    def _derive(self, step: InstructionText, bounds: SideValues) -> None:
        if step.result in self.members:
            start = self.checker.function.define(step.after, f"ptrtoint ptr {step.result} to i64")
            start = self.checker.function.define(step.after, f"and i64 {start}, {2**_SIZE_SHIFT - 1}")
            bounds.define(step, f"or i64 {start}, u0x{self.members[step.result] << _SIZE_SHIFT:x}")
        elif step.opcode == "phi":
            bounds.begin_phi(step)
        elif step.opcode == "select":
            bounds.choose(step)
        else:
            bounds.set(step.result, next(iter(bounds.within(step.text)), NOTHING))

    def _is_subscripted(self, pointer: str) -> bool:
        """Whether only subscripts lead from the array to a pointer. They have checks of their own."""
        while pointer not in self.members:
            step = self.checker.definitions.get(pointer)
            _, pointer, indices = address_of(step.text if step else "")
            if len(indices) != 2:
                return False
        return True

    def _check_transfer(self, step: InstructionText, bounds: SideValues, fills: bool) -> None:
        (_, to), (_, source), length = map(operand, step.call()[1][:3])
        # A copy constructor copies a run of members at once, from the address of the first.
        if length[1].isdigit() and to in self.members and source in self.members:
            return
        width = self.checker.as_i64(step, *length, signed=False)
        self._check(step, bounds, to, width, True)
        if not fills:
            self._check(step, bounds, source, width, False)

    def _check(
        self, step: InstructionText, bounds: SideValues, pointer: str, width: str, writes: bool
    ) -> None:
        if (packed := bounds.of(pointer)) == NOTHING:
            return

        def value(expression: str) -> str:
            return self.checker.value(step, expression)

        size = value(f"lshr i64 {packed}, {_SIZE_SHIFT}")
        distance = value(f"sub i64 {value(f'ptrtoint ptr {pointer} to i64')}, {packed}")
        offset = value(f"ashr i64 {value(f'shl i64 {distance}, {64 - _SIZE_SHIFT}')}, {64 - _SIZE_SHIFT}")
        past = value(f"icmp ugt i64 {offset}, {size}")
        too_wide = value(f"icmp ugt i64 {width}, {value(f'sub i64 {size}, {offset}')}")
        applies = value(f"and i1 {value(f'icmp ne i64 {size}, 0')}, {value(f'icmp ne i64 {width}, 0')}")
        failed = value(f"and i1 {applies}, {value(f'or i1 {past}, {too_wide}')}")
        message = f"a {'write' if writes else 'read'} of %u bytes at offset %d of a struct's array leaves it"
        self.checker.check(step, failed, Kind.OUT_OF_BOUNDS, message, width, offset)


def _pointers(call: InstructionText) -> list[str]:
    """The arguments of a call, with nothing in place of an object that it copies."""
    return [
        "" if re.search(r"\bby(?:val|ref)\(", each) else each.rpartition(" ")[2] for each in call.call()[1]
    ]
