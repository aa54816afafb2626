"""A scan's report: a whole library, by cause and by entry."""
