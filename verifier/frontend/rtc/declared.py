"""Writes the host function of a spec that declares its guard and its launch."""

import itertools
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from verifier.frontend import Build, toolchain
from verifier.frontend.compiler import source_flags
from verifier.spec import Expression, Instance, Spec, check_names
from verifier.spec.evaluation import integer_macros
from verifier.spec.expressions import DEVICE_NAMES, error_in
from verifier.spec.fold import Fold, SyntaxTree, as_literal, as_name
from verifier.spec.launch import ELEMENT_TYPES
from verifier.spec.model import DeclaredLaunch

_ENTRY = "declared_launch"
_MOST_BITS = 4096
# Python rounds a quotient down, where C++ rounds it towards zero. The plain case comes first for the prover.
_FLOOR = "{0} >= 0 && {1} > 0 ? {0} / {1} : {0} / {1} - ({0} % {1} != 0 && ({0} < 0) != ({1} < 0))"
_FORMULAS = {
    "//": _FLOOR,
    "%": "{0} >= 0 && {1} > 0 ? {0} % {1} : ({0} % {1} + {1}) % {1}",
    "cdiv": "{0} >= 0 && {1} > 0 ? ({0} + {1} - 1) / {1}"
    " : {0} / {1} + ({0} % {1} != 0 && ({0} < 0) == ({1} < 0))",
    "min": "{1} < {0} ? {1} : {0}",
    "max": "{0} < {1} ? {1} : {0}",
    "abs": "{0} < 0 ? -{0} : {0}",
}

Code = tuple[str, int]  # C++, and how many bits its magnitude may take


def declared(build: Build, spec: Spec, instance: Instance) -> Build:
    """The build of the generated host, which compiles the spec's source as it launches it."""
    if spec.launch is None:
        return build
    check_names(spec, spec.launch.sizes, instance)
    options = shlex.join(each for each in source_flags(build, build.source).spelled() if _applies(each, spec))
    return replace(
        build,
        source=toolchain.HEADERS / "guardproof" / "jit.h",
        std="c++17",
        include=(spec.source.parent, *build.include),
        flags=(f"-fexperimental-max-bitint-width={2 * _MOST_BITS}",),
        compile_commands=None,
        defines={name: value for name, value in instance.items() if name in spec.launch.macros},
        appended=_Writer(spec, spec.launch, instance).function(options),
        stand_ins={spec.entry: _ENTRY},
    )


def _applies(option: str, spec: Spec) -> bool:
    return spec.source.suffix != ".cl" or "++" not in option or not option.startswith("-std=")


def _quoted(text: str) -> str:
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}"
        for b in text.encode(errors="surrogateescape")
    )
    return f'"{"".join(plain)}"'


def _at(expression: Expression) -> str:
    """What follows stands on the expression's line of the spec."""
    return f"\n#line {expression.line or 1} {_quoted(expression.file)}\n"


class _Writer:
    def __init__(self, spec: Spec, launch: DeclaredLaunch, instance: Instance) -> None:
        self._spec, self._launch, self._macros = spec, launch, integer_macros(spec, instance)
        self._serials, self._bits = itertools.count(), 64
        self._lines: list[str] = []

    def function(self, options: str) -> str:
        launch, spec = self._launch, self._spec
        parameters = [f"long long {name}" for name in launch.sizes]
        for name, each in {each.name: each for each in launch.arguments if each.name}.items():
            parameters.append(f"{ELEMENT_TYPES[each.type]}{'*' * each.is_buffer} {name}")
        self._lines.append(f"std::string __options = {_quoted(options)};")
        if launch.guard:
            self._lines.append(f"if (!{self._variable('bool', launch.guard)}) return false;")
        for name, value in launch.macros.items():
            number = self._variable("long long", value)
            self._lines.append(f'__options += " -D{name}=" + std::to_string({number});')
        addresses = "".join(
            f"&{self._variable(ELEMENT_TYPES[each.type], each.value) if each.value else each.name}, "
            for each in launch.arguments
        )
        sizes = ", ".join([*self._sizes(launch.grid), *self._sizes(launch.block)])
        shared = self._variable("size_t", launch.shared_bytes) if launch.shared_bytes else "0"
        words = ", ".join(map(_quoted, ("file", spec.source.name, "kernel", spec.entry, "command")))
        self._lines += [
            f"{_at(launch.grid[0])}const char* __words[] = {{{words}, __options.c_str()}};",
            f"void* __arguments[] = {{{addresses}nullptr}};",
            f"__guardproof_launch_with(__guardproof_compile(__words, 6), {sizes}, {shared}, __arguments,",
            f"{int(launch.counts_threads)}, 0, 0); return true; }}",
        ]
        # No value of the spec's unbounded arithmetic can overflow this type.
        head = f"using __whole = _BitInt({(self._bits + 65) // 64 * 64});"
        head += f" bool {_ENTRY}({', '.join(parameters)}) {{"
        return f"#include <guardproof/jit.h>{_at(launch.grid[0])}{head} {' '.join(self._lines)}\n"

    def _sizes(self, expressions: Iterable[Expression]) -> list[str]:
        return [*(self._variable("size_t", each) for each in expressions), "1", "1"][:3]

    def _variable(self, type: str, expression: Expression) -> str:
        name = f"__value{next(self._serials)}"
        writer = _ValueWriter(expression, self._spec.let, self._macros, self._serials)
        value, _ = writer.fold(expression.tree)
        self._bits = max(self._bits, writer.most_bits)
        self._lines.append(f"{_at(expression)}{type} {name} = {value};")
        return name


