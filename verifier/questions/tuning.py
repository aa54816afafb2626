"""The limits of `explain`, `map` and `diff`. Any other value can cost time or detail, never truth."""

WORTH_A_WHOLE_CHECK = 8  # sizes; from here one proof for all is cheaper than one for each
MAX_PASTED_LINE = 20_000  # characters of a log's line that are searched for sizes
VALUES_AN_AXIS = 20  # about; a map must fit a terminal
DIFFERENCE_CANDIDATES = 4  # beside the least model, which a run may not confirm
MAX_COMPARED_HAZARDS = 32  # each is a search of its own
MAX_DIFFERENCE_ROUNDS = 8  # each rules out one size that was faulty before too
