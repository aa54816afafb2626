import re

import pytest

from verifier.errors import InputError
from verifier.spec import bind, evaluate, load
from verifier.spec.expressions import parse


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-n // 2", -4),
        ("-n % 2", 1),
        ("cdiv(n, 2)", 4),
        ("2**70 + n", 2**70 + 7),
        ("1 <= n < 7", 0),
        ("n > 1 and not n > 9", 1),
        ("n == 7 or 1 // 0 > 0", 1),
        ("min(n, 3, 5) if n else max(1, abs(-n))", 3),
        ("device.multiprocessors * n", 14),
    ],
)
def test_expressions_mean_what_they_do_in_python(text, value):
    assert evaluate(parse(text), {"n": 7, "device.multiprocessors": 2}) == value


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("a > 1 && b > 1", "write 'and' for '&&'"),
        ("a || b", "write 'or' for '||'"),
        ("2^31", "write '**' for '^'"),
        ("n / 2", "write '//' for '/'"),
        ("1 << 20", "write 'a * 2**k'"),
        ("a ? b : c", "write 'a if c else b'"),
        ("n = 1", "write '==' for '='"),
        ("n < 1e9", "write 10**9"),
        ("n < 4096u", "take no suffix"),
        ("n ≤ 4", "in ASCII"),
        ("ceil(n)", "unknown function 'ceil'"),
        ("__import__('os').getpid()", "only integers, names"),
        ("(n + 1).real", "only integers, names"),
        pytest.param("-" * 200 + "n", "nest at most 100 deep", id="depth"),
        pytest.param("(" * 4000 + "n" + ")" * 4000, "nest at most 100 deep", id="parentheses"),
        pytest.param("n + " * 3000 + "n", "at most 10000 characters", id="length"),
    ],
)
def test_other_syntax_is_refused_with_the_right_spelling(text, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        parse(text)


@pytest.mark.parametrize(
    "keys", ['assume = ["n < 9**9**9"]', 'max_bytes = "9**9**9"', '[let]\na = "n**100"\nb = "a**100"']
)
def test_a_value_too_large_to_compute_is_refused(write, keys):
    write("k.cu")
    with pytest.raises(InputError, match=r"exponent|8192 bits"):
        load(write("s.toml", f'source = "k.cu"\nentry = "f"\n{keys}'))


def test_bind_gives_macros_and_each_let_that_is_defined(write):
    write("k.cu")
    text = 'source = "k.cu"\nentry = "f"\ndefines = { A = 2 }\n[let]\ngood = "A * T + n"\nbad = "1 // n"'
    assert bind(load(write("s.toml", text)), {"T": 3}, {"n": 0}) == {"A": 2, "T": 3, "n": 0, "good": 6}
