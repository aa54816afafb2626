"""The limits of the checks' searches. Any other value can cost time or a proof, never soundness."""

# Facts about a loaded value, from the stores that it may come from
MAX_LOAD_DEPTH = 3  # loads behind loads; each level multiplies the stores
MAX_EXPLAINED_LOADS = 24  # for one obligation, since each adds a disjunction
MAX_STORES = 40  # to one region; with more, a load may be anything
MAX_STORED_TERMS = 4  # that are each put in the place of a load, for a proof apiece
MAX_ADDED_ATOMS = 2000  # the solver does not finish larger problems
MAX_ATOMS_A_FACT = 300  # of a store's path condition; a fact left out only says less
MAX_COUNTED_ITERATIONS = 1 << 40  # a larger bound limits no sum

MAX_ORDERED_VARIABLES = 4  # of a store that counts keys; each pair of them costs a proof
LEAST_ROLLED = 4  # accesses at one place; fewer are as easily followed one by one

# Initialisation
MAX_ENUMERATED = 8192  # threads times iterations: a block of 1024, eight times
MAX_FIRST_ITERATIONS = 8  # of a pipeline, until it has filled all of its stages
MAX_TILE_BYTES = 1 << 18  # more than any card has of shared memory
MANY_LOADS = 3  # from here one proof for the whole array is cheaper than one for each load

# Coverage
COVERAGE_SAMPLES = 16  # elements on which a guess is scored before any proof
MAX_GUESSES = 24  # for one store; the right one comes early or never
MAX_KEPT_GUESSES = 3  # each is one more disjunct of the goal
GUESS_ROUNDS = 3  # each adds the elements that the last guesses missed
MAX_CARRY = 1 << 12  # blocks that a guessed thread may be too large by, and still be carried
MAX_SPLITS = 1500  # of one index into digits, which is exponential in its terms
MAX_BRANCHING = 6  # guesses for one part of an index, since the parts' multiply
EXCLUSION_EFFORT = 600_000  # in Z3's resource units; asked once for a buffer
