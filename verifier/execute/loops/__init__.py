"""Unrolls a loop to its end, or runs one arbitrary iteration of it under an induction."""
