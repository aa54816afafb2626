"""Inline PTX as plain IR, so that it runs on the CPU, and its accesses are checked like any other."""

import re
from collections.abc import Callable
from contextlib import nullcontext, suppress

from verifier.ir.ptx import MATRIX_ROW, Statement, Unmodelled, items, statements, unescaped
from verifier.replay.native import ptx_integers
from verifier.replay.native.ir_text import (
    ASSEMBLY,
    FunctionText,
    InstructionText,
    ModuleText,
    integer_bits,
    operand,
    split_list,
    unescape,
)
from verifier.replay.native.ptx_function import PtxFunction

ZEROED_FLOATS = "@__guardproof_zeroed_floats"

_FLOAT_TYPE = re.compile(r"(?:[bt]?f(?:16|32|64)|u?e\dm\d)(?:x[24])?")
_FLOAT_ARITHMETIC = re.compile(
    r"abs|add|copysign|cos|cvt|div|ex2|fma|lg2|mad|max|min|mul|neg|rcp|r?sqrt|sin|sub|tanh"
)
_BLOCK_BARRIER = re.compile(r"(?:bar|barrier)(?:\.cta)?\.sync(?:\.aligned)?")
_COLLECTIVE = ("atom", "red", "bar", "barrier", "shfl", "ldmatrix", "stmatrix", "movmatrix")
_ATOMICS = {"add": "add", "and": "and", "or": "or", "xor": "xor", "exch": "xchg", "min": "min", "max": "max"}


def lower_assembly(module: ModuleText, for_gpu: bool) -> None:
    """Each piece becomes a function of its own. One with an unknown instruction is left as it is."""
    for function in list(module.functions.values()):
        for step in function.body:
            if assembly := ASSEMBLY.match(step.text):
                with suppress(Unmodelled):
                    piece = list(statements(unescaped(unescape(assembly[2]))))
                    if not for_gpu or _needs_checks(piece):
                        _lower(module, function, step, assembly, piece)


def _needs_checks(piece: list[Statement]) -> bool:
    """A GPU runs all but plain accesses as they are, and so keeps its fences, atomics and floats."""
    heads = {each.parts[0] for each in piece}
    is_plain = not any(each.is_hint or each.qualifier or _gives_floats(each) for each in piece)
    return (
        is_plain and not heads.isdisjoint(("ld", "ldu", "st", "cp", "trap")) and heads.isdisjoint(_COLLECTIVE)
    )


def _gives_floats(statement: Statement) -> bool:
    head, types = statement.parts[0], [each for each in statement.parts[1:] if re.search(r"\d", each)]
    return head == "mma" or bool(
        _FLOAT_ARITHMETIC.fullmatch(head) and types and _FLOAT_TYPE.fullmatch(types[0])
    )


def _lower(
    module: ModuleText,
    caller: FunctionText,
    step: InstructionText,
    assembly: re.Match[str],
    piece: list[Statement],
) -> None:
    returned = re.sub(r"^(?:(?:noundef|contract|signext|zeroext) )*", "", assembly[1])
    arguments = [operand(each) for each in split_list(step.text[assembly.end() :])]
    constraints = [each for each in assembly[3].split(",") if each and not each.startswith("~")]
    outputs = module.fields(returned) or [returned] * (returned != "void")
    if "*" in assembly[3] or any(module.size(type_) > 8 for type_ in (*outputs, *(x for x, _ in arguments))):
        raise Unmodelled("an operand in memory")

    name = f"@ptx.{len(module.functions)}"
    parameters = ", ".join(f"{type_} %operand{at}" for at, (type_, _) in enumerate(arguments))
    # It has the caller's name and file, but not its signature.
    module.metadata[f"!{name}"] = re.sub(r", type: !\d+", "", module.metadata.get(caller.subprogram, ""))
    function = FunctionText(name, f"define internal {returned} {name}({parameters}) {{", f"!{name}")
    f = PtxFunction(module, function, step.location)
    for at, (constraint, (type_, value)) in enumerate(
        zip(constraints[len(outputs) :], arguments, strict=True)
    ):
        register = f"${len(outputs) + at}"
        if constraint.isdigit():
            f.share(register, f"${constraint}")
        elif integer_bits(type_) and re.fullmatch(r"-?\d+", value) and constraint in ("n", "i"):
            f.literals[register] = int(value)
        f.do(f"store {type_} %operand{at}, ptr {f.register(register)}, align 1")
    for statement in piece:
        with f.only_if(f.predicate(statement.predicate)) if statement.predicate else nullcontext():
            _execute(f, statement)
    _return(f, returned, outputs)
    module.functions[name] = function
    step.text = f"call {returned} {name}({', '.join(map(' '.join, arguments))})"


