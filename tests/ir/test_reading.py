import pytest
from ir.support import instructions_of

from verifier.ir.model import (
    AggregateConstant,
    Argument,
    Assembly,
    Constant,
    FloatConstant,
    IntConstant,
    Symbol,
    UnsupportedConstant,
    Zero,
)
from verifier.ir.module import Module
from verifier.ir.names import readable
from verifier.ir.types import PointerType

HEAD = """
target datalayout = "e-p3:32:32-i64:64-i128:128-v96:128"
%pair = type { i8, i64 }
@table = global [4 x %pair] zeroinitializer
"""


def initializer(typed_value: str) -> Constant:
    variable = Module(f"{HEAD}@g = constant {typed_value}, align 1\n").variable("g")
    assert variable is not None and variable.initializer is not None
    return variable.initializer()


def with_body(*lines: str) -> Module:
    body = "".join(f"  {line}\n" for line in lines)
    return Module(f"{HEAD}define void @f(ptr byval(%pair) align 8 %0, i64 %1) {{\n{body}  ret void\n}}\n")


@pytest.mark.parametrize(
    ("type", "size", "align"),
    [
        ("i1", 1, 1),
        ("i24", 3, 4),
        ("i128", 16, 16),
        ("%pair", 16, 8),
        ("<{ i8, i64 }>", 9, 1),
        ("[3 x { i16, i8 }]", 12, 2),
        ("<3 x float>", 16, 16),
        ("<8 x half>", 16, 16),
        ("ptr addrspace(3)", 4, 4),
    ],
)
def test_types_follow_the_data_layout(type: str, size: int, align: int) -> None:
    value = initializer(f"{type} zeroinitializer")
    assert isinstance(value, Zero)
    assert (value.type.size, value.type.align) == (size, align)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("float -2.500000e+00", -2.5),
        ("double 0x7FF0000000000000", float("inf")),
        ("half 0xH3E00", 1.5),
        ("bfloat 0xRC000", -2.0),
        ("x86_fp80 0xK4000C000000000000000", 3.0),
    ],
)
def test_every_spelling_of_a_float_is_read(text: str, number: float) -> None:
    value = initializer(text)
    assert isinstance(value, FloatConstant) and value.value == number


def test_a_string_is_its_signed_bytes() -> None:
    value = initializer(r'[4 x i8] c"a\FF\\\00"')
    assert isinstance(value, AggregateConstant)
    assert value.items == tuple(IntConstant(8, byte) for byte in (97, -1, 92, 0))


def test_casts_and_offsets_fold_into_a_symbol() -> None:
    table = "ptr addrspacecast (ptr addrspace(3) @table to ptr)"
    text = f"ptr getelementptr inbounds inrange(-8, 8) ([4 x %pair], {table}, i64 0, i64 2, i32 1)"
    assert initializer(text) == Symbol("table", 40)


def test_an_unknown_constant_is_kept_as_unsupported() -> None:
    assert isinstance(initializer("ptr blockaddress(@f, %1)"), UnsupportedConstant)


def test_an_address_is_constant_bytes_and_a_stride_for_each_index() -> None:
    function = with_body("%3 = getelementptr [4 x %pair], ptr %0, i64 1, i64 %1, i32 1").function("f")
    assert function.arguments[0] == Argument(PointerType(), by_value=16, align=8)
    assert [(each.args, each.detail) for each in instructions_of(function, "gep")] == [((0, 1), (72, 16))]


def test_a_call_keeps_copies_alignments_and_assembly() -> None:
    module = with_body('call void asm sideeffect "st [$0], !1;", "l,l"(ptr align 16 %0, ptr byval(%pair) %0)')
    (call,) = instructions_of(module.function("f"), "call")
    assert call.args == (Assembly("st [$0], !1;", "l,l"), 0, 0)
    assert (call.detail.copied, call.detail.alignments) == (((1, 16),), (16, 1))


def test_an_unknown_instruction_is_unsupported_and_pins_its_operands() -> None:
    function = with_body("%3 = alloca ptr, align 8", "%4 = va_arg ptr %3, i32").function("f")
    assert [each.op for each in instructions_of(function)] == ["alloca", "unsupported", "ret"]


def test_a_body_that_makes_no_sense_is_unsupported_as_a_whole() -> None:
    function = with_body("%3 = add i32 %99, 1").function("f")
    assert [each.op for each in instructions_of(function)] == ["unsupported", "unreachable"]


def test_a_definition_outranks_a_weak_one_and_a_declaration() -> None:
    texts = ["\n@g = external global i32\n", "\n@g = weak global i32 1\n", "\n@g = global i32 2\n"]
    variable = Module(*texts).variable("g")
    assert variable is not None and variable.initializer is not None
    assert variable.initializer() == IntConstant(32, 2)


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("getenv", "getenv"),
        ("_Z6helperi", "helper"),
        ("_ZN3lib3RunEPKf", "lib::Run"),
        ("_ZNSt3__16localeD1Ev", "std::locale::~locale"),
        ("_ZSt9terminatev", "std::terminate"),
        ("_Znwm", "operator new"),
    ],
)
def test_a_symbol_without_debug_information_still_has_a_readable_name(symbol: str, name: str) -> None:
    assert readable(symbol) == name


def test_launch_bounds_are_read_from_an_older_clangs_annotations() -> None:
    text = "\ndefine ptx_kernel void @k() #0 {\n  ret void\n}\n\nattributes #0 = { nounwind }\n"
    text += '\n!nvvm.annotations = !{!0}\n\n!0 = !{ptr @k, !"maxntidx", i32 96}\n'
    assert Module(text).function("k").max_threads == 96
