"""How much a scan tries. None of these can make a verdict wrong."""

TIMEOUT = 120.0  # seconds of CPU time for one file, one inference or one instance
MEMORY = 2.0  # GiB for the same

LEVELS_TO_THE_PROJECT = 6  # how far above a scanned folder its project's root is looked for
MOST_LISTED_FILES = 200_000

MOST_PROBES = 80  # runs of the host code that it accepts, in the search for ranks and devices
MOST_REJECTED_PROBES = 320  # these end early
COST_ON_ANOTHER_DEVICE = 2  # times the steps of the longest run that launched
LEAST_PROBE_STEPS = 1000
STEPS_OF_A_START = 40_000  # of host code that no probe got to the end of
LONG_PROBE_STEPS = 10_000  # some 200 MB
MOST_PROBED_LAUNCHES = 48  # beyond them, the runs that compare ranks have one choice of dtypes
MOST_PATHS = 12  # through a wrapper that reach a launch; options beyond that keep their defaults
MOST_WORDS = 16  # texts to try for one parameter
MOST_INSTANCES = 96  # of one entry
MOST_SWITCHES = 2  # of one entry, whose cases get specs of their own
MOST_WAYS = 4  # of one switch
MOST_TEMPLATE_INSTANCES = 4  # of one kernel, that are all run to infer needs
MOST_DTYPE_STEPS = 5000  # in the search for dtypes that reach one launch
RANKS = (2, 3, 4, 1, 5, 0, 6)  # in the order of trying
RANK_FOR_ANY = 3  # of a tensor that a parameter picks an axis of: the first, one between, or the last
LIST_LENGTHS = (2, 3, 1, 4, 5, 6)

MOST_OFFSETS = 48  # of one buffer, whose bounds are worked out
BOUND_STEPS = 300  # for one of them
MOST_EXCESS_TERMS = 3  # of what a loaded count adds to the other case, where a need can undo that
BOUND_BRANCHES = 3
MOST_ROUNDS = 6  # of taking a size for a product of others
SMALL_SIZES = (24, 200)  # the most that a size may be, where an odd extent must be reached
LEAST_SMALL_SIZE = 4  # below it, a loose bound may be met by chance
PINNED_SAMPLES = 3  # of such sizes, at which the solver looks for the thread
SMALL_CONSTANT = 16
TEMPLATE_PARTS = (1, 2, 4, 8)  # a constant may be the size that picked its template, divided by one of these
LOOSE_BOUND = 4  # times another bound on the same index
SAMPLES = 24  # sizes at which two extents are compared
LARGEST_CONSTANT = 1 << 20  # a fact with a larger one comes from a type's limit, and bounds no index
LARGEST_FIXED = 1 << 30  # of an extent that no size has a say in

SMALL_WITNESS = 1 << 12
ORDINARY_SIZE = 1 << 17
ORDINARY_BYTES = 1 << 31
TYPICAL_CAPS = (1 << 12, 1 << 16, ORDINARY_SIZE, 1 << 20, 1 << 24, 1 << 31)
TYPICAL_SIZES = (4096, 1024, 128, 65536, 32, 8, 1000, 4097, 129, 3)  # in the order of trying
TYPICAL_EFFORT = 60_000