def _return(f: PtxFunction, returned: str, outputs: list[str]) -> None:
    result = "" if returned == "void" else "zeroinitializer"
    for at, type_ in enumerate(outputs):
        value = f.value(f"load {type_}, ptr {f.register(f'${at}')}, align 1")
        result = (
            value if type_ == returned else f.value(f"insertvalue {returned} {result}, {type_} {value}, {at}")
        )
    f.do(f"ret {returned} {result}".strip())


def _execute(f: PtxFunction, statement: Statement) -> None:
    head = statement.parts[0]
    if statement.is_hint:
        return
    if head == "trap":
        f.call("void", "@llvm.trap")
    elif _BLOCK_BARRIER.fullmatch(statement.name) and len(statement.operands) == 1:
        f.call("void", "@__guardproof_barrier")
    elif statement.name == "bar.warp.sync":
        _meet_warp(f)
    elif not statement.operands or {"bulk", "mbarrier"} & set(statement.parts):
        raise Unmodelled(statement.name)
    elif head in _MOVES:
        _MOVES[head](f, statement)
    elif _gives_floats(statement):
        _zero_floats(f, statement)
    elif head == "cvt":
        ptx_integers.convert(f, statement)
    elif statement.is_integer:
        ptx_integers.compute(f, statement)
    else:
        raise Unmodelled(statement.name)


def _meet_warp(f: PtxFunction) -> None:
    f.call("i64", "@__guardproof_ballot", "i32 1")


def _zero_floats(f: PtxFunction, statement: Statement) -> None:
    if statement.parts[0] in ("mma", "ldmatrix", "movmatrix"):
        _meet_warp(f)
    f.do(f"call void {ZEROED_FLOATS}()")
    for name in items(statement.operands[0]):
        f.write(name, 64, "0")


def _address(f: PtxFunction, statement: Statement, position: int, is_shared: bool) -> str:
    register, offset = statement.address(position)
    address = f.value(f"add i64 {f.read(register, 64)}, {f.read(offset, 64)}")
    if is_shared:
        address = f.value(f"call i64 @shared.address(i64 {address})")
    return f.value(f"inttoptr i64 {address} to ptr")


def _own_address(f: PtxFunction, statement: Statement, position: int) -> str:
    if "async" in statement.parts or {"param", "shared::cluster"} & set(statement.parts):
        raise Unmodelled(statement.name)
    return _address(f, statement, position, not {"shared", "shared::cta"}.isdisjoint(statement.parts))


def _access(statement: Statement, size: int) -> tuple[str, str]:
    """The words before and after the operands of a load or a store. The CPU has no wider atomics."""
    qualifier = "volatile" if statement.qualifier and size > 8 else statement.qualifier
    return f"{qualifier} ".lstrip(), f"{' monotonic' * (qualifier == 'atomic')}, align {size}"


def _move(f: PtxFunction, statement: Statement) -> None:
    bits = 8 if statement.parts[-1] == "pred" else 8 * statement.size
    value = f.read(statement.operands[-1], bits)
    if statement.name == "cvta.shared.u64":
        value = f.value(f"call i64 @shared.address(i64 {value})")
    f.write(statement.operands[0], bits, value)


def _select(f: PtxFunction, statement: Statement) -> None:
    (result, first, second, flag), bits = statement.operands, 8 * statement.size
    arms = ", ".join(f"i{bits} {f.read(each, bits)}" for each in (first, second))
    f.write(result, bits, f.value(f"select i1 {f.predicate(flag)}, {arms}"))


