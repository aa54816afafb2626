"""The C++ that is printed means its formula, and is free of overflow at the ends of every type."""

import itertools
import shutil
import subprocess

import pytest

from verifier.decide.path import PathCondition
from verifier.repair.cpp import write_clauses
from verifier.repair.powers import is_power_of_two
from verifier.repair.sizes import IntegerType, Spelling
from verifier.terms.atoms import Variable, divide, modulo
from verifier.terms.formulas import at_most, equal, less
from verifier.terms.traversal import Model

TYPES = {
    Variable("a", (1, 2**31 - 1)): IntegerType(32, False),
    Variable("b", (-(2**31), 2**31 - 1)): IntegerType(32, False),
    Variable("c", (1, 2**63 - 1)): IntegerType(64, False),
    Variable("d", (1, 2**64 - 1)): IntegerType(64, True),
    Variable("e", (0, 2**32 - 1)): IntegerType(32, True),
}
a, b, c, d, e = (variable.poly for variable in TYPES)
LITERALS = [
    at_most(a * b, 2**31 - 1),
    at_most(a * c * d, 2**31),
    at_most((c - 1) * a + b, 2**32 - 1),
    less(e, b),
    at_most(d, c),
    at_most(a - e, 7),
    at_most(-5, b),
    at_most((a + 1) * (a + 1), 2**40),
    equal(modulo(a * 32, e), 0),
    at_most(divide(e + 255, 256) * a, 65535),
    ~equal(b * e, 6),
    at_most(2**63, d),
    at_most(2, c * d * (divide(e, a) + 1)),
    at_most(b + (a - 1) * e, c),
    *map(is_power_of_two, TYPES),
]


def edges(variable):
    low, high = variable.range
    return sorted({value for value in (low, -1, 1, 2, 3, 256, 2**31, high - 1, high) if low <= value <= high})


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_clauses_agree_with_their_formulas_under_the_sanitizer(tmp_path):
    sizes = {variable: Spelling(variable.name, type) for variable, type in TYPES.items()}
    texts = [write_clauses([(literal,)], PathCondition(), sizes)[0] for literal in LITERALS]
    lists = {v.name: ", ".join(f"{x}ULL" if x > 0 else str(x) for x in edges(v)) for v in TYPES}
    loops = "".join(f"for (auto {x}_ : std::initializer_list<__int128>{{{lists[x]}}}) " for x in lists)
    values = " ".join(f"{type} {v.name} = {v.name}_;" for v, type in TYPES.items())
    body = " ".join(f"putchar('0' + ({text}));" for text in texts)
    headers = "#include <stdint.h>\n#include <stdio.h>\n#include <initializer_list>\n"
    (tmp_path / "main.cpp").write_text(f"{headers}int main() {{ {loops}{{ {values} {body} }} }}")
    flags = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
    subprocess.run(["c++", *flags, "main.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], check=True, capture_output=True, text=True).stdout

    models = [Model(dict(zip(TYPES, each, strict=True))) for each in itertools.product(*map(edges, TYPES))]
    for number, (literal, text) in enumerate(zip(LITERALS, texts, strict=True)):
        divides = "%" in text
        wanted = "".join(str(int(m.holds(literal) and (not divides or m.value(e) > 0))) for m in models)
        assert printed[number :: len(texts)] == wanted, text
