"""Reads the text of one function into a draft."""

import re
from collections.abc import Callable

from verifier.ir.draft import Draft
from verifier.ir.model import (
    AggregateConstant,
    Argument,
    Assembly,
    Block,
    CallInfo,
    Caught,
    Instruction,
    InstructionDetail,
    IntConstant,
    Operand,
    Phi,
    Slot,
    Symbol,
    Undefined,
    Zero,
)
from verifier.ir.syntax import NAME, UNREADABLE, VOID, Reader, TypeTable, address_steps, unescape
from verifier.ir.types import ArrayType, StructType, Type, VectorType, has_array

_CONTINUATION = re.compile(r"\n(?: {4,}(?![ #])|  (?=\]))")
_DECLARE = re.compile(rf"    #dbg_declare\(ptr [^%,]*(%{NAME}), !(\d+)")
_LABEL = re.compile(rf"({NAME}):")
_LOCATION = re.compile(r", !dbg !(\d+)")

_CASTS = ("trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp")
_REINTERPRETING_CASTS = ("ptrtoint", "inttoptr", "bitcast", "addrspacecast")
_FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl"), "nsw"),
    **dict.fromkeys(("sdiv", "udiv", "srem", "urem"), "exact"),
    **dict.fromkeys(("lshr", "ashr", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "frem"), ""),
}
_IGNORED_CALLS = ("llvm.dbg.", "llvm.lifetime.", "llvm.experimental.noalias.", "llvm.invariant.")
_IDENTITY_CALLS = ("llvm.expect.", "llvm.threadlocal.address.", "llvm.launder.invariant.group.")


def read_function(scope: TypeTable, text: str, first_location: int) -> Draft:
    """`text` runs from `define` to the last instruction. Locations count from `first_location`."""
    header, *lines = _CONTINUATION.sub(" ", text).split("\n")
    reader = _FunctionReader(scope, header, first_location)
    for line in lines:
        if line.startswith("    "):
            reader.debug_record(line)
        elif line.startswith(" "):
            reader.instruction(line)
        elif label := _LABEL.match(line):
            reader.enter(f"%{label[1]}")
    return reader.draft