def _load(f: PtxFunction, statement: Statement) -> None:
    names, bits = items(statement.operands[0]), 8 * statement.size
    (before, after), total = _access(statement, statement.size * len(names)), bits * len(names)
    loaded = f.value(f"load {before}i{total}, ptr {_own_address(f, statement, 1)}{after}", is_checked=True)
    f.write(statement.operands[0], total, loaded)
    for name in names if bits < 32 else ():  # The register may be wider.
        f.write(name, 32, f.narrowed(f.integer(name, bits, statement.parts[-1][0] == "s"), 32))


def _store(f: PtxFunction, statement: Statement) -> None:
    size = statement.size * len(items(statement.operands[1]))
    (before, after), value = _access(statement, size), f.read(statement.operands[1], 8 * size)
    f.do(f"store {before}i{8 * size} {value}, ptr {_own_address(f, statement, 0)}{after}", is_checked=True)


def _atomic(f: PtxFunction, statement: Statement) -> None:
    returns, bits, type_ = int(statement.parts[0] == "atom"), 8 * statement.size, statement.parts[-1]
    operation = next((_ATOMICS[each] for each in statement.parts if each in _ATOMICS), None)
    if operation is None or statement.operands[1 + returns].startswith("{"):
        raise Unmodelled(statement.name)
    address, value = _own_address(f, statement, returns), f.read(statement.operands[1 + returns], bits)
    if not statement.is_integer:
        f.do(f"call void {ZEROED_FLOATS}()")
        operation, value = "or", "0"
    elif operation in ("min", "max") and type_[0] == "u":
        operation = f"u{operation}"
    text = f"atomicrmw {operation} ptr {address}, i{bits} {value} monotonic, align {statement.size}"
    old = f.value(text, is_checked=True)
    if returns:
        f.write(statement.operands[0], bits, old)


def _copy(f: PtxFunction, statement: Statement) -> None:
    """`cp.async` reads as many bytes as its fourth operand says, and fills the rest with zeros."""
    operands = statement.operands[: -1 if "L2::cache_hint" in statement.parts else None]
    size = f.literal(operands[2]) if len(operands) > 2 else None
    if (
        statement.parts[1:3] not in (["async", "ca"], ["async", "cg"])
        or size is None
        or operands[-1] in f.predicates
    ):
        raise Unmodelled(statement.name)
    type_, source = f"i{8 * size}", _address(f, statement, 1, is_shared=False)
    staged, count = f.local(type_), f.integer(operands[3] if len(operands) > 3 else operands[2], 32)
    with f.only_if(f.wide("icmp ne", count, 0)):
        length = f"i64 {f.narrowed(count, 64)}"
        f.call(
            "void",
            "@llvm.memcpy.p0.p0.i64",
            f"ptr {staged}",
            f"ptr align {size} {source}",
            length,
            "i1 false",
        )
    value, to = f.value(f"load {type_}, ptr {staged}, align 1"), _address(f, statement, 0, is_shared=True)
    f.do(f"store {type_} {value}, ptr {to}, align {size}", is_checked=True)


def _matrix(f: PtxFunction, statement: Statement) -> None:
    """Each of the first lanes gives the address of one row."""
    is_load, row = statement.parts[0] == "ldmatrix", f"i{8 * MATRIX_ROW}"
    _meet_warp(f)
    with f.only_if(f.wide("icmp slt", f.lane(), statement.matrix_rows)):
        address = f"ptr {_own_address(f, statement, int(is_load))}, align {MATRIX_ROW}"
        if is_load:
            f.value(f"load {row}, {address}", is_checked=True)
        else:
            f.do(f"store {row} 0, {address}", is_checked=True)
    _zero_floats(f, statement if is_load else Statement("movmatrix", ["_"]))


_MOVES: dict[str, Callable[[PtxFunction, Statement], None]] = {
    **dict.fromkeys(("mov", "cvta"), _move),
    **dict.fromkeys(("ld", "ldu"), _load),
    **dict.fromkeys(("atom", "red"), _atomic),
    **dict.fromkeys(("ldmatrix", "stmatrix"), _matrix),
    "st": _store,
    "cp": _copy,
    "selp": _select,
    "shfl": ptx_integers.shuffle,
    "movmatrix": _zero_floats,
    "createpolicy": lambda f, statement: f.write(statement.operands[0], 64, "0"),
}
