"""Reads the types and constants of textual IR."""

import re
import struct
from collections.abc import Callable, Sequence

from verifier.ir.floats import read_float
from verifier.ir.layout import FLOATS, Layout
from verifier.ir.model import (
    AggregateConstant,
    Constant,
    IntConstant,
    Operand,
    Symbol,
    Undefined,
    UnsupportedConstant,
    Zero,
)
from verifier.ir.types import ArrayType, IntType, StructType, Type, VectorType, VoidType

VOID = VoidType()
NAME = r'(?:"[^"]*"|[-\w.$]+)'

_TOKEN = re.compile(r'(?:/\*.*?\*/ )?([%@!c]?"[^"]*"|[%@!#]?[-+\w.$]+|\S)')
_ESCAPE = re.compile(r"\\([0-9A-Fa-f]{2}|\\)")
_OPENERS = frozenset("([{<")
_CLOSERS = frozenset(")]}>")
_WORD_VALUES = frozenset(
    {"true", "false", "null", "undef", "poison", "zeroinitializer", "splat", "getelementptr", "asm"}
    | {"addrspacecast", "bitcast", "inttoptr", "ptrtoint", "trunc", "add", "sub", "xor", "blockaddress"}
)

# What reading raises on IR that it does not know.
UNREADABLE = (ValueError, LookupError)


def unescape(text: str) -> str:
    """Undo LLVM's escapes. Each character of the result stands for one byte."""
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda match: "\\" if match[1] == "\\" else chr(int(match[1], 16)), text)


def plain_name(name: str) -> str:
    """A symbol without its quotes, or the mark that `asm("name")` leaves."""
    return unescape(name[1:-1]).removeprefix("\x01") if name[0] == '"' else name


class TypeTable:
    """What the names in one module's text mean."""

    def __init__(self, layout: Layout, type_text: Callable[[str], str], symbol: Callable[[str], str]) -> None:
        self.layout = layout
        self.type_text = type_text
        self.symbol = symbol
        self.types: dict[str, Type] = {"void": VOID, "metadata": VOID, **FLOATS}
        self.pointer = layout.pointer(0)
        self.bool = layout.integer(1)


