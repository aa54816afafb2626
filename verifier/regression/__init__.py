"""Writes tests that run the real source at the sizes which a check singled out."""
