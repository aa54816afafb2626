"""The limits of these checks. What they leave open is not judged, so the efforts are low."""

THREAD_PROBES = 8  # they seldom hit an equation of two threads
THREAD_EFFORT = 60_000  # in Z3's resource units, for one question
MAX_THREAD_QUESTIONS = 120  # to the solver, about one launch
MAX_UNSOLVED_RACES = 4  # in one launch; those after them are as hard
MAX_ACCESS_PAIRS = 20_000  # of one launch; they grow with the square of an unrolled loop
LEAST_ROLLED_STORES = 12  # of one launch; the pairs of fewer are cheap
LEAST_TYPE_LIMIT = 1 << 30  # such a bound says that an index fits its type, and parts no threads
DIGIT_STEPS = 150  # of the prover, for the bounds of one digit
MAX_DIGIT_ROUNDS = 12  # each undoes one more division
MAX_SOLVED_RANKINGS = 3  # candidates for a loop's measure that the solver gets; the right one comes early
MAX_RANKED_PAIRS = 4  # carried values whose differences are candidates
MAX_WALKED_STATES = 200  # enough to halve any value until it stays
NEAR_ACCESSES = 16  # earlier ones, among which one may stand for a load
MAX_KEYS = 1 << 16  # fewer values are bins, which repeat, and no positions
MAX_SECONDS = 20  # of CPU time for one check, after which what is left is not judged
HURRIED_SECONDS = 4  # the same, for a refuted instance of an entry whose first one is undecided
