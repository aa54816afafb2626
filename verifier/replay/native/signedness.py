"""Recovers what IR drops: whether an integer is meant as signed where it is made and where it is used."""

import re
from collections import defaultdict
from collections.abc import Iterator

from verifier.replay.native.debug_info import DebugInfo
from verifier.replay.native.ir_text import LOCAL, FunctionText, InstructionText, ModuleText, operand

_SIGNED_OPERATION = re.compile(
    r"(?:sdiv|srem|ashr|sext|sitofp|icmp s\w\w|call .* @llvm\.s\w+\.with\.overflow)\b"
)
_UNSIGNED_OPERATION = re.compile(
    r"(?:udiv|urem|lshr|zext|uitofp|icmp u\w\w|call .* @llvm\.u\w+\.with\.overflow)\b"
)
_STORE = re.compile(rf"store i\d+ ({LOCAL}), ptr ({LOCAL})")


class Signs:
    """Signs within one function: True for signed, False for unsigned, None where nothing tells."""

    def __init__(self, module: ModuleText, function: FunctionText) -> None:
        self._module, self._function = module, function
        self._debug = DebugInfo(module.metadata)
        self._definitions = {step.result: step for step in function.body if step.result}
        self._uses: dict[str, list[tuple[InstructionText, bool]]] = defaultdict(list)
        for step in function.body:
            for value, signed in self._read_by(step):
                if signed is not None:
                    self._uses[value].append((step, signed))

    def uses(self, value: str) -> list[tuple[InstructionText, bool]]:
        """Return the instructions that read `value` with a known sign, and that sign."""
        return self._uses.get(value, [])

    def made_as(self, value: str) -> bool | None:
        step = self._definitions.get(value)
        if step is None or step.opcode in ("zext", "icmp"):
            return None
        if step.opcode == "load":
            return _variable_sign(self._debug, self._function, re.findall(LOCAL, step.text)[-1:])
        if step.opcode == "extractvalue" and step.text.endswith(", 0"):
            whole = self._definitions.get(re.findall(LOCAL, step.text)[-1])
            return _operation_sign(whole) if whole else None
        callee = step.call()[0]
        if callee in self._module.functions:
            return self._debug.result_is_signed(self._module.functions[callee].subprogram)
        return False if callee == "@__guardproof_index" else _operation_sign(step)

    def _read_by(self, step: InstructionText) -> Iterator[tuple[str, bool | None]]:
        if step.from_sanitizer and ".with.overflow" not in step.text:
            return
        callee, arguments = step.call()
        if store := _STORE.match(step.text):
            yield store[1], _variable_sign(self._debug, self._function, [store[2]])
        elif step.opcode == "ret":
            yield step.text.split()[-1], self._debug.result_is_signed(self._function.subprogram)
        elif callee in self._module.functions:
            signs = self._parameter_signs(self._module.functions[callee])
            yield from zip((operand(argument)[1] for argument in arguments), signs, strict=False)
        elif step.opcode in ("ashr", "lshr"):
            yield step.text.partition(",")[0].split()[-1], _operation_sign(step)
        else:
            yield from ((value, _operation_sign(step)) for value in re.findall(LOCAL, step.text))

    def _parameter_signs(self, callee: FunctionText) -> list[bool | None]:
        # Unoptimised code stores each parameter in its variable.
        stores = (_STORE.match(step.text) for step in callee.body if not step.location)
        addresses = {store[1]: [store[2]] for store in stores if store}
        names = (parameter.split()[-1] for parameter in callee.parameters)
        return [_variable_sign(self._debug, callee, addresses.get(name, [])) for name in names]


def _operation_sign(step: InstructionText) -> bool | None:
    return (
        True
        if _SIGNED_OPERATION.match(step.text)
        else False
        if _UNSIGNED_OPERATION.match(step.text)
        else None
    )


def _variable_sign(debug: DebugInfo, function: FunctionText, address: list[str]) -> bool | None:
    return debug.variable_is_signed(function.variables.get(address[0], "")) if address else None
