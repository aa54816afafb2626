"""Checks for the use of a value that nothing wrote.

Each value has a mark, which harness/marks.cpp describes and also keeps for memory. A copy keeps the mark
byte by byte, arithmetic spreads it over the result, and only a use reports it, at the load that it came from.
"""

import re
from enum import IntEnum
from functools import reduce

from verifier.replay.native.ir_text import InstructionText, ModuleText, operand, split_list, split_type
from verifier.replay.native.memory_checks import TRANSFER, CheckedAccess, access_of, local_type, root_of
from verifier.replay.native.side_values import (
    NOTHING,
    SideValues,
    can_carry,
    passing,
    private_variables,
    slots_definition,
)
from verifier.replay.native.sites import Checker, is_driver
from verifier.results import Kind

_NAME = "marks"
_UNWRITTEN = -(2**63)  # a mark with no site yet
_MASK_BYTES = 32
_MASK = 2**_MASK_BYTES - 1

DEFINITIONS = f"""
{slots_definition(_NAME)}
@__guardproof_lane_mark = external global i64
declare void @__guardproof_use_mark(i64, i32, i32)
declare i64 @__guardproof_load_mark(ptr, i64, i32)
declare i64 @__guardproof_place_mark(i64, i64)
declare void @__guardproof_store_mark(ptr, i64, i64, i32)
declare void @__guardproof_copy_marks(ptr, i64, i64, i32)
declare void @__guardproof_fill_marks(ptr, i64, i64, i32)
declare void @__guardproof_begin_variable(ptr, i64)
declare void @__guardproof_lend(ptr)
define internal void @marks.use(i64 %mark, i32 %site, i32 %use) alwaysinline {{
  %is_marked = icmp ne i64 %mark, 0
  br i1 %is_marked, label %report, label %done
report:
  call void @__guardproof_use_mark(i64 %mark, i32 %site, i32 %use) cold
  br label %done
done:
  ret void
}}
define internal i64 @marks.placed(i64 %mark, i64 %site) alwaysinline {{
  %is_marked = icmp ne i64 %mark, 0
  br i1 %is_marked, label %place, label %done
place:
  %placed = call i64 @__guardproof_place_mark(i64 %mark, i64 %site) cold
  ret i64 %placed
done:
  ret i64 0
}}
define internal i64 @marks.spread(i64 %a, i64 %b) alwaysinline {{
  %a_flags = lshr i64 %a, 62
  %b_flags = lshr i64 %b, 62
  %is_first = icmp uge i64 %a_flags, %b_flags
  %mark = select i1 %is_first, i64 %a, i64 %b
  %result = and i64 %mark, {~_MASK}
  ret i64 %result
}}
define internal i64 @marks.if_whole(i64 %mark) alwaysinline {{
  %written = and i64 %mark, {_MASK}
  %is_whole = icmp eq i64 %written, 0
  %result = select i1 %is_whole, i64 %mark, i64 0
  ret i64 %result
}}
define internal i64 @marks.with_bytes(i64 %mark, i64 %written, i64 %all) alwaysinline {{
  %site = and i64 %mark, {~_MASK}
  %marked = or i64 %site, %written
  %is_written = icmp eq i64 %written, %all
  %is_plain = icmp eq i64 %mark, 0
  %is_clean = or i1 %is_written, %is_plain
  %result = select i1 %is_clean, i64 0, i64 %marked
  ret i64 %result
}}
define internal i64 @marks.part(i64 %mark, i64 %offset, i64 %all) alwaysinline {{
  %count = and i64 %offset, {_MASK_BYTES - 1}
  %moved = lshr i64 %mark, %count
  %written = and i64 %moved, %all
  %result = call i64 @marks.with_bytes(i64 %mark, i64 %written, i64 %all)
  ret i64 %result
}}
define internal i64 @marks.written(i64 %mark, i64 %all) alwaysinline {{
  %is_plain = icmp eq i64 %mark, 0
  %some = and i64 %mark, %all
  %result = select i1 %is_plain, i64 %all, i64 %some
  ret i64 %result
}}
define internal i64 @marks.with_part(i64 %whole, i64 %all, i64 %part, i64 %offset, i64 %its) alwaysinline {{
  %count = and i64 %offset, {_MASK_BYTES - 1}
  %old = call i64 @marks.written(i64 %whole, i64 %all)
  %new = call i64 @marks.written(i64 %part, i64 %its)
  %place = shl i64 %its, %count
  %elsewhere = xor i64 %place, -1
  %kept = and i64 %old, %elsewhere
  %moved = shl i64 %new, %count
  %written = or i64 %kept, %moved
  %mark = call i64 @marks.spread(i64 %part, i64 %whole)
  %result = call i64 @marks.with_bytes(i64 %mark, i64 %written, i64 %all)
  ret i64 %result
}}
"""

