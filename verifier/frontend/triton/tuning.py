"""The limits of the Python front end. Past one, the code is not modelled."""

MAX_PATHS = 400  # of a wrapper, or of one launch; each runs it again
MAX_PROBED = 13  # paths that launch, after which a scan's probe has seen enough
MAX_VALUES = 64  # of a size whose exact value the code needs; each is a path
SAMPLED_VALUES = 2  # are still explored of a size with more, since they may show a fault
MAX_FORKS = 200  # on one path; a loop on a size may have no end
MAX_UNROLLED = 16  # iterations of a loop of the wrapper that cannot be summarised
MAX_ITERATIONS = 2  # are still explored of a longer one, since they may show a fault
MAX_SPLIT_BLOCKS = 3  # a block size with no more values is compiled for each, which keeps terms linear
