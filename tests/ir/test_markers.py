from pathlib import Path

import pytest
from ir.support import assert_well_formed, compiled, instructions_of, named

from verifier.ir.model import Function, IntConstant

ARITHMETIC = ("add", "sub", "mul", "shl", "sdiv", "udiv", "srem", "ashr")


@pytest.fixture(params=["host", "sm_90", "gfx942"])
def side(request: pytest.FixtureRequest) -> str:
    return str(request.param)


def parsed(folder: Path, side: str, expression: str) -> Function:
    text = f"""
        __host__ __device__ long f(int a, int b, unsigned u, short s, long l) {{ return {expression}; }}
        __global__ void kernel(long* out) {{ *out = f(1, 2, 3, 4, 5); }}
    """
    program = compiled(folder, text, "sm_90" if side == "host" else side)
    function = named(program.host if side == "host" else program.device, "f")
    assert_well_formed(function)
    return function


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a * b - l", [("mul", True), ("sub", True)]),
        ("u * a + 1", [("mul", False), ("add", False)]),
        ("-a", [("sub", True)]),
        ("s * s", [("mul", True)]),
        (
            "(a << b) ^ (u << b) ^ (a << 2) ^ (a >> b)",
            [("shl", True), ("shl", False), ("shl", True), ("ashr", None)],
        ),
        ("a / b ^ a % b ^ u / u", [("sdiv", False), ("srem", False), ("udiv", False)]),
        ("(1 << 31) ^ (8 / 2) ^ (8 >> 1)", []),
    ],
)
def test_checks_leave_one_block_of_plain_arithmetic(
    tmp_path: Path, side: str, expression: str, expected: list[tuple[str, bool | None]]
) -> None:
    function = parsed(tmp_path, side, expression)
    assert len(function.body) == 1
    assert not instructions_of(function, "call", "icmp")
    assert [(each.op, each.detail) for each in instructions_of(function, *ARITHMETIC)] == expected


@pytest.mark.parametrize(
    ("expression", "op", "left", "right"),
    [
        ("65536 * 65536", "mul", 65536, 65536),
        ("1 << 40", "shl", 1, 40),
        ("4 << 30", "shl", 4, 30),
        ("7 / 0", "sdiv", 7, 0),
    ],
)
def test_a_fault_between_constants_is_not_folded_away(
    tmp_path: Path, side: str, expression: str, op: str, left: int, right: int
) -> None:
    (instruction,) = instructions_of(parsed(tmp_path, side, expression), *ARITHMETIC)
    assert (instruction.op, instruction.args) == (op, (IntConstant(32, left), IntConstant(32, right)))


def test_an_overflow_test_that_the_source_wrote_stays(tmp_path: Path) -> None:
    function = parsed(tmp_path, "host", "__builtin_mul_overflow(a, b, &a)")
    assert len(instructions_of(function, "call")) == 1
    assert not instructions_of(function, "mul")


@pytest.mark.parametrize("operator", ["<<", ">>"])
def test_a_wide_shift_count_is_judged_before_it_is_cut(tmp_path: Path, side: str, operator: str) -> None:
    function = parsed(tmp_path, side, f"a {operator} l")
    test, choice, shift = instructions_of(function, "icmp", "select", "shl", "ashr")
    assert (test.detail, test.args) == ("ule", (4, IntConstant(64, 31)))
    assert choice.args[::2] == (test.result, IntConstant(32, 32))
    assert shift.args == (0, choice.result)
