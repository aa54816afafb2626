"""The limits of every search in this package. Any other value can cost time or an answer, never soundness.

A step is one goal that the prover searches. The solver's effort is in Z3's resource units.
"""

from typing import NamedTuple

# Steps for one question
QUICK_STEPS = 80  # asked while the code is executed, so thousands of times
DEEP_STEPS = 400  # an obligation, whose next rung costs far more
CASE_STEPS = 200  # one case of an obligation, of which there are many
SIDE_QUERY_STEPS = 40  # a side condition, whose answer only helps
DIGIT_STEPS = 150  # one digit of an index; the answer serves every goal with that digit
WHOLE_BOUND_STEPS = 120  # all the whole bounds of one atom, which are kept too
LEMMA_STEPS = 80  # the bounds of one quotient, for the solver
ASSUMING_STEPS = 40  # all the side questions of one new fact, since every branch adds one
ASSUMING_QUERY_STEPS = 12  # one of those, so that the first leaves some for the rest

# The prover's search
MAX_GOAL_TERMS = 2000  # a goal that has grown this long will not shrink again
TERMS_A_STEP = 48  # a long goal costs more to search, so it counts as more steps
MANY_TERMS = 6  # above this, dropping whole parts beats eliminating atom by atom
LEAST_SHARE = 6  # of the steps, for one move: fewer finish nothing
MAX_ESTIMATES = 14  # of one bound's rest; each costs side questions
MAX_ESTIMATE_DEPTH = 6  # atoms eliminated in one estimate; the estimates multiply with each
OTHER_SEEDS = (1, 2)  # for the samples that prune the search, when the first were unlucky

# Consequences of a new fact
MAX_CONSEQUENCES = 16  # Fourier-Motzkin elimination is exponential without a limit
MAX_PARTNERS = 3  # opposite bounds to combine a fact with; the most specific come first
MAX_GROWTH = 3  # a consequence with more new terms than this is seldom of use
MAX_REVISITED = 24  # older facts to look at again, so that a long path is not quadratic
MAX_FRUITLESS_TRIES = 32  # at ruling out a case of one disjunction or choice; few later ones succeed
MAX_LOWER_BOUNDS = 3  # on one polynomial: a search for a shift raises one 32 times
TYPE_LIMIT = 2**31 - 2**16  # that an index fits its type says little of anything else
MAX_SETTLED_TESTS, MAX_SETTLED_ATOMS = 2, 16  # of a choice; one with more of both masks an element of a tile
LEAST_WRAP_MODULUS = 1 << 16  # a remainder by less is arithmetic, which the facts seldom decide

# Case splits
MAX_CASES = 150  # for an obligation, before the solver gets those that are left
QUICK_CASES = 8  # while the code is executed, and for a guessed lemma
CASES_A_TABLE = 3  # more, for each table in such a goal: its rows are cases
STEPS_A_CASE = 50  # on average, so that a few hard cases end the split
MAX_SPLIT_DEPTH = 5  # the cases multiply with each level
SMALL_RANGE = 64  # a variable with fewer values is worth a case for each

# Evaluation at every point
MAX_POINTS = 4096  # a block of 1024 threads in each of four stages
MAX_ENUMERATED_INPUTS = 8  # more seldom leave so few points

# Restatements
MAX_FACTORS = 7  # of a product; pairing them tries permutations
MAX_CEILINGS = 16  # limited products to compare, each with each
LEAST_MAGNITUDE_LIMIT = 1 << 30  # a lower limit is too tight for bounds that ignore cancellation
SMALL_MAGNITUDE = 1 << 10  # an atom no larger counts as a constant, which keeps the bound short
MAX_MAGNITUDE_TERMS = 400  # a longer bound is replaced by its greatest value
WORTH_SLICING = 12  # facts left out; for fewer, a new scope costs more than it saves
GUESS_SAMPLES = 8  # models that a guessed bound on a digit must fit
MAX_GUESSED_DIGITS = 8  # the highest quotients, which are those of the index itself
MAX_UNIFORM_BOUNDS = 6  # guessed for one value; each costs a proof
UNIFORM_BOUND_STEPS = 200  # for that proof, which goes through every choice in the value
MAX_GUESSES = 2  # for one digit; each may cost a solver call

# Counterexamples
SAMPLE_POINTS = 10  # every subgoal is evaluated at each: one for each style, and a few mixed
ROUND_SIZE = 3 * 1024  # a multiple of the usual tile and vector sizes
PROBES = 24  # the unit in which the ladder counts probes; together they cost less than a solver call
EDGE_PROBES = 24  # with sizes at the edges of tiles
LARGEST_TILE = 1 << 12  # a larger divisor is a wrap's
LIKELY_ATTEMPTS = 40  # at putting ordinary floats in a model; each is only an evaluation
FIRST_WALKS, LATER_WALKS = range(2), range(2, 24)  # their seeds: a few before the cases, the rest after
WALK_STEPS = 240  # most are refused, and several sizes have to reach 2**31
WALK_REPAIRS = 4  # other sizes scaled in one step, to mend the facts that it broke
WALK_FACTORS = (2, 4, 16, 64, 256)  # large ones to get near a limit, small ones to cross it
FIRST_PINNINGS, LATER_PINNINGS = slice(4), slice(4, 40)  # choices of free sizes, divided as the walks are
LARGE_SIZE = 1 << 12  # shows how far a size moves a goal, yet meets most guards

# The solver
QUICK_EFFORT = 50_000  # enough for a problem that is nearly linear
PINNED_EFFORT = 20_000  # with one or two free sizes it answers at once or not at all
SOLVER_ROUNDS = 8  # of telling the solver a value that it guessed wrong
MAX_LEMMAS = 320  # beyond these, no more bounds on quotients: they would drown the problem
SMALL_MODULUS = 256  # up to this, the solver can try each residue of each factor
MAX_RELATED_CALLS = 48  # pairs grow as the square; without some, a model only fails its later check
UNITS_PER_MILLISECOND = 150  # Z3 does not count all of its nonlinear work, so a clock backs the count up
LEAST_MILLISECONDS = 1500  # so that the count, and not that clock, ends a short call on a busy machine


class Rung(NamedTuple):
    """One call of the solver, or one for each case that the prover left."""

    effort: int
    attempt: int  # its way of searching
    by_case: bool


# Z3's time on nonlinear problems is heavy-tailed, so short calls of several kinds come before long ones.
RUNGS = (Rung(60_000, 0, True), Rung(400_000, 1, False), Rung(600_000, 2, False), Rung(400_000, 1, True))
LAST_RUNGS = (Rung(4_000_000, 0, False), Rung(4_000_000, 1, False))
