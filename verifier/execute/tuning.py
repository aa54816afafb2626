"""The limits that trade precision against time.

Past one, a value is tracked less exactly, another method is taken, or the code is unsupported.
"""

# Calls.
MAX_CALL_DEPTH = 400  # each call takes about ten of Python's frames
MAX_SYMBOLIC_RECURSION = 24  # deeper than this, the depth is taken to depend on the sizes
MAX_SYMBOLIC_CALLS = 64  # in one tree of recursive calls, which may grow exponentially
BLOCKS_A_REPORT = 64  # a report of progress walks the call stack
CALLS_BEFORE_A_SUMMARY = 2  # making a summary costs more than one call

# Tests.
MAX_OPEN_TESTS = 4  # in a row at one place, after which the prover is no longer asked there
LEAST_COSTLY_TEST = 12  # in atoms; a smaller one is always worth the prover's time

# Unrolling.
MAX_SYMBOLIC_ITERATIONS = 66  # enough to halve or double any 64-bit value
MAX_DEVICE_ITERATIONS = 1  # beyond this a summary is tried first, since it has each access once
MAX_HOST_ITERATIONS = 5000  # concrete iterations are cheap, and tables need them exact
MAX_HOST_LAUNCHES = 16  # each unrolled launch runs and checks its kernel again
FEW_ITERATIONS = 9  # below this, picks are easier unrolled than traced to an earlier iteration
MAX_UNROLLED_TERMS = 10  # a carried value with more terms is taken for the bound of a search
MAX_UNROLLED_ATOMS = 2000  # a longer path slows every obligation after the loop

# Summaries of loops.
MAX_CARRIED_CELLS = 48  # more changed cells of one object are carried as one untracked span
WIDEST_CARRIED_CELL = 16  # in bytes; anything wider is taken for an array
LARGEST_ARRAY = 1 << 20  # a larger limit on a counter is that of its type, and tells later code little
MAX_WIDENING_ROUNDS = 24  # each runs the whole body again
MAX_PERIOD = 16  # of a value that counts round a ring; pipelines have fewer stages
MAX_STAGES = 8  # of a ring that other values follow; each costs two substitutions
MAX_PAIRED_VALUES = 4  # the candidates that relate two values grow with the square
MAX_PICKS = 8  # in one iteration, as when an inner loop was unrolled
LEAST_FRAGMENT = 4  # of values that only pass data on; the history of fewer costs little
INVARIANT_STEPS = 120  # of the prover, for each of many candidates
LEAST_SENTINEL = 2**15 - 1  # a first value this large stands for "none yet", as INT_MAX does

# Memory.
MAX_SLOTS = 64  # a symbolic index into a tracked object makes a choice for each slot
MAX_DATA_SLOTS = 4  # with more, an array that contents index is treated as a buffer
MAX_EXACT_FILL = 4096  # in bytes; the pattern of a memset is held as one integer
MAX_ORDERED_AXES = 3  # with more, only the declared order and its reverse are tried
MAX_C_STRING = 1 << 16  # it is loaded byte by byte
MAX_HANDED_STORES = 6  # to one cell of shared memory; each is a case of the loaded value
MAX_HANDED_ATOMS = 64  # in such a value; a longer one is a sum or a hash, and no index
MAX_COMPARED_BYTES = 512  # a memcmp of symbolic words makes an equation for each

# Numbers.
MAX_WRAP_SITES = 12  # kept on a value, the first and the last, to name the one at fault
MAX_DATA_TERMS = 24  # a longer polynomial in contents is a hash or a sum, and no index
MAX_TERMS = 3000  # of a polynomial in sizes; the prover could do nothing with more
MAX_MASK_RUNS = 4  # each run of ones in a mask costs a quotient and a remainder
MAX_FLAG_ATOMS = 400  # in a word of predicates; the flags of a longer one would drown the prover
MAX_FLOAT_NODES = 24  # a larger float expression is a kernel's arithmetic, and no size
CLAMP_NODES = 10  # more, to clamp, round or widen one: its tests and its index must meet the same float
KEPT_FLOAT_NODES = 7  # of each operand of one that is too large, as for a clamp's bound
MAX_FLOAT_CUTS = 24  # of such expressions, one within another, that a witness still works out
REMEMBERED_FLOATS = 256  # values of one expression, since samples ask for the same ones
FLOAT_TEST_EFFORT = 30_000  # in Z3's resource units, for a problem that is linear
MAX_STAIRCASE_STEPS = 80  # enough for a logarithm of any 64-bit value
MAX_FACTORED_CONSTANT = 1 << 16  # a gcd with it is a choice among its divisors, found by trial
MAGIC_DIVISION_STEPS = 1500  # of the prover; a shift that is one of 32 takes as many cases

# Shuffles.
MAX_SHUFFLED_ATOMS = 24  # a term doubles in each round of a reduction

# Kernels that are compiled at run time.
MAX_MACRO_VALUES = 64  # each is found by a query, and compiled by itself
MAX_KERNEL_CASES = 128  # each runs clang
MAX_HOST_SPLITS = 255  # eight independent options; each split runs the host again
MAX_TEXT_BYTES = 1 << 22  # more than the source of any kernel
