"""A path condition whose scopes were freed."""

from verifier.decide.path import PathCondition
from verifier.terms.atoms import Variable
from verifier.terms.formulas import less


def test_it_proves_what_it_did_and_no_more():
    i, n, m = (Variable(name, (0, 1000)).poly for name in "inm")
    start = PathCondition()
    path = start.branch(less(i, n)).branch(less(n, m))
    before = path.scope
    start.forget_scopes()
    assert path.scope is not before
    assert (path.proves(less(i + 1, m)), path.proves(less(i + 2, m))) == (True, False)
