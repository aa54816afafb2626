"""PTX's integer instructions, as IR."""

import re
from functools import reduce

from verifier.ir.ptx import Statement, Unmodelled, items
from verifier.replay.native.ptx_function import PtxFunction

_RELATIONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_RELATIONS |= {
    "lo": "slt",
    "ls": "sle",
    "hi": "sgt",
    "hs": "sge",
}  # Unsigned operands gain zeros.
_ROUNDINGS = {"rni": "roundeven", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_CONVERSION = re.compile(r"cvt(?:\.(r[nzmp]i))?(\.sat)?\.([su])(8|16|32|64)\.((?(1)f32|[su]\d+))")


def compute(f: PtxFunction, statement: Statement) -> None:
    (head, *modes, type_), (result, *sources) = statement.parts, statement.operands
    bits, signed = 8 * statement.size, type_[0] == "s"
    if len(items(result)) > 1:
        raise Unmodelled(statement.name)
    match head, modes, sources:
        case "setp", [relation], [a, b] if relation in _RELATIONS:
            numbers = (f.integer(each, bits, signed) for each in (a, b))
            return f.set_predicate(result, f.wide(f"icmp {_RELATIONS[relation]}", *numbers))
        case "mul" | "mad", ["lo" | "hi" | "wide" as part], [a, b, *addends]:
            value = f.wide("mul", f.integer(a, bits, signed), f.integer(b, bits, signed))
            value = f.wide("ashr", value, bits) if part == "hi" else value
            bits *= 2 if part == "wide" else 1
            for addend in addends:
                value = f.wide("add", value, f.integer(addend, bits))
        case "shl" | "shr", [], [a, amount]:
            count = f.least(f.integer(amount, 32), bits)
            value = f.wide("shl" if head == "shl" else "ashr", f.integer(a, bits, signed), count)
        case "bfe", [], [a, *field] if not signed:
            start, length = (f.least(f.integer(each, 8), bits) for each in field)
            mask = f.wide("sub", f.wide("shl", 1, length), 1)
            value = f.wide("and", f.wide("ashr", f.integer(a, bits), start), mask)
        case "lop3", [], [a, b, c, table] if (truths := f.literal(table)) is not None:
            value = _looked_up(f, [f.integer(each, bits) for each in (c, b, a)], truths)
        case _, [], _:
            value = _plain(f, statement, [f.integer(each, bits, signed) for each in sources])
        case _:
            raise Unmodelled(statement.name)
    return f.write(result, bits, f.narrowed(value, bits))


def convert(f: PtxFunction, statement: Statement) -> None:
    """To an integer. A float always saturates, and an integer if it is asked to."""
    if not (found := _CONVERSION.fullmatch(statement.name)):
        raise Unmodelled(statement.name)
    rounding, saturates, sign, bits, source = found[1], found[2], found[3], int(found[4]), found[5]
    result, given = statement.operands
    if rounding:
        real = f.value(f"bitcast i32 {f.read(given, 32)} to float")
        real = f.call("float", f"@llvm.{_ROUNDINGS[rounding]}.f32", f"float {real}")
        cut = f.call(f"i{bits}", f"@llvm.fpto{sign}i.sat.i{bits}.f32", f"float {real}")
        if bits == 64:
            cut = f.value(f"select i1 {f.value(f'fcmp uno float {real}, {real}')}, i64 {-(2**63)}, i64 {cut}")
    else:
        value, low = (
            f.integer(given, 8 * statement.size, source[0] == "s"),
            -(2 ** (bits - 1)) * (sign == "s"),
        )
        if saturates:
            value = f.least(f.either(f.wide("icmp slt", value, low), low, value), low + 2**bits - 1)
        cut = f.narrowed(value, bits)
    f.write(result, max(bits, 32), f.narrowed(f.widened(cut, bits, sign == "s"), max(bits, 32)))


def shuffle(f: PtxFunction, statement: Statement) -> None:
    """The fourth operand holds the last lane of a segment, and above that the bits that number a segment."""
    lane, (result, *taken) = f.lane(), items(statement.operands[0])
    given, limits = (f.integer(each, 32) for each in statement.operands[2:4])
    given, segments = f.wide("and", given, 31), f.wide("and", f.wide("ashr", limits, 8), 31)
    first, within = f.wide("and", lane, segments), f.wide("xor", segments, 31)
    limit, mode = f.wide("or", first, f.wide("and", limits, within)), statement.parts[-2]
    if mode == "idx":
        source = f.wide("or", first, f.wide("and", given, within))
    else:
        source = f.wide({"up": "sub", "down": "add", "bfly": "xor"}[mode], lane, given)
    is_in_reach = f.wide("icmp sge" if mode == "up" else "icmp sle", source, limit)
    source = f.narrowed(f.either(is_in_reach, source, lane), 32)
    offered = f.narrowed(f.integer(statement.operands[1], 32), 64)
    received = f.call("i64", "@__guardproof_shuffle", f"i64 {offered}", f"i32 {source}")
    f.write(result, 32, f.value(f"trunc i64 {received} to i32"))
    for name in taken:
        f.set_predicate(name, is_in_reach)


def _plain(f: PtxFunction, statement: Statement, numbers: list[str]) -> str:
    match head := statement.parts[0], numbers:
        case "add" | "sub" | "and" | "or" | "xor", [a, b]:
            return f.wide(head, a, b)
        case "min" | "max", [a, b]:
            return f.either(f.wide("icmp slt" if head == "min" else "icmp sgt", a, b), a, b)
        case "not", [a]:
            return f.wide("xor", a, -1)
        case "neg", [a]:
            return f.wide("sub", 0, a)
        case "prmt", [low, high, selectors]:
            return _permuted(f, f.wide("or", low, f.wide("shl", high, 32)), selectors)
    raise Unmodelled(statement.name)


def _looked_up(f: PtxFunction, inputs: list[str], truths: int) -> str:
    """Each bit of the inputs, the lowest first, numbers a bit of `truths`."""
    result = "0"
    for row in (row for row in range(8) if truths >> row & 1):
        factors = [each if row >> at & 1 else f.wide("xor", each, -1) for at, each in enumerate(inputs)]
        result = f.wide("or", result, reduce(lambda a, b: f.wide("and", a, b), factors))
    return result


def _permuted(f: PtxFunction, source: str, selectors: str) -> str:
    """Each nibble picks one of eight bytes. Its top bit asks for that byte's sign in all eight bits."""
    result = "0"
    for at in range(4):
        nibble = f.wide("ashr", selectors, 4 * at)
        byte = f.wide("and", f.wide("ashr", source, f.wide("mul", f.wide("and", nibble, 7), 8)), 255)
        sign = f.wide("mul", f.wide("ashr", byte, 7), 255)
        picked = f.either(f.wide("icmp ne", f.wide("and", nibble, 8), 0), sign, byte)
        result = f.wide("or", result, f.wide("shl", picked, 8 * at))
    return result
