"""What execution returns, as data. The checks read this, and never the machine that made it."""
