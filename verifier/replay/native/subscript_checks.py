"""Checks for an index past an array that is a member of a struct, which may stay inside the object."""

import re

from verifier.replay.native.ir_text import GLOBAL, LOCAL, Instruction, Module, operand, split_list
from verifier.replay.native.memory_checks import ACCESS, ADDRESS
from verifier.replay.native.sites import Checker
from verifier.results import Kind

_ARRAY = re.compile(r"\[(\d+) x (.*)\]")


def check_subscripts(checker: Checker) -> None:
    for step in checker.function.body:
        type_, base, indices = _address(step.text)
        array = _ARRAY.fullmatch(type_)
        if not array or int(array[1]) <= 1 or len(indices) != 2 or indices[0][1] != "0":
            continue
        index_type, index = indices[1]
        if (index.isdigit() and int(index) < int(array[1])) or not _is_member(checker, base, type_):
            continue
        number = checker.as_i64(step, index_type, index, True)
        outside = checker.value(step, f"icmp uge i64 {number}, {array[1]}")
        message = f"element %d of a struct's array, which has {array[1]}"
        # `&a[n]` is no fault, and what becomes of a pointer that leaves the expression is not followed.
        checker.check(step, outside, Kind.OUT_OF_BOUNDS, message, number, certain=_is_accessed(checker, step))


def _address(text: str) -> tuple[str, str, list[tuple[str, str]]]:
    """The type, the base and the indices of a `getelementptr`."""
    if not (address := ADDRESS.match(text)):
        return "", "", []
    type_, base, *indices = split_list(text[address.end() :])
    return type_, operand(base)[1], [operand(index) for index in indices]


def _fields(module: Module, type_: str) -> list[str]:
    body = module.types.get(type_, type_)
    return split_list(body.partition("{")[2]) if body.startswith(("{", "<{")) else []


def _is_member(checker: Checker, base: str, array: str) -> bool:
    module = checker.module
    if base in checker.definitions:
        type_, _, indices = _address(checker.definitions[base].text)
        fields = _fields(module, type_)
        return bool(fields) and len(indices) == 2 and fields[int(indices[1][1])] == array
    # A member of a global has its address folded into a constant.
    return any(_has_member(module, module.global_type(name), array) for name in re.findall(GLOBAL, base))


def _has_member(module: Module, type_: str, array: str) -> bool:
    if outer := _ARRAY.fullmatch(type_):
        return _has_member(module, outer[2], array)
    return any(field == array or _has_member(module, field, array) for field in _fields(module, type_))


def _is_accessed(checker: Checker, address: Instruction) -> bool:
    body, inside = checker.function.body, {address.result}
    for step in body[next(number for number, each in enumerate(body) if each is address) :]:
        _, base, indices = _address(step.text)
        if base in inside and len(indices) == 2:
            inside.add(step.result)
        elif access := ACCESS.match(step.text):
            pointer = split_list(step.text[access.end() :])[access[1] in ("load", "store")]
            if inside.intersection(re.findall(LOCAL, pointer)):
                return True
    return False
