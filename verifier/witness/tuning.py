"""The limits of the search for witnesses. Any other value can cost time, or a witness or its smallness.

An effort is in Z3's resource units. A probe is one attempt of the sampler.
"""

from typing import NamedTuple

# Running a size
MAX_SIMULATED_THREADS = 8192  # of one launch, which Python runs one by one
MAX_RUN_INSTRUCTIONS = 100_000  # over all threads of one run: a second or two
MAX_TRIAL_INSTRUCTIONS = 180_000  # over all runs of one stage of a check
RUN_SETUP_INSTRUCTIONS = 300  # charged for each run, so that empty ones end too
MAX_FILLED_BYTES = 1 << 16  # a larger read of a buffer gets no made-up contents
SMALL_SIZE_SAMPLES = 24  # beside the pinned sizes, for guards that those fail
TINY_SIZES = (2, 3)  # the least with a second iteration, and an odd one
SIZES_PAST_A_GROUP = (33, 257)  # of threads: a warp, and a usual block
MAX_SMALL_BYTES = 1 << 16  # larger sizes would use up a run's instructions
MAX_WATCHED_INSTRUCTIONS = 250_000  # over all runs of a check that look for a race, a divergence or a hang
PINNED_THREAD_SIZES = 6  # at which the solver looks for two threads, where it found no size by itself

# Confirming a model
FOLLOWER_PROBES = 6  # for a thread in which a place fails, at the sizes of a finding
MAX_WALKED_ITERATIONS = 3000  # of a loop, evaluated one by one; a longer one goes to the solver
VALIDATION_EFFORT = 400_000  # high, since a failure turns a finding into `unknown`
QUEUE_EFFORT = 400_000  # likewise
LONG_HISTORY = 300  # atoms; the solver seldom finds a later iteration of such a loop
MAX_COUNTED_ITERATIONS = 100_000  # of a host loop, to number the launch that a replay stops at

# Other candidates, where the first model is not confirmed or not the least
CANDIDATE_PROBES = 12  # cheap, so they come before the solver
CANDIDATE_EFFORT = 25_000  # low, since it is spent on each obligation of a place
OTHER_CANDIDATES = 4  # each costs a run
CANDIDATES_WITH_EVERY_FILLING = 2  # the others run with the first contents alone

# The local search
EXACT_ITERATIONS = 40  # of a loop that does not settle, evaluated one by one at each point
SETTLING_ITERATIONS = 3  # the first differ, as where one sets a best value
STARTING_SIZES = 6  # of a fault; each pair of them gives a start
# Starts: how many sizes are large, how large, and what the others are. Two or more give a second row.
UNEVEN_SIZES = ((1, (1 << 30) + 1, 0), (1, (1 << 24) + 1, 3), (2, (1 << 16) + 1, 0))
EVEN_SIZES = (3, 64, 2048)  # a product of three to six such passes 2^31
REUSED_POINTS = 6  # at which other places fail, to start from
LEAST_PROGRESS = 0.2  # in doublings
MOVE_EXPONENTS = (1, 1, 2, 4, 8, 16)  # large ones to get near a limit, small ones to cross it
LOOSE_GAP = 40  # in doublings, for a test that rests on what cannot be worked out
GOAL_WEIGHT = 30  # in every other walk, which thus reaches the fault first and mends its path after


class Search(NamedTuple):
    walks: int  # from the nearest starts
    idle_moves: int  # with no progress, after which a walk ends
    work: int  # atoms evaluated, some 150,000 a second


SHORT_SEARCH, LONG_SEARCH = Search(2, 50, 80_000), Search(12, 150, 400_000)
LAST_SEARCH = Search(48, 200, 1_000_000)  # in a scan, where no other place is open yet

# Shrinking
SHRINK_EFFORT = 25_000  # low, since it is asked many times and only improves a finding
SHRINK_PROBES = 8  # cheap, so they come before the solver
MAX_SHRINK_FAILURES = 2  # undecided questions; those nearby are as hard
MAX_SHRINK_QUESTIONS = 24  # for one quantity, so that a slow descent ends
MAX_SHRUNK_CONTENTS = 16  # elements of buffers; each costs questions of its own
LARGE_CONTENT = 1 << 30  # a smaller element overflows nothing, and stays as it is

# An element that is never written
UNCOVERED_ROUNDS = 10  # each rules out the thread that covered the last candidate
UNCOVERED_EFFORT = 600_000  # high, since it must rule out every thread
UNCOVERED_SAMPLES = 24  # cheap, so they come before the solver
MANY_THREADS = 1 << 24  # a witness with more replays slowly, so a smaller one is sought
UNCOVERED_TRIED_SIZES = 10  # each costs a run
MAX_LISTED_ELEMENTS = 64  # of one buffer, in a finding's contents
