"""Checks for div-zero, overflow, wrap and narrowing.

clang's sanitizers find what the C++ types decide. Written casts and conversions to floating point
escape them, so those are checked from the IR.
"""

import re

from verifier.replay.native.ir_text import GLOBAL, InstructionText, integer_bits, operand, unescape
from verifier.replay.native.signedness import Signs
from verifier.replay.native.sites import CHANGES_SIGN, Checker
from verifier.results import Kind

SANITIZERS = (
    "signed-integer-overflow,unsigned-integer-overflow,shift-base,shift-exponent,float-cast-overflow,"
    "implicit-signed-integer-truncation,implicit-unsigned-integer-truncation,implicit-integer-sign-change"
)

_HANDLER = "@__ubsan_handle_"
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "divrem": "/"}
_TYPE_DESCRIPTOR = re.compile(r'\{ i16 (\d+), i16 (\d+), \[\d+ x i8\] c"(.*?)\\00')
_BINARY = re.compile(r"(\w+) (?:exact |nuw |nsw )*(i\d+) (\S+), (\S+)")
_CONVERSION = re.compile(r"(\w+) (?:nuw |nsw |nneg )*(i\d+) (%\S+) to (\w+)")
_EXACT_BITS = {"half": 11, "bfloat": 8, "float": 24, "double": 53}


def check_arithmetic(checker: Checker, signs: Signs) -> None:
    for step in checker.function.body:
        if _HANDLER in step.text:
            _replace_handler(checker, step)
        elif binary := _BINARY.fullmatch(step.text):
            if binary[1] in ("sdiv", "srem", "udiv", "urem"):
                _check_division(checker, step, *binary.groups())
            elif binary[1] == "shl" and not step.from_sanitizer:
                _check_lost_bits(checker, step, *binary.groups()[1:])
        elif (conversion := _CONVERSION.fullmatch(step.text)) and not step.from_sanitizer:
            operation, source, value, target = conversion.groups()
            if operation == "trunc" and target != "i1":
                _check_truncation(checker, signs, step, source, value, target)
            elif operation in ("sitofp", "uitofp") and integer_bits(source) > _EXACT_BITS.get(target, 128):
                _check_rounding(checker, step, operation == "sitofp", source, value, target)
        _check_sign_change(checker, signs, step)


def _replace_handler(checker: Checker, step: InstructionText) -> None:
    """Turn a call of the sanitizer's runtime, which the GPU lacks, into a report."""
    callee, arguments = step.call()
    data, *values = (operand(argument)[1] for argument in arguments)
    described = (checker.module.globals[name] for name in re.findall(GLOBAL, checker.module.globals[data]))
    types = [match for match in map(_TYPE_DESCRIPTOR.search, described) if match]
    names = [unescape(type_[3]).replace("%", "") for type_ in types]
    signed = bool(int(types[0][2]) & 1)
    numbers, marks = [], []
    for value, type_ in zip(values, (types[0], types[-1]), strict=False):
        number, mark = _sanitizer_number(checker, step, value, type_)
        numbers.append(number)
        marks.append(mark)
    kind = Kind.OVERFLOW if signed else Kind.WRAP
    match callee.removeprefix(_HANDLER).removesuffix("_overflow"):
        case "implicit_conversion" if int(types[0][2]) >> 1 == int(types[1][2]) >> 1:
            kind, message = Kind.NARROWING, f"{marks[0]} {CHANGES_SIGN} {names[1]}"
        case "implicit_conversion":
            kind, message = Kind.NARROWING, f"{marks[0]} becomes {marks[1]} as {names[1]}"
        case "shift_out_of_bounds":
            kind, message = Kind.OVERFLOW, f"shifting {marks[0]} by {marks[1]} is out of range for {names[0]}"
        case "float_cast":
            kind, message = Kind.OVERFLOW, f"a {names[0]} does not fit {names[1]}"
        case "negate":
            message = f"-({marks[0]}) does not fit {names[0]}"
        case operation:
            message = f"{marks[0]} {_OPERATORS[operation]} {marks[1]} does not fit {names[0]}"
    checker.check(step, "true", kind, message, *numbers)
    step.remove()


def _sanitizer_number(
    checker: Checker, step: InstructionText, value: str, type_: re.Match[str]
) -> tuple[str, str]:
    """Return an operand of a handler as an i64, and how the message shows it."""
    bits, signed = 1 << (int(type_[2]) >> 1), bool(int(type_[2]) & 1)
    if type_[1] != "0" or bits > 64:  # a float's bits, or the address of a wide integer
        return "0", "a value"
    if signed and bits < 64:
        value = checker.as_i64(step, f"i{bits}", checker.value(step, f"trunc i64 {value} to i{bits}"), True)
    return value, _mark(signed)


def _mark(signed: bool) -> str:
    return "%d" if signed else "%u"