class _FunctionReader(Reader):
    def __init__(self, scope: TypeTable, header: str, first_location: int) -> None:
        super().__init__(scope, header)
        self._first_location = first_location
        self._registers: dict[str, int] = {}
        self._blocks: dict[str, Block] = {}
        self._result = self._location = -1
        self._is_check = False
        self.skip_to_type()
        self.draft = Draft([], self.type())
        self.position += 2
        while not self.accept(")") and not self.accept("..."):
            type, attributes = self.type(), self.attributes()
            by_value = attributes.get("byval", attributes.get("byref"))
            self.draft.arguments.append(
                Argument(type, by_value, "sret" in attributes, attributes.get("align", 1))
            )
            self._register(self.take())
            self.accept(",")
        # An entry block without a label takes the number after those of the arguments.
        self._block = self._named_block(f"%{sum(name[1:].isdigit() for name in self._registers)}")
        self.draft.blocks.append(self._block)

    def enter(self, label: str) -> None:
        if not self._block.instructions:
            self.draft.blocks.pop()
        self._block = self._named_block(label)
        self.draft.blocks.append(self._block)

    def debug_record(self, line: str) -> None:
        if match := _DECLARE.match(line):
            address = self._register(match[1])
            self.draft.declared[address] = int(match[2])
            if self._block is not self.draft.blocks[0] and (type := self.draft.locals.get(address)):
                store = Instruction("store", -1, type, (Undefined(type), address), 1, self._location)
                self._block.instructions.append(store)
                self.draft.resets.add(store)

    def instruction(self, line: str) -> None:
        self._result = self._location = -1
        self._is_check = False
        cut = line.find(", !", line.rfind('"') + 1)
        if cut >= 0:
            if location := _LOCATION.match(line, cut):
                self._location = self._first_location + int(location[1])
            self._is_check = line.find("!nosanitize", cut) >= 0
            line = line[:cut]
        self.start(line)
        if self.peek()[0] == "%":
            self._result = self._register(self.take())
            self.position += 1
        op = self.take()
        try:
            _READERS[op](self, op)
        except UNREADABLE:
            self._unsupported(op)

    def _unsupported(self, op: str) -> None:
        """Keep the operands, so that no local that it accesses is taken for a register."""
        used = [self._registers[token] for token in self.tokens if token in self._registers]
        args = tuple(register for register in used if register != self._result)
        self._emit("unsupported", VOID, args, f"the instruction '{op}'")
        if op in ("br", "switch", "invoke", "ret", "resume", "indirectbr", "callbr"):
            self._result, self._block.targets = -1, []
            self._emit("unreachable", VOID, ())

    def _register(self, name: str) -> int:
        number = self._registers.get(name)
        if number is None:
            number = self._registers[name] = self.draft.new_register()
        return number

    def _named_block(self, name: str) -> Block:
        if name not in self._blocks:
            self._blocks[name] = Block(name[1:])
        return self._blocks[name]

    def _label(self) -> Block:
        self.expect("label")
        return self._named_block(self.take())

    def _emit(self, op: str, type: Type, args: tuple[Operand, ...], detail: InstructionDetail = None) -> None:
        instruction = Instruction(op, self._result, type, args, detail, self._location)
        self._block.instructions.append(instruction)
        if self._is_check:
            self.draft.checks.add(instruction)

    def _value(self, type: Type) -> Operand:
        token = self.tokens[self.position]
        if token[0] == "%":
            self.position += 1
            return self._register(token)
        if token in ("inttoptr", "ptrtoint"):
            return self._constant_cast(type)
        return self.constant(type)

    def _constant_cast(self, type: Type) -> Operand:
        """A constant such as `(void*)1` becomes an instruction."""
        op = self.take()
        self.expect("(")
        source = self.type()
        value, result = self._value(source), self.draft.new_register()
        self.expect("to")
        self.type()
        self.expect(")")
        self._block.instructions.append(Instruction(op, result, type, (value,), source, self._location))
        return result

    def _typed_values(self) -> tuple[list[Type], list[Operand]]:
        types, values = [], []
        while True:
            types.append(self.type())
            values.append(self._value(types[-1]))
            if not self.accept(",") or self.peek() == "align" or self.peek().isdigit():
                return types, values

    def _alignment(self, type: Type) -> int:
        return int(self.tokens[-2]) if self.tokens[-3] == "align" else type.align

    def binary(self, op: str) -> None:
        flags, type = self.skip_to_type(), self.type()
        left = self._value(type)
        self.expect(",")
        self._emit(op, type, (left, self._value(type)), _FLAGS[op] in flags if _FLAGS[op] else None)

    def comparison(self, op: str) -> None:
        predicate, type = self.skip_to_type()[-1], self.type()
        left = self._value(type)
        self.expect(",")
        result: Type = self.scope.bool
        if isinstance(type, VectorType):
            result = self.scope.layout.vector(result, type.count)
        self._emit(op, result, (left, self._value(type)), predicate)

    def cast(self, op: str) -> None:
        self.skip_to_type()
        source = self.type()
        value = self._value(source)
        if op == "addrspacecast":
            self.draft.copies[self._result] = value
        else:
            self.expect("to")
            self._emit(op, self.type(), (value,), source)

    def plain(self, op: str) -> None:
        self.skip_to_type()
        types, values = self._typed_values()
        if op == "select":
            _allow_guarded_zero(self._block.instructions[-3:], values)
        self._emit(op, types[op == "select"], tuple(values))

    def alloca(self, op: str) -> None:
        type, align = self.type(), 0
        count: Operand | None = None
        while self.accept(",") and self.peek() != "addrspace":
            if self.accept("align"):
                align = int(self.take())
            else:
                count = self._value(self.type())
        size, args = type.size, () if count is None or isinstance(count, IntConstant) else (count,)
        if count is None:
            self.draft.locals[self._result] = type
        elif isinstance(count, IntConstant):
            size *= count.value
        self._emit(op, self.scope.pointer, args, Slot(size, align or type.align, "", has_array(type)))

    def load(self, op: str) -> None:
        words, type = self.skip_to_type(), self.type()
        self.expect(",")
        self._emit(op, type, (self._value(self.type()),), self._alignment(type))
        self._block.instructions[-1].qualifier = words[0] if words else ""

    def store(self, op: str) -> None:
        words = self.skip_to_type()
        types, values = self._typed_values()
        self._emit(op, types[0], tuple(values), self._alignment(types[0]))
        self._block.instructions[-1].qualifier = words[0] if words else ""

    def address(self, op: str) -> None:
        self.skip_to_type()
        element = self.type()
        self.expect(",")
        types, values = self._typed_values()
        if any(isinstance(type, VectorType) for type in types):
            raise ValueError("a vector of addresses")
        offset, indices, strides = address_steps(element, values[1:])
        self._emit("gep", self.scope.pointer, (values[0], *indices), (offset, *strides))
        self.draft.addresses[self._block.instructions[-1]] = element, values[1:]

    def atomic(self, op: str) -> None:
        words = self.skip_to_type()
        types, values = self._typed_values()
        if op == "atomicrmw":
            self._emit(op, types[1], tuple(values), words[-1])
        else:
            self._emit(op, self.scope.layout.struct((types[1], self.scope.bool)), tuple(values))

    def member(self, op: str) -> None:
        types, values = self._typed_values()
        indices = tuple(int(token) for token in self.tokens[self.position : -1 : 2])
        type = types[0]
        for index in indices if op == "extractvalue" else ():
            type = type.fields[index] if isinstance(type, StructType) else _element(type)
        self._emit(op, type, tuple(values), indices)

    def lane(self, op: str) -> None:
        types, values = self._typed_values()
        self._emit(op, _element(types[0]), tuple(values))

    def shuffle(self, op: str) -> None:
        types, (left, right, mask) = self._typed_values()
        if not isinstance(types[2], VectorType):
            raise ValueError("a mask that is no vector")
        if isinstance(mask, AggregateConstant):
            lanes = tuple(item.value if isinstance(item, IntConstant) else -1 for item in mask.items)
        else:
            lanes = (0 if isinstance(mask, Zero) else -1,) * types[2].count
        self._emit(op, self.scope.layout.vector(_element(types[0]), len(lanes)), (left, right), lanes)

    def phi(self, op: str) -> None:
        self.skip_to_type()
        phi = Phi(self._result, self.type(), {})
        while self.accept("["):
            value = self._register(self.take()) if self.peek()[0] == "%" else self.constant(phi.type)
            self.expect(",")
            phi.incoming[self._named_block(self.take())] = value
            self.expect("]")
            self.accept(",")
        self._block.phis.append(phi)
        if self._is_check:
            self.draft.checks.add(phi)

    def call(self, op: str) -> None:
        self.skip_to_type()
        type = self.type()
        if self.peek() == "(":
            self.skip_group()
        callee = self._assembly() if self.accept("asm") else self._value(self.scope.pointer)
        arguments, detail = self._arguments()
        name = callee.name if isinstance(callee, Symbol) else ""
        if op == "invoke":
            self.position = self.tokens.index("to", self.position) + 1
            normal = self._label()
            self.expect("unwind")
            self._block.targets = [normal, self._label()]
            self._emit(op, type, (callee, *arguments), detail)
        elif name.startswith(_IDENTITY_CALLS):
            self.draft.copies[self._result] = arguments[0]
        elif name.startswith("llvm.is.constant."):  # as it is in a build that is not optimised
            self.draft.copies[self._result] = IntConstant(1, 0)
        elif not name.startswith(_IGNORED_CALLS):
            self._emit("call", type, (callee, *arguments), detail)
        elif self._result >= 0:
            self.draft.copies[self._result] = Undefined(type)

    def _assembly(self) -> Assembly:
        while self.peek()[0] != '"':
            self.position += 1
        text, _, constraints = self.take(), self.take(), self.take()
        return Assembly(unescape(text[1:-1]), unescape(constraints[1:-1]))

    def _arguments(self) -> tuple[list[Operand], CallInfo]:
        values: list[Operand] = []
        copied, alignments, types = [], [], []
        self.expect("(")
        while not self.accept(")"):
            type, attributes = self.type(), self.attributes()
            if "byval" in attributes:
                copied.append((len(values), attributes["byval"]))
            alignments.append(attributes.get("align", 1))
            values.append(self._value(type))
            types.append(type)
            self.accept(",")
        return values, CallInfo(tuple(copied), tuple(alignments), tuple(types))

    def landing_pad(self, op: str) -> None:
        type, caught = self.type(), []
        while clause := self.take():
            if clause != "cleanup":
                value = self.constant(self.type())
                caught.append(value.name if isinstance(value, Symbol) else "")
        self._emit(op, type, (), Caught(tuple(caught)))

    def branch(self, op: str) -> None:
        if self.peek() == "label":
            self._block.targets = [self._label()]
            self._emit(op, VOID, ())
            return
        condition = self._value(self.type())
        while self.accept(","):
            self._block.targets.append(self._label())
        self._emit(op, VOID, (condition,))

    def switch(self, op: str) -> None:
        value, cases = self._value(self.type()), []
        self.expect(",")
        self._block.targets = [self._label()]
        self.expect("[")
        while not self.accept("]"):
            case = self.constant(self.type())
            if not isinstance(case, IntConstant):
                raise ValueError("a case that is no integer")
            self.expect(",")
            cases.append(case.value)
            self._block.targets.append(self._label())
        self._emit(op, VOID, (value,), tuple(cases))

    def leave(self, op: str) -> None:
        type = VOID if op == "unreachable" else self.type()
        self._emit(op, type, (self._value(type),) if self.peek() else ())

    def fence(self, op: str) -> None:
        """A fence orders nothing without an atomic operation, which is taken to order by itself."""


