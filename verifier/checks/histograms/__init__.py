"""Bounds the counts of a histogram that the kernel builds, and their prefix sums, as in MoE alignment."""
