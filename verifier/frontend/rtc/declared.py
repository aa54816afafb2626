"""Writes the host function of a spec that declares its guard and its launch."""

import ast
import itertools
import shlex
from collections.abc import Iterable
from dataclasses import replace

from verifier.frontend import Build, toolchain
from verifier.frontend.compiler import source_flags
from verifier.spec import Expression, Instance, Spec, check_names
from verifier.spec.evaluation import integer_macros
from verifier.spec.expressions import DEVICE_NAMES, error_in, name_of
from verifier.spec.launch import ELEMENT_TYPES
from verifier.spec.model import DeclaredLaunch

_ENTRY = "declared_launch"
_MOST_BITS = 4096
_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.And: "&&", ast.Or: "||"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.USub: "-", ast.UAdd: "+", ast.Not: "!"},
}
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
        name, (value, _) = f"__value{next(self._serials)}", self._code(expression.tree, expression)
        self._lines.append(f"{_at(expression)}{type} {name} = {value};")
        return name

    def _code(self, node: ast.expr, whole: Expression) -> Code:
        text, bits = self._translate(node, whole)
        self._bits = max(self._bits, bits)
        if bits > _MOST_BITS:
            raise error_in(whole, "it is too large for a launch")
        return f"((__whole)({text}))", bits

    def _translate(self, node: ast.expr, whole: Expression) -> Code:
        match node:
            case ast.Constant(int(value)):
                return _constant(value)
            case ast.Name() | ast.Attribute():
                return self._named(name_of(node), whole)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self._power(base, exponent, whole)
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as operator, right):
                return self._formula("%" if isinstance(operator, ast.Mod) else "//", [left, right], whole)
            case ast.BinOp(left, operator, right):
                (a, a_bits), (b, b_bits) = self._code(left, whole), self._code(right, whole)
                bits = a_bits + b_bits if isinstance(operator, ast.Mult) else max(a_bits, b_bits) + 1
                return f"{a} {_OPERATORS[type(operator)]} {b}", bits
            case ast.UnaryOp(operator, operand):
                text, bits = self._code(operand, whole)
                return f"{_OPERATORS[type(operator)]}{text}", bits
            case ast.BoolOp(operator, values):
                return f" {_OPERATORS[type(operator)]} ".join(
                    self._code(each, whole)[0] for each in values
                ), 1
            case ast.Compare(left, operators, rest):
                sides = [self._code(each, whole)[0] for each in (left, *rest)]
                tests = zip(sides, operators, sides[1:], strict=False)
                return " && ".join(f"{a} {_OPERATORS[type(relation)]} {b}" for a, relation, b in tests), 1
            case ast.IfExp(test, body, other):
                (c, _), (a, a_bits), (b, b_bits) = (self._code(each, whole) for each in (test, body, other))
                return f"{c} ? {a} : {b}", max(a_bits, b_bits)
            case ast.Call(ast.Name(name) as function, [first, *others]) if len(others) > 1:
                return self._formula(name, [first, ast.Call(function, others, [])], whole)
            case ast.Call(ast.Name(name), operands):
                return self._formula(name, operands, whole)
        raise error_in(whole, "this is not supported in [launch]")

    def _named(self, name: str, whole: Expression) -> Code:
        if name in self._spec.let:
            return self._code(self._spec.let[name].tree, whole)
        if name in DEVICE_NAMES:
            return f"__guardproof_device_fact({DEVICE_NAMES.index(name)})", 32
        return _constant(self._macros[name]) if name in self._macros else (name, 64)

    def _power(self, base: ast.expr, exponent: ast.expr, whole: Expression) -> Code:
        count = (
            self._macros.get(exponent.id)
            if isinstance(exponent, ast.Name)
            else getattr(exponent, "value", None)
        )
        if not isinstance(count, int) or not 0 <= count <= _MOST_BITS:
            raise error_in(whole, "in [launch] an exponent must be a number")
        if isinstance(base, ast.Constant) and isinstance(base.value, int):
            return _constant(base.value**count)
        text, bits = self._code(base, whole)
        return " * ".join([text] * count) or "1", bits * count

    def _formula(self, name: str, operands: list[ast.expr], whole: Expression) -> Code:
        codes = [self._code(each, whole) for each in operands]
        names = [f"__value{next(self._serials)}" for _ in codes]
        bound = " ".join(f"__whole {each} = {text};" for each, (text, _) in zip(names, codes, strict=True))
        return f"({{ {bound} {_FORMULAS[name].format(*names)}; }})", max(bits for _, bits in codes) + 1


def _constant(value: int) -> Code:
    return f"{value}__wb" if value.bit_length() > 62 else str(value), value.bit_length()