_COPIED = re.compile(r"\bby(?:val|ref)\((.*)")
_CAST = re.compile(r"(trunc|zext|sext) (?:[a-z]+ )*(i\d+) (\S+) to (i\d+)")
_PRODUCT = re.compile(r"mul (?:n[su]w )*(i\d+) ([^,]+), ([^,\s]+)")
_CHECKED_PRODUCT = re.compile(r"@llvm\.[su]mul\.with\.overflow\.i\d+")
_DIVISION = re.compile(r"[su](?:div|rem) ")
_BIT_OPERATIONS = ("and", "or", "xor", "shl", "lshr", "ashr", "shufflevector")
_ALLOCATION = re.compile(r"@(?:malloc|calloc|realloc|_Zn[wa]m.*|__guardproof_(?:try_)?allocate)$")
_KEEPS_MEMORY = re.compile(r"@(?:llvm\.(?!va_)|__ubsan_|free$|_Zd[la]|__guardproof_)")


class _CheckedUse(IntEnum):  # as in harness/marks.cpp
    BRANCH = 0
    ADDRESS = 1
    DIVISOR = 2
    LAUNCH = 3
    SIZE = 4
    RESULT = 5
    ATOMIC = 6


def check_unwritten(checker: Checker) -> None:
    if can_carry(checker):
        _Marking(checker).run()


def passing_from_memory(module: ModuleText, number: int, parameter: str, address: str) -> list[str]:
    """The lines that pass the mark of a kernel's argument, which lies at `address`."""
    size = module.stored_size(split_type(parameter)[0])
    mark = f"%mark{number}"
    first = (
        f"ptrtoint ptr {address} to i64"
        if _COPIED.search(parameter)
        else f"call i64 @__guardproof_load_mark(ptr {address}, i64 {size}, i32 0)"
    )
    return [f"{mark} = {first}", *passing(_NAME, number, mark)]


def _all(size: int) -> int:
    return int(2**size - 1)


