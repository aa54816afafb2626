"""A trace lists the facts that execution assumed."""

import re
from pathlib import Path

import pytest

import verifier
from verifier.entry.builds import compile_spec
from verifier.entry.run import run_program
from verifier.terms.arena import arena
from verifier.trace.axioms import Axiom

EUCLID = """
unsigned run(unsigned a, unsigned b) {
  while (b != 0) { const unsigned rest = a % b; a = b; b = rest; }
  return a;
}
"""


@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("unsigned run(unsigned a) { return a / 2; }", set()),
        ("unsigned run(unsigned a, unsigned b) { return a & b; }", {Axiom.AND_BOUNDS}),
        ("bool run(int n) { return float(n) > 5; }", {Axiom.INTEGER_TO_FLOAT}),
        (EUCLID, {Axiom.LOOP_HISTORY, Axiom.LOOP_EXIT, Axiom.EUCLID, Axiom.GCD}),
    ],
)
def test_a_trace_lists_the_axioms_that_its_code_needs(spec_of, source, used):
    spec = spec_of(source)
    with arena():
        assert run_program(spec, {}, compile_spec(spec, {})).trace.axioms == {Axiom.DOMAIN, *used}


def test_each_axiom_is_named_where_it_is_used():
    code = "".join(file.read_text() for file in Path(verifier.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"\bAxiom\.([A-Z_]+)", code)) == set(Axiom.__members__)
