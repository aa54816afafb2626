"""How a check shares out its time. Any other value can cost time or an answer, never soundness."""

# Scheduling
MAX_LEMMAS = 4  # for one obligation; each is a proof of its own
SETBACKS_BEFORE_RUNNING = 4  # proofs that fail point to a bug, which a small size may show
STEPS_BEFORE_A_SEARCH = 300  # of the prover; what so few show needs no search for a fault
FIRST_SIZES = 3  # to run before any long search
FAILURES_AFTER_A_FINDING = 3  # the verdict stands, so further long searches gain little
SIZES_AFTER_A_FINDING = 2  # to run, for the same reason

# Accepted sizes, and the guard's boundary
SIZE_PROBES = 12  # cheap, so they come before the solver
SIZE_EFFORT = 300_000  # in Z3's resource units; high, since no proof counts without an accepted size
NEARBY = 1100  # how far to step past other clauses, such as one that wants a multiple of 1024
MAX_BOUNDARY_CLAUSES = 40  # each gives two generated tests

# The search for a place that relies on an assumption
NEED_PROBES = 12
NEED_EFFORT = 25_000
MOST_OBLIGATIONS_FOR_A_NEED = 24
