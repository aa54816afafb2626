"""Rounds the user's device code as a GPU's compiler does.

It fuses a sum with a product that reaches it through variables and calls, so the factors travel beside the
product. Under fast-math it multiplies by a reciprocal in place of dividing.
"""

import re
from collections.abc import Sequence

from verifier.ir.float_mode import FloatMode
from verifier.replay.native.ir_text import InstructionText, operand
from verifier.replay.native.memory_checks import access_of, local_type
from verifier.replay.native.side_values import (
    NOTHING,
    SideValues,
    can_carry,
    passing,
    private_variables,
    slots_definition,
)
from verifier.replay.native.sites import Checker, is_users

_NAMES = ("first_factor", "second_factor")  # as the bits of a double
_FLOATS = ("float", "double")
_OPERATION = re.compile(r"(fmul|fadd|fsub|fdiv) (?:[a-z]+ )*?(float|double) (\S+), (\S+)")
_CHOICE = re.compile(r"(phi|select) (?:[a-z]+ )*?(?:i1 \S+ )?(?:float|double) ")

DEFINITIONS = "\n".join(map(slots_definition, _NAMES))


def round_floats(checkers: Sequence[tuple[Checker, FloatMode]], follows_calls: bool) -> None:
    """Calls pass factors in globals, which the threads of a GPU would share."""
    own = [(checker, mode) for checker, mode in checkers if is_users(checker.file)]
    fusing = {checker.function.name: checker for checker, mode in own if mode.fuses and can_carry(checker)}
    for checker in fusing.values():
        _Fusing(checker, set(fusing) if follows_calls else set()).run()
    for checker, mode in own:
        for step in checker.function.body if mode.estimates_quotients else ():
            if (operation := _OPERATION.fullmatch(step.text)) and operation.groups()[:2] == ("fdiv", "float"):
                reciprocal = checker.value(step, f"fdiv float 1.0, {operation[4]}")
                step.text = f"fmul float {operation[3]}, {reciprocal}"


class _Fusing:
    def __init__(self, checker: Checker, followed: set[str]) -> None:
        self._checker, self._followed = checker, followed
        self._factors = [SideValues(checker, name) for name in _NAMES]

    def run(self) -> None:
        function, private = self._checker.function, private_variables(self._checker)
        is_followed = function.name in self._followed
        cells: dict[str, list[str]] = {}
        for number, (type_, name) in enumerate(map(operand, function.parameters)):
            for factor in self._factors if is_followed and type_ in _FLOATS else ():
                factor.set(name, factor.receive(number))
        for step in function.body:
            if step.result in private and local_type(step) in _FLOATS:
                cells[step.result] = [factor.new_cell(step, NOTHING) for factor in self._factors]
            elif access := access_of(step):
                its_cells = cells.get(private.get(access.pointer, ""), ())
                for factor, cell in zip(self._factors, its_cells, strict=False):
                    if access.operation == "load":
                        factor.define(step, f"load i64, {cell}")
                    else:
                        step.before.append(f"store i64 {factor.of(access.value)}, {cell}")
            elif operation := _OPERATION.fullmatch(step.text):
                self._operate(step, *operation.groups())
            elif choice := _CHOICE.match(step.text):
                for factor in self._factors:
                    (factor.begin_phi if choice[1] == "phi" else factor.choose)(step)
            elif is_followed and step.text.startswith(("ret float ", "ret double ")):
                for factor in self._factors:
                    factor.give_result(step, factor.of(step.text.rpartition(" ")[2]))
            elif (call := step.call())[0] in self._followed:
                self._call(step, *call)
        for factor in self._factors:
            factor.finish_phis()

    def _call(self, step: InstructionText, callee: str, arguments: list[str]) -> None:
        called = self._checker.module.functions[callee]
        returns_float = called.header.partition(f" {callee}(")[0].endswith((" float", " double"))
        for name, factor in zip(_NAMES, self._factors, strict=True):
            for number, (argument, parameter) in enumerate(zip(arguments, called.parameters, strict=False)):
                if parameter != "...":
                    step.before += passing(name, number, factor.of(argument.rpartition(" ")[2]))
            if returns_float:
                factor.take_result(step)

    def _operate(self, step: InstructionText, operation: str, type_: str, a: str, b: str) -> None:
        def value(expression: str) -> str:
            return self._checker.value(step, expression)

        if operation == "fmul":
            for factor, each in zip(self._factors, (a, b), strict=True):
                wide = value(f"fpext float {each} to double") if type_ == "float" else each
                factor.set(step.result, value(f"bitcast double {wide} to i64"))
        elif operation != "fdiv":
            fma = f"@llvm.fma.f{32 if type_ == 'float' else 64}"
            # Where both sides are products, the first is fused.
            for product, other, is_second in ((b, a, True), (a, b, False)):
                bits = [factor.of(product) for factor in self._factors]
                if NOTHING in bits:
                    continue
                terms = [value(f"bitcast i64 {each} to double") for each in bits]
                terms = (
                    [value(f"fptrunc double {each} to float") for each in terms]
                    if type_ == "float"
                    else terms
                )
                terms.append(other)
                if operation == "fsub":
                    negated = 0 if is_second else 2
                    terms[negated] = value(f"fneg {type_} {terms[negated]}")
                declaration = f"declare {type_} {fma}({type_}, {type_}, {type_})"
                self._checker.module.declarations.setdefault(fma, declaration)
                fused = value(f"call {type_} {fma}({', '.join(f'{type_} {each}' for each in terms)})")
                is_product = value(f"icmp ne i64 {bits[0]}, 0")
                step.text = f"select i1 {is_product}, {type_} {fused}, {type_} {value(step.text)}"
