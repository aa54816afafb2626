"""How large a spec may be. Each limit is far above real use; past it comes a quick refusal."""

MAX_FILE_BYTES = 2**20
MAX_EXTENDS = 32
MAX_EXPRESSION_LENGTH = 10_000
MAX_DEPTH = 100
MAX_EXPONENT = 256
MAX_VALUE_BITS = 8192  # of any expression, with every size taken as 64 bits wide
MAX_INSTANCES = 10_000
