"""Carries an i64 beside each value of a function: through its variables, its phis and its calls.

0 stands for nothing, and a value that can only have 0 costs no instruction.
"""

import re
from collections import Counter

from verifier.replay.native.ir_text import LOCAL, InstructionText, split_list, split_type
from verifier.replay.native.memory_checks import access_of, local_type
from verifier.replay.native.sites import Checker

NOTHING = "0"

_SLOTS = 64  # for arguments; one more holds the result
_ALIAS = re.compile(rf"bitcast ptr ({LOCAL}) to ptr")


def slots_definition(name: str) -> str:
    return f"@{name}.slots = internal global [{_SLOTS + 1} x i64] zeroinitializer"


def slot(name: str, number: int = _SLOTS) -> str:
    return f"ptr getelementptr (i64, ptr @{name}.slots, i64 {number})"


def passing(name: str, number: int, side: str) -> list[str]:
    """The lines that pass one argument's side value. The callee clears each slot that it reads."""
    return [f"store i64 {side}, {slot(name, number)}"] if number < _SLOTS and side != NOTHING else []


def private_variables(checker: Checker) -> dict[str, str]:
    """Map each address of a local that is only loaded and stored whole to its `alloca`."""
    body, types = checker.function.body, dict[str, str]()
    owners: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for step in body:
        uses.update(re.findall(LOCAL, step.text))
        if type_ := local_type(step):
            owners[step.result], types[step.result] = step.result, type_
        elif (alias := _ALIAS.fullmatch(step.text)) and alias[1] in owners:
            owners[step.result] = owners[alias[1]]
            uses[alias[1]] -= 1
        elif (access := access_of(step)) and access.is_plain and access.pointer in owners:
            uses[access.pointer] -= access.type == types[owners[access.pointer]]
    escaped = {owner for address, owner in owners.items() if uses[address]}
    return {address: owner for address, owner in owners.items() if owner not in escaped}


def can_carry(checker: Checker) -> bool:
    """Nothing may follow a call that must be a tail call."""
    return not any(step.text.startswith("musttail ") for step in checker.function.body)


class SideValues:
    def __init__(self, checker: Checker, name: str) -> None:
        self._function, self._name = checker.function, name
        self._sides: dict[str, str] = {}
        self._phis: list[InstructionText] = []
        self._labels = {f"%{step.opcode[:-1]}": step for step in self._function.body if step.is_label}

    def of(self, value: str) -> str:
        return self._sides.get(value, NOTHING)

    def within(self, text: str) -> list[str]:
        """The side values of all that some text mentions."""
        return list(
            dict.fromkeys(self._sides[name] for name in re.findall(LOCAL, text) if name in self._sides)
        )

    def set(self, value: str, side: str) -> None:
        if side != NOTHING:
            self._sides[value] = side

    def after(self, step: InstructionText) -> list[str]:
        """The lines that run when an instruction has given its result."""
        resumed = re.search(rf" to label ({LOCAL}) unwind ", step.text) if step.opcode == "invoke" else None
        return self._labels[resumed[1]].after if resumed else step.after

    def define(self, step: InstructionText, expression: str) -> None:
        self.set(step.result, self._function.define(self.after(step), expression))

    def new_cell(self, variable: InstructionText, first: str) -> str:
        cell = self._function.define(variable.after, "alloca i64")
        variable.after.append(f"store i64 {first}, ptr {cell}")
        return f"ptr {cell}"

    def choose(self, step: InstructionText) -> None:
        """For a `select` on one condition."""
        condition, *arms = split_list(re.sub(r"^select (?:[a-z]+ )*?(?=i1 )", "", step.text))
        first, second = (self.of(split_type(arm)[1].strip()) for arm in arms)
        if not first == second == NOTHING:
            self.define(step, f"select {condition}, i64 {first}, i64 {second}")

    def receive(self, number: int) -> str:
        if number >= _SLOTS:
            return NOTHING
        lines = self._function.body[0].before
        side = self._function.define(lines, f"load i64, {slot(self._name, number)}")
        lines.append(f"store i64 0, {slot(self._name, number)}")
        return side

    def give_result(self, step: InstructionText, side: str) -> None:
        step.before.append(f"store i64 {side}, {slot(self._name)}")

    def take_result(self, call: InstructionText) -> None:
        call.before.append(f"store i64 0, {slot(self._name)}")
        self.define(call, f"load i64, {slot(self._name)}")

    def begin_phi(self, step: InstructionText) -> None:
        self.set(step.result, self._function.define([], ""))
        self._phis.append(step)

    def finish_phis(self) -> None:
        """A phi may name a value that comes later in the text."""
        for step in self._phis:
            pairs = [split_list(arm[1:]) for arm in split_list(step.text[self._first_arm(step) :])]
            arms = ", ".join(f"[ {self.of(value)}, {block} ]" for value, block in pairs)
            step.after.insert(0, f"{self.of(step.result)} = phi i64 {arms}")

    @staticmethod
    def _first_arm(phi: InstructionText) -> int:
        return phi.text.index(" [ ") + 1
