"""The limits on simplifying terms. Any other value changes a term's form, never its meaning."""

TAUTOLOGY_LITERALS = 24  # the test is exponential in them, and runs wherever two paths join
MAX_TABLE_ROWS = 70  # each is a case for the prover; a table of all 64 shifts fits
ROW_SPLITS = 4  # conditions that two rows of terms are compared under; the cases double with each
