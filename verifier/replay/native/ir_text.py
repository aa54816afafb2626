"""LLVM IR as lines of text: enough structure to put new instructions around the old ones."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

GLOBAL = r'@(?:"[^"]*"|[-\w.$]+)'
LOCAL = r'%(?:"[^"]*"|[-\w.$]+)'
ASSEMBLY = re.compile(r'call (.*?) asm [a-z ]*"([^"]*)", "([^"]*)"\(')  # the result, text and constraints

_ATTACHMENTS = re.compile(r"(?:,? ![\w.]+ !\d+)+(?=(?: \{)?$)")
_CONTINUATION = re.compile(r"\n(?=   (?! #dbg_)|  \])")
_CALL = re.compile(rf"(?:\w*tail )?(?:call|invoke) (.*?) ({GLOBAL}|{LOCAL})\(")
_BRACKETS = re.compile(r'"[^"]*"|[][(){}<>,]')
_TYPE_NAME = re.compile(rf"{LOCAL}|\w+")
_ATTRIBUTES = re.compile(r"(?: (?:align \d+|(?!getelementptr|inttoptr|bitcast)[a-z_]+(?:\([^)]*\))?(?= )))*")
_FLOAT_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 16, "fp128": 16, "ptr": 8}


@dataclass
class InstructionText:
    result: str  # empty when there is none
    text: str
    location: str = ""  # the metadata node of its place in the source
    from_sanitizer: bool = False
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    declares: list[str] = field(default_factory=list)  # the variables that a loop may begin again here

    @property
    def opcode(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def is_label(self) -> bool:
        return self.opcode.endswith(":")

    def call(self) -> tuple[str, list[str]]:
        """Return the callee and the arguments, or nothing where this is no call."""
        match = _CALL.match(self.text)
        return (match[2], split_list(self.text[match.end() :])) if match else ("", [])

    def remove(self) -> None:
        self.result = self.text = ""


@dataclass
class FunctionText:
    name: str
    header: str
    subprogram: str
    body: list[InstructionText] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # an address, and its variable's metadata node
    _names: Iterator[int] = field(default_factory=itertools.count)

    @property
    def parameters(self) -> list[str]:
        return split_list(self.header.partition(f"{self.name}(")[2])

    def define(self, lines: list[str], expression: str) -> str:
        """Append an instruction to `lines`, and return the name of its value."""
        name = f"%check.{next(self._names)}"
        lines.append(f"{name} = {expression}")
        return name

    def text(self) -> str:
        lines = [self.header]
        for step in self.body:
            lines += [*step.before, f"{step.result} = {step.text}" if step.result else step.text, *step.after]
        return "\n  ".join(filter(None, lines)) + "\n}"


class ModuleText:
    """One side of a source, in a single address space and with its metadata set aside."""

    def __init__(self, text: str) -> None:
        self.shared = set(re.findall(rf"^({GLOBAL}) = [a-z_ ]*addrspace\(3\)", text, re.MULTILINE))
        self.types: dict[str, str] = {}
        self.globals: dict[str, str] = {}
        self.declarations: dict[str, str] = {}
        self.functions: dict[str, FunctionText] = {}
        self.attributes: dict[str, str] = {}
        self.metadata: dict[str, str] = {}
        self.other: list[str] = []
        text = re.sub(r",? addrspace\(\d+\)", "", text)
        text = re.sub(rf"addrspacecast \(ptr ({GLOBAL}) to ptr\)", r"\1", text)
        text = re.sub(r"\baddrspacecast(?= \(?ptr )", "bitcast", text)
        lines = iter(_CONTINUATION.sub("", text).split("\n"))
        for line in lines:
            if line.startswith("define "):
                function = _read_function(line, lines)
                self.functions[function.name] = function
            elif line and not line.startswith((";", "target ", "source_filename")):
                self._read(line)

    def _read(self, line: str) -> None:
        name, _, rest = line.partition(" = ")
        if line[0] == "!":
            self.metadata[name] = rest
        elif line[0] == "%":
            self.types[name] = rest.removeprefix("type ")
        elif line[0] == "@":
            self.globals[name] = _ATTACHMENTS.sub("", rest)
        elif line.startswith("declare "):
            self.declarations[re.findall(GLOBAL, line)[0]] = re.sub(r" ![\w.]+ !\d+", "", line)
        elif line.startswith("attributes "):
            self.attributes[name.removeprefix("attributes ")] = rest
        else:
            self.other.append(line)

    def text(self) -> str:
        lines = [f"{name} = type {body}" for name, body in self.types.items()]
        lines += [f"{name} = {body}" for name, body in self.globals.items()]
        lines += [*self.declarations.values(), *(function.text() for function in self.functions.values())]
        lines += [f"attributes {name} = {body}" for name, body in self.attributes.items()]
        return "\n".join([*lines, *self.other, ""])

    def reachable(self, starts: Iterable[str]) -> set[str]:
        """Return these functions and globals, and all that they name in turn."""
        seen = set(starts)
        pending = list(seen)
        while pending:
            name = pending.pop()
            text = self.functions[name].text() if name in self.functions else self.globals.get(name, "")
            found = set(re.findall(GLOBAL, text)) - seen
            seen |= found
            pending += found
        return seen

    def global_type(self, name: str) -> str:
        match = re.search(r"\b(?:global|constant) (.*)", self.globals.get(name, ""))
        return split_type(match[1])[0] if match else ""

    def size(self, type_: str) -> int:
        return self._layout(type_)[0]

    def stored_size(self, type_: str) -> int:
        """What a load or a store touches: an i40 takes 5 bytes, though it is given 8."""
        bits = integer_bits(type_)
        return (bits + 7) // 8 if bits else self.size(type_)

    def alignment(self, type_: str) -> int:
        return self._layout(type_)[1]

    def fields(self, type_: str) -> list[str]:
        """The types in a struct, and none for any other type."""
        body = self.types.get(type_, type_)
        return split_list(body.partition("{")[2]) if body.startswith(("{", "<{")) else []

    def member(self, type_: str, path: Iterable[int]) -> tuple[int, int]:
        """Return the offset and the size of a part of a struct, an array or a vector."""
        offset = 0
        for index in path:
            if fields := self.fields(type_):
                is_packed, end = self.types.get(type_, type_)[0] == "<", 0
                for type_ in fields[: index + 1]:
                    start = end if is_packed else end + -end % self.alignment(type_)
                    end = start + self.size(type_)
                offset += start
            else:
                type_ = type_[:-1].partition(" x ")[2]
                offset += index * self.size(type_)
        return offset, self.size(type_)

    def has_array(self, type_: str) -> bool:
        body = self.types.get(type_, type_)
        return "[" in body or any(self.has_array(inner) for inner in re.findall(LOCAL, body))

    def _layout(self, type_: str) -> tuple[int, int]:
        """Return the size and the alignment."""
        type_ = self.types.get(type_, type_)
        if sequence := re.fullmatch(r"([\[<])(\d+) x (.*)[\]>]", type_):
            size, align = self._layout(sequence[3])
            size *= int(sequence[2])
            return (size, align) if sequence[1] == "[" else (_power_of_two(size),) * 2
        if type_.startswith(("{", "<{")):
            end, widest = 0, 1
            for size, align in map(self._layout, split_list(type_.partition("{")[2])):
                align = 1 if type_[0] == "<" else align
                end, widest = end + -end % align + size, max(widest, align)
            return end + -end % widest, widest
        bits = integer_bits(type_)
        size = _power_of_two((bits + 7) // 8) if bits else _FLOAT_BYTES.get(type_, 0)
        return size, min(max(size, 1), 16)


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


def _read_function(header: str, lines: Iterator[str]) -> FunctionText:
    function = FunctionText(re.findall(GLOBAL, header)[0], _ATTACHMENTS.sub("", header), _location(header))
    declared, is_past_entry = list[str](), False
    for line in itertools.takewhile(lambda line: line != "}", lines):
        line = line.strip()
        if variable := re.match(rf"#dbg_declare\(ptr ({LOCAL}), (!\d+)", line):
            function.variables[variable[1]] = variable[2]
            declared += [variable[1]] * is_past_entry
        elif line and not line.startswith("#dbg_"):
            text = _ATTACHMENTS.sub("", line)
            result, text = text.split(" = ", 1) if text[0] == "%" else ("", text)
            step = InstructionText(result, text, _location(line), "!nosanitize" in line, declares=declared)
            is_past_entry, declared = is_past_entry or (step.is_label and bool(function.body)), []
            function.body.append(step)
    return function


def _location(line: str) -> str:
    match = re.search(r"!dbg (!\d+)", line)
    return match[1] if match else ""


def split_list(text: str) -> list[str]:
    """Split at the outermost commas, up to the end or the first bracket that closes the list."""
    items, start, depth, end = [], 0, 0, len(text)
    for token in _BRACKETS.finditer(text):
        depth += (token[0] in "[({<") - (token[0] in "])}>")
        if depth < 0:
            end = token.start()
            break
        if token[0] == "," and depth == 0:
            items.append(text[start : token.start()])
            start = token.end()
    return [item.strip() for item in (*items, text[start:end]) if item.strip()]


def split_type(text: str) -> tuple[str, str]:
    """Return the type that `text` starts with, and the rest."""
    if name := _TYPE_NAME.match(text):
        return name[0], text[name.end() :]
    depth = 0
    for token in _BRACKETS.finditer(text):
        depth += (token[0] in "[({<") - (token[0] in "])}>")
        if depth == 0:
            return text[: token.end()], text[token.end() :]
    return text, ""


def operand(text: str) -> tuple[str, str]:
    """Return the type and the value of an argument, without the attributes between them."""
    type_, rest = split_type(text)
    return type_, _ATTRIBUTES.sub("", rest, count=1).strip()


def integer_bits(type_: str) -> int:
    """Return the width of an integer type, and 0 for any other."""
    return int(type_[1:]) if re.fullmatch(r"i\d+", type_) else 0


def unescape(text: str) -> str:
    raw = re.sub(r"\\(\\|[0-9A-F]{2})", lambda m: m[1] if m[1] == "\\" else chr(int(m[1], 16)), text)
    return raw.encode("latin-1").decode(errors="replace")


def string_constant(text: str) -> str:
    data = text.encode(errors="replace") + b"\0"
    escaped = "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data)
    return f'constant [{len(data)} x i8] c"{escaped}"'
