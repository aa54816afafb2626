"""The IR of one source file: an index of its text, from which each part is read when it is asked for."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache, cached_property

from verifier.ir import branches
from verifier.ir.bit_idioms import mark_bit_idioms
from verifier.ir.instructions import read_function
from verifier.ir.layout import Layout
from verifier.ir.loops import nest_loops
from verifier.ir.markers import remove_checks
from verifier.ir.metadata import NOWHERE, Metadata, Node
from verifier.ir.model import (
    AggregateConstant,
    Block,
    Constant,
    Function,
    Global,
    Instruction,
    IntConstant,
    Loop,
    Symbol,
    UnsupportedConstant,
)
from verifier.ir.names import readable
from verifier.ir.ssa import promotable, to_ssa
from verifier.ir.subscripts import mark_subscripts
from verifier.ir.syntax import NAME, UNREADABLE, VOID, Reader, TypeTable, plain_name, unescape
from verifier.ir.tail_calls import loop_tail_calls
from verifier.ir.types import IntType, Type

LOCATIONS_A_UNIT = 1 << 32

_ENTITY = re.compile(rf"\n(?:(define|declare) ([^@\n]*)@({NAME})\(|@({NAME}) = (\w*)|(%{NAME}) = type )")
_LAYOUT = re.compile(r'target datalayout = "([^"]*)"')
_REFERENCE = re.compile(rf'@({NAME})|"[^"]*"')
_ADDRESS = re.compile(rf"@({NAME})(?=[,)])")
_ALIAS = re.compile(rf"[\w() ]* alias .*?@({NAME})")
_VARIABLE = re.compile(r"((?:\S+ )*?)(global|constant) ")
_DEBUG = re.compile(r"!dbg !(\d+)")
_KERNEL = re.compile(rf"define [^@]*_kernel void @({NAME})\(.*\)[\w ]* (#\d+)(.*)")
_MAX_THREADS = re.compile(r'(?:"nvvm\.maxntid"="|"maxntidx", i32 |"amdgpu-flat-work-group-size"="\d+,)(\d+)')
_LOCAL_LINKAGE = re.compile(r"internal|private|appending|.*\b(?:ptx|amdgpu)_kernel ")
_STATIC_NAME = re.compile(r"_ZL\d|_ZN\d+[a-z_\d]*L\d|.*_GLOBAL__N_")
_WEAK_LINKAGES = ("linkonce", "weak", "available_externally", "common")


class Unit:
    def __init__(self, text: str, number: int = 0) -> None:
        """Local symbols of every unit but number 0 get a suffix, which keeps them apart."""
        self._text, self._number = text, number
        self.functions: dict[str, int] = {}  # these three give where a symbol's line starts
        self.declarations: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self._symbols: dict[str, str] = {}
        self._types: dict[str, int] = {}
        self._attributes = _find(text, "\nattributes #")
        self.metadata = Metadata(text, _find(text, "\n!0 = ") + 1)
        layout = _LAYOUT.search(text)
        self._scope = TypeTable(Layout(layout[1] if layout else ""), self._type_text, self.symbol)
        self._index()

    def _index(self) -> None:
        text, position, aliases = self._text, 0, {}
        while match := _ENTITY.search(text, position, self._attributes):
            keyword, linkage, function, variable, variable_linkage, type = match.groups()
            position = match.end()
            if type:
                self._types[type] = position
                continue
            name = function or variable
            symbol = plain_name(name)
            if self._number and _is_local(symbol, linkage or variable_linkage or ""):
                symbol += f"#{self._number}"
            self._symbols[name] = symbol
            if keyword == "define":
                self.functions[symbol] = match.start() + 1
                position = text.index("\n}\n", position)
            elif keyword:
                self.declarations[symbol] = match.start() + 1
            elif alias := _ALIAS.match(text, match.start(5)):
                aliases[name] = alias[1]
            else:
                self.variables[symbol] = match.start(5)
        for name, original in aliases.items():
            self._symbols[name] = self.symbol(original)

    @property
    def text(self) -> str:
        return self._text

    @cached_property
    def is_amd(self) -> bool:
        return 'target triple = "amdgcn' in self._text

    @cached_property
    def external_variables(self) -> list[str]:
        return [each for each in self.variables if not self.strength(each)]

    def symbol(self, name: str) -> str:
        """The module's symbol for a name as this unit's text spells it."""
        return self._symbols.get(name) or plain_name(name)

    def _line(self, start: int) -> str:
        return self._text[start : self._text.index("\n", start)]

    def _type_text(self, name: str) -> str:
        return self._line(self._types[name])

    def definition(self, symbol: str) -> str:
        if symbol not in self.functions:
            return self._line(self.variables[symbol])
        start = self.functions[symbol]
        return self._text[start : self._text.index("\n}\n", start)]

    def strength(self, symbol: str) -> int:
        """How a linker ranks this unit's claim to a symbol: 0 declared, 1 weak, 2 defined."""
        start = (
            self.functions[symbol] + len("define ") if symbol in self.functions else self.variables[symbol]
        )
        if self._text.startswith(("external ", "extern_weak "), start):
            return 0
        return 1 if self._text.startswith(_WEAK_LINKAGES, start) else 2

    def references(self, symbol: str) -> list[str]:
        """The symbols that a function's body or a variable's initializer names."""
        return [
            self.symbol(name) for name in dict.fromkeys(_REFERENCE.findall(self.definition(symbol))) if name
        ]

    def mentions(self, symbol: str) -> list[str]:
        """Its references in the order of its text, each as often as it stands there."""
        return [self.symbol(name) for name in _REFERENCE.findall(self.definition(symbol)) if name]

    def uses_other_than_loads(self, symbol: str) -> Iterator[tuple[str, str]]:
        """Each function that names a symbol other than to load from it, with that line."""
        starts = sorted((start, function) for function, start in self.functions.items())
        for name in (name for name, each in self._symbols.items() if each == symbol):
            for found in re.finditer(rf"@{re.escape(name)}(?![\w.$])", self._text):
                line = self._line(self._text.rfind("\n", 0, found.start()) + 1)
                if line.startswith("  ") and " = load " not in line:
                    yield starts[bisect(starts, (found.start(), "")) - 1][1], line.strip()

    def addresses_taken(self, symbol: str) -> list[str]:
        """The symbols that a function names other than to call them."""
        return [self.symbol(name) for name in dict.fromkeys(_ADDRESS.findall(self.definition(symbol)))]

    def is_ptx_kernel(self, symbol: str) -> bool:
        start = self.functions[symbol]
        return " ptx_kernel " in self._text[start : self._text.index("@", start)]

    def is_exported(self, symbol: str) -> bool:
        """Whether other units can rely on this one to define it."""
        start = (
            self.functions[symbol] + len("define ") if symbol in self.functions else self.variables[symbol]
        )
        is_optional = self._text.startswith(("linkonce", "available_externally"), start)
        return bool(self.strength(symbol)) and not is_optional and not self.is_local(symbol)

    def is_local(self, symbol: str) -> bool:
        start = (
            self.functions[symbol] + len("define ")
            if symbol in self.functions
            else self.variables.get(symbol)
        )
        return start is not None and _is_local(symbol, self._text[start : start + len("appending")])

    def debug_node(self, symbol: str) -> Node | None:
        for table in (self.functions, self.declarations, self.variables):
            if symbol in table and (match := _DEBUG.search(self._line(table[symbol]))):
                node = self.metadata.node(int(match[1]))
                return node.child("var") or node
        return None

    def source_name(self, symbol: str) -> str:
        node = self.debug_node(symbol)
        if node is None or not node.word("name") or not symbol.startswith("_Z"):
            return readable(symbol.partition("#")[0])
        is_local = any(scope.kind == "DISubprogram" for scope in node.scopes()) and symbol in self.variables
        return node.text("name") if is_local else self.metadata.qualified_name(node)

    def function(self, symbol: str, with_body: bool = True) -> Function:
        node = self.debug_node(symbol)
        place = self.metadata.place(node.number) if node else NOWHERE
        function = Function(symbol, self.source_name(symbol), (), VOID, 0, [], place)
        attributes = self._kernel_attributes(symbol)
        if bound := _MAX_THREADS.search(attributes):
            function.max_threads = int(bound[1])
        try:
            self._read_body(function) if with_body else self._read_head(function)
        except UNREADABLE:
            function.registers, function.body = len(function.arguments), _unsupported_body(function.name)
        if 'section "cluster_dims"' in attributes and function.body:
            location = self._number * LOCATIONS_A_UNIT + node.number if node else -1
            refusal = Instruction("unsupported", -1, VOID, (), "a launch in clusters", location)
            function.entry.instructions.insert(0, refusal)
        return function

    def _read_head(self, function: Function) -> None:
        draft = read_function(self._scope, self._line(self.functions[function.symbol]), 0)
        function.arguments, function.result = tuple(draft.arguments), draft.result

    def _read_body(self, function: Function) -> None:
        draft = read_function(self._scope, self.definition(function.symbol), self._number * LOCATIONS_A_UNIT)
        function.arguments, function.result = tuple(draft.arguments), draft.result
        remove_checks(draft, self._checked_type)
        draft.resolve_copies()
        mark_subscripts(draft, self._type_of)
        draft.order_blocks()
        variables = promotable(draft)
        draft.keep_resets(variables)
        loop_tail_calls(draft, function.symbol, variables)
        if len(draft.blocks) > 1:
            branches.join_straight_lines(draft)
            branches.thread_conditions(draft)
            branches.thread_cleanups(draft, variables)
            branches.join_straight_lines(draft)
        sources = draft.predecessors()
        body = nest_loops(draft.blocks, sources)
        if body is None:
            function.registers, function.irreducible = len(draft.arguments), True
        else:
            function.registers, function.body = to_ssa(draft, variables, sources, self._variable_name), body
            mark_bit_idioms(draft.blocks)

    def _type_of(self, symbol: str) -> Type | None:
        return self.variable(symbol).type if symbol in self.variables else None

    def _variable_name(self, number: int) -> str:
        return self.metadata.node(number).text("name")

    def _checked_type(self, data: str) -> tuple[IntType, bool]:
        """Read a sanitizer's type descriptor, whose second field is `log2(bits) << 1 | signed`."""
        descriptor = self._field(data, 1)
        info = self._field(descriptor.name, 1) if isinstance(descriptor, Symbol) else None
        if not isinstance(info, IntConstant):
            raise ValueError("an unknown type descriptor")
        return self._scope.layout.integer(1 << (info.value >> 1)), bool(info.value & 1)

    def _field(self, symbol: str, index: int) -> Constant | None:
        initializer = self.variable(symbol).initializer
        value = initializer() if initializer else None
        return value.items[index] if isinstance(value, AggregateConstant) else None

    @cached_property
    def _attribute_groups(self) -> dict[str, str]:
        groups, position = {}, self._attributes
        while self._text.startswith("\nattributes #", position):
            line = self._line(position + 1)
            groups[line.split()[1]] = line
            position += len(line) + 1
        return groups

    def _kernel_attributes(self, symbol: str) -> str:
        line = self._line(self.functions[symbol])
        head = _KERNEL.match(line)
        if head is None:
            return ""
        # Before clang 21, NVIDIA's are metadata.
        older = (
            re.findall(rf"= !{{ptr @{re.escape(head[1])}, (.*)", self._text) if self._has_annotations else []
        )
        return " ".join([self._attribute_groups.get(head[2], ""), head[3], *older])

    @cached_property
    def _has_annotations(self) -> bool:
        return "\n!nvvm.annotations = " in self._text

    def variable(self, symbol: str) -> Global:
        line = self._line(self.variables[symbol])
        head = _VARIABLE.match(line)
        if head is None:  # an ifunc
            return Global(symbol, self.source_name(symbol), VOID, 1, False, False, None)
        reader = Reader(self._scope, line[head.end() :])
        type = reader.type()

        @cache
        def initializer() -> Constant:
            try:
                return reader.constant(type)
            except UNREADABLE:
                return UnsupportedConstant(f"the initializer of {self.source_name(symbol)}")

        align = re.search(r", align (\d+)[^\"]*$", line)
        return Global(
            symbol,
            self.source_name(symbol),
            type,
            int(align[1]) if align else type.align,
            constant=head[2] == "constant" and "externally_initialized" not in head[1],
            shared="addrspace(3)" in head[1],
            initializer=initializer if self.strength(symbol) else None,
        )

    def is_string(self, symbol: str) -> bool:
        return ' c"' in self.definition(symbol)

    def string(self, symbol: str) -> str:
        """The text of a string constant."""
        return unescape(self.definition(symbol).split('"')[1]).removesuffix("\0")

    def initializers(self) -> list[tuple[int, str]]:
        """The priority and symbol of each global constructor."""
        table = self.symbol("llvm.global_ctors")
        if table not in self.variables:
            return []
        entries = re.findall(rf"i32 (\d+), ptr @({NAME})", self.definition(table))
        return [(int(priority), self.symbol(name)) for priority, name in entries]


def _is_local(symbol: str, linkage: str) -> bool:
    """Whether only its unit sees a symbol. Static kernels and device variables look external."""
    return bool(_LOCAL_LINKAGE.match(linkage) or _STATIC_NAME.match(symbol))


def _find(text: str, mark: str) -> int:
    position = text.find(mark)
    return len(text) if position < 0 else position


def _unsupported_body(name: str) -> list[Block | Loop]:
    instructions = [
        Instruction("unsupported", -1, VOID, (), f"the IR of {name}"),
        Instruction("unreachable", -1, VOID, ()),
    ]
    return [Block("entry", instructions=instructions)]
