"""Checks for an index that may stay inside its object: past a struct's array, or past a row of an array."""

import re
from collections import defaultdict

from verifier.replay.native.ir_text import GLOBAL, InstructionText, ModuleText, operand
from verifier.replay.native.memory_checks import TRANSFER, access_of, address_of
from verifier.replay.native.side_values import private_variables
from verifier.replay.native.sites import Checker
from verifier.results import Kind

_ARRAY = re.compile(r"\[(\d+) x (.*)\]")


def check_subscripts(checker: Checker) -> None:
    held = _held_values(checker)
    for step in checker.function.body:
        type_, base, indices = address_of(step.text)
        is_pointer = len(indices) == 1
        array = _ARRAY.fullmatch(_row_at(checker, held, base, type_) if is_pointer else type_)
        if not array or not (is_pointer or (len(indices) == 2 and indices[0][1] == "0")):
            continue
        count, (index_type, index) = int(array[1]), indices[-1]
        if not count or (index.isdigit() and int(index) < count):
            continue
        if is_pointer:
            what, is_bound = "a row", False
        elif count > 1 and base in checker.definitions and checker.definitions[base].opcode == "load":
            what, is_bound = "an array behind a reference", True
        elif count > 1 and _is_member(checker, base, type_):
            what, is_bound = "a struct's array", True
        elif _is_row(checker, base, type_):
            what, is_bound = "a row", not _is_first_row(checker, base)
        else:
            continue
        number = checker.as_i64(step, index_type, index, True)
        outside = checker.value(step, f"icmp uge i64 {number}, {count}")
        # `&a[n]` is no fault, and an index from the first row or from a pointer may be meant to cross rows.
        certain = is_bound and _is_accessed(checker, step)
        message = f"element %d of {what}, which has {count}"
        checker.check(step, outside, Kind.OUT_OF_BOUNDS, message, number, certain=certain)


def member_array(module: ModuleText, text: str) -> str:
    """The type of the array whose address a `getelementptr` takes in a struct. One of 1 may be open-ended."""
    type_, _, indices = address_of(text)
    fields = module.fields(type_)
    array = _ARRAY.fullmatch(fields[int(indices[1][1])]) if fields and len(indices) == 2 else None
    return array[0] if array and int(array[1]) > 1 else ""


def _is_member(checker: Checker, base: str, array: str) -> bool:
    module = checker.module
    if base in checker.definitions:
        return member_array(module, checker.definitions[base].text) == array
    # A member of a global has its address folded into a constant.
    return any(_has_member(module, module.global_type(name), array) for name in re.findall(GLOBAL, base))


def _has_member(module: ModuleText, type_: str, array: str) -> bool:
    if outer := _ARRAY.fullmatch(type_):
        return _has_member(module, outer[2], array)
    return any(field == array or _has_member(module, field, array) for field in module.fields(type_))


def _is_row(checker: Checker, base: str, row: str) -> bool:
    module = checker.module
    if base not in checker.definitions:
        return any(_has_row(module, module.global_type(name), row) for name in re.findall(GLOBAL, base))
    type_, _, indices = address_of(checker.definitions[base].text)
    outer = _ARRAY.fullmatch(type_)
    return (len(indices), type_) == (1, row) or (len(indices) == 2 and outer is not None and outer[2] == row)


def _held_values(checker: Checker) -> dict[str, str]:
    """Map each load of a local that is assigned once to that value."""
    variables, stored = private_variables(checker), defaultdict(list)
    accesses = [(step, access) for step in checker.function.body if (access := access_of(step))]
    for _, access in accesses:
        if access.operation == "store" and access.pointer in variables:
            stored[variables[access.pointer]].append(access.value)
    return {
        step.result: values[0]
        for step, access in accesses
        if access.operation == "load" and len(values := stored[variables.get(access.pointer, "")]) == 1
    }


def _row_at(checker: Checker, held: dict[str, str], pointer: str, element: str) -> str:
    """The type of the row at whose first element a pointer is, if any."""
    for _ in held:
        if pointer not in held:
            break
        pointer = held[pointer]
    start = checker.definitions.get(pointer)
    row, base, indices = address_of(start.text if start else "")
    is_start = [index for _, index in indices] == ["0", "0"] and row.endswith(f" x {element}]")
    return row if is_start and _is_row(checker, base, row) and not _is_first_row(checker, base) else ""


def _has_row(module: ModuleText, type_: str, row: str) -> bool:
    if outer := _ARRAY.fullmatch(type_):
        return outer[2] == row or _has_row(module, outer[2], row)
    return any(_has_row(module, field, row) for field in module.fields(type_))


def _is_first_row(checker: Checker, base: str) -> bool:
    if base in checker.definitions:
        return address_of(checker.definitions[base].text)[2][-1][1] == "0"
    return base in checker.module.globals


def _is_accessed(checker: Checker, address: InstructionText) -> bool:
    body, inside = checker.function.body, {address.result}
    for step in body[next(number for number, each in enumerate(body) if each is address) :]:
        _, base, indices = address_of(step.text)
        callee, arguments = step.call()
        if base in inside and len(indices) == 2:
            inside.add(step.result)
        elif access := access_of(step):
            if access.pointer in inside:
                return True
        elif TRANSFER.match(callee):
            to, source, length = (operand(argument)[1] for argument in arguments[:3])
            if length.isdigit() and inside & {to, source}:  # as a struct is copied
                return True
    return False
