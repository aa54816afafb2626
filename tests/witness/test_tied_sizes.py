"""The local search works out the sizes that a guard ties to others."""

from verifier.terms.arena import arena
from verifier.terms.atoms import Variable, divide
from verifier.terms.formulas import at_most, equal
from verifier.witness.local.points import definitions


@arena()
def test_each_is_a_term_of_the_sizes_that_stay_free():
    total, rows, height, step = (Variable(name, (1, 2**31)) for name in ("total", "rows", "height", "step"))
    steps = divide(height.poly, step.poly)
    tests = [at_most(step.poly, 9), equal(total.poly, rows.poly * steps), equal(rows.poly, steps + 1)]
    assert definitions(tests) == {total: (steps + 1) * steps, rows: steps + 1}


@arena()
def test_none_is_a_term_of_itself():
    rows, step = Variable("rows", (1, 99)), Variable("step", (1, 99))
    assert definitions([equal(rows.poly, step.poly * divide(rows.poly, step.poly))]) == {}