class _ValueWriter(Fold[Code]):
    """Writes one expression as C++ of the type `__whole`."""

    def __init__(
        self,
        whole: Expression,
        lets: Mapping[str, Expression],
        macros: Mapping[str, int],
        serials: Iterator[int],
    ) -> None:
        self._whole, self._lets, self._macros, self._serials = whole, lets, macros, serials
        self.most_bits = 0

    def fold(self, tree: SyntaxTree) -> Code:
        return self._widened(super().fold(tree))

    def constant(self, value: int) -> Code:
        return f"{value}__wb" if value.bit_length() > 62 else str(value), value.bit_length()

    def name(self, name: str) -> Code:
        if name in self._lets:
            return self.fold(self._lets[name].tree)
        if name in DEVICE_NAMES:
            return f"__guardproof_device_fact({DEVICE_NAMES.index(name)})", 32
        return self.constant(self._macros[name]) if name in self._macros else (name, 64)

    def apply(self, operator: str, operands: Sequence[SyntaxTree]) -> Code:
        if operator == "**":
            return self._power(*operands)
        if operator in _FORMULAS:
            return self._formula(operator, operands)
        if operator in ("neg", "pos"):
            text, bits = self.fold(operands[0])
            return f"{'-' if operator == 'neg' else '+'}{text}", bits
        (a, a_bits), (b, b_bits) = map(self.fold, operands)
        return f"{a} {operator} {b}", a_bits + b_bits if operator == "*" else max(a_bits, b_bits) + 1

    def compare(self, relations: Sequence[str], operands: Sequence[SyntaxTree]) -> Code:
        tests = zip(relations, itertools.pairwise(self.fold(each)[0] for each in operands), strict=True)
        return " && ".join(f"{a} {relation} {b}" for relation, (a, b) in tests), 1

    def connect(self, is_and: bool, operands: Sequence[SyntaxTree]) -> Code:
        return (" && " if is_and else " || ").join(self.fold(each)[0] for each in operands), 1

    def negate(self, operand: SyntaxTree) -> Code:
        text, bits = self.fold(operand)
        return f"!{text}", bits

    def choose(self, test: SyntaxTree, body: SyntaxTree, other: SyntaxTree) -> Code:
        (c, _), (a, a_bits), (b, b_bits) = map(self.fold, (test, body, other))
        return f"{c} ? {a} : {b}", max(a_bits, b_bits)

    def _widened(self, code: Code) -> Code:
        text, bits = code
        self.most_bits = max(self.most_bits, bits)
        if bits > _MOST_BITS:
            raise error_in(self._whole, "it is too large for a launch")
        return f"((__whole)({text}))", bits

    def _power(self, base: SyntaxTree, exponent: SyntaxTree) -> Code:
        name = as_name(exponent)
        count = self._macros.get(name) if name else as_literal(exponent)
        if count is None or not 0 <= count <= _MOST_BITS:
            raise error_in(self._whole, "in [launch] an exponent must be a number")
        if (literal := as_literal(base)) is not None:
            return self.constant(literal**count)
        text, bits = self.fold(base)
        return " * ".join([text] * count) or "1", bits * count

    def _formula(self, name: str, operands: Sequence[SyntaxTree]) -> Code:
        if len(operands) > 2:
            codes = [self.fold(operands[0]), self._widened(self._formula(name, operands[1:]))]
        else:
            codes = list(map(self.fold, operands))
        names = [f"__value{next(self._serials)}" for _ in codes]
        bound = " ".join(f"__whole {each} = {text};" for each, (text, _) in zip(names, codes, strict=True))
        return f"({{ {bound} {_FORMULAS[name].format(*names)}; }})", max(bits for _, bits in codes) + 1