class _Marking:
    def __init__(self, checker: Checker) -> None:
        self._checker, self._module, self._function = checker, checker.module, checker.function
        self._marks = SideValues(checker, _NAME)
        self._private = private_variables(checker)
        self._cells: dict[str, str] = {}
        self._on_stack: dict[str, int] = {}  # the variables that are marked in memory, with their sizes
        # The arguments of a variadic function lie where no check has stored them.
        self._reads_marks = "..." not in self._function.parameters and not checker.sites.allows(
            Kind.UNINITIALISED, checker.debug.field(self._function.subprogram, "name")
        )

    def run(self) -> None:
        self._receive_parameters()
        for step in self._function.body:
            step.before += (
                f"store i64 {_UNWRITTEN}, {self._cells[x]}" for x in step.declares if x in self._cells
            )
            if access := access_of(step):
                self._access(step, access)
            elif (call := step.call())[0]:
                self._call(step, *call)
            elif step.opcode == "alloca":
                self._variable(step)
            elif step.opcode == "ret":
                self._leave(step)
            elif step.opcode in ("br", "switch"):
                if not step.from_sanitizer:
                    self._use(step, split_list(step.text)[0], _CheckedUse.BRANCH)
            elif step.result:
                self._compute(step)
        self._marks.finish_phis()

    def _receive_parameters(self) -> None:
        lines = self._function.body[0].before
        for number, parameter in enumerate(self._function.parameters):
            name = parameter.rpartition(" ")[2]
            if name == "...":
                break
            given = self._marks.receive(number)
            if copied := _COPIED.search(parameter):  # Its slot holds the address of the original.
                size = self._on_stack[name] = self._module.size(split_type(copied[1])[0])
                lines.append(
                    f"call void @__guardproof_copy_marks(ptr {name}, i64 {given}, i64 {size}, i32 0)"
                )
            else:
                self._marks.set(name, given)

    def _variable(self, step: InstructionText) -> None:
        type_, *rest = split_list(step.text.removeprefix("alloca "))
        if step.result in self._private:
            self._cells[step.result] = self._marks.new_cell(step, str(_UNWRITTEN))
            if self._module.size(type_) <= _MASK_BYTES:  # An optimiser would delete what follows its use.
                step.after.append(f"store {type_} zeroinitializer, ptr {step.result}, align 1")
            return
        size = str(self._module.size(type_))
        if local_type(step):
            self._on_stack[step.result] = int(size)
        else:
            self._use(step, rest[0], _CheckedUse.SIZE)
            count = self._checker.as_i64(step, *operand(rest[0]), signed=False)
            size = self._checker.value(step, f"mul i64 {count}, {size}")
        step.after.append(f"call void @__guardproof_begin_variable(ptr {step.result}, i64 {size})")

    def _leave(self, step: InstructionText) -> None:
        if step.text != "ret void":
            self._marks.give_result(step, self._marks.of(step.text.rpartition(" ")[2]))
        step.before += (_filling(address, size) for address, size in self._on_stack.items())

    def _use(self, step: InstructionText, text: str, use: _CheckedUse) -> None:
        for mark in self._marks.within(text) if self._reads_marks else ():
            site = self._checker.line_site(step)
            step.before.append(f"call void @marks.use(i64 {mark}, i32 {site}, i32 {use})")

    def _access(self, step: InstructionText, access: CheckedAccess) -> None:
        if access.pointer in self._private:
            return self._access_private(step, access, self._cells[self._private[access.pointer]])
        self._use(step, access.pointer, _CheckedUse.ADDRESS)
        site, size = self._checker.line_site(step), self._module.stored_size(access.type)
        where = f"ptr {access.pointer}, i64 {size}"
        old = NOTHING
        if access.operation != "store" and self._reads_marks:
            old = self._checker.value(step, f"call i64 @__guardproof_load_mark({where}, i32 {site})")
            self._marks.set(step.result, old if access.is_plain else self._spread(step, [old]))
        if access.operation != "load":
            stored = self._stored_mark(step, access)
            if not access.is_plain and not step.text.startswith("atomicrmw xchg "):
                stored = self._spread(step, [old, stored])
                if old != NOTHING:
                    step.before.append(
                        f"call void @marks.use(i64 {old}, i32 {site}, i32 {_CheckedUse.ATOMIC})"
                    )
            step.before.append(f"call void @__guardproof_store_mark({where}, i64 {stored}, i32 {site})")
        return None

    def _access_private(self, step: InstructionText, access: CheckedAccess, cell: str) -> None:
        if access.operation == "store":
            step.before.append(f"store i64 {self._stored_mark(step, access)}, {cell}")
        elif self._reads_marks:
            mark = self._checker.value(step, f"load i64, {cell}")
            if site := self._checker.line_site(step):
                mark = self._helper(step, "placed", mark, site)
            self._marks.set(step.result, mark)

    def _stored_mark(self, step: InstructionText, access: CheckedAccess) -> str:
        """A bit-field is stored as `(word & others) | bits`, which leaves the whole word written."""
        definitions = self._checker.definitions
        merged = definitions.get(access.value)
        if (
            merged
            and (parts := re.fullmatch(r"or i\d+ (\S+), (\S+)", merged.text))
            and parts[1] in definitions
        ):
            kept = re.fullmatch(r"and i\d+ (\S+), -?\d+", definitions[parts[1]].text)
            word = access_of(definitions[kept[1]]) if kept and kept[1] in definitions else None
            if word and word.pointer == access.pointer:
                return self._marks.of(parts[2])
        return self._marks.of(access.value)

    def _call(self, step: InstructionText, callee: str, arguments: list[str]) -> None:
        values = [operand(argument) for argument in arguments]
        if callee[0] == "%" or callee in self._module.functions or callee in self._module.globals:
            self._call_checked(step, callee, arguments)
        elif transfer := TRANSFER.match(callee):
            self._transfer(step, transfer[1] == "set", values)
        elif callee.startswith("@__guardproof_shuffle"):
            self._use(step, arguments[1], _CheckedUse.ADDRESS)
            step.before.append(f"store i64 {self._marks.of(values[0][1])}, ptr @__guardproof_lane_mark")
            self._marks.define(step, "load i64, ptr @__guardproof_lane_mark")
        elif callee.startswith("@__guardproof_launch"):
            self._use(step, ", ".join(arguments), _CheckedUse.LAUNCH)
        elif _ALLOCATION.match(callee):
            self._use(step, ", ".join(arguments), _CheckedUse.SIZE)
        else:
            for argument in arguments if not _KEEPS_MEMORY.match(callee) else ():
                self._lend(step, argument)
            if step.result:
                mark = self._spread(step, self._marks.within(", ".join(arguments)))
                is_product = _CHECKED_PRODUCT.match(callee)
                self._marks.set(step.result, self._of_product(step, mark, values) if is_product else mark)

    def _call_checked(self, step: InstructionText, callee: str, arguments: list[str]) -> None:
        self._use(step, callee, _CheckedUse.ADDRESS)
        called = self._module.functions.get(callee)
        named = [each for each in called.parameters if each != "..."] if called else arguments
        for number, argument in enumerate(arguments[: len(named)]):
            value = argument.rpartition(" ")[2]
            if not _COPIED.search(argument):
                step.before += passing(_NAME, number, self._marks.of(value))
            elif value[0] == "%":
                step.before += passing(
                    _NAME, number, self._checker.value(step, f"ptrtoint ptr {value} to i64")
                )
        if step.result:
            self._marks.take_result(step)
            if callee[0] == "%" and is_driver(self._checker.file):
                lines, mark = self._marks.after(step), self._marks.of(step.result)
                whole = self._function.define(lines, f"call i64 @marks.if_whole(i64 {mark})")
                lines.append(f"call void @marks.use(i64 {whole}, i32 0, i32 {_CheckedUse.RESULT})")

    def _transfer(self, step: InstructionText, fills: bool, values: list[tuple[str, str]]) -> None:
        (_, to), (_, source), length = values[:3]
        self._use(step, to if fills else f"{to}, {source}", _CheckedUse.ADDRESS)
        self._use(step, length[1], _CheckedUse.SIZE)
        size, site = self._checker.as_i64(step, *length, signed=False), self._checker.line_site(step)
        if fills:
            step.before.append(_filling(to, size, self._marks.of(source), site))
        elif not self._reads_marks:
            step.before.append(_filling(to, size))
        else:
            source = self._checker.value(step, f"ptrtoint ptr {source} to i64")
            step.before.append(
                f"call void @__guardproof_copy_marks(ptr {to}, i64 {source}, i64 {size}, i32 {site})"
            )

    def _lend(self, step: InstructionText, argument: str) -> None:
        """Code without checks may write through a pointer."""
        pointer = argument.rpartition(" ")[2]
        if not argument.startswith("ptr ") or pointer[0] != "%":
            return
        root = root_of(self._checker, pointer)[0]
        if root in self._on_stack:
            step.before.append(_filling(root, self._on_stack[root]))
            return
        if known := re.search(r"dereferenceable\((\d+)\)", argument):
            step.before.append(_filling(pointer, known[1]))
        step.before.append(f"call void @__guardproof_lend(ptr {pointer})")

    def _compute(self, step: InstructionText) -> None:
        opcode, marks = step.opcode, self._marks.within(step.text)
        if opcode == "phi":
            return self._marks.begin_phi(step)
        if not marks:
            return None
        if _DIVISION.match(step.text):
            self._use(step, split_list(step.text)[1], _CheckedUse.DIVISOR)
        if opcode == "select" and re.match(r"select (?:[a-z]+ )*i1 ", step.text):
            self._marks.choose(step)
            for condition in self._marks.within(split_list(step.text)[0]):
                chosen = self._marks.of(step.result)
                self._marks.define(step, f"call i64 @marks.spread(i64 {condition}, i64 {chosen})")
        else:
            self._marks.set(step.result, self._computed_mark(step, marks))
        return None

    def _computed_mark(self, step: InstructionText, marks: list[str]) -> str:
        opcode = step.opcode
        if opcode in ("bitcast", "freeze", "ptrtoint", "inttoptr"):
            return marks[0]
        if cast := _CAST.fullmatch(step.text):
            source, target = (min(self._module.stored_size(cast[side]), _MASK_BYTES) for side in (2, 4))
            if opcode == "trunc":
                return self._helper(step, "part", marks[0], 0, _all(target))
            # A word that is written in part may only be on its way through a shuffle.
            widened = self._helper(step, "with_part", 0, _all(target), marks[0], 0, _all(source))
            whole = self._helper(step, "if_whole", marks[0])
            is_whole = self._checker.value(step, f"icmp ne i64 {whole}, 0")
            return self._checker.value(step, f"select i1 {is_whole}, i64 {whole}, i64 {widened}")
        if opcode in ("extractvalue", "extractelement", "insertvalue", "insertelement"):
            return self._member_mark(step)
        if product := _PRODUCT.match(step.text):
            factors = [(product[1], product[2]), (product[1], product[3])]
            return self._of_product(step, self._spread(step, marks), factors)
        if opcode in _BIT_OPERATIONS or (opcode != "getelementptr" and re.search(r"<\d+ x ", step.text)):
            # These often take the written part of a word or a vector.
            marks = [self._helper(step, "if_whole", mark) for mark in marks]
        return self._spread(step, marks)

    def _of_product(self, step: InstructionText, mark: str, factors: list[tuple[str, str]]) -> str:
        """No mark if a written factor is 0, since the other then makes no difference."""
        for type_, factor in factors if mark != NOTHING else ():
            is_zero = self._checker.value(step, f"icmp eq {type_} {factor}, 0")
            is_written = self._checker.value(step, f"icmp eq i64 {self._marks.of(factor)}, 0")
            clears = self._checker.value(step, f"and i1 {is_zero}, {is_written}")
            mark = self._checker.value(step, f"select i1 {clears}, i64 0, i64 {mark}")
        return mark

    def _member_mark(self, step: InstructionText) -> str:
        first, *rest = split_list(step.text.partition(" ")[2])
        type_, whole = operand(first)
        inserts = step.opcode.startswith("insert")
        part = self._marks.of(operand(rest.pop(0))[1]) if inserts else NOTHING
        size, mark = self._module.size(type_), self._marks.of(whole)
        if size > _MASK_BYTES:  # It is marked only where none of it was written.
            return NOTHING if inserts else mark
        if step.opcode.endswith("element"):
            width = self._module.member(type_, [0])[1]
            index = self._checker.as_i64(step, *operand(rest[0]), signed=False)
            offset = self._checker.value(step, f"mul i64 {index}, {width}")
        else:
            start, width = self._module.member(type_, map(int, rest))
            offset = str(start)
        if inserts:
            return self._helper(step, "with_part", mark, _all(size), part, offset, _all(width))
        return self._helper(step, "part", mark, offset, _all(width))

    def _spread(self, step: InstructionText, marks: list[str]) -> str:
        marks = [mark for mark in marks if mark != NOTHING]
        if len(marks) < 2:
            return self._checker.value(step, f"and i64 {marks[0]}, {~_MASK}") if marks else NOTHING
        return reduce(lambda a, b: self._helper(step, "spread", a, b), marks)

    def _helper(self, step: InstructionText, name: str, *arguments: str | int) -> str:
        listed = ", ".join(f"i64 {argument}" for argument in arguments)
        return self._checker.value(step, f"call i64 @marks.{name}({listed})")


def _filling(address: str, size: str | int, mark: str = NOTHING, site: int = 0) -> str:
    return f"call void @__guardproof_fill_marks(ptr {address}, i64 {size}, i64 {mark}, i32 {site})"