def _allow_guarded_zero(before: list[Instruction], select: list[Operand]) -> None:
    """`__builtin_clzg(x, fallback)` counts bits as if x were never 0, and then selects the fallback."""
    test = before[-1] if before else None
    if test is None or (test.op, test.detail, test.result) != ("icmp", "eq", select[0]):
        return
    for count in before[:-1]:
        callee = count.args[0] if count.op == "call" else None
        is_count = isinstance(callee, Symbol) and callee.name.startswith(("llvm.ctlz.", "llvm.cttz."))
        if is_count and count.args[1] == test.args[0] and getattr(test.args[1], "value", None) == 0:
            count.args = (*count.args[:2], IntConstant(1, 0))


def _element(type: Type) -> Type:
    if not isinstance(type, ArrayType | VectorType):
        raise ValueError("an element of a scalar")
    return type.element


_READERS: dict[str, Callable[[_FunctionReader, str], None]] = {
    **dict.fromkeys(_FLAGS, _FunctionReader.binary),
    **dict.fromkeys(_CASTS + _REINTERPRETING_CASTS, _FunctionReader.cast),
    **dict.fromkeys(("icmp", "fcmp"), _FunctionReader.comparison),
    **dict.fromkeys(("fneg", "freeze", "select", "insertelement"), _FunctionReader.plain),
    **dict.fromkeys(("atomicrmw", "cmpxchg"), _FunctionReader.atomic),
    **dict.fromkeys(("extractvalue", "insertvalue"), _FunctionReader.member),
    **dict.fromkeys(("call", "invoke", "tail", "notail", "musttail"), _FunctionReader.call),
    **dict.fromkeys(("ret", "resume", "unreachable"), _FunctionReader.leave),
    "alloca": _FunctionReader.alloca,
    "load": _FunctionReader.load,
    "store": _FunctionReader.store,
    "getelementptr": _FunctionReader.address,
    "extractelement": _FunctionReader.lane,
    "shufflevector": _FunctionReader.shuffle,
    "phi": _FunctionReader.phi,
    "landingpad": _FunctionReader.landing_pad,
    "br": _FunctionReader.branch,
    "switch": _FunctionReader.switch,
    "fence": _FunctionReader.fence,
}
