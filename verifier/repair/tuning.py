"""The limits of the search for a guard. A suggestion is proved afterwards, so none bears on soundness."""

# The search
EXACT_ROUNDS = 30  # each adds the size that the last guard got wrong
LOSSY_ROUNDS = 20  # likewise, for a guard that may also reject good sizes
SAMPLES = 16  # sizes to start from; each must be classified
REGION_SAMPLES = 4  # faulty sizes from each new region
MAX_REGIONS = 16  # of faulty sizes; each costs an elimination
MAX_UNEXPLAINED = 4  # faulty sizes in no region; with more, no exact guard is near
MAX_CHOICES = 24  # for each order of the variables, since the choices multiply
TRIALS = 2  # each compiles and checks the guarded source
MAX_LITERALS = 48  # clauses are their combinations
MAX_COMPARISONS = 24  # taken from one region as literals
MAX_FACTORED_TERMS = 6  # sympy is slow to factor longer polynomials

# What a person will still read
FEW_CLAUSES = 2  # an exact guard this short ends the search
MAX_CLAUSES = 6  # a longer guard is not suggested
MAX_CLAUSE_WIDTH = 3  # literals joined by `||`
EASY_WEIGHT = 8  # with a heavier literal, a guard of light ones is sought too
MAX_WEIGHT = 96  # a heavier literal is never used
POWER_TEST_WEIGHT = 2  # a test for a power of two reads as easily as `n <= 8`
LEAST_LIMIT = 15  # a made-up limit below this leaves nothing worth running
