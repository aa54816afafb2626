"""The benchmark's bit-vector encoding means what the terms mean."""

import z3
from soundness.bit_vectors import bit_vector_script
from terms.worlds import worlds

from verifier.terms.atoms import Application
from verifier.terms.formulas import at_most, equal
from verifier.terms.traversal import atoms_in


def test_a_term_can_take_its_extreme_values_and_none_beyond():
    for world in worlds(25):
        poly, values = world.number(3)
        if any(isinstance(atom, Application) for atom in atoms_in([poly])):
            continue
        low, high = min(values), max(values)
        beyond = at_most(poly, low - 1) | at_most(high + 1, poly)
        for formula, answer in ((equal(poly, low), z3.sat), (equal(poly, high), z3.sat), (beyond, z3.unsat)):
            solver = z3.SolverFor("QF_BV")
            solver.from_string(bit_vector_script([formula]))
            assert solver.check() == answer, (world, formula)
