"""The limits on running an entry. Beyond one, the spec is wrong input or its verdict `unknown`."""

# Running
STACK_FRAMES = 20_000  # of Python; a call in the program takes about ten
COST_AFTER_A_CALL = 6  # times the first run: two calls, the second with a choice in each static
LEAST_STEPS_AFTER_A_CALL = 5000  # about a second
MOST_STEPS_TO_RERUN = 50_000  # of a run that is made again, only to see which assumptions it relies on
MOST_BLOCKS_TO_RERUN = 10_000  # the same, for templates that need no prover; about two seconds

# A spec's expressions
MAX_SYMBOLIC_EXPONENT = 128  # each value is a case, and no type is wider
MAX_EXPRESSION_TERMS = 5000  # a power of a sum would otherwise fill the memory

PROBE_STEPS = 60_000  # of the prover, in a run that only observes the host
BLOCKS_OF_A_COSTLY_LOOP = 1500  # in one iteration; such a run does not summarise it
BLAMED_QUERIES = 6  # how far before a rejection its cause is looked for