def _check_division(
    checker: Checker, step: InstructionText, operation: str, type_: str, a: str, b: str
) -> None:
    if b.isdigit() and int(b):
        return
    signed = operation[0] == "s"
    traps = checker.value(step, f"icmp eq {type_} {b}, 0")
    message = f"{_mark(signed)} {'/' if operation.endswith('div') else '%'} 0"
    checker.check(step, traps, Kind.DIV_ZERO, message, checker.as_i64(step, type_, a, signed))
    if signed:  # The sanitizer has reported this overflow, which would now end the process.
        lowest = checker.value(step, f"icmp eq {type_} {a}, {-(2 ** (integer_bits(type_) - 1))}")
        minus_one = checker.value(step, f"icmp eq {type_} {b}, -1")
        traps = checker.value(step, f"or i1 {traps}, {checker.value(step, f'and i1 {lowest}, {minus_one}')}")
    divisor = checker.value(step, f"select i1 {traps}, {type_} 1, {type_} {b}")
    step.text = f"{operation} {type_} {a}, {divisor}"


def _check_lost_bits(checker: Checker, step: InstructionText, type_: str, a: str, b: str) -> None:
    count = checker.value(step, f"urem {type_} {b}, {integer_bits(type_)}")
    step.text = f"shl {type_} {a}, {count}"
    shifted = checker.value(step, step.text)
    restored = checker.value(step, f"lshr {type_} {shifted}, {count}")
    lost = checker.value(step, f"icmp ne {type_} {restored}, {a}")
    numbers = [checker.as_i64(step, type_, value, False) for value in (a, b)]
    message = f"%u << %u does not fit {integer_bits(type_)} bits"
    checker.check(step, lost, Kind.WRAP, message, *numbers, certain=False)
    # C++ defines a shift into the sign bit, so the sanitizer lets it pass.
    turns_negative = checker.value(step, f"icmp slt {type_} {shifted}, 0")
    is_natural = checker.value(step, f"icmp sge {type_} {a}, 0")
    reaches_sign = checker.value(step, f"and i1 {turns_negative}, {is_natural}")
    message = f"%u << %u does not fit a signed integer of {integer_bits(type_)} bits"
    checker.check(step, reaches_sign, Kind.OVERFLOW, message, *numbers, certain=False)


def _check_truncation(
    checker: Checker, signs: Signs, step: InstructionText, source: str, value: str, target: str
) -> None:
    narrow = checker.value(step, f"trunc {source} {value} to {target}")
    changed = {}
    for signed in (True, False):
        restored = checker.value(step, f"{'sext' if signed else 'zext'} {target} {narrow} to {source}")
        changed[signed] = checker.value(step, f"icmp ne {source} {restored}, {value}")
    was_signed = signs.made_as(value) is not False
    number = checker.as_i64(step, source, value, was_signed)

    def check(failed: str, sign: str, certain: bool = True) -> None:
        message = f"{_mark(was_signed)} does not fit {sign}{integer_bits(target)} bits"
        checker.check(step, failed, Kind.NARROWING, message, number, certain=certain)

    if uses := signs.uses(step.result):
        check(changed[uses[0][1]], "a signed integer of " if uses[0][1] else "an unsigned integer of ")
    else:
        check(checker.value(step, f"and i1 {changed[True]}, {changed[False]}"), "")
        check(changed[True], "a signed integer of ", certain=False)
        check(changed[False], "an unsigned integer of ", certain=False)


def _check_rounding(
    checker: Checker, step: InstructionText, signed: bool, source: str, value: str, target: str
) -> None:
    if integer_bits(source) > 64:
        return
    number = checker.as_i64(step, source, value, signed)
    rounded = checker.value(step, step.text)
    if target != "double":
        rounded = checker.value(step, f"fpext {target} {rounded} to double")
    back = f"@llvm.fpto{'si' if signed else 'ui'}.sat.i64.f64"
    checker.module.declarations.setdefault(back, f"declare i64 {back}(double)")
    restored = checker.value(step, f"call i64 {back}(double {rounded})")
    changed = checker.value(step, f"icmp ne i64 {restored}, {number}")
    message = f"{_mark(signed)} becomes {_mark(signed)} as '{target}'"
    checker.check(step, changed, Kind.NARROWING, message, number, restored)


def _check_sign_change(checker: Checker, signs: Signs, step: InstructionText) -> None:
    """A cast between signs leaves no instruction: a value is just made with one and read with the other."""
    signed = signs.made_as(step.result)
    for use, read_signed in signs.uses(step.result):
        if signed is not None and signed != read_signed:
            type_ = re.findall(rf"(i\d+) (?:\w+ )*(?:\S+, )?{re.escape(step.result)}\b", use.text)[0]
            changed = checker.value(use, f"icmp slt {type_} {step.result}, 0")
            sign = "a signed" if read_signed else "an unsigned"
            message = f"{_mark(signed)} {CHANGES_SIGN} {sign} integer of {integer_bits(type_)} bits"
            checker.check(
                use, changed, Kind.NARROWING, message, checker.as_i64(use, type_, step.result, signed)
            )
            if signed:  # Unsigned arithmetic on a negative value has wrapped before it starts.
                number = checker.as_i64(use, type_, step.result, signed)
                checker.check(use, changed, Kind.WRAP, message, number, certain=False)