class Reader:
    """A position in the tokens of one line."""

    def __init__(self, scope: TypeTable, text: str = "") -> None:
        self.scope = scope
        self.start(text)

    def start(self, text: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(text)
        self.tokens.append("")
        self.position = 0

    def peek(self) -> str:
        return self.tokens[self.position]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, token: str) -> bool:
        if self.tokens[self.position] != token:
            return False
        self.position += 1
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(f"expected {token!r}, not {self.peek()!r}")

    def skip_group(self) -> None:
        depth = 0
        while True:
            token = self.take()
            depth += (token in _OPENERS) - (token in _CLOSERS)
            if depth == 0:
                return

    def skip_to_type(self) -> list[str]:
        """Skip flags and attributes, and return their names."""
        words = []
        while not self._at_type():
            words.append(self.take())
            if self.peek() == "(":
                self.skip_group()
        return words

    def _at_type(self) -> bool:
        token = self.tokens[self.position]
        if token in self.scope.types or token == "ptr" or token[0] in "%[{<":
            return True
        return token[0] == "i" and token[1:].isdigit()

    def attributes(self) -> dict[str, int]:
        """Skip an argument's attributes, and return the number of bytes that some of them state."""
        found = {}
        while (token := self.peek()).isidentifier() and token not in _WORD_VALUES and token[:3] != "f0x":
            self.position += 1
            if token == "align":
                found[token] = int(self.take())
            elif token in ("byval", "byref", "sret"):
                self.expect("(")
                found[token] = self.type().size
                self.expect(")")
            elif self.peek() == "(":
                self.skip_group()
        return found

    def type(self) -> Type:
        scope, token = self.scope, self.take()
        if token == "ptr":
            if not self.accept("addrspace"):
                return scope.pointer
            self.position += 3
            return scope.layout.pointer(int(self.tokens[self.position - 2]))
        if (known := scope.types.get(token)) is not None:
            return known
        if token[0] == "%":
            scope.types[token] = Reader(scope, scope.type_text(token)).type()
        elif token[0] == "i":
            scope.types[token] = scope.layout.integer(int(token[1:]))
        else:
            return self._aggregate_type(token)
        return scope.types[token]

    def _aggregate_type(self, token: str) -> Type:
        layout = self.scope.layout
        if token == "opaque":
            return layout.struct(())
        packed = token == "<" and self.accept("{")
        if packed or token == "{":
            fields = []
            while not self.accept("}"):
                fields.append(self.type())
                self.accept(",")
            self.position += packed
            return layout.struct(fields, packed)
        if token not in ("[", "<"):
            raise ValueError(f"unknown type {token!r}")
        count = int(self.take())
        self.expect("x")
        element = self.type()
        self.position += 1
        return layout.array(element, count) if token == "[" else layout.vector(element, count)

    def constant(self, type: Type) -> Constant:
        token = self.take()
        first = token[0]
        if first == "@":
            return Symbol(self.scope.symbol(token[1:]))
        if first.isdigit() or first in "-+" or token.startswith("f0x"):
            if isinstance(type, IntType):
                return IntConstant(type.bits, int(token))
            if token.endswith("nan") and self.peek() == "(":  # with a payload
                self.skip_group()
                return UnsupportedConstant(token)
            return read_float(type, token)
        if token in ("true", "false"):
            return IntConstant(1, int(token == "true"))
        if token in ("null", "zeroinitializer"):
            return Zero(type)
        if token in ("undef", "poison"):
            return Undefined(type)
        if token.startswith('c"'):
            data = struct.unpack(f"{type.size}b", unescape(token[2:-1]).encode("latin-1"))
            return AggregateConstant(type, tuple(IntConstant(8, byte) for byte in data))
        if token in _OPENERS:
            return self._aggregate(type, packed=token == "<" and self.accept("{"))
        return self._expression(type, token)

    def _aggregate(self, type: Type, packed: bool) -> Constant:
        items = []
        while self.peek() not in _CLOSERS:
            items.append(self.constant(self.type()))
            self.accept(",")
        self.position += 1 + packed
        return AggregateConstant(type, tuple(items))

    def _expression(self, type: Type, word: str) -> Constant:
        start = self.position - 1
        if word[0] == "!":
            if self.peek() in _OPENERS:
                self.skip_group()
            return UnsupportedConstant("metadata")
        while self.peek() != "(":
            if self.take() == "inrange":
                self.skip_group()
        inside = self.position + 1
        self.skip_group()
        end, self.position = self.position, inside
        folded = self._fold(type, word)
        self.position = end
        return folded or UnsupportedConstant(" ".join(self.tokens[start:end]))

    def _fold(self, type: Type, word: str) -> Constant | None:
        if word == "splat" and isinstance(type, VectorType):
            return AggregateConstant(type, (self.constant(self.type()),) * type.count)
        if word == "addrspacecast":
            value = self.constant(self.type())
            return Zero(type) if isinstance(value, Zero) else value
        if word == "ptrtoint" and type.size == 8:  # as in a pointer to a member function
            value = self.constant(self.type())
            return value if isinstance(value, Symbol) else None
        if word != "getelementptr":
            return None
        element = self.type()
        operands = []
        while self.accept(","):
            operands.append(self.constant(self.type()))
        offset, variable, _ = address_steps(element, operands[1:])
        if isinstance(operands[0], Symbol) and not variable:
            return Symbol(operands[0].name, operands[0].offset + offset)
        return None


def address_steps(element: Type, indices: Sequence[Operand]) -> tuple[int, list[Operand], list[int]]:
    """Split a `getelementptr` into constant bytes, the other indices, and the bytes a step of each."""
    offset, strides = 0, []
    variable: list[Operand] = []
    for depth, index in enumerate(indices):
        if depth and isinstance(element, StructType) and isinstance(index, IntConstant):
            offset += element.offsets[index.value]
            element = element.fields[index.value]
            continue
        if depth:
            if not isinstance(element, ArrayType | VectorType):
                raise ValueError("an index into a scalar")
            element = element.element
        if isinstance(index, IntConstant):
            offset += index.value * element.size
        else:
            variable.append(index)
            strides.append(element.size)
    return offset, variable, strides
