"""C++ exceptions. One that nothing can catch rejects the size at once, unless statics may change."""

from __future__ import annotations

import re
import zlib
from functools import cache
from typing import NoReturn

from verifier.execute.constants import global_region
from verifier.execute.machine import DeadEnd, Frame, Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.models.classes import STANDARD_EXCEPTION, standard_type, with_bases
from verifier.execute.models.registry import Call, models
from verifier.frontend import is_bundled
from verifier.ir.model import Block, Caught, Symbol
from verifier.ir.types import IntType, PointerType
from verifier.trace.regions import Contents, Region
from verifier.trace.values import Pointer, Value

_POINTER, _SELECTOR = PointerType(), IntType(32, 4, 4)
_MOST_NESTED_HANDLERS = 8
EXCEPTIONS = "the exceptions"


def _global(m: Machine, name: str, *pointers: Pointer, size: int = 0) -> Pointer:
    if (False, name) not in m.objects.globals:

        @cache
        def initial() -> Contents:
            contents = Contents()
            for at, each in enumerate(pointers):
                contents.put(8 * at, 8, each)
            if size:
                contents.put(0, size, 0)
            return contents

        m.objects.globals[False, name] = Region(
            name, size or 8 * len(pointers), 8, initial=initial, serial=-1
        )
    return Pointer(m.objects.globals[False, name])


def _slot(m: Machine, number: int) -> Pointer:
    """Slot 0 holds the exception in flight, and the others those being handled, the latest first."""
    return Pointer(_global(m, EXCEPTIONS, size=8 * (_MOST_NESTED_HANDLERS + 1)).region, 8 * number)


def throw(m: Machine, exception: Value) -> NoReturn:
    """Leave the current path with the frame, which takes it to a landing pad or to its own caller."""
    frame: Frame | None = m.frame
    while frame and not (
        frame.unwind and _catches(frame.unwind) and not is_bundled(frame.function.place.file)
    ):
        frame = frame.parent
    accesses.store(m, _slot(m, 0), exception, _POINTER, 8)
    if frame is None and not m.has_left_traces():
        m.reject("a throw")
    m.frame.raised.append(m.state)
    raise DeadEnd


def resume(m: Machine, exception: Value) -> None:
    accesses.store(m, _slot(m, 0), exception, _POINTER, 8)
    m.frame.raised.append(m.state)


def _catches(block: Block) -> bool:
    callees = [each.args[0] for each in block.instructions if each.op == "call"]
    if any(isinstance(callee, Symbol) and "terminate" in callee.name for callee in callees):
        return False
    return any(isinstance(each.detail, Caught) and each.detail.symbols for each in block.instructions)


@models(r"__cxa_throw")
def _throw_object(call: Call) -> Value:
    call.m.memos.thrown_types[call.region(0)] = call.region(1).key
    throw(call.m, call.arguments[0])


@models(r"__cxa_(bad_cast|bad_typeid|throw_bad_array_new_length)|_ZN?K?St.*\d+__throw_.*", overrides=True)
def _throw_standard(call: Call) -> Value:
    m, found = call.m, re.search(r"(\d+)(__throw_.*)", call.symbol)
    name = found[2][: int(found[1])] if found else call.symbol
    exception = Region("an exception", 16, 16)
    m.state.memory[exception] = Contents(m.state.token)
    m.memos.thrown_types[exception] = standard_type(re.sub(r"^__(cxa_)?(throw_)?", "", name))
    accesses.store(m, Pointer(exception), _virtual_table(m), _POINTER, 8)
    throw(m, Pointer(exception))


@models(r"__cxa_rethrow")
def _rethrow(call: Call) -> Value:
    throw(call.m, accesses.load(call.m, _slot(call.m, 1), _POINTER, 8))


def _selector(type: str) -> int:
    return zlib.crc32(type.encode()) >> 1 | 1


def land(m: Machine, caught: tuple[str, ...]) -> Value:
    """What a landing pad gives: the exception, and which of its clauses matches first."""

    def match(exception: Pointer) -> int:
        types = dict(with_bases(m, m.memos.thrown_types[exception.region])) if any(caught) else {}
        chosen = next((each for each in caught if not each or each in types), None)
        if chosen and types[chosen]:
            m.give_up("a catch of a base that is not the exception's first")
        return 0 if chosen is None else _selector(chosen)

    exception = accesses.load(m, _slot(m, 0), _POINTER, 8)
    if any(each.region not in m.memos.thrown_types for each in pointers.targets(exception)):
        m.give_up("an exception that is not tracked")
    return exception, pointers.through(m, exception, match, _SELECTOR)


@models(r"llvm\.eh\.typeid\.for.*")
def _type_number(call: Call) -> Value:
    return _selector(call.region(0).key)


def _shift_handled(m: Machine, to: int, source: int) -> None:
    size = 8 * (_MOST_NESTED_HANDLERS - 1)
    accesses.write_bytes(m, _slot(m, to), size, 8, accesses.read_bytes(m, _slot(m, source), size, 8))


@models(r"__cxa_(begin_catch|get_exception_ptr)")
def _begin_catch(call: Call) -> Value:
    if "begin" in call.symbol:
        _shift_handled(call.m, 2, 1)
        accesses.store(call.m, _slot(call.m, 1), call.arguments[0], _POINTER, 8)
    return call.arguments[0]


@models(r"__cxa_end_catch")
def _end_catch(call: Call) -> Value:
    _shift_handled(call.m, 1, 2)
    return None


def _virtual_table(m: Machine) -> Pointer:
    symbols = ("_ZNSt9exceptionD1Ev", "_ZNSt9exceptionD0Ev", "_ZNKSt9exception4whatEv")
    functions = (Pointer(global_region(m, m.frame.module, each)) for each in symbols)
    return _global(m, "the virtual functions of a standard exception", *functions)


@models(rf"_ZN{STANDARD_EXCEPTION}[CD]\d.*")
def _construct(call: Call) -> Value:
    if not re.search(r"D\dEv$", call.symbol):
        accesses.store(call.m, call.arguments[0], _virtual_table(call.m), _POINTER, 8)
    return None


@models(rf"_ZNK{STANDARD_EXCEPTION}4whatEv")
def _what(call: Call) -> Value:
    call.m.caveats.assumptions["the text of a standard exception decides nothing"] = None
    return _global(call.m, "the text of an exception", size=1)
